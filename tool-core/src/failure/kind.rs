//! The closed set of failure kinds, and what each implies for a policy.

use std::fmt;

use serde::{Deserialize, Serialize};

macro_rules! kinds {
    ($($(#[$doc:meta])* $variant:ident $name:ident,)*) => {
        /// What kind of failure ended a call. The model reads it as `error_type`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum ErrorKind {
            $($(#[$doc])* $variant,)*
        }

        impl ErrorKind {
            /// Every kind.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name that attributes, rules files and the model use.
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($name),)*
                }
            }
        }

        impl super::ToolError {
            $(
                $(#[$doc])*
                ///
                /// The model reads `message`.
                pub fn $name(message: impl Into<String>) -> Self {
                    Self::new(ErrorKind::$variant, message)
                }
            )*
        }
    };
}

kinds! {
    /// The connection was refused or reset, or the name did not resolve.
    Network network,
    /// No answer came in time.
    Timeout timeout,
    /// The service answered that it cannot serve now.
    Unavailable unavailable,
    /// The tool's breaker is open.
    CircuitOpen circuit_open,
    /// The service, or one of the tool's own limits, asks for fewer calls.
    RateLimited rate_limited,
    /// The request or its result is past a size limit.
    TooLarge too_large,
    /// The arguments are wrong.
    InvalidArguments invalid_arguments,
    /// No tool has that name.
    UnknownTool unknown_tool,
    /// The credentials are missing or have expired.
    Unauthenticated unauthenticated,
    /// The caller may not do this.
    PermissionDenied permission_denied,
    /// What was asked for does not exist.
    NotFound not_found,
    /// A business rule refused the request.
    Rejected rejected,
    /// A breach of data protection, which halts the conversation.
    Privacy privacy,
    /// The service's reply is unusable.
    BadResponse bad_response,
    /// The caller stopped the call.
    Cancelled cancelled,
    /// A panic, or an error that nothing classified.
    Internal internal,
}

/// The family of an [`ErrorKind`], for reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Category {
    /// The service is out of reach.
    Network,
    /// A quota or size limit was hit.
    Resource,
    /// The call itself is wrong.
    Validation,
    /// The service understood and said no.
    Business,
    /// The reply made no sense.
    Parsing,
}

/// How urgently an operator should look at an [`ErrorKind`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Priority {
    /// At once.
    P0,
    /// Soon.
    P1,
    /// When convenient.
    P2,
}

impl ErrorKind {
    /// The kind of an HTTP status that is not a success.
    pub const fn from_status(status: u16) -> Self {
        match status {
            400 | 422 => Self::InvalidArguments,
            401 => Self::Unauthenticated,
            403 => Self::PermissionDenied,
            404 | 410 => Self::NotFound,
            408 | 504 => Self::Timeout,
            413 => Self::TooLarge,
            429 => Self::RateLimited,
            501 | 505 => Self::Internal,
            402..=499 => Self::Rejected,
            500..=599 => Self::Unavailable,
            _ => Self::BadResponse,
        }
    }

    /// Whether the same call may succeed a moment later. Only these kinds are retried.
    pub const fn is_transient(self) -> bool {
        matches!(self, Self::Network | Self::Timeout | Self::Unavailable | Self::RateLimited)
    }

    /// Whether a fallback without `on = [..]` runs after this kind.
    pub const fn falls_back(self) -> bool {
        self.is_outage() || matches!(self, Self::Unauthenticated | Self::Internal)
    }

    /// Whether this kind is about the service's health rather than about the request.
    pub const fn is_outage(self) -> bool {
        self.is_transient() || matches!(self, Self::CircuitOpen | Self::BadResponse)
    }

    /// Whether this kind ends a call whatever its policy says.
    pub const fn is_final(self) -> bool {
        matches!(self, Self::Privacy | Self::Cancelled)
    }

    /// The family of this kind. `cancelled` and `internal` have none.
    pub const fn category(self) -> Option<Category> {
        Some(match self {
            Self::Network | Self::Timeout | Self::Unavailable | Self::CircuitOpen => Category::Network,
            Self::RateLimited | Self::TooLarge => Category::Resource,
            Self::InvalidArguments | Self::UnknownTool => Category::Validation,
            Self::Unauthenticated | Self::PermissionDenied | Self::NotFound | Self::Rejected | Self::Privacy => {
                Category::Business
            }
            Self::BadResponse => Category::Parsing,
            Self::Cancelled | Self::Internal => return None,
        })
    }

    /// The urgency of this kind. `cancelled` and `internal` have none.
    pub const fn priority(self) -> Option<Priority> {
        match (self, self.category()) {
            (_, None) => None,
            (Self::Privacy, _) | (_, Some(Category::Network | Category::Resource)) => Some(Priority::P0),
            (_, Some(Category::Validation | Category::Business)) => Some(Priority::P1),
            (_, Some(Category::Parsing)) => Some(Priority::P2),
        }
    }
}

impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// A set of [`ErrorKind`]s.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Kinds(u32);

impl Kinds {
    /// Whether `kind` is in the set.
    pub const fn contains(self, kind: ErrorKind) -> bool {
        self.0 & (1 << kind as u32) != 0
    }

    /// The kinds in the set, in the order of [`ErrorKind::ALL`].
    pub fn iter(self) -> impl Iterator<Item = ErrorKind> {
        ErrorKind::ALL.iter().copied().filter(move |kind| self.contains(*kind))
    }
}

impl FromIterator<ErrorKind> for Kinds {
    fn from_iter<I: IntoIterator<Item = ErrorKind>>(kinds: I) -> Self {
        Self(kinds.into_iter().fold(0, |bits, kind| bits | 1 << kind as u32))
    }
}

impl fmt::Debug for Kinds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
