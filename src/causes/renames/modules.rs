//! Objects that follow their module to a new address.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::Pool;
use crate::causes::likeness::Match;
use crate::plan::{Action, address};
use crate::value::Text;

/// Past this many moved modules, objects are paired only one by one.
const MOST_MOVES: usize = 256;

pub struct ModuleMove {
    /// Module calls or instances; either is empty for the root.
    pub from: Text,
    pub to: Text,
    /// The destroyed resources that it saves.
    pub members: Vec<usize>,
}

/// Adds the pairs that follow from the moves which other pairs show.
pub fn follow(pool: &Pool<'_>, matches: &mut Vec<Match>) -> Vec<ModuleMove> {
    let paired = matches.iter().map(|found| (pool.address(found.old), pool.address(found.new)));
    let moved = pool.resources.iter().filter_map(|it| Some((it.previous_address.as_deref()?, it.address.as_str())));
    let shown: BTreeSet<(&str, &str)> = paired.chain(moved).filter_map(|(old, new)| prefixes(old, new)).collect();
    if shown.is_empty() {
        return Vec::new();
    }

    let with_action = |action| pool.objects.keys().copied().filter(move |&at| pool.resources[at].action == action);
    let created: HashMap<&str, usize> = with_action(Action::Create).map(|at| (pool.address(at), at)).collect();
    let destroyed = with_action(Action::Delete).sorted_unstable().collect_vec();
    let mut partners: HashMap<usize, usize> =
        matches.iter().flat_map(|it| [(it.old, it.new), (it.new, it.old)]).collect();
    let mut moves = Vec::new();
    for (from, to) in shown.into_iter().take(MOST_MOVES) {
        let counterpart = |&old: &usize| {
            let new = *created.get(moved_address(pool.address(old), from, to)?.as_str())?;
            Some(Match { new, old, is_whole: false })
        };
        let group = destroyed.iter().filter_map(counterpart).collect_vec();
        let is_mismatch = |found: &Match| {
            let (old, new) = (&pool.objects[&found.old], &pool.objects[&found.new]);
            partners.get(&found.old).is_some_and(|&partner| partner != found.new)
                || partners.get(&found.new).is_some_and(|&partner| partner != found.old)
                || new.traits.contradict(&new.values, &old.values)
        };
        if group.iter().any(is_mismatch) || !is_shown_by_a_name(pool, &group, &partners, from) {
            continue;
        }
        for &found in &group {
            if partners.insert(found.old, found.new).is_none() {
                partners.insert(found.new, found.old);
                matches.push(found);
            }
        }
        moves.push(ModuleMove { from: from.into(), to: to.into(), members: group.iter().map(|it| it.old).collect() });
    }
    moves
}

/// One instance of a module looks like the next, so equal settings do not show that another key is the same instance.
fn is_shown_by_a_name(pool: &Pool<'_>, group: &[Match], partners: &HashMap<usize, usize>, from: &str) -> bool {
    !from.ends_with("\"]") || group.iter().any(|found| partners.contains_key(&found.old) && pool.has_name(found.new))
}

/// The outermost module calls whose renaming takes one address to the other.
fn prefixes<'a>(old: &'a str, new: &'a str) -> Option<(&'a str, &'a str)> {
    let ((mut from, old_rest), (mut to, new_rest)) = (address::split_module(old), address::split_module(new));
    if old_rest != new_rest || from == to {
        return None;
    }
    while let Some(((old_caller, _), (new_caller, _))) = address::split_call(from).zip(address::split_call(to))
        && from[old_caller.len()..] == to[new_caller.len()..]
        && !old_caller.is_empty()
        && !new_caller.is_empty()
    {
        (from, to) = (old_caller, new_caller);
    }
    let (from, to) = (from.trim_end_matches('.'), to.trim_end_matches('.'));
    let ((old_call, old_key), (new_call, new_key)) = (address::split_key(from), address::split_key(to));
    Some(if old_key == new_key { (old_call, new_call) } else { (from, to) })
}

/// The rest of an address that lies in a module call or instance.
fn inside<'a>(address: &'a str, module: &str) -> Option<&'a str> {
    address.strip_prefix(module).filter(|rest| module.is_empty() || rest.starts_with(['.', '[']))
}

fn moved_address(address: &str, from: &str, to: &str) -> Option<String> {
    let rest = inside(address, from)?;
    Some(match (from.is_empty(), to.is_empty()) {
        (true, _) => format!("{to}.{rest}"),
        (_, true) => rest.strip_prefix('.')?.to_owned(),
        _ => format!("{to}{rest}"),
    })
}

/// The moves that one block can make: Terraform moves all of a module, and not onto one that has objects.
pub fn whole_moves(pool: &Pool<'_>, mut moves: Vec<ModuleMove>, saved: &HashSet<usize>) -> Vec<ModuleMove> {
    let entries = pool.plan.resource_changes().iter();
    let staying =
        entries.filter(|entry| !matches!(entry.change.action(), Action::Create | Action::Delete | Action::Read));
    let occupied: HashSet<&str> = staying.map(|entry| address::split_module(&entry.address).0).collect();
    moves.retain(|ModuleMove { from, to, members }| {
        let is_free = |module: &str| !module.is_empty() && !occupied.iter().any(|it| inside(it, module).is_some());
        let is_nested = inside(to, from).is_some_and(|rest| rest.starts_with('.'))
            || inside(from, to).is_some_and(|rest| rest.starts_with('.'));
        members.len() > 1 && members.iter().all(|at| saved.contains(at)) && is_free(from) && is_free(to) && !is_nested
    });
    moves
}
