//! One run of a function: breaker, limits, timeout.

use std::future::poll_fn;
use std::task::Poll;

use super::flight::{Attempted, Failed, Flight, Source};
use super::judge;
use super::reading::Prepared;
use super::running::Running;
use super::scope::Stop;
use crate::event::EventKind;
use crate::failure::{Cause, ErrorKind, Stage};
use crate::guard::{Breaker, BreakerState, Busy, Limits, Pass, Permit, Shut, Verdict};
use crate::outcome::Answer;
use crate::wording::Phrase;

impl Flight<'_> {
    #[inline]
    pub async fn attempt(&mut self, source: &Source<'_>, prepared: Option<Prepared>, attempt: u32) -> Attempted {
        let (entry, session) = (source.entry, self.session);
        self.scope.check(session).map_err(|stop| stop.cause(Stage::Before))?;
        let breaker = entry.breakers.as_ref().map(|breakers| breakers.of(session.tenant.as_deref()));
        let breaker = breaker.as_deref().map(|breaker| &**breaker);
        let mut pass = self.pass(source, breaker)?;
        let mut permit = None;
        if let Some(limits) = &entry.limits {
            permit = match limits.try_acquire() {
                Some(permit) => permit,
                None => Box::pin(self.queue(source, limits)).await?,
            };
            if pass.as_ref().is_some_and(Pass::is_outdated) {
                pass = self.pass(source, breaker)?;
            }
        }
        let prepared = prepared.map_or_else(|| self.prepare(source, attempt), Ok)?;
        self.attempts += 1;
        if source.effect.may_write() {
            self.note_write_started();
        }
        self.reporter.emit(|| EventKind::AttemptStarted { source: source.name(), attempt });

        let mut running = Running::new(self, source, prepared, permit);
        // The timer is armed only for a function that has to wait.
        let ended = match poll_fn(|context| Poll::Ready(running.poll(context))).await {
            Poll::Ready(returned) => Ok(returned),
            Poll::Pending => {
                let timeout = Some(entry.info.policy.timeout);
                Box::pin(self.scope.race(session, timeout, poll_fn(|context| running.poll(context)))).await
            }
        };
        let straggler = running.abandon();
        let stop = ended.as_ref().err().copied();
        let judged = match ended {
            Ok(returned) => judge::judge(session, &self.reporter, source, returned),
            Err(stop) => Err(Box::new(stop.cause(Stage::During))),
        };
        match judged {
            Ok(answer) if !(entry.tool.needs.call && session.is_halted()) => {
                Ok(self.succeeded(source, attempt, pass, answer))
            }
            judged => {
                // A function that swallowed a nested call's privacy failure does not get to answer.
                let cause = judged.err().map_or_else(
                    || Cause {
                        stage: Stage::After,
                        not_applied: false,
                        ..self.refusal(ErrorKind::Privacy, Phrase::Halted)
                    },
                    |cause| *cause,
                );
                let mut failed = self.failed(source, attempt, pass, cause, stop);
                self.unfinished = straggler.as_ref().map(|straggler| straggler.ended()).or(self.unfinished.take());
                failed.straggler = straggler;
                Err(failed)
            }
        }
    }

    #[inline]
    fn pass<'b>(&self, source: &Source<'_>, breaker: Option<&'b Breaker>) -> Result<Option<Pass<'b>>, Box<Failed>> {
        let pass = breaker.map(Breaker::admit).transpose().map_err(|Shut { retry_after, opened_by }| Cause {
            retry_after: Some(retry_after),
            opened_by: Some(opened_by),
            ..Cause::new(ErrorKind::CircuitOpen, Stage::Before)
        })?;
        if pass.as_ref().is_some_and(|pass| pass.half_opened) {
            self.reporter.emit(|| EventKind::Breaker { source: source.name(), state: BreakerState::HalfOpen });
        }
        Ok(pass)
    }

    async fn queue(&self, source: &Source<'_>, limits: &Limits) -> Result<Permit, Cause> {
        let patience = source.entry.info.policy.timeout.min(self.scope.time_left());
        let acquired = self.scope.race(self.session, None, limits.acquire(patience)).await;
        let busy = |Busy { retry_after }| Cause {
            retry_after,
            ..Cause::new(ErrorKind::RateLimited, Stage::Before).because("the tool's own limit")
        };
        let permit = acquired.map_err(|stop| stop.cause(Stage::Before))?.map_err(busy)?;
        self.scope.check(self.session).map(|()| permit).map_err(|stop| stop.cause(Stage::Before))
    }

    #[inline]
    fn succeeded(&self, source: &Source<'_>, attempt: u32, pass: Option<Pass<'_>>, answer: Answer) -> Answer {
        source.entry.backoff.observe(false);
        self.reporter.emit(|| EventKind::AttemptSucceeded { source: source.name(), attempt });
        self.tell_breaker(source, pass, Verdict::Success);
        if source.effect.may_write() {
            self.claims.iter().for_each(|claim| claim.done(&answer));
        }
        answer
    }

    #[cold]
    fn failed(
        &self,
        source: &Source<'_>,
        attempt: u32,
        pass: Option<Pass<'_>>,
        cause: Cause,
        stop: Option<Stop>,
    ) -> Box<Failed> {
        // Only an attempt that had the whole deadline to itself is to blame for missing it.
        let was_cut_short = stop == Some(Stop::Deadline) && (self.attempts > 1 || !self.is_hosts);
        let verdict = if was_cut_short { Verdict::Nothing } else { Verdict::of(cause.kind) };
        if verdict != Verdict::Nothing {
            source.entry.backoff.observe(matches!(verdict, Verdict::Failed(_)));
        }
        self.reporter.emit(|| EventKind::AttemptFailed { source: source.name(), attempt, cause: cause.clone() });
        self.reporter.failure(self.session, &source.entry.info.name, &cause);
        self.tell_breaker(source, pass, verdict);
        let mut failed = Box::<Failed>::from(cause);
        failed.is_unknown = judge::is_unknown(source.effect, &failed.cause);
        failed
    }

    #[inline]
    fn tell_breaker(&self, source: &Source<'_>, pass: Option<Pass<'_>>, verdict: Verdict) {
        if let Some(state) = pass.and_then(|pass| pass.record(verdict)) {
            tracing::info!(target: "toolwright", tool = source.entry.info.name, ?state, "a breaker changed its state");
            self.reporter.emit(|| EventKind::Breaker { source: source.name(), state });
        }
    }
}
