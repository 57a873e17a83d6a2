//! Checks the items of a list and the fields of an object as they stream by.

use std::borrow::Cow;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess};

use super::checked::{At, Checked};
use super::key::{Key, KeySeed};
use crate::schema::{Id, Node, Types};

impl<'a> At<'a> {
    /// This place, with a union narrowed to the one branch that `fits`.
    fn narrow<E: de::Error>(self, fits: impl Fn(&Node) -> bool) -> Result<Self, E> {
        let mut fitting = self.pass.shape.leaves(self.node).filter(|leaf| fits(leaf));
        match (fitting.next(), fitting.next()) {
            (Some(node), None) if node.streams => Ok(Self { node, ..self }),
            _ => Err(self.refuse()),
        }
    }

    #[inline]
    fn admits<E: de::Error>(self, container: Types) -> Result<(), E> {
        if self.node.types.has(container) && self.node.streams && self.depth_left > 0 {
            Ok(())
        } else {
            Err(self.refuse())
        }
    }

    /// Records the key that an error passes, or forgets an error that a type has recovered from.
    #[inline]
    fn track(self, failed: bool, key: impl FnOnce() -> String) {
        match &self.pass.trail {
            Some(trail) if failed => trail.borrow_mut().push(key()),
            Some(trail) => trail.borrow_mut().clear(),
            None => {}
        }
    }
}

pub(super) struct Items<'a, A> {
    inner: A,
    at: At<'a>,
    count: usize,
}

impl<'a, 'de, A: SeqAccess<'de>> Items<'a, A> {
    #[inline]
    pub fn open(inner: A, at: At<'a>) -> Result<Self, A::Error> {
        at.admits(Types::ARRAY)?;
        let at = if at.node.branches.is_empty() { at } else { at.narrow(|leaf| leaf.types.has(Types::ARRAY))? };
        Ok(Self { inner, at, count: 0 })
    }

    #[inline]
    pub fn close(self) -> Result<(), A::Error> {
        if self.at.node.length.contains(&self.count) { Ok(()) } else { Err(self.at.refuse()) }
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Items<'_, A> {
    type Error = A::Error;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, inner: S) -> Result<Option<S::Value>, A::Error> {
        let item = self.inner.next_element_seed(Checked { inner, at: self.at.inside(self.at.node.item(self.count)) });
        self.at.track(item.is_err(), || self.count.to_string());
        self.count += usize::from(matches!(item, Ok(Some(_))));
        item
    }
}

pub(super) struct Fields<'a, 'de, A> {
    inner: A,
    /// A union until the first key, or its value, has picked a branch.
    at: At<'a>,
    key: Cow<'de, str>,
    value: Id,
    /// A bit for each named property that has come.
    seen: u64,
    next: usize,
    /// Hashes of the other keys. Two equal ones send the call to the full path, which compares the keys.
    unnamed: Vec<u64>,
}

impl<'a, 'de, A: MapAccess<'de>> Fields<'a, 'de, A> {
    #[inline]
    pub fn open(inner: A, at: At<'a>) -> Result<Self, A::Error> {
        at.admits(Types::OBJECT)?;
        Ok(Self { inner, at, key: Cow::Borrowed(""), value: Id::NEVER, seen: 0, next: 0, unnamed: Vec::new() })
    }

    #[inline]
    pub fn close(mut self) -> Result<(), A::Error> {
        if !self.at.node.branches.is_empty() {
            self.at = self.at.narrow(|leaf| leaf.types.has(Types::OBJECT) && leaf.required == 0)?;
        }
        let has_duplicate = self.unnamed.len() > 1 && self.at.pass.trail.is_none() && {
            self.unnamed.sort_unstable();
            self.unnamed.windows(2).any(|pair| pair[0] == pair[1])
        };
        if self.at.node.required & !self.seen == 0 && !has_duplicate { Ok(()) } else { Err(self.at.refuse()) }
    }

    /// The shape of the current key's value.
    #[inline]
    fn admit(&mut self) -> Result<Id, A::Error> {
        let (node, key) = (self.at.node, self.key.as_ref());
        // Keys mostly come in the schema's order.
        let index = match node.properties.get(self.next) {
            Some(expected) if expected.name == key => Some(self.next),
            _ => node.properties.iter().position(|property| property.name == key),
        };
        match index {
            Some(index) if self.seen & 1 << index == 0 => {
                self.seen |= 1 << index;
                self.next = index + 1;
                Ok(node.properties[index].shape)
            }
            Some(_) => Err(self.at.refuse()),
            None => {
                self.unnamed.push(FxBuildHasher.hash_one(key));
                node.unnamed(key).ok_or_else(|| self.at.refuse())
            }
        }
    }

    fn admit_to_union(&mut self) -> Result<Id, A::Error> {
        let key = self.key.as_ref();
        if let Some(tag) = self.at.node.tag.as_ref().filter(|tag| tag.key == key) {
            return Ok(tag.values);
        }
        self.at = self.at.narrow(|leaf| {
            leaf.types.has(Types::OBJECT) && (leaf.property(key).is_some() || leaf.unnamed(key).is_some())
        })?;
        self.admit()
    }

    fn follow_tag(&mut self, cases: &[Id]) -> Result<(), A::Error> {
        let case = cases.get(self.at.pass.position.get()).ok_or_else(|| self.at.refuse())?;
        self.at.node = self.at.pass.shape.node(*case);
        self.at.admits(Types::OBJECT)?;
        self.admit().map(drop)
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Fields<'_, 'de, A> {
    type Error = A::Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        let Some(key) = self.inner.next_key_seed(KeySeed)? else { return Ok(None) };
        self.key = key;
        self.value = if self.at.node.branches.is_empty() { self.admit()? } else { self.admit_to_union()? };
        let key = seed.deserialize(Key::new(&self.key));
        if key.is_err() {
            self.at.track(true, || self.key.to_string());
        }
        key.map(Some)
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, inner: S) -> Result<S::Value, A::Error> {
        let value = self.inner.next_value_seed(Checked { inner, at: self.at.inside(self.value) });
        self.at.track(value.is_err(), || self.key.to_string());
        if let Some(tag) = &self.at.node.tag
            && value.is_ok()
        {
            self.follow_tag(&tag.cases)?;
        }
        value
    }
}
