//! Which constraints and defaults a parameter's type can have. Autoref chooses, so that aliases work.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use serde::Serialize;
use serde_json::Value;

use super::parameter::as_written;
use super::{Of, of};

#[diagnostic::on_unimplemented(
    message = "`range` applies to numbers, not to `{Self}`",
    label = "remove it, or use `length` for a text or a list"
)]
pub trait HasRange: Sized {
    fn check(_: Of<Self>) {}
}

#[diagnostic::on_unimplemented(
    message = "`length` applies to texts, lists and maps, not to `{Self}`",
    label = "remove it, or use `range` for a number"
)]
pub trait HasLength: Sized {
    fn check(_: Of<Self>) {}
}

#[diagnostic::on_unimplemented(
    message = "`pattern` and `format` apply to texts, not to `{Self}`",
    label = "remove it, or make the parameter a `String`"
)]
pub trait IsText: Sized {
    fn check(_: Of<Self>) {}
}

#[diagnostic::on_unimplemented(message = "a bound is a number, and this is `{Self}`", label = "make it a number")]
pub trait Bound {
    fn number(self) -> Value;
}

#[diagnostic::do_not_recommend]
impl<T: HasRange + Serialize> Bound for T {
    fn number(self) -> Value {
        as_written(&self).unwrap_or_default()
    }
}

#[diagnostic::on_unimplemented(
    message = "an example is written as JSON, and `{Self}` is not `Serialize`",
    label = "derive `serde::Serialize` on it, or write the example as a literal"
)]
pub trait Example {
    fn json(&self) -> Option<Value>;
}

#[diagnostic::do_not_recommend]
impl<T: Serialize> Example for T {
    fn json(&self) -> Option<Value> {
        as_written(self)
    }
}

/// A type whose constraints are known at compile time. Those of any other are checked by `build()`, from its schema.
pub trait Builtin {}

/// Stands for such another type, and passes every check.
pub struct Unchecked;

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
implement!(HasRange HasLength IsText: [Unchecked]);

macro_rules! subject {
    ($via:ident: $subject:ident for $receiver:ty, [$($generics:tt)*]) => {
        pub trait $via<S> {
            fn subject(&self) -> Of<S> {
                of()
            }
        }

        impl<$($generics)*> $via<$subject> for $receiver {}
    };
}

// `(&&&of::<T>()).subject()` is the type that a constraint on `T` is checked against.
subject!(OfOption: T for &&Of<Option<T>>, [T: Builtin]);
subject!(OfBuiltin: T for &Of<T>, [T: Builtin]);
subject!(OfOther: Unchecked for Of<T>, [T]);

/// `(&&of::<T>()).json(make)` is the default as JSON, if its type can be written.
pub trait Writable<T> {
    fn json(&self, make: fn() -> T) -> Option<Value>;
}

impl<T: Serialize> Writable<T> for &Of<T> {
    fn json(&self, make: fn() -> T) -> Option<Value> {
        as_written(&make())
    }
}

pub trait Opaque<T> {
    fn json(&self, _: fn() -> T) -> Option<Value> {
        None
    }
}

impl<T> Opaque<T> for Of<T> {}

#[diagnostic::on_unimplemented(
    message = "a text cannot be the default of `{Self}`",
    label = "write a value of that type, as in Rust code"
)]
pub trait FromText {
    fn from_text(text: &'static str) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: From<&'static str>> FromText for T {
    fn from_text(text: &'static str) -> T {
        text.into()
    }
}

/// `(&&of::<T>()).wrap(value)` puts a default in `Some` where `T` is an `Option`.
pub trait WrapInSome<T> {
    fn wrap(&self, value: T) -> Option<T> {
        Some(value)
    }
}

impl<T> WrapInSome<T> for &Of<Option<T>> {}

pub trait LeaveBare<T> {
    fn wrap(&self, value: T) -> T {
        value
    }
}

impl<T> LeaveBare<T> for Of<T> {}
