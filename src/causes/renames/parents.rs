//! An object under a new parent is a look-alike. It is the old one only if its parent is saved too.

use foldhash::HashMap;
use itertools::Itertools;

use super::{Pool, Pooled};
use crate::causes::likeness::{Match, Trait};
use crate::knowledge::schema::Flag;
use crate::plan::{Declaration, Setting};
use crate::threads;
use crate::value::{ABSENT, Step};

pub fn with_parents_saved(pool: &Pool<'_>, matches: Vec<Match>) -> Vec<Match> {
    let mut missing = Vec::new();
    let mut children: HashMap<&str, Vec<usize>> = HashMap::default();
    for (nth, parents) in threads::map(matches.clone(), |found| old_parents(pool, &found)).into_iter().enumerate() {
        missing.push(parents.len());
        for id in parents {
            children.entry(id).or_default().push(nth);
        }
    }
    let mut ready = missing.iter().positions(|&count| count == 0).collect_vec();
    let mut saved = Vec::new();
    while let Some(nth) = ready.pop() {
        saved.push(matches[nth]);
        if children.is_empty() {
            continue;
        }
        // Any of a parent's strings may be how a child refers to it.
        let handles = pool.objects[&matches[nth].old].values.children().filter_map(|value| value.as_str());
        let own = handles.filter(|text| !text.is_empty() && !is_inherited(pool, &matches[nth], text));
        for child in own.filter_map(|handle| children.remove(handle)).flatten() {
            missing[child] -= 1;
            ready.extend((missing[child] == 0).then_some(child));
        }
    }
    saved.sort_unstable_by_key(|found| found.new);
    saved
}

/// Whether an object holds a text only as the known id of its own parent.
fn is_inherited(pool: &Pool<'_>, found: &Match, text: &str) -> bool {
    let (old, new) = (&pool.objects[&found.old].values, &pool.objects[&found.new].values);
    let is_own = ["id", "name"].iter().any(|name| old.get(name).as_str() == Some(text));
    !is_own && new.members().iter().any(|(name, value)| name.ends_with("_id") && value.as_str() == Some(text))
}

/// The old ids of the parents whose new ids are unknown.
fn old_parents<'p>(pool: &'p Pool<'_>, found: &Match) -> Vec<&'p str> {
    let (old, new) = (&pool.objects[&found.old], &pool.objects[&found.new]);
    let declaration = Declaration::of(&pool.plan.configuration.root_module, pool.address(found.new));
    let unknown = new.traits.identifying().filter(|it| it.of(&new.values).is_unknown() && !it.is_nested());
    let links = unknown.filter(|it| is_link(it, declaration, new, old));
    links.map(|it| it.of(&old.values).as_str().unwrap_or_default()).unique().collect()
}

/// Whether an unknown attribute refers to another object, as against being left to the provider.
fn is_link(attribute: &Trait, declaration: Option<Declaration<'_>>, new: &Pooled<'_>, old: &Pooled<'_>) -> bool {
    let path = [Step::Key(attribute.path.clone())];
    let schema = new.knowledge.schema.as_ref().and_then(|schema| schema.attribute(&attribute.path));
    let is = |flag| schema.is_some_and(|schema| schema.is(flag));
    if is(Flag::ReadOnly) {
        return false;
    }
    let Some(declaration) = declaration else {
        return attribute.path.ends_with("_id") && !attribute.of(&old.values).is_blank();
    };
    if declaration.block.setting(&path, &ABSENT).0 != Setting::Set {
        return false;
    }
    if !is(Flag::OptionalComputed) {
        return true;
    }
    // Modules pass null for what they leave unset, often after a condition that names other objects.
    !attribute.of(&old.values).is_blank() && !declaration.trail(&path).targets.is_empty()
}
