//! A function's inputs as a nested tuple, which decodes itself. No serde or schemars derive is generated per tool.

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};

use super::Of;
use super::admission::Decodable;
use super::parameter::{Stated, when_absent};
use super::signature::Signature;
use crate::arguments::{Arguments, Entries, KeySeed, Undecodable};
use crate::schema::same_name;
use crate::tool::{Call, Env, StateNeed, Unfit};

/// One input, or a nested tuple of them.
pub trait Inputs: Send + Sync + 'static {
    /// What the function is given.
    type Values: Send + 'static;
    /// What has been decoded so far.
    type Slots: Default;
    const HAS_NAMED: bool = false;
    const HAS_FLATTENED: bool = false;

    fn describe(&self, signature: &mut Signature);

    fn is_named(&self, _key: &str) -> bool {
        false
    }

    /// Decodes the next value if `key` is one of ours, and says whether it was.
    #[inline(always)]
    fn fill<'de, A: MapAccess<'de>>(&self, _: &mut Self::Slots, _key: &str, _: &mut A) -> Result<bool, A::Error> {
        Ok(false)
    }

    /// `rest` is the arguments that no named parameter took.
    fn finish(&self, slots: Self::Slots, rest: Arguments<'_>, env: &Env<'_>) -> Result<Self::Values, Unfit>;
}

#[inline(always)]
pub(super) fn decode<I: Inputs>(inputs: &I, arguments: Arguments<'_>, env: &Env<'_>) -> Result<I::Values, Unfit> {
    if I::HAS_FLATTENED && !I::HAS_NAMED {
        return inputs.finish(I::Slots::default(), arguments, env);
    }
    let slots = arguments.decode(Named(inputs))?;
    if I::HAS_FLATTENED {
        let rest = Entries::of(arguments.text()).keep(|key| !inputs.is_named(key)).to_json();
        return inputs.finish(slots, arguments.part(&rest), env);
    }
    inputs.finish(slots, arguments, env)
}

struct Named<'a, I>(&'a I);

impl<'de, I: Inputs> DeserializeSeed<'de> for Named<'_, I> {
    type Value = I::Slots;

    #[inline(always)]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<I::Slots, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de, I: Inputs> Visitor<'de> for Named<'_, I> {
    type Value = I::Slots;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    #[inline(always)]
    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<I::Slots, A::Error> {
        let mut slots = I::Slots::default();
        while let Some(key) = map.next_key_seed(KeySeed)? {
            if !self.0.fill(&mut slots, &key, &mut map)? {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(slots)
    }
}

impl Inputs for () {
    type Values = ();
    type Slots = ();

    fn describe(&self, _: &mut Signature) {}

    #[inline(always)]
    fn finish(&self, (): (), _: Arguments<'_>, _: &Env<'_>) -> Result<(), Unfit> {
        Ok(())
    }
}

impl<A: Inputs, B: Inputs> Inputs for (A, B) {
    type Values = (A::Values, B::Values);
    type Slots = (A::Slots, B::Slots);
    const HAS_NAMED: bool = A::HAS_NAMED || B::HAS_NAMED;
    const HAS_FLATTENED: bool = A::HAS_FLATTENED || B::HAS_FLATTENED;

    fn describe(&self, signature: &mut Signature) {
        self.0.describe(signature);
        self.1.describe(signature);
    }

    fn is_named(&self, key: &str) -> bool {
        self.0.is_named(key) || self.1.is_named(key)
    }

    #[inline(always)]
    fn fill<'de, M: MapAccess<'de>>(&self, slots: &mut Self::Slots, key: &str, map: &mut M) -> Result<bool, M::Error> {
        Ok(self.0.fill(&mut slots.0, key, map)? || self.1.fill(&mut slots.1, key, map)?)
    }

    #[inline(always)]
    fn finish(&self, slots: Self::Slots, rest: Arguments<'_>, env: &Env<'_>) -> Result<Self::Values, Unfit> {
        Ok((self.0.finish(slots.0, rest, env)?, self.1.finish(slots.1, rest, env)?))
    }
}

pub struct Param<T> {
    pub(super) stated: Stated,
    pub(super) default: Option<fn() -> T>,
}

impl<T: Decodable> Inputs for Param<T> {
    type Values = T;
    type Slots = Option<T>;
    const HAS_NAMED: bool = true;

    fn describe(&self, signature: &mut Signature) {
        let schema = signature.generator.subschema_for::<T>();
        signature.parameter(&self.stated, schema.into(), when_absent::<T>().is_some());
    }

    #[inline(always)]
    fn is_named(&self, key: &str) -> bool {
        same_name(self.stated.name, key)
    }

    #[inline(always)]
    fn fill<'de, A: MapAccess<'de>>(&self, slot: &mut Option<T>, key: &str, map: &mut A) -> Result<bool, A::Error> {
        if self.is_named(key) {
            *slot = Some(map.next_value()?);
            return Ok(true);
        }
        Ok(false)
    }

    #[inline(always)]
    fn finish(&self, slot: Option<T>, _: Arguments<'_>, _: &Env<'_>) -> Result<T, Unfit> {
        slot.or_else(|| self.default.map(|make| make()))
            .or_else(when_absent)
            .ok_or_else(|| Undecodable::missing().into())
    }
}

pub struct Flattened<T> {
    pub(super) is_secret: bool,
    pub(super) marker: Of<T>,
}

impl<T: Decodable> Inputs for Flattened<T> {
    type Values = T;
    type Slots = ();
    const HAS_FLATTENED: bool = true;

    fn describe(&self, signature: &mut Signature) {
        let schema = signature.generator.subschema_for::<T>();
        signature.flatten(schema.into(), self.is_secret);
    }

    #[inline(always)]
    fn finish(&self, (): (), rest: Arguments<'_>, _: &Env<'_>) -> Result<T, Unfit> {
        Ok(rest.decode(PhantomData::<T>)?)
    }
}

/// An input that the host supplies.
pub struct Supplied<T> {
    describe: fn(&mut Signature),
    supply: fn(&Env<'_>) -> Result<T, Unfit>,
}

impl<T: Send + 'static> Inputs for Supplied<T> {
    type Values = T;
    type Slots = ();

    fn describe(&self, signature: &mut Signature) {
        (self.describe)(signature);
    }

    #[inline(always)]
    fn finish(&self, (): (), _: Arguments<'_>, env: &Env<'_>) -> Result<T, Unfit> {
        (self.supply)(env)
    }
}

pub(super) fn state<T: ?Sized + 'static>() -> Supplied<Arc<T>> {
    Supplied {
        describe: |signature| {
            let need = StateNeed { type_name: type_name::<T>(), is_met: |state| state.get::<T>().is_some() };
            signature.needs.state.push(need);
        },
        supply: |env| env.state.get().ok_or(Unfit::MissingContext(type_name::<T>())),
    }
}

pub(super) fn context<T: ?Sized + 'static>() -> Supplied<Arc<T>> {
    Supplied {
        describe: |signature| signature.needs.is_personal = true,
        supply: |env| env.context.get().ok_or(Unfit::MissingContext(type_name::<T>())),
    }
}

pub fn call() -> Supplied<Call> {
    Supplied {
        describe: |signature| (signature.needs.call, signature.needs.is_personal) = (true, true),
        supply: |env| Ok(env.call()),
    }
}

/// The `self` of a method.
pub struct This<T>(pub Arc<T>);

impl<T: Send + Sync + 'static> Inputs for This<T> {
    type Values = Arc<T>;
    type Slots = ();

    fn describe(&self, _: &mut Signature) {}

    #[inline(always)]
    fn finish(&self, (): (), _: Arguments<'_>, _: &Env<'_>) -> Result<Arc<T>, Unfit> {
        Ok(Arc::clone(&self.0))
    }
}
