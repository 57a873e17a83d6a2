//! Asks the host how to go on after a failure. The answer chooses among what the policy allows, and adds nothing to it.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::flight::{Failed, Flight, Source};
use crate::failure::Cause;

#[derive(Clone)]
pub struct Advisor {
    pub ask: Arc<dyn Fn(Consultation) -> BoxFuture<'static, Option<Advice>> + Send + Sync>,
    pub patience: Duration,
}

/// A failure that an advisor is asked about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Consultation {
    /// The tool whose function failed.
    pub tool: String,
    /// Why, masked. Its chain is foreign text: treat it as data if a model reads it.
    pub cause: Cause,
    /// Which attempt failed, from 1.
    pub attempt: u32,
    /// Whether the policy has a retry left.
    pub may_retry: bool,
    /// Whether the tool has a fallback or a stale cache.
    pub may_degrade: bool,
    /// What the host last passed to [`Conversation::set_background`](crate::Conversation::set_background).
    pub background: Option<String>,
}

/// An advisor's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Advice {
    /// Use a declared retry, whatever the kind of failure. The effect, breaker, budget and deadline still decide.
    Retry,
    /// Skip the remaining retries and go to the fallbacks, for any kind but `permission_denied`.
    Degrade,
    /// Report the failure now, with no retry, fallback or cache.
    Stop,
}

impl Flight<'_> {
    /// `None` where there is no advisor, nothing to decide, or no answer in time.
    pub async fn consult(
        &self,
        source: &Source<'_>,
        failed: &mut Failed,
        attempt: u32,
        may_retry: bool,
    ) -> Option<Advice> {
        let (entry, session) = (source.entry, self.session);
        let may_degrade = !entry.fallbacks.is_empty() || entry.info.policy.stale.is_some();
        let advisor = session.registry.settings.advisor.as_ref().filter(|_| may_retry || may_degrade)?;
        let background = session.live.as_ref().and_then(|live| live.background.lock().clone());
        let consultation = Consultation {
            tool: source.name(),
            cause: failed.cause.clone(),
            attempt,
            may_retry,
            may_degrade,
            background,
        };
        let answer = AssertUnwindSafe(async { (advisor.ask)(consultation).await }).catch_unwind();
        // Half at most, so that a slow advisor leaves the declared policy time to apply.
        let patience = advisor.patience.min(self.scope.time_left() / 2);
        self.scope.race(session, Some(patience), answer).await.map_err(|stop| failed.stop(stop)).ok()?.ok()?
    }
}
