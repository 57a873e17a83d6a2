//! The compile-time checks that span two tools, which a macro cannot make because it sees only one.

use std::marker::PhantomData;

use crate::tool::{Reconciled, Tool};

/// Implemented by the hidden struct that has a `#[tool]` function's name.
#[diagnostic::on_unimplemented(message = "this function is not a tool", label = "put `#[tool]` on its definition")]
pub trait ToolFn: 'static {
    const FACTS: Facts;
    /// One more than its fallbacks' own, so that rustc reports a cycle under this name.
    const FALLBACKS_MUST_NOT_FORM_A_CYCLE: u64 = 0;

    fn tool() -> Tool;
}

/// What a name stands for in the type namespace when no `#[tool]` has put a struct there.
pub struct PlainFunction;

/// A tool's named parameters as a nested tuple, and its return type. Private types may stand here.
pub trait Typed<Parameters, Returns> {}

/// So that `ToolFn`'s error is the only one.
impl Typed<(), Unknown> for PlainFunction {}

/// The return type of a tool that has an error of its own. It passes every check.
pub struct Unknown;

pub fn typed<F: Typed<P, R>, P, R>() -> PhantomData<(P, R)> {
    PhantomData
}

pub struct Facts {
    pub name: &'static str,
    pub name_hash: u64,
    /// Whether it is declared or named as one that changes something.
    pub writes: bool,
    /// Each named parameter, and whether it may be left out.
    pub parameters: &'static [(&'static str, bool)],
    /// Whether it has parameters beyond those, which only `build()` can see.
    pub has_more: bool,
}

/// `IsOption::<T>::YES`, for any spelling of `T`.
pub struct IsOption<T>(PhantomData<T>);

impl<T> IsOption<Option<T>> {
    pub const YES: bool = true;
}

pub trait NotAnOption {
    const YES: bool = false;
}

impl<T> NotAnOption for IsOption<T> {}

/// A position past every checked one, where any type is accepted.
const UNCHECKED: usize = 16;

impl Facts {
    pub const fn position(&self, name: &str) -> usize {
        match self.find(name) {
            Some(index) if index < UNCHECKED => index,
            _ => UNCHECKED,
        }
    }

    const fn find(&self, name: &str) -> Option<usize> {
        let mut index = 0;
        while index < self.parameters.len() {
            if same(self.parameters[index].0.as_bytes(), name.as_bytes()) {
                return Some(index);
            }
            index += 1;
        }
        None
    }

    /// What is wrong with `linked` as this tool's `role`, which is "fallback" or "reconcile tool".
    pub const fn check_link(&self, role: &str, linked: &Self, may_write: bool) -> Message {
        if linked.writes && !may_write {
            return Message::of(&[
                "the ",
                role,
                " `",
                linked.name,
                "` is a write, and must not run for a read: use one that only reads, and mark it `read`",
            ]);
        }
        let mut index = 0;
        while index < linked.parameters.len() && !self.has_more {
            let (name, is_optional) = linked.parameters[index];
            if !is_optional && self.find(name).is_none() {
                return Message::of(&[
                    "the ",
                    role,
                    " `",
                    linked.name,
                    "` needs `",
                    name,
                    "`, which `",
                    self.name,
                    "` lacks: add it here, or make it optional there",
                ]);
            }
            index += 1;
        }
        Message::of(&[])
    }
}

const fn same(a: &[u8], b: &[u8]) -> bool {
    match (a, b) {
        ([], []) => true,
        ([x, a @ ..], [y, b @ ..]) => *x == *y && same(a, b),
        _ => false,
    }
}

/// Text put together at compile time, where a panic can format only one `&str`.
pub struct Message([u8; 400], usize);

impl Message {
    const fn of(mut parts: &[&str]) -> Self {
        let (mut bytes, mut length) = ([0; 400], 0);
        while let [part, rest @ ..] = parts {
            bytes.split_at_mut(length).1.split_at_mut(part.len()).0.copy_from_slice(part.as_bytes());
            (length, parts) = (length + part.len(), rest);
        }
        Self(bytes, length)
    }

    pub const fn text(&self) -> Option<&str> {
        match str::from_utf8(self.0.split_at(self.1).0) {
            Ok(text) if !text.is_empty() => Some(text),
            _ => None,
        }
    }
}

/// The parameter at `INDEX` of a nested tuple takes a `T`.
pub trait Takes<const INDEX: usize, T> {}

#[diagnostic::on_unimplemented(
    message = "this parameter is `{T}` here, and `{Self}` in a fallback or `reconcile` tool",
    label = "give it the same type in both"
)]
pub trait SameAs<T> {}

impl<T> SameAs<T> for T {}

impl<List, T> Takes<UNCHECKED, T> for List {}
impl<Head: SameAs<T>, Rest, T> Takes<0, T> for (Head, Rest) {}

macro_rules! takes_further_down {
    ($($index:literal)*) => { $(impl<Head, Rest: Takes<{ $index - 1 }, T>, T> Takes<$index, T> for (Head, Rest) {})* };
}

takes_further_down!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);

pub fn takes<const INDEX: usize, T, P: Takes<INDEX, T>, R>(_: PhantomData<(P, R)>) {}

#[diagnostic::on_unimplemented(
    message = "a `reconcile` tool must return `Reconciled<{Value}>`, and this one returns `{Self}`",
    label = "return `Reconciled<{Value}>`, alone or in a `Result`"
)]
pub trait Reconciles<Value> {}

#[diagnostic::do_not_recommend]
impl<Value> Reconciles<Value> for Reconciled<Value> {}

#[diagnostic::do_not_recommend]
impl<Value, E> Reconciles<Value> for Result<Reconciled<Value>, E> {}

#[diagnostic::do_not_recommend]
impl<Value> Reconciles<Value> for Unknown {}

pub fn reconciles<G: super::returns::Rung<Own>, Own, P, R: Reconciles<G::Value>>(
    _: G,
    _: PhantomData<Own>,
    _: PhantomData<(P, R)>,
) {
}

/// One entry of `tools![..]`: the hash of its name, and the function that makes it.
pub type Listed = (u64, fn() -> Tool);

pub const fn listed<F: ToolFn>() -> Listed {
    (F::FACTS.name_hash, F::tool)
}

/// The position of the first entry whose name came before. A hash table, since constant evaluation is slow.
pub const fn first_repeated<const SLOTS: usize>(list: &[Listed]) -> Option<usize> {
    let mut table = [None; SLOTS];
    let mut index = 0;
    while index < list.len() {
        let hash = list[index].0;
        let mut slot = (hash % SLOTS as u64) as usize;
        while let Some(held) = table[slot] {
            if held == hash {
                return Some(index);
            }
            slot = (slot + 1) % SLOTS;
        }
        table[slot] = Some(hash);
        index += 1;
    }
    None
}

pub fn make_all(list: &[Listed]) -> crate::Tools {
    list.iter().map(|(_, make)| make()).collect()
}
