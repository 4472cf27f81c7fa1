//! Folds the masks that Terraform keeps beside a value into the value itself.

use std::rc::Rc;
use std::sync::LazyLock;

use itertools::{EitherOrBoth, Itertools};
use memchr::memmem::Finder;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::memo::Memo;
use crate::value::{Data, ParseError, Value, key_order};

/// A value whose mask marks some part of it.
#[derive(Clone, Copy)]
pub struct Marked<'a> {
    /// Empty if it is no resource.
    pub type_name: &'a str,
    pub value: &'a RawValue,
    pub mask: &'a RawValue,
}

impl<'a> Marked<'a> {
    pub(super) fn new(type_name: &'a str, value: Option<&'a RawValue>, mask: Option<&'a RawValue>) -> Option<Self> {
        Some(Self { type_name, value: value?, mask: marking(mask)? })
    }
}

pub(super) fn expand(raw: Option<&RawValue>) -> Result<Value, ParseError> {
    raw.map_or(Ok(Data::Null.into()), |raw| Value::parse(raw.get()))
}

/// The mask, if it marks anything. This is a quick test on the raw text, so that most masks are never parsed.
fn marking(mask: Option<&RawValue>) -> Option<&RawValue> {
    static TRUE: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("true"));
    mask.filter(|mask| TRUE.find(mask.get().as_bytes()).is_some())
}

/// Reads a mask that marks nothing as none, while its text is still at hand.
pub(super) fn if_marking<'de: 'a, 'a, D: Deserializer<'de>>(deserializer: D) -> Result<Option<&'a RawValue>, D::Error> {
    Option::deserialize(deserializer).map(marking)
}

pub(super) fn parse_mask(mask: Option<&RawValue>) -> Result<Rc<Value>, ParseError> {
    thread_local!(static PARSED: Memo<Result<Rc<Value>, ParseError>> = Memo::default());
    let json = marking(mask).map_or("false", RawValue::get);
    PARSED.with(|parsed| parsed.answer(json, |json| Value::parse(json).map(Rc::new)))
}

/// A value with its sensitivity mask applied.
pub fn expand_marked(raw: Option<&RawValue>, mask: Option<&RawValue>) -> Result<Value, ParseError> {
    let mut value = expand(raw)?;
    mark(&mut value, &*parse_mask(mask)?);
    Ok(value)
}

pub(super) fn is_true(mask: &Value) -> bool {
    matches!(mask.data, Data::Bool(true))
}

pub(super) fn mark(value: &mut Value, mask: &Value) {
    match (&mut value.data, &mask.data) {
        (Data::List(elements), Data::List(masks)) => {
            elements.iter_mut().zip(masks).for_each(|(element, mask)| mark(element, mask));
        }
        (Data::Map(members), Data::Map(_)) => {
            members.iter_mut().for_each(|(key, member)| mark(member, mask.get(key)));
        }
        // The other side's mask may not fit this side's shape; then it covers all of it.
        _ => value.sensitive |= is_true(mask) || (!value.is_empty() && !value.is_unknown() && mask.any(&is_true)),
    }
}

/// Unknown members are missing from `after` and unknown elements are null; this puts them in.
pub(super) fn fill_unknown(value: &mut Value, mask: &Value) {
    if !mask.any(&is_true) {
        return;
    }
    match (&mut value.data, &mask.data) {
        (Data::List(elements), Data::List(masks)) => {
            elements.resize_with(elements.len().max(masks.len()), || Data::Null.into());
            elements.iter_mut().zip(masks).for_each(|(element, mask)| fill_unknown(element, mask));
        }
        (Data::Map(members), Data::Map(masks)) => {
            let known = std::mem::take(members);
            members.reserve_exact(known.len() + masks.iter().filter(|(_, mask)| is_true(mask)).count());
            for pair in known.into_iter().merge_join_by(masks, |member, mask| key_order(&member.0, &mask.0)) {
                match pair {
                    EitherOrBoth::Left(member) => members.push(member),
                    EitherOrBoth::Both((key, mut member), (_, mask)) => {
                        fill_unknown(&mut member, mask);
                        members.push((key, member));
                    }
                    EitherOrBoth::Right((key, mask)) if mask.any(&is_true) => {
                        members.push((key.clone(), Data::Unknown.into()))
                    }
                    EitherOrBoth::Right(_) => {}
                }
            }
        }
        _ => value.data = Data::Unknown,
    }
}
