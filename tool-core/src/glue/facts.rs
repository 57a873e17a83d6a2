//! What is known of a tool at compile time, and the checks between tools that constants can make.
//!
//! A macro sees only one tool. These checks panic while rustc evaluates them, and `track_caller` puts that error at
//! the user's token.

use std::marker::PhantomData;

use super::agreement::UNCHECKED;
use crate::tool::{Tool, Tools};

/// Implemented by the hidden struct that has a `#[tool]` function's name.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a tool", label = "name a function that has `#[tool]`")]
pub trait ToolFn: 'static {
    const FACTS: Facts;
    const ENTRY: (Facts, Listed) = (Self::FACTS, Self::tool);
    /// One more than its fallbacks' own, so that rustc reports a cycle under this name.
    const FALLBACKS_MUST_NOT_FORM_A_CYCLE: u64 = 0;

    /// Only what does not compile leaves this out.
    fn tool() -> Tool {
        unreachable!()
    }
}

pub struct Facts {
    pub name: &'static str,
    pub name_hash: u64,
    /// Whether it is declared or named as one that changes something.
    pub writes: bool,
    pub parameters: &'static [(&'static str, Presence)],
    /// Whether it has parameters beyond those, which only `build()` can see.
    pub has_more: bool,
}

#[derive(Clone, Copy)]
pub enum Presence {
    Required,
    Optional,
    /// A call may leave it out, and it still has a value.
    Defaulted,
}

/// `PresenceOf::<T>::VALUE` finds an `Option` in any spelling, since an inherent constant hides a trait's.
pub struct PresenceOf<T>(PhantomData<T>);

impl<T> PresenceOf<Option<T>> {
    pub const VALUE: Presence = Presence::Optional;
}

pub trait NotAnOption {
    const VALUE: Presence = Presence::Required;
}

impl<T> NotAnOption for PresenceOf<T> {}

impl Facts {
    /// Those of a tool that has an error of its own. They pass every check.
    pub const fn of_mistaken(name_hash: u64) -> Self {
        Self { name: "", name_hash, writes: false, parameters: &[], has_more: true }
    }

    pub const fn position(&self, name: &str) -> usize {
        match self.find(name) {
            Some((index, _)) if index < UNCHECKED => index,
            _ => UNCHECKED,
        }
    }

    const fn find(&self, name: &str) -> Option<(usize, Presence)> {
        let mut index = 0;
        while index < self.parameters.len() {
            let (known, presence) = self.parameters[index];
            if same(known.as_bytes(), name.as_bytes()) {
                return Some((index, presence));
            }
            index += 1;
        }
        None
    }

    #[track_caller]
    pub const fn check_once_per(&self, name: &str) {
        let is_optional = matches!(self.find(name), Some((_, Presence::Optional)));
        assert!(!is_optional, "all calls that leave this out would count as one: make it required");
    }

    /// `role` is "fallback" or "reconcile tool".
    #[track_caller]
    pub const fn check_link(&self, role: &str, linked: &Self, may_write: bool) {
        if linked.writes && !may_write {
            let repair = "use one that only reads, and mark it `read`";
            refuse(&["the ", role, " `", linked.name, "` is a write, and must not run for a read: ", repair]);
        }
        let mut wanted = linked.parameters;
        while let [(name, presence), rest @ ..] = wanted {
            let problem = match (presence, self.find(name)) {
                (Presence::Required, None) if !self.has_more => Some("lacks: add it here"),
                (Presence::Required, Some((_, Presence::Optional))) => Some("does not always have: require it here"),
                _ => None,
            };
            if let Some(problem) = problem {
                let (own, or) = (self.name, ", or make it optional there");
                refuse(&["the ", role, " `", linked.name, "` needs `", name, "`, which `", own, "` ", problem, or]);
            }
            wanted = rest;
        }
    }
}

const fn same(a: &[u8], b: &[u8]) -> bool {
    match (a, b) {
        ([], []) => true,
        ([x, a @ ..], [y, b @ ..]) => *x == *y && same(a, b),
        _ => false,
    }
}

/// Joins the parts itself, since a constant's panic can format only one `&str`. No name is over 64 bytes.
#[track_caller]
const fn refuse(mut parts: &[&str]) -> ! {
    let (mut bytes, mut length) = ([0; 400], 0);
    while let [part, rest @ ..] = parts {
        bytes.split_at_mut(length).1.split_at_mut(part.len()).0.copy_from_slice(part.as_bytes());
        (length, parts) = (length + part.len(), rest);
    }
    match str::from_utf8(bytes.split_at(length).0) {
        Ok(message) => panic!("{}", message),
        Err(_) => unreachable!(),
    }
}

/// The names so far in a `tools![..]`. A hash table, since constant evaluation is slow.
pub struct Names<const SLOTS: usize>([Option<u64>; SLOTS]);

pub type Listed = fn() -> Tool;

impl<const SLOTS: usize> Names<SLOTS> {
    pub const NONE: Self = Self([None; SLOTS]);

    #[track_caller]
    pub const fn add(&mut self, (facts, make): (Facts, Listed)) -> Listed {
        let mut slot = (facts.name_hash % SLOTS as u64) as usize;
        while let Some(held) = self.0[slot] {
            if held == facts.name_hash {
                refuse(&[
                    "two tools in this list are named `",
                    facts.name,
                    "`: remove one, or give one another `name`",
                ]);
            }
            slot = (slot + 1) % SLOTS;
        }
        self.0[slot] = Some(facts.name_hash);
        make
    }
}

pub fn make_all(list: &[Listed]) -> Tools {
    list.iter().map(|make| make()).collect()
}
