//! One named parameter, and which constraints its type can have.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::marker::PhantomData;

use schemars::JsonSchema;
use serde::de::{self, DeserializeOwned, Deserializer, Visitor};
use serde::{Serialize, forward_to_deserialize_any};
use serde_json::Value;

use super::signature::Stated;

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a tool's parameter",
    label = "a model cannot send this",
    note = "derive `serde::Deserialize` and `schemars::JsonSchema` on it, from schemars 1 and not 0.8",
    note = "if the host supplies it, mark the parameter `#[state]` or `#[context]`"
)]
pub trait Parameter: DeserializeOwned + JsonSchema + Send + 'static {}

#[diagnostic::do_not_recommend]
impl<T: DeserializeOwned + JsonSchema + Send + 'static> Parameter for T {}

pub struct Param<T> {
    pub(super) stated: Stated,
    pub(super) default: Option<fn() -> T>,
}

pub fn param<T>(name: &'static str, doc: &'static str) -> Param<T> {
    Param { stated: Stated { name, doc, ..Stated::default() }, default: None }
}

impl<T> Param<T> {
    pub fn default(mut self, make: fn() -> T, json: Option<Value>) -> Self {
        (self.default, self.stated.default) = (Some(make), Some(json));
        self
    }

    pub fn bound(mut self, keyword: &str, value: impl Serialize) -> Self {
        self.stated.range.insert(keyword.into(), serde_json::to_value(value).unwrap_or_default());
        self
    }

    pub fn length(mut self, min: Option<u64>, max: Option<u64>) -> Self {
        self.stated.length = [min, max];
        self
    }

    pub fn text(mut self, keyword: &str, value: &str) -> Self {
        self.stated.text.insert(keyword.into(), value.into());
        self
    }

    pub fn example(mut self, value: impl Serialize) -> Self {
        self.stated.examples.extend(serde_json::to_value(value));
        self
    }

    pub fn secret(mut self) -> Self {
        self.stated.is_secret = true;
        self
    }
}

/// The value of `T` when it is left out, which only an `Option` has. An alias cannot fool this.
pub(super) fn when_absent<T: DeserializeOwned>() -> Option<T> {
    T::deserialize(Absent).ok()
}

struct Absent;

impl<'de> Deserializer<'de> for Absent {
    type Error = de::value::Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        Err(de::Error::custom(""))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
        visitor.visit_none()
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

#[diagnostic::on_unimplemented(
    message = "`range` applies to numbers, not to `{Self}`",
    label = "remove it, or use `length` for a text or a list"
)]
pub trait HasRange {}

#[diagnostic::on_unimplemented(
    message = "`length` applies to texts, lists and maps, not to `{Self}`",
    label = "remove it, or use `range` for a number"
)]
pub trait HasLength {}

#[diagnostic::on_unimplemented(
    message = "`pattern` and `format` apply to texts, not to `{Self}`",
    label = "remove it, or make the parameter a `String`"
)]
pub trait IsText {}

/// A type whose constraints are known at compile time. Those of any other are checked by `build()`, from its schema.
pub trait Builtin {}

macro_rules! implement {
    ($($trait:ident)+: $types:tt) => { $(implement!(@each $trait $types);)+ };
    (@each $trait:ident [$($type:ident $(<$($generic:ident),+>)?),*]) => {$(
        #[diagnostic::do_not_recommend]
        impl $(<$($generic),+>)? $trait for $type $(<$($generic),+>)? {}
    )*};
}

implement!(Builtin HasRange: [u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64]);
implement!(Builtin HasLength IsText: [String, char]);
implement!(Builtin HasLength: [Vec<T>, VecDeque<T>, BTreeSet<T>, HashSet<T, S>, BTreeMap<K, V>, HashMap<K, V, S>]);
implement!(Builtin: [bool]);

/// Chooses by autoref what a constraint is checked against, and whether a default can be written as JSON.
pub mod constraints {
    use super::*;

    /// Unnamed, so that they shadow nothing in a user's default.
    pub mod traits {
        pub use super::{
            FromText as _, OfBuiltin as _, OfOption as _, OfOther as _, Opaque as _, OptionFromText as _, Writable as _,
        };
    }

    pub struct Of<T>(pub PhantomData<T>);

    /// Passes every check.
    pub struct Unchecked;
    impl HasRange for Unchecked {}
    impl HasLength for Unchecked {}
    impl IsText for Unchecked {}

    pub trait OfOption<T> {
        fn subject(&self) -> PhantomData<T> {
            PhantomData
        }
    }
    impl<T: Builtin> OfOption<T> for &&Of<Option<T>> {}

    pub trait OfBuiltin<T> {
        fn subject(&self) -> PhantomData<T> {
            PhantomData
        }
    }
    impl<T: Builtin> OfBuiltin<T> for &Of<T> {}

    pub trait OfOther {
        fn subject(&self) -> PhantomData<Unchecked> {
            PhantomData
        }
    }
    impl<T> OfOther for Of<T> {}

    pub fn has_range<T: HasRange>(_: PhantomData<T>) {}
    pub fn has_length<T: HasLength>(_: PhantomData<T>) {}
    pub fn is_text<T: IsText>(_: PhantomData<T>) {}

    pub trait Writable<T> {
        fn json(&self, make: fn() -> T) -> Option<Value>;
    }
    impl<T: Serialize> Writable<T> for &Of<T> {
        fn json(&self, make: fn() -> T) -> Option<Value> {
            // Through text, where an `f32` of 0.1 stays 0.1.
            serde_json::from_str(&serde_json::to_string(&make()).ok()?).ok()
        }
    }

    pub trait Opaque<T> {
        fn json(&self, _: fn() -> T) -> Option<Value> {
            None
        }
    }
    impl<T> Opaque<T> for Of<T> {}

    /// A text literal as the default of a `String`, of an `Option<String>`, or of any type that is made from one.
    pub trait OptionFromText<T> {
        fn text(&self, text: &'static str) -> T;
    }
    impl<T: From<&'static str>> OptionFromText<Option<T>> for &Of<Option<T>> {
        fn text(&self, text: &'static str) -> Option<T> {
            Some(text.into())
        }
    }

    pub trait FromText<T> {
        fn text(&self, text: &'static str) -> T
        where
            T: From<&'static str>,
        {
            text.into()
        }
    }
    impl<T> FromText<T> for Of<T> {}
}
