//! Whether a tool's types agree with those of its fallbacks and its `reconcile` tool.

use std::marker::PhantomData;

use super::{Of, of};
use crate::tool::Reconciled;

/// A tool's named parameters as a nested tuple, and its return type. Private types may stand here.
pub trait Typed<Parameters, Returns> {
    fn types() -> PhantomData<(Parameters, Returns)> {
        PhantomData
    }
}

/// The return type of a tool that has an error of its own. It passes every check.
pub struct Unknown;

/// A position past every checked one, where any type is accepted.
pub(super) const UNCHECKED: usize = 16;

/// The type at `INDEX` of a nested tuple, or else `Otherwise`.
pub trait Nth<const INDEX: usize, Otherwise> {
    type Type;
}

impl<List, Otherwise> Nth<UNCHECKED, Otherwise> for List {
    type Type = Otherwise;
}

impl<Head, Rest, Otherwise> Nth<0, Otherwise> for (Head, Rest) {
    type Type = Head;
}

macro_rules! further_down {
    ($($index:literal)*) => {$(
        impl<Head, Rest: Nth<{ $index - 1 }, Otherwise>, Otherwise> Nth<$index, Otherwise> for (Head, Rest) {
            type Type = Rest::Type;
        }
    )*};
}

further_down!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);

pub fn nth<const INDEX: usize, Otherwise, P: Nth<INDEX, Otherwise>, R>(_: PhantomData<(P, R)>) -> Of<P::Type> {
    of()
}

/// Whether the value is always there is for [`Facts`](super::Facts) to say.
#[diagnostic::on_unimplemented(
    message = "this parameter is `{T}` here, and `{Self}` in a fallback or `reconcile` tool",
    label = "give it the same type in both"
)]
pub trait Takes<T>: Sized {
    fn check(_: Of<Self>) {}
}

#[diagnostic::do_not_recommend]
impl<T> Takes<T> for T {}

#[diagnostic::do_not_recommend]
impl<T> Takes<T> for Option<T> {}

#[diagnostic::do_not_recommend]
impl<T> Takes<Option<T>> for T {}

#[diagnostic::on_unimplemented(
    message = "a `reconcile` tool must return `Reconciled<{Value}>`, and this one returns `{Self}`",
    label = "return `Reconciled<{Value}>`, alone or in a `Result`"
)]
pub trait Reconciles<Value>: Sized {
    fn check<P>(_: Of<Value>, _: PhantomData<(P, Self)>) {}
}

#[diagnostic::do_not_recommend]
impl<Value> Reconciles<Value> for Reconciled<Value> {}

#[diagnostic::do_not_recommend]
impl<Value, E> Reconciles<Value> for Result<Reconciled<Value>, E> {}

#[diagnostic::do_not_recommend]
impl<Value> Reconciles<Value> for Unknown {}
