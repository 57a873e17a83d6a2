//! The values of a policy's options.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::failure::ErrorKind;

/// What running a tool does to the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// It changes nothing.
    Read,
    /// It changes something, and running it twice is the same as once.
    Idempotent,
    /// It must not run twice.
    Write,
    /// Nothing is stated, so it is never run twice and never dropped half way.
    Unstated,
    /// Nothing is stated, but `retry` or `fallback` is its author's word that it may run again.
    Repeatable,
}

impl Effect {
    /// Whether the tool is handled as one that changes something.
    pub const fn may_write(self) -> bool {
        !matches!(self, Self::Read | Self::Repeatable)
    }

    /// Whether the tool is declared to change something.
    pub const fn writes(self) -> bool {
        matches!(self, Self::Idempotent | Self::Write)
    }

    /// Whether a failure of `kind`, once the function has started, leaves open what it did.
    pub(crate) const fn is_left_unknown_by(self, kind: ErrorKind) -> bool {
        match self {
            Self::Read | Self::Repeatable => false,
            Self::Unstated => matches!(kind, ErrorKind::Timeout | ErrorKind::Cancelled),
            Self::Idempotent | Self::Write => {
                kind.is_outage() || matches!(kind, ErrorKind::Internal | ErrorKind::Cancelled)
            }
        }
    }
}

/// Retries after transient failures, with waits that double.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Retry {
    /// How many retries may follow the first attempt.
    pub times: u32,
    /// The first wait.
    pub base: Duration,
    /// The longest wait.
    pub cap: Duration,
    /// Multiplies waits by one plus the last hour's error rate.
    pub adaptive: bool,
}

impl Retry {
    /// Up to `times` retries, waiting from 1 s to at most 60 s.
    pub const fn times(times: u32) -> Self {
        Self { times, base: Duration::from_secs(1), cap: Duration::from_secs(60), adaptive: false }
    }
}

/// A number of events in a sliding window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rate {
    /// How many.
    pub count: u32,
    /// The length of the window.
    pub per: Duration,
}

impl Rate {
    /// `count` in any second.
    pub const fn per_second(count: u32) -> Self {
        Self { count, per: Duration::from_secs(1) }
    }

    /// `count` in any minute.
    pub const fn per_minute(count: u32) -> Self {
        Self { count, per: Duration::from_secs(60) }
    }
}

/// When a breaker opens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Threshold {
    /// At this many failures in the window, or in a row.
    Count(Rate),
    /// At this share of failures, once the window holds ten attempts.
    Percent {
        /// From 1 to 100.
        percent: u32,
        /// The length of the window.
        per: Duration,
    },
}

impl From<Rate> for Threshold {
    fn from(rate: Rate) -> Self {
        Self::Count(rate)
    }
}

/// A circuit breaker.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breaker {
    /// When it opens.
    pub after: Threshold,
    /// How long it stays open.
    pub open: Duration,
    /// How many probes may be in flight after that.
    pub probes: u32,
    /// Tools of one group share a breaker.
    pub group: Option<String>,
    /// Gives each tenant a breaker of its own.
    pub per_tenant: bool,
}

impl Breaker {
    /// Opens at `threshold` for 30 s, then admits three probes.
    pub fn after(threshold: impl Into<Threshold>) -> Self {
        Self { after: threshold.into(), open: Duration::from_secs(30), probes: 3, group: None, per_tenant: false }
    }
}

/// The cache of last good results.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stale {
    /// The oldest result that may be served.
    pub max_age: Duration,
    /// Renews a served result in the background.
    pub refresh: bool,
    /// Shares results between tenants.
    pub shared: bool,
    /// Own words for the label on a served result.
    pub notice: Option<String>,
}

impl Stale {
    /// Serves results of up to this age.
    pub const fn max_age(max_age: Duration) -> Self {
        Self { max_age, refresh: false, shared: false, notice: None }
    }
}

/// A tool's own sentences, by kind of failure.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Messages {
    /// The sentence for each kind that has one.
    pub by_kind: BTreeMap<ErrorKind, String>,
    /// The sentence for every other kind.
    pub any: Option<String>,
}

impl Messages {
    /// Sets the sentence for `kind`, or with `None` for every other kind.
    pub fn set(&mut self, kind: impl Into<Option<ErrorKind>>, text: impl Into<String>) {
        match kind.into() {
            Some(kind) => drop(self.by_kind.insert(kind, text.into())),
            None => self.any = Some(text.into()),
        }
    }

    /// The sentence that applies to `kind`.
    pub fn get(&self, kind: ErrorKind) -> Option<&str> {
        self.by_kind.get(&kind).or(self.any.as_ref()).map(String::as_str)
    }
}
