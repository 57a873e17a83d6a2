//! Tells a function's success from its failure by type, so that aliases work and no `Err` can pass for a value.

use std::error::Error;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde_json::Value;

use super::{Of, of};
use crate::failure::{Classifiers, ToolError};
use crate::output::{Payload, ToolOutput};
use crate::tool::Env;

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a tool's result",
    label = "a model cannot read this",
    note = "derive `serde::Serialize` and `schemars::JsonSchema` on it, from schemars 1 and not 0.8"
)]
pub trait Output: Sized {
    fn schema(_: Of<Self>) -> fn() -> Value;
    fn output(&self) -> Result<ToolOutput, ToolError>;
}

#[diagnostic::do_not_recommend]
impl<T: Serialize + JsonSchema> Output for T {
    fn schema(_: Of<T>) -> fn() -> Value {
        || SchemaSettings::draft2020_12().for_serialize().into_generator().into_root_schema_for::<T>().into()
    }

    #[inline]
    fn output(&self) -> Result<ToolOutput, ToolError> {
        ToolOutput::of(self)
    }
}

/// What it takes to turn a foreign error into a failure.
pub struct Reply(Classifiers);

impl Reply {
    #[inline]
    pub(super) fn new(env: &Env<'_>) -> Self {
        Self(env.classifiers.clone())
    }
}

/// What a function returned, with its error classified.
pub struct Returned<T>(Result<T, ToolError>);

impl<T> Returned<T> {
    /// `allow` marks the fields in `optional_fields`.
    #[inline]
    pub fn allowing(mut self, allow: impl FnOnce(&mut T)) -> Self {
        if let Ok(value) = &mut self.0 {
            allow(value);
        }
        self
    }
}

pub trait PlainText: Into<String> {}
impl PlainText for String {}
impl PlainText for &str {}

impl<T: PlainText> Returned<T> {
    /// Hides the trait's method, so that a text is not escaped as JSON only to be unescaped for the model.
    #[inline]
    pub fn write(self) -> Result<ToolOutput, ToolError> {
        Ok(ToolOutput { payload: Payload { text: self.0?.into(), is_json: false }, recording: None })
    }
}

pub trait Write<T> {
    fn write(self) -> Result<ToolOutput, ToolError>
    where
        T: Output;
}

impl<T> Write<T> for Returned<T> {
    #[inline]
    fn write(self) -> Result<ToolOutput, ToolError>
    where
        T: Output,
    {
        self.0?.output()
    }
}

/// One way to read a return type `R`. The ladder offers an `Err` type that is no error as one, to get this message.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a tool's error",
    label = "this returns an `Err` that is no error",
    note = "return a `ToolError`, or any type that implements `std::error::Error`"
)]
pub trait Rung<R, T>: Sized {
    fn split(_: Of<Self>, returned: R, reply: &Reply) -> Returned<T>;
}

pub struct KnownError;
pub struct ForeignError;
/// The one boxed error that converts to no other.
pub struct UnsharedBox;
pub struct PlainValue;

#[diagnostic::do_not_recommend]
impl<T, E: Into<ToolError>> Rung<Result<T, E>, T> for KnownError {
    #[inline]
    fn split(_: Of<Self>, returned: Result<T, E>, _: &Reply) -> Returned<T> {
        Returned(returned.map_err(Into::into))
    }
}

#[diagnostic::do_not_recommend]
impl<T, E: Into<Box<dyn Error>>> Rung<Result<T, E>, T> for ForeignError {
    #[inline]
    fn split(_: Of<Self>, returned: Result<T, E>, reply: &Reply) -> Returned<T> {
        Returned(returned.map_err(|error| reply.0.capture(error.into().as_ref())))
    }
}

#[diagnostic::do_not_recommend]
impl<T> Rung<Result<T, Box<dyn Error + Send>>, T> for UnsharedBox {
    fn split(_: Of<Self>, returned: Result<T, Box<dyn Error + Send>>, reply: &Reply) -> Returned<T> {
        Returned(returned.map_err(|error| reply.0.capture(error.as_ref())))
    }
}

#[diagnostic::do_not_recommend]
impl<T> Rung<T, T> for PlainValue {
    #[inline]
    fn split(_: Of<Self>, returned: T, _: &Reply) -> Returned<T> {
        Returned(Ok(returned))
    }
}

macro_rules! rung {
    ($via:ident: $rung:ident for $receiver:ty, [$($generics:tt)*]) => {
        pub trait $via<G, T> {
            fn rung(&self) -> (Of<G>, Of<T>) {
                (of(), of())
            }
        }

        impl<$($generics)*> $via<$rung, T> for $receiver {}
    };
}

// `(&&&&&of::<R>()).rung()` finds the first rung that fits `R`, by autoref, and the type of its success.
// This box converts to a `ToolError` too, but only as text, which the host's classifiers cannot read.
rung!(ViaUnsendable: ForeignError for &&&&Of<Result<T, Box<dyn Error>>>, [T]);
rung!(ViaUnshared: UnsharedBox for &&&&Of<Result<T, Box<dyn Error + Send>>>, [T]);
rung!(ViaKnown: KnownError for &&&Of<Result<T, E>>, [T, E: Into<ToolError>]);
rung!(ViaForeign: ForeignError for &&Of<Result<T, E>>, [T, E: Into<Box<dyn Error>>]);
// Without this one, `Err(404)` would be a plain value.
rung!(ViaOther: E for &Of<Result<T, E>>, [T, E]);
rung!(ViaPlain: PlainValue for Of<T>, [T]);
