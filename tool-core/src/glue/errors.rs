//! What `#[derive(Classify)]` calls.

use std::error::Error;
use std::time::Duration;

use crate::failure::{Classifiers, Classify, ErrorKind, ToolError};

/// The downcast that a derive registers for `E`.
pub fn classify_as<'a, E: Classify>(error: &'a (dyn Error + 'static)) -> Option<&'a dyn Classify> {
    Some(error.downcast_ref::<E>()?)
}

pub fn classify_own(error: &dyn Classify, kind: ErrorKind) -> ToolError {
    ToolError::new(kind, error.to_string())
}

pub fn classify_wrapped(error: &dyn Classify) -> ToolError {
    error.wrapped().map_or_else(|| ErrorKind::Internal.into(), |wrapped| Classifiers::default().search(wrapped))
}

#[diagnostic::on_unimplemented(
    message = "the field for `retry_after` is `{Self}`",
    label = "make it a `Duration` or an `Option<Duration>`"
)]
pub trait Wait {
    fn add_to(&self, error: ToolError) -> ToolError;
}

#[diagnostic::do_not_recommend]
impl<T: Copy + Into<Option<Duration>>> Wait for T {
    fn add_to(&self, error: ToolError) -> ToolError {
        (*self).into().into_iter().fold(error, ToolError::with_retry_after)
    }
}

/// Reaches the error in a field by autoderef, through a box or an `anyhow::Error` too.
pub trait AsDynError {
    fn as_dyn_error(&self) -> &(dyn Error + 'static);
}

impl<E: Error + 'static> AsDynError for E {
    fn as_dyn_error(&self) -> &(dyn Error + 'static) {
        self
    }
}

impl AsDynError for dyn Error + Send + Sync {
    fn as_dyn_error(&self) -> &(dyn Error + 'static) {
        self
    }
}
