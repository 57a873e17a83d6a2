//! The ways that one attempt can go wrong, and their names.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use humantime::{format_duration, parse_duration};

use crate::{ErrorKind, ToolError};

/// What happens to one attempt.
///
/// It displays as, and parses from, a short text:
///
/// | Text | Fault |
/// |---|---|
/// | `503`, `429 after 20s` | an HTTP status, with its Retry-After |
/// | `network`, `rejected:card_declined` | any [`ErrorKind`], with the service's code |
/// | `latency 2s`, `hang`, `panic`, `lost_reply`, `none` | the variant of that name |
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Fault {
    /// The function runs as usual.
    None,
    /// The attempt fails with this error, and the function does not run.
    ///
    /// The policy is not told so, just as a real 503 tells it nothing, unless the error is
    /// [`not_applied`](ToolError::not_applied).
    Error(ToolError),
    /// The function runs after this wait.
    Latency(Duration),
    /// Nothing answers, and the function does not run. [Clearing](super::Faults::clear) ends it as a timeout.
    Hang,
    /// The attempt panics, and the function does not run.
    Panic,
    /// The function runs to its end, and then the attempt fails as `network`.
    LostReply,
}

impl Fault {
    /// The failure that an HTTP status stands for.
    pub fn status(status: u16) -> Self {
        ToolError::from_status(status).into()
    }

    /// A 429 with this Retry-After.
    pub fn rate_limited(retry_after: Duration) -> Self {
        ToolError::from_status(429).with_retry_after(retry_after).into()
    }
}

impl From<ToolError> for Fault {
    fn from(error: ToolError) -> Self {
        Self::Error(error)
    }
}

impl From<ErrorKind> for Fault {
    fn from(kind: ErrorKind) -> Self {
        Self::Error(kind.into())
    }
}

/// Errors have no equality of their own, but their debug text shows all that is in them.
impl PartialEq for Fault {
    fn eq(&self, other: &Self) -> bool {
        format!("{self:?}") == format!("{other:?}")
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("none"),
            Self::Latency(wait) => write!(f, "latency {}", format_duration(*wait)),
            Self::Hang => f.write_str("hang"),
            Self::Panic => f.write_str("panic"),
            Self::LostReply => f.write_str("lost_reply"),
            Self::Error(error) => {
                let kind = error.kind();
                match error.code() {
                    Some(code) if failing_status(code).map(ErrorKind::from_status) == Some(kind) => f.write_str(code),
                    Some(code) => write!(f, "{kind}:{code}"),
                    None => kind.fmt(f),
                }?;
                error.retry_after().map_or(Ok(()), |wait| write!(f, " after {}", format_duration(wait)))
            }
        }
    }
}

/// A text that names no [`Fault`].
#[derive(Clone, Debug, thiserror::Error)]
#[error(
    "`{0}` is no fault: use a status such as `503` or `429 after 20s`, a kind such as `network` or \
     `rejected:some_code`, `latency 2s`, `hang`, `panic`, `lost_reply` or `none`"
)]
pub struct UnknownFault(String);

impl FromStr for Fault {
    type Err = UnknownFault;

    fn from_str(text: &str) -> Result<Self, UnknownFault> {
        let span = |words: &[&str]| parse_duration(&words.join(" ")).ok();
        let fault = match text.split_whitespace().collect::<Vec<_>>().as_slice() {
            ["none"] => Some(Self::None),
            ["hang"] => Some(Self::Hang),
            ["panic"] => Some(Self::Panic),
            ["lost_reply"] => Some(Self::LostReply),
            ["latency", wait @ ..] => span(wait).map(Self::Latency),
            [name] => named_error(name).map(Self::Error),
            [name, "after", wait @ ..] => {
                named_error(name).zip(span(wait)).map(|(error, wait)| error.with_retry_after(wait).into())
            }
            _ => None,
        };
        fault.ok_or_else(|| UnknownFault(text.chars().take(64).collect()))
    }
}

fn failing_status(text: &str) -> Option<u16> {
    text.parse().ok().filter(|status| (400..600).contains(status))
}

fn named_error(text: &str) -> Option<ToolError> {
    let of_kind = |name| ErrorKind::ALL.iter().find(|kind| kind.as_str() == name).map(|kind| ToolError::from(*kind));
    match text.split_once(':') {
        Some((kind, code)) => Some(of_kind(kind)?.with_code(code)),
        None => failing_status(text).map(ToolError::from_status).or_else(|| of_kind(text)),
    }
}
