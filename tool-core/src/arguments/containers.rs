//! Checks the items of a list and the fields of an object as they stream by.

use std::fmt;
use std::hash::BuildHasher;
use std::marker::PhantomData;

use rustc_hash::FxBuildHasher;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::checked::{At, Checked};
use super::key::Key;
use super::quick::Mode;
use crate::schema::{Id, Node, Types, same_name};

impl At<'_> {
    /// This place, with a union narrowed to the one branch that `fits`.
    fn narrow(self, fits: impl Fn(&Node) -> bool) -> Option<Self> {
        let mut fitting = self.pass.shape.leaves(self.node).filter(|leaf| fits(leaf));
        fitting.next().filter(|node| node.streams && fitting.next().is_none()).map(|node| Self { node, ..self })
    }

    #[inline(always)]
    fn enter<E: de::Error>(self, container: Types) -> Result<(), E> {
        let depth_left =
            self.pass.depth_left.get().checked_sub(1).filter(|_| self.node.types.has(container) && self.node.streams);
        depth_left.map(|left| self.pass.depth_left.set(left)).ok_or_else(|| self.refuse())
    }

    #[inline(always)]
    fn leave<E: de::Error>(self, is_whole: bool) -> Result<(), E> {
        self.pass.depth_left.update(|left| left + 1);
        if is_whole { Ok(()) } else { Err(self.refuse()) }
    }

    /// Notes which member of this container is being read, if any.
    #[cold]
    fn trace(self, step: Option<&dyn fmt::Display>) {
        // Depth has no limit in a trace, so it counts down from the top.
        let depth = usize::MAX - self.pass.depth_left.get();
        let mut trail = self.pass.trail.borrow_mut();
        trail.truncate(depth - 1);
        trail.extend(step.map(ToString::to_string));
    }
}

pub(super) struct List<'a> {
    at: At<'a>,
    count: usize,
}

impl<'a> List<'a> {
    #[inline(always)]
    pub fn open<E: de::Error>(at: At<'a>) -> Result<Self, E> {
        at.enter(Types::ARRAY)?;
        let narrowed =
            if at.node.branches.is_empty() { Some(at) } else { at.narrow(|leaf| leaf.types.has(Types::ARRAY)) };
        narrowed.map(|at| Self { at, count: 0 }).ok_or_else(|| at.refuse())
    }

    #[inline(always)]
    pub fn close<E: de::Error>(&self) -> Result<(), E> {
        self.at.leave(self.at.node.length.contains(&self.count))
    }
}

pub(super) struct Items<'l, 'a, A> {
    pub inner: A,
    pub list: &'l mut List<'a>,
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Items<'_, '_, A> {
    type Error = A::Error;

    #[inline(always)]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, inner: S) -> Result<Option<S::Value>, A::Error> {
        let List { at, count } = *self.list;
        if at.pass.mode == Mode::Trace {
            at.trace(Some(&count));
        }
        let item = self.inner.next_element_seed(Checked { inner, at: at.inside(at.node.item(count)) })?;
        self.list.count += usize::from(item.is_some());
        if at.pass.mode == Mode::Trace {
            at.trace(None);
        }
        Ok(item)
    }
}

pub(super) struct Object<'a> {
    /// A union until the first key, or its value, has picked a branch.
    at: At<'a>,
    /// The shape of the value that comes next.
    value: Id,
    /// A bit for each named property that has come.
    seen: u64,
    next: usize,
    /// Hashes of the other keys. Two equal ones send the call to the full path, which compares the keys.
    unnamed: Vec<u64>,
}

impl<'a> Object<'a> {
    #[inline(always)]
    pub fn open<E: de::Error>(at: At<'a>) -> Result<Self, E> {
        at.enter(Types::OBJECT).map(|()| Self { at, value: Id::NEVER, seen: 0, next: 0, unnamed: Vec::new() })
    }

    #[inline(always)]
    pub fn close<E: de::Error>(&mut self) -> Result<(), E> {
        let is_plain = self.at.node.branches.is_empty() && self.unnamed.len() < 2;
        let is_whole = self.at.node.required & !self.seen == 0 && (is_plain || self.is_sound());
        self.at.leave(is_whole)
    }

    fn is_sound(&mut self) -> bool {
        self.unnamed.sort_unstable();
        // Still a union only if it was empty.
        let is_empty_branch = |leaf: &Node| leaf.types.has(Types::OBJECT) && leaf.required == 0;
        self.unnamed.windows(2).all(|pair| pair[0] != pair[1])
            && (self.at.node.branches.is_empty() || self.at.narrow(is_empty_branch).is_some())
    }

    /// Whether the object may have `key`, whose shape is then in `value`.
    #[inline(always)]
    fn admit(&mut self, key: &str) -> bool {
        // Keys mostly come in the schema's order.
        match self.at.node.properties.get(self.next) {
            Some(expected) if same_name(&expected.name, key) => self.take(self.next, expected.shape),
            _ => self.admit_unexpected(key),
        }
    }

    #[inline(always)]
    fn take(&mut self, index: usize, shape: Id) -> bool {
        let is_new = self.seen & 1 << index == 0;
        (self.seen, self.next, self.value) = (self.seen | 1 << index, index + 1, shape);
        is_new
    }

    fn admit_unexpected(&mut self, key: &str) -> bool {
        let (node, pass) = (self.at.node, self.at.pass);
        if !node.branches.is_empty() {
            return self.admit_to_union(key);
        }
        if let Some(index) = node.properties.iter().position(|property| same_name(&property.name, key)) {
            return self.take(index, node.properties[index].shape);
        }
        match pass.mode {
            Mode::Check => self.unnamed.push(FxBuildHasher.hash_one(key)),
            Mode::Trust => {}
            Mode::Trace => self.at.trace(Some(&key)),
        }
        node.unnamed(key).map(|shape| self.value = shape).is_some()
    }

    fn admit_to_union(&mut self, key: &str) -> bool {
        if let Some(tag) = self.at.node.tag.as_ref().filter(|tag| same_name(&tag.key, key)) {
            self.value = tag.values;
            return true;
        }
        let takes_key = |leaf: &Node| {
            leaf.types.has(Types::OBJECT) && (leaf.property(key).is_some() || leaf.unnamed(key).is_some())
        };
        self.at.narrow(takes_key).map(|branch| self.at = branch).is_some() && self.admit(key)
    }

    /// After a tag's value, goes on in the branch that it named.
    fn follow_tag(&mut self) -> bool {
        let Some(tag) = &self.at.node.tag else { return false };
        let case = tag.cases.get(self.at.pass.position.get()).map(|case| self.at.inside(*case));
        case.filter(|case| case.node.streams).map(|case| self.at = case).is_some() && self.admit(&tag.key)
    }
}

pub(super) struct Fields<'o, 'a, A> {
    pub inner: A,
    pub object: &'o mut Object<'a>,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Fields<'_, '_, A> {
    type Error = A::Error;

    #[inline(always)]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        let key = self.inner.next_key_seed(Admission { seed, object: self.object })?;
        let at = self.object.at;
        if key.is_none() && at.pass.mode == Mode::Trace {
            at.trace(None);
        }
        Ok(key)
    }

    #[inline(always)]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, inner: S) -> Result<S::Value, A::Error> {
        let at = self.object.at;
        let value = self.inner.next_value_seed(Checked { inner, at: at.inside(self.object.value) })?;
        if at.node.branches.is_empty() || self.object.follow_tag() { Ok(value) } else { Err(at.refuse()) }
    }
}

/// Reads a key as text for the check, and then hands it to the seed that wants it.
struct Admission<'o, 'a, S> {
    seed: S,
    object: &'o mut Object<'a>,
}

impl<'de, S: DeserializeSeed<'de>> Admission<'_, '_, S> {
    #[inline(always)]
    fn admit<E: de::Error>(self, text: &str, borrowed: Option<&'de str>) -> Result<S::Value, E> {
        if !self.object.admit(text) {
            return Err(self.object.at.refuse());
        }
        self.seed.deserialize(Key { text, borrowed, error: PhantomData })
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Admission<'_, '_, S> {
    type Value = S::Value;

    #[inline(always)]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<'de, S: DeserializeSeed<'de>> Visitor<'de> for Admission<'_, '_, S> {
    type Value = S::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    #[inline(always)]
    fn visit_borrowed_str<E: de::Error>(self, key: &'de str) -> Result<S::Value, E> {
        self.admit(key, Some(key))
    }

    #[cold]
    fn visit_str<E: de::Error>(self, key: &str) -> Result<S::Value, E> {
        self.admit(key, None)
    }
}
