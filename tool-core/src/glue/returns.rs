//! Tells a function's success from its failure by type, so that aliases work and no `Err` can pass for a value.

use std::error::Error;
use std::marker::PhantomData;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde_json::Value;

use crate::failure::{Classifiers, ToolError};
use crate::output::ToolOutput;
use crate::tool::Env;

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a tool's result",
    label = "a model cannot read this",
    note = "derive `serde::Serialize` and `schemars::JsonSchema` on it, from schemars 1 and not 0.8"
)]
pub trait Output: Serialize + JsonSchema {}

#[diagnostic::do_not_recommend]
impl<T: Serialize + JsonSchema> Output for T {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a tool's error",
    label = "this returns an `Err` that is no error",
    note = "return a `ToolError`, or any type that implements `std::error::Error`"
)]
pub trait IsAnError {}

/// Turns what a function returned into its result.
pub struct Reply(Classifiers);

impl Reply {
    #[inline]
    pub(super) fn new(env: &Env<'_>) -> Self {
        Self(env.classifiers.clone())
    }

    /// `allow` marks the fields in `optional_fields`.
    #[inline]
    pub fn finish<G: Rung<R, Value: Output>, R>(
        self,
        _: G,
        returned: R,
        allow: impl FnOnce(&mut G::Value),
    ) -> Result<ToolOutput, ToolError> {
        let mut value = G::split(returned, &self)?;
        allow(&mut value);
        ToolOutput::of(&value)
    }
}

pub fn output_schema<G: Rung<R, Value: Output>, R>(_: G, _: PhantomData<R>) -> fn() -> Value {
    || SchemaSettings::draft2020_12().for_serialize().into_generator().into_root_schema_for::<G::Value>().into()
}

/// One way to read a return type `R`.
pub trait Rung<R> {
    type Value;

    fn split(returned: R, reply: &Reply) -> Result<Self::Value, ToolError>;
}

/// `(&&&&PhantomData::<R>).rung()` finds the first rung that fits `R`, by autoref.
pub mod ladder {
    pub use super::rungs::{ViaForeign as _, ViaKnown as _, ViaOther as _, ViaPlain as _};
}

mod rungs {
    use super::*;

    macro_rules! rung {
        ($via:ident => $rung:ident for $receiver:ty, [$($generics:tt)*]) => {
            #[derive(Clone, Copy)]
            pub struct $rung;

            pub trait $via {
                fn rung(&self) -> $rung {
                    $rung
                }
            }

            impl<$($generics)*> $via for $receiver {}
        };
    }

    rung!(ViaKnown => KnownError for &&&PhantomData<Result<T, E>>, [T, E: Into<ToolError>]);
    rung!(ViaForeign => ForeignError for &&PhantomData<Result<T, E>>, [T, E: Into<Box<dyn Error>>]);
    rung!(ViaOther => OtherError for &PhantomData<Result<T, E>>, [T, E]);
    rung!(ViaPlain => PlainValue for PhantomData<T>, [T]);

    impl<T, E: Into<ToolError>> Rung<Result<T, E>> for KnownError {
        type Value = T;

        #[inline]
        fn split(returned: Result<T, E>, _: &Reply) -> Result<T, ToolError> {
            returned.map_err(Into::into)
        }
    }

    impl<T, E: Into<Box<dyn Error>>> Rung<Result<T, E>> for ForeignError {
        type Value = T;

        #[inline]
        fn split(returned: Result<T, E>, reply: &Reply) -> Result<T, ToolError> {
            returned.map_err(|error| reply.0.capture(error.into().as_ref()))
        }
    }

    /// Never fits, since nothing is an [`IsAnError`]. Without this rung, `Err(404)` would be a plain value.
    impl<T, E: IsAnError> Rung<Result<T, E>> for OtherError {
        type Value = T;

        fn split(returned: Result<T, E>, _: &Reply) -> Result<T, ToolError> {
            returned.map_err(|_| crate::ErrorKind::Internal.into())
        }
    }

    impl<T> Rung<T> for PlainValue {
        type Value = T;

        #[inline]
        fn split(returned: T, _: &Reply) -> Result<T, ToolError> {
            Ok(returned)
        }
    }
}
