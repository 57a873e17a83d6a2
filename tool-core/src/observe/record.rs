//! All that is kept of one call, as plain data.

use std::collections::HashSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::details::{Cause, Repair};
use crate::event::{Argument, Ending};
use crate::{ErrorKind, Status};

/// One call, from its start to its outcome. Every text that came from a tool or a model is masked.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Record {
    /// When the call began, in milliseconds since 1970.
    pub started_ms: i64,
    /// Unique, also across processes.
    pub id: String,
    /// The `id` of the call that made this one.
    pub parent_id: Option<String>,
    /// The host's [id for the trace](crate::Request::trace_id), or else the `id` of the outermost call.
    pub trace_id: String,
    /// The host's or the model's [id for the call](crate::Request::id), which need not be unique.
    pub call_id: Option<String>,
    /// The conversation's tenant.
    pub tenant: Option<String>,
    /// The conversation's user.
    pub user_id: Option<String>,
    /// The conversation's id.
    pub conversation_id: Option<String>,
    /// The name that was called.
    pub tool_name: String,
    /// Whether there is such a tool.
    pub is_known: bool,
    /// Whether the call renewed a cached result, with nobody waiting for it.
    pub is_background: bool,
    /// The accepted arguments, with values where the host has [asked for them](crate::ToolboxBuilder::log_values).
    pub parameters: Vec<Argument>,
    /// What was changed in the arguments.
    pub repairs: Vec<Repair>,
    /// How the call ended.
    pub status: CallStatus,
    /// Why it failed, why it needed a fallback, or why its first missing field is missing.
    pub error: Option<Fault>,
    /// The innermost tool whose failure, in a nested call, led to this one's.
    pub caused_by: Option<String>,
    /// Whether a write may have taken effect.
    pub outcome_unknown: bool,
    /// How a write that outlived its timeout ended.
    pub late_result: Option<LateResult>,
    /// How many retries ran, the fallbacks' included.
    pub retry_count: u32,
    /// The time in attempts that were retried, and in the waits after them.
    pub retry_ms: f64,
    /// The time from start to outcome.
    pub duration_ms: f64,
    /// The fallback that answered, or `cache`.
    pub fallback_used: Option<String>,
    /// The optional fields that failed.
    pub missing: Vec<String>,
    /// What the person was to be told.
    pub user_message: Option<String>,
    /// Each run of a function. Of more than 64, the middle ones are left out.
    pub attempts: Vec<Attempt>,
}

/// A [`Status`] as logs and metrics spell it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CallStatus {
    /// The tool's own, whole result.
    #[default]
    Success,
    /// Some optional fields are missing.
    Partial,
    /// The result comes from a fallback or the cache.
    Degraded,
    /// Only the start of the result is there.
    Truncated,
    /// There is no result.
    Failed,
}

impl CallStatus {
    /// Every status, in order.
    pub const ALL: [Self; 5] = [Self::Success, Self::Partial, Self::Degraded, Self::Truncated, Self::Failed];

    /// Its name in logs and metrics.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Success => "success",
            Self::Partial => "partial",
            Self::Degraded => "degraded",
            Self::Truncated => "truncated",
            Self::Failed => "failed",
        }
    }
}

impl From<Status> for CallStatus {
    fn from(status: Status) -> Self {
        match status {
            Status::Ok => Self::Success,
            Status::Partial => Self::Partial,
            Status::Degraded => Self::Degraded,
            Status::Truncated => Self::Truncated,
            Status::Failed => Self::Failed,
        }
    }
}

impl fmt::Display for CallStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// What went wrong.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fault {
    /// What kind of failure it is.
    pub kind: ErrorKind,
    /// The service's own code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    /// What the tool's author wrote for the model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The underlying errors, outermost first; or what was wrong with the arguments.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub chain: Vec<String>,
}

impl From<&Cause> for Fault {
    fn from(cause: &Cause) -> Self {
        Self { kind: cause.kind, code: cause.code.clone(), message: cause.message.clone(), chain: cause.chain.clone() }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.kind)?;
        self.code.iter().try_for_each(|code| write!(f, " ({code})"))?;
        // An error that was passed up through nested calls says the same at each level.
        let mut said = HashSet::from([self.kind.as_str()]);
        let phrases = self.message.iter().chain(&self.chain).flat_map(|text| text.split(": "));
        phrases.filter(|phrase| said.insert(phrase)).try_for_each(|phrase| write!(f, ": {phrase}"))
    }
}

/// One run of a function, or a source that was turned away before it could run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Attempt {
    /// The function's tool.
    pub source: String,
    /// What that tool is to the call.
    pub role: Role,
    /// From 1 for each source; 0 if the function did not run.
    pub number: u32,
    /// The time from the call's start to this one's.
    pub after_ms: f64,
    /// How long the call waited for the function.
    pub duration_ms: f64,
    /// Why it failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Fault>,
    /// Whether this failure opened the source's breaker.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub opened_breaker: bool,
}

/// What the source of an [`Attempt`] is to its call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// The tool that was called.
    Tool,
    /// One of its fallbacks.
    Fallback,
    /// A tool that finds out whether a write happened.
    Reconcile,
}

/// How a write ended after its call had stopped waiting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LateResult {
    /// It took effect.
    Success,
    /// It failed.
    #[serde(untagged)]
    Failed(ErrorKind),
}

impl LateResult {
    /// `success`, or the kind of its failure.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Success => CallStatus::Success.as_str(),
            Self::Failed(kind) => kind.as_str(),
        }
    }

    pub(super) fn of(cause: Option<&Cause>) -> Self {
        cause.map_or(Self::Success, |cause| Self::Failed(cause.kind))
    }
}

/// The failure that kept a call from a clean success.
pub(super) fn cause_of(ending: &Ending) -> Option<&Cause> {
    let substituted = || Some(&ending.degraded.as_ref()?.tried.first()?.cause);
    let missing = || ending.missing.first()?.causes.first();
    ending.failure.as_ref().map(|failure| &failure.cause).or_else(substituted).or_else(missing)
}
