//! What a function returned, as text for the model.
//!
//! A value is serialized once. Failed [`Part`]s and [`Image`]s record themselves on the way, so a plain result costs
//! nothing more.

mod content;
mod gaps;
mod part;
mod recording;

use std::borrow::Cow;

pub use content::{Content, Image};
pub(crate) use gaps::{Gap, ITEMS, Patch};
pub(crate) use part::{FailedPart, PART_KEYWORD};
pub use part::{MayFailAlone, Part};
pub(crate) use recording::Recording;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::failure::{ErrorKind, ToolError};

/// A serialized result, before the tool's policy has judged it.
#[derive(Debug)]
pub struct ToolOutput {
    pub(crate) payload: Payload,
    pub(crate) recording: Option<Box<Recording>>,
}

impl ToolOutput {
    /// Serializes `value` as a tool's result.
    #[inline]
    pub fn of<T: Serialize + ?Sized>(value: &T) -> Result<Self, ToolError> {
        match recording::record(|| serde_json::to_string(value)) {
            (Ok(json), recording) => Ok(Self { payload: Payload::from_json(json), recording }),
            // A failed part under `#[serde(flatten)]` cannot be written, and is the real cause.
            (Err(_), Some(recording)) if !recording.parts.is_empty() => {
                Ok(Self { payload: Payload::default(), recording: Some(recording) })
            }
            (Err(error), _) => {
                Err(ToolError::from(ErrorKind::Internal).with_source(format!("the result does not serialize: {error}")))
            }
        }
    }
}

/// JSON, or the bare text of a string.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Payload {
    pub text: String,
    pub is_json: bool,
}

impl Payload {
    #[inline]
    pub fn from_json(json: String) -> Self {
        if json.starts_with('"') { Self::unquoted(json) } else { Self { text: json, is_json: true } }
    }

    fn unquoted(mut json: String) -> Self {
        if json.contains('\\') {
            return serde_json::from_str(&json)
                .map_or(Self { text: json, is_json: true }, |text| Self { text, is_json: false });
        }
        json.pop();
        json.remove(0);
        Self { text: json, is_json: false }
    }

    pub fn to_json(&self) -> Cow<'_, str> {
        if self.is_json { self.text.as_str().into() } else { Value::from(self.text.as_str()).to_string().into() }
    }
}
