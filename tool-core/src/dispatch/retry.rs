//! Repeats one source while that is safe, useful and affordable.

use std::time::Duration;

use tokio::time::sleep;

use super::advisor::Advice;
use super::attempt::Progress;
use super::flight::{Attempted, Failed, Flight, Source, Then};
use super::scope::Stop;
use super::stale;
use crate::event::EventKind;
use crate::failure::{ErrorKind, Stage};
use crate::policy::Effect;

impl Flight<'_> {
    pub async fn run_source(&mut self, source: &Source<'_>, first: Progress<'_>) -> Attempted {
        let result = match self.attempt(source, first, 1).await {
            Ok(answer) => Ok(answer),
            Err(failed) => Box::pin(self.recover(source, failed)).await,
        };
        if source.entry.info.policy.stale.is_some() {
            stale::remember(self.session, source, &result);
        }
        result
    }

    async fn recover(&mut self, source: &Source<'_>, mut failed: Box<Failed>) -> Attempted {
        // We turned it away ourselves, after whatever wait there was to be had.
        if failed.cause.stage == Stage::Before {
            return Err(failed);
        }
        let (mut was_applied, mut was_unknown) = (false, false);
        for retry in 1.. {
            // An idempotent tool's earlier attempt may have had the effect that its last one did not.
            failed.cause.not_applied &= !was_applied;
            failed.is_unknown |= was_unknown;
            if let Some(answer) = self.find_out(source, &mut failed, retry).await {
                return Ok(answer);
            }
            (was_applied, was_unknown) = (!failed.cause.not_applied, failed.is_unknown);
            let Some(wait) = self.next_wait(source, &mut failed, retry).await else { break };
            let (limit, kind) = (source.entry.info.policy.retry.times, failed.cause.kind);
            self.reporter.emit(|| EventKind::Retrying { source: source.name(), retry, limit, wait, kind });
            let next = match self.scope.race(self.session, None, sleep(wait)).await {
                Ok(()) => self.attempt(source, Progress::Unprepared, retry + 1).await,
                Err(stop) => Err(stop.cause(Stage::Before).into()),
            };
            match next {
                Ok(answer) => return Ok(answer),
                Err(next) if next.cause.stage != Stage::Before => failed = next,
                Err(next) if next.cause.kind == ErrorKind::Cancelled => {
                    failed.stop(Stop::Cancelled);
                    break;
                }
                // The last real cause says more than our own refusal.
                Err(refusal) => {
                    failed.met_open_breaker = refusal.cause.kind == ErrorKind::CircuitOpen;
                    failed.cause.retry_after = refusal.cause.retry_after;
                    break;
                }
            }
        }
        Err(failed)
    }

    /// The wait before retry number `retry`, if there is to be one.
    async fn next_wait(&self, source: &Source<'_>, failed: &mut Failed, retry: u32) -> Option<Duration> {
        let entry = source.entry;
        let shut = entry.breakers.as_ref().and_then(|breakers| breakers.of(self.session.tenant.as_deref()).shut());
        if let Some(shut) = shut.filter(|_| failed.cause.kind.is_outage()) {
            failed.met_open_breaker = true;
            failed.cause.retry_after = failed.cause.retry_after.max(Some(shut.retry_after));
        }
        let is_safe = match source.effect {
            Effect::Read | Effect::Repeatable => true,
            Effect::Idempotent => failed.straggler.is_none(),
            Effect::Write | Effect::Unstated => failed.cause.not_applied,
        };
        if failed.then == Then::Stop || !(is_safe || failed.cause.not_applied) {
            return None;
        }
        let may_retry = is_safe && shut.is_none() && retry <= entry.info.policy.retry.times;
        let is_wanted = match self.consult(source, failed, retry, may_retry).await {
            None => failed.cause.kind.is_transient(),
            Some(Advice::Retry) => true,
            Some(advice) => {
                failed.then = if advice == Advice::Stop { Then::Stop } else { Then::Degrade };
                false
            }
        };
        let wait =
            entry.backoff.wait(retry, failed.cause.retry_after, fastrand::f64()).filter(|_| may_retry && is_wanted)?;
        (failed.then != Then::Stop && wait < self.scope.time_left() && entry.budget.withdraw()).then_some(wait)
    }
}

impl Failed {
    /// Ends the call, because it was stopped while this failure was being dealt with.
    pub fn stop(&mut self, stop: Stop) {
        if stop == Stop::Cancelled && !self.cause.kind.is_final() {
            let earlier = std::mem::replace(&mut self.cause, stop.cause(Stage::During));
            self.cause.not_applied = earlier.not_applied;
            self.cause.chain.push(format!("cancelled after a failure of kind {}", earlier.kind));
            self.then = Then::Stop;
        }
    }
}
