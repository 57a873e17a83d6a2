//! The quick path: one pass that decodes argument text into Rust types and checks it on the way.

use std::cell::{Cell, RefCell};

use serde::de::DeserializeSeed;

use super::checked::{At, Checked};
use super::{Flaw, Flaws};
use crate::schema::{Id, Node, Shape};

/// Argument text on its way into a tool's parameters.
#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    text: &'a str,
    shape: &'a Shape,
    max_depth: usize,
    /// Whether the schema has already accepted the text.
    is_valid: bool,
}

/// The quick path did not say yes. For valid arguments, it holds what a parameter's type objected to.
#[derive(Debug)]
pub struct Undecodable(Option<Box<Objection>>);

#[derive(Debug)]
struct Objection {
    path: String,
    reason: String,
}

/// The state of one pass.
pub(super) struct Pass<'a> {
    pub shape: &'a Shape,
    /// Set on any error, because a `Deserialize` impl may swallow one.
    pub failed: Cell<bool>,
    /// Where the last listed text stood in its list, which is how a tag names its variant.
    pub position: Cell<usize>,
    /// The keys that an error has passed on its way out, where they are wanted.
    pub trail: Option<RefCell<Vec<String>>>,
}

impl<'a> Arguments<'a> {
    pub(crate) fn unchecked(text: &'a str, shape: &'a Shape, max_depth: usize) -> Self {
        Self { text, shape, max_depth, is_valid: false }
    }

    pub(crate) fn valid(text: &'a str, shape: &'a Shape) -> Self {
        Self { text, shape, max_depth: usize::MAX, is_valid: true }
    }

    pub(crate) fn text(self) -> &'a str {
        self.text
    }

    /// A part of arguments that have been decoded once already.
    pub(crate) fn part<'b>(self, text: &'b str) -> Arguments<'b>
    where
        'a: 'b,
    {
        Arguments::valid(text, self.shape)
    }

    #[inline]
    pub(crate) fn decode<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value, Undecodable> {
        let pass = Pass {
            shape: self.shape,
            failed: Cell::new(false),
            position: Cell::new(0),
            trail: self.is_valid.then(RefCell::default),
        };
        let node: &Node = if self.is_valid { self.shape.node(Id::ANY) } else { self.shape.root() };
        let mut json = serde_json::Deserializer::from_str(self.text);
        let decoded =
            seed.deserialize(Checked { inner: &mut json, at: At { pass: &pass, node, depth_left: self.max_depth } });
        match decoded.and_then(|value| json.end().map(|()| value)) {
            Ok(value) if self.is_valid || !pass.failed.get() => Ok(value),
            Ok(_) => Err(Undecodable(None)),
            Err(error) => Err(Undecodable::new(pass.trail, &error)),
        }
    }
}

impl Undecodable {
    #[cold]
    fn new(trail: Option<RefCell<Vec<String>>>, error: &serde_json::Error) -> Self {
        Self(trail.map(|trail| {
            let path = trail.into_inner().iter().rev().map(|key| super::problem::segment(key)).collect();
            let reason = error.to_string();
            // The position is one in our own rewriting of the arguments.
            let reason = reason.rsplit_once(" at line ").map_or(reason.as_str(), |(reason, _)| reason).to_owned();
            Box::new(Objection { path, reason })
        }))
    }

    /// A required parameter is absent, which the schema's own check has already ruled out or will explain.
    pub(crate) fn missing() -> Self {
        Self(None)
    }

    pub(crate) fn into_flaws(self) -> Flaws<'static> {
        let (path, reason) = self.0.map(|objection| (objection.path, objection.reason)).unwrap_or_default();
        Flaws(vec![(path, Flaw::NotAccepted(reason))])
    }
}
