//! A tool's failure policy as plain data. The same value drives the calls and the prompt clauses.
//!
//! `#[tool(..)]` builds a [`Policy`] from its options. Build one by hand for a [`Tool`](crate::Tool) defined at run
//! time, or change one with [`ToolboxBuilder::tune`](crate::ToolboxBuilder::tune).

mod conflicts;
mod options;
mod summary;

use std::time::Duration;

pub(crate) use conflicts::{Links, names_a_change};
pub use options::{Breaker, Effect, Messages, Rate, Retry, Stale, Threshold};

pub use crate::failure::Kinds;

/// How a tool is guarded. Each field is the option of `#[tool(..)]` that has its name.
///
/// ```
/// use std::time::Duration;
/// use toolwright::policy::{Breaker, Effect, Policy, Rate, Retry};
///
/// let policy = Policy {
///     effect: Effect::Read,
///     retry: Retry::times(3),
///     timeout: Duration::from_secs(5),
///     breaker: Some(Breaker::after(Rate::per_minute(5))),
///     ..Policy::default()
/// };
/// assert_eq!(policy.to_string(), "read, retry 3, timeout 5s, breaker 5/min");
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    /// Whether the tool may run twice.
    pub effect: Effect,
    /// Retries after the first attempt.
    pub retry: Retry,
    /// The limit on one attempt, and on a wait in a queue.
    pub timeout: Duration,
    /// The limit on the whole call.
    pub deadline: Option<Duration>,
    /// Fails fast in an outage.
    pub breaker: Option<Breaker>,
    /// Other tools that the model is told it may try.
    pub alternatives: Vec<String>,
    /// Serves the last good result when live sources fail.
    pub stale: Option<Stale>,
    /// Never guess, substitute or answer in part.
    pub critical: bool,
    /// Calls with equal values of these arguments run once.
    pub once_per: Vec<String>,
    /// Runs only after the host's approver has accepted the arguments.
    pub approval: bool,
    /// The most attempts that may start in any one window.
    pub rate: Option<Rate>,
    /// The most attempts that may run at once.
    pub concurrency: Option<u32>,
    /// The most bytes of a result that the model reads.
    pub max_output: usize,
    /// Own words for what the model should do after a failure.
    pub model_message: Messages,
    /// Own words for the person.
    pub user_message: Messages,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            effect: Effect::Unstated,
            retry: Retry::times(0),
            timeout: Duration::from_secs(60),
            deadline: None,
            breaker: None,
            alternatives: Vec::new(),
            stale: None,
            critical: false,
            once_per: Vec::new(),
            approval: false,
            rate: None,
            concurrency: None,
            max_output: 256 << 10,
            model_message: Messages::default(),
            user_message: Messages::default(),
        }
    }
}

impl Policy {
    /// How long a write may go on in the background after its timeout or cancellation.
    pub const WRITE_GRACE: Duration = Duration::from_secs(30);

    /// The longest that the tool itself can take, queues and retries included, and fallbacks left out.
    pub fn worst_case(&self) -> Duration {
        let queues = self.rate.is_some() || self.concurrency.is_some();
        let attempts =
            self.timeout.saturating_mul(1 + u32::from(queues)).saturating_mul(self.retry.times.saturating_add(1));
        // A Retry-After can stretch any wait to the cap.
        let total = attempts.saturating_add(self.retry.cap.saturating_mul(self.retry.times));
        self.deadline.map_or(total, |deadline| total.min(deadline))
    }

    /// The effect that the other options imply where none is stated.
    pub(crate) fn implied_effect(&self, has_fallback: bool, has_reconcile: bool) -> Effect {
        match self.effect {
            Effect::Unstated if self.stale.is_some() => Effect::Read,
            Effect::Unstated if has_reconcile || !self.once_per.is_empty() => Effect::Write,
            Effect::Unstated if has_fallback || self.retry.times > 0 => Effect::Repeatable,
            stated => stated,
        }
    }
}
