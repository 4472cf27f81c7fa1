//! All that is known of providers, by resource type: their schemas, and the rows under `facts/`.

mod built_in;
mod impact_rows;
mod lines;
mod pattern;
mod role;
mod rows;
pub mod schema;
#[cfg(test)]
mod tests;
mod when;

use std::sync::{Arc, RwLock};

use foldhash::HashMap;
use itertools::Itertools;

pub use built_in::all_rows;
pub use impact_rows::{FirewallRow, Impact, ImpactRow, Occasion};
pub use pattern::{Glob, Name, Paths, Types};
pub use role::{ROLES, Role, RoleText};
pub use rows::{AttributeRow, DefaultsRow, Effect, NoiseRow, Row, SiblingRow};
pub use when::{When, value_matches};

use self::schema::Schema;
use crate::value::{Text, Value};

/// The built-in schemas and rows, with a user's additions.
#[derive(Default)]
pub struct Knowledge<'a> {
    user_catalog: &'static str,
    user_rows: &'a [Row],
    types: RwLock<HashMap<TypeId, Arc<TypeKnowledge<'a>>>>,
}

#[derive(PartialEq, Eq, Hash)]
struct TypeId {
    provider: Text,
    name: Text,
}

/// What is known of one resource type.
#[derive(Default)]
pub struct TypeKnowledge<'a> {
    pub schema: Option<Schema>,
    pub mirrors: Vec<Mirror<'a>>,
    /// By rule id.
    noise: HashMap<&'a str, Vec<&'a NoiseRow>>,
    attributes: Vec<&'a AttributeRow>,
    defaults: Vec<&'a DefaultsRow>,
    /// The resource types that write to this one.
    pub siblings: Vec<&'a SiblingRow>,
    pub impacts: Vec<&'a ImpactRow>,
    pub firewalls: Vec<&'a FirewallRow>,
}

/// An attribute into which the provider copies another, each as its names from the top.
pub struct Mirror<'a> {
    pub copy: Vec<&'a str>,
    pub source: Vec<&'a str>,
}

impl<'a> Mirror<'a> {
    /// The names that a path in the copy has in the source.
    pub fn source_of(&self, names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
        self.source.iter().copied().chain(names.skip(self.copy.len())).collect()
    }
}

impl<'a> Knowledge<'a> {
    pub fn new(user_catalog: &'static str, user_rows: &'a [Row]) -> Self {
        Self { user_catalog, user_rows, ..Self::default() }
    }

    pub fn of(&self, provider: &str, type_name: &str) -> Arc<TypeKnowledge<'a>> {
        let id = TypeId { provider: provider.into(), name: type_name.into() };
        if let Some(known) = self.types.read().expect("no holder of the lock panics").get(&id) {
            return Arc::clone(known);
        }
        let known = Arc::new(self.gather(provider, type_name));
        self.types.write().expect("no holder of the lock panics").insert(id, Arc::clone(&known));
        known
    }

    fn gather(&self, provider: &str, type_name: &str) -> TypeKnowledge<'a> {
        let schema = Schema::find(self.user_catalog, provider, type_name);
        let mut known = TypeKnowledge { schema, ..TypeKnowledge::default() };
        let user_rows = self.user_rows.iter().filter(|row| row.resources().covers(type_name));
        for row in user_rows.chain(built_in::rows_for(type_name)) {
            match row {
                Row::Noise(row) => known.noise.entry(&row.rule).or_default().push(row),
                Row::Attribute(row) => known.add_attribute(row),
                Row::Defaults(row) => known.defaults.push(row),
                Row::Sibling(row) => known.siblings.push(row),
                Row::Impact(row) => known.impacts.push(row),
                Row::Firewall(row) => known.firewalls.push(row),
            }
        }
        known
    }
}

impl<'a> TypeKnowledge<'a> {
    fn add_attribute(&mut self, row: &'a AttributeRow) {
        self.attributes.push(row);
        if let (Role::Mirror, Some(source)) = (row.is, &row.of) {
            for copy in &row.paths.written {
                self.mirrors.push(Mirror { copy: copy.split('.').collect(), source: source.split('.').collect() });
            }
        }
    }

    pub fn noise_rows(&self, rule_id: &str) -> &[&'a NoiseRow] {
        self.noise.get(rule_id).map_or(&[], Vec::as_slice)
    }

    pub fn attribute_rows(&self, role: Role) -> impl Iterator<Item = &'a AttributeRow> {
        self.attributes.iter().copied().filter(move |row| row.is == role)
    }

    /// The row that gives a role to these names of an object, or to the attribute that they lie in.
    pub fn role_at(&self, role: Role, names: &[&str], object: &Value) -> Option<&'a AttributeRow> {
        let names = names.iter().copied().map(Name::plain).collect_vec();
        self.attribute_rows(role).find(|row| row.paths.covers(&names) && row.when.holds(object, object))
    }

    pub fn default_at<'k>(&self, mut names: impl Iterator<Item = &'k str>) -> Option<&'a Value> {
        if self.defaults.is_empty() {
            return None;
        }
        let path = names.join(".");
        self.defaults.iter().find_map(|row| row.values.get(path.as_str()))
    }

    /// The mirror whose copy holds a path.
    pub fn mirror_at<'k>(&self, keys: impl Iterator<Item = &'k str> + Clone) -> Option<&Mirror<'a>> {
        self.mirrors.iter().find(|mirror| keys.clone().take(mirror.copy.len()).eq(mirror.copy.iter().copied()))
    }
}
