//! Hashes that put like values in one bucket, so that nothing has to compare all pairs.
//!
//! A hash only finds candidates. Use [`Alike`] as a key where a match has to be certain.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::LazyLock;

use foldhash::quality::RandomState;
use itertools::Itertools;
use sha2::{Digest, Sha256};

use super::{Data, Text, Value};

/// Seeded anew in each run, so that no plan can be written to collide.
static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);

pub fn hash_of(item: impl Hash) -> u64 {
    HASHER.hash_one(item)
}

/// A hash that is the same in every run and release.
pub fn sha256_hex(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// A key whose hash is worked out once, on any thread.
#[derive(PartialEq, Eq)]
pub struct Hashed<T> {
    hash: u64,
    key: T,
}

impl<T: Hash> Hashed<T> {
    pub fn new(key: T) -> Self {
        Self { hash: hash_of(&key), key }
    }
}

impl<T> Deref for Hashed<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.key
    }
}

impl<T> Hash for Hashed<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.hash);
    }
}

/// How much a hash overlooks.
#[derive(Clone, Copy, PartialEq)]
pub enum Likeness {
    Exact,
    /// Overlooks members that are empty, zero or unknown.
    Filled,
    /// Also overlooks order, letter case, and a final dot, slash or newline.
    Loose,
}

/// A value as the key of a map. Unlike in a diff, two unknown values are equal here.
#[derive(Clone, Copy)]
pub struct Alike<'a> {
    value: &'a Value,
    likeness: Likeness,
}

impl Value {
    /// Whether a provider may have written this where the configuration says nothing.
    pub fn is_blank(&self) -> bool {
        self.is_empty() || self.is_zero() || self.is_unknown()
    }

    pub fn exactly(&self) -> Alike<'_> {
        Alike { value: self, likeness: Likeness::Exact }
    }

    /// The value without its blank members.
    pub fn as_filled(&self) -> Alike<'_> {
        Alike { value: self, likeness: Likeness::Filled }
    }

    pub fn hash_by(&self, likeness: Likeness) -> u64 {
        match &self.data {
            Data::Absent | Data::Null => 0,
            Data::Unknown => 1,
            Data::Bool(value) => 2 + u64::from(*value),
            Data::String(text) if likeness == Likeness::Loose => {
                hash_of(Text::from_str_to_lowercase(text.trim_end_matches(['.', '/', '\n'])))
            }
            Data::String(text) | Data::Number(text) => hash_of(text),
            Data::List(elements) => {
                let mut sum = 4_u64;
                for (at, element) in elements.iter().enumerate() {
                    let place = if likeness == Likeness::Loose { 0 } else { at };
                    sum = sum.wrapping_add(hash_of((place, element.hash_by(likeness))));
                }
                sum
            }
            Data::Map(_) => self.member_hashes(likeness).map(|(_, hash)| hash).fold(5, u64::wrapping_add),
        }
    }

    /// A hash of each member that counts, its key included.
    pub fn member_hashes(&self, likeness: Likeness) -> impl Iterator<Item = (&str, u64)> {
        self.counted_members(likeness).map(move |(key, value)| (key.as_str(), hash_of((key, value.hash_by(likeness)))))
    }

    fn counted_members(&self, likeness: Likeness) -> impl Iterator<Item = &(Text, Value)> {
        self.members().iter().filter(move |(_, value)| likeness == Likeness::Exact || !value.is_blank())
    }

    fn is_like(&self, other: &Self, likeness: Likeness) -> bool {
        match (&self.data, &other.data) {
            (Data::List(ours), Data::List(theirs)) => {
                ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| a.is_like(b, likeness))
            }
            (Data::Map(_), Data::Map(_)) => {
                let mut pairs = self.counted_members(likeness).zip_longest(other.counted_members(likeness));
                pairs.all(|pair| pair.both().is_some_and(|(a, b)| a.0 == b.0 && a.1.is_like(&b.1, likeness)))
            }
            (ours, theirs) => ours == theirs || (self.is_unset() && other.is_unset()),
        }
    }
}

impl<'a> Alike<'a> {
    pub fn value(&self) -> &'a Value {
        self.value
    }
}

impl Hash for Alike<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.value.hash_by(self.likeness));
    }
}

impl PartialEq for Alike<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.value.is_like(other.value, self.likeness)
    }
}

impl Eq for Alike<'_> {}
