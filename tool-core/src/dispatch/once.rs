//! Keeps a write from happening twice: claims it first, and finds out what a lost reply hid.

use std::hash::BuildHasher;
use std::sync::Arc;
use std::time::Duration;

use serde_json::value::RawValue;

use super::claim::{Claim, Found, Subject};
use super::flight::{Failed, Flight, Source, Then};
use super::{Entry, Session};
use crate::arguments::{Entries, sorted};
use crate::failure::{Cause, ErrorKind, Stage};
use crate::outcome::Answer;
use crate::output::Payload;
use crate::policy::{Effect, Policy};
use crate::store::{self, Key, Shelf};
use crate::tool::Reconciled;
use crate::wording::Phrase;

/// Why a `once_per` write could not be settled.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message explains it")]
pub enum SettleError {
    #[error("there is no tool of this name with `once_per`")]
    NoSuchTool,
    #[error("no write with these arguments is waiting to be settled")]
    NothingPending,
    #[error("the write is still running")]
    StillRunning,
    #[error("the store failed: {0}")]
    Store(String),
}

pub fn subject(session: &Session, entry: &Entry, arguments: &str) -> Subject {
    let key = |arguments: &str| {
        Key::new(
            Shelf::Ledger,
            [session.tenant.as_deref(), session.user.as_deref(), Some(&entry.info.name), Some(arguments)],
        )
    };
    let once_per = Entries::of(arguments).keep(|name| entry.info.policy.once_per.iter().any(|listed| listed == name));
    // Without a user, a context may be anyone's, so another conversation's repeat is refused and not given the result.
    let is_anonymous = entry.tool.needs.is_personal && session.user.is_none() && !session.context.is_empty();
    let conversation = session
        .live
        .as_ref()
        .filter(|_| is_anonymous)
        .map(|live| session.id.clone().unwrap_or_else(|| live.hasher.hash_one(0).to_string()));
    Subject {
        key: key(&sorted(&once_per.to_json())),
        arguments: key(&format!("{conversation:?} {}", entry.fingerprint(arguments))),
    }
}

/// Records the host's finding on a write whose outcome is unknown. `answer` is `None` if it did not happen.
pub(crate) async fn settle(
    session: &Session,
    tool: &str,
    arguments: &str,
    answer: Option<String>,
) -> Result<(), SettleError> {
    let entry =
        session.named(tool).filter(|entry| !entry.info.policy.once_per.is_empty()).ok_or(SettleError::NoSuchTool)?;
    let claim = Claim::new(session.registry.store.clone(), subject(session, entry, arguments));
    let failed = |error| SettleError::Store(store::describe(&error));
    let settled = match (claim.take(Duration::from_secs(60), Duration::ZERO).await.map_err(failed)?, answer) {
        (Found::Unsettled, Some(json)) => {
            claim.done(&Answer { payload: Payload::from_json(json), labels: None });
            Ok(())
        }
        (Found::Unsettled, None) => {
            claim.free();
            Ok(())
        }
        (Found::Busy, _) => Err(SettleError::StillRunning),
        _ => Err(SettleError::NothingPending),
    };
    claim.close().await.map_err(failed).and(settled)
}

/// The longest that a source and all it links to can hold a claim, a person's approval apart.
fn longest(session: &Session, entry: &Entry) -> Duration {
    let (policy, entries) = (&entry.info.policy, &session.registry.entries);
    let advice = session.registry.settings.advisor.as_ref().map_or(Duration::ZERO, |advisor| advisor.patience);
    let after_each = entry
        .reconcile
        .map_or(Duration::ZERO, |index| longest(session, &entries[index]))
        .saturating_add(Policy::WRITE_GRACE)
        .saturating_add(advice);
    let own = policy.worst_case().saturating_add(after_each.saturating_mul(policy.retry.times.saturating_add(2)));
    entry.fallbacks.iter().fold(own, |sum, index| sum.saturating_add(longest(session, &entries[*index])))
}

impl Flight<'_> {
    /// Claims the source's write, until `close_claim`. Gives an earlier call's answer if the write is already done.
    pub async fn claim(&mut self, source: &Source<'_>) -> Result<Option<Answer>, Box<Failed>> {
        let (entry, session) = (source.entry, self.session);
        let claim = Claim::new(session.registry.store.clone(), subject(session, entry, source.arguments));
        self.claims.push(Arc::clone(&claim));
        let taken =
            self.scope.race(session, None, claim.take(longest(session, entry), entry.info.policy.timeout)).await;
        let refusal = |kind, phrase| {
            let keys = session.words().list(&entry.info.policy.once_per);
            Failed::finally(Cause::refusal(kind, session.words().say(phrase, &[("keys", &keys)])))
        };
        let reconciled = match taken.map_err(|stop| Failed::finally(stop.cause(Stage::Before)))? {
            Ok(Found::Nothing) => return Ok(None),
            Ok(Found::Done(mut answer)) => {
                source.label.iter().for_each(|label| answer.labels().degraded = Some((*label).clone()));
                self.claims.iter().rev().skip(1).for_each(|outer| outer.done(&answer));
                return Ok(Some(answer));
            }
            Ok(Found::OtherArguments { is_done: true }) => {
                return Err(refusal(ErrorKind::Rejected, Phrase::AlreadyDone));
            }
            // The write may have been a fallback's, of which the first tool's `reconcile` knows nothing.
            Ok(Found::Unsettled)
                if !entry
                    .fallbacks
                    .iter()
                    .any(|index| session.registry.entries[*index].info.policy.effect != Effect::Read) =>
            {
                self.reconcile(source).await
            }
            Ok(Found::Unsettled | Found::Busy | Found::OtherArguments { .. }) => Reconciled::Unknown,
            Err(error) => {
                let mut failed = refusal(ErrorKind::Unavailable, Phrase::StoreDown);
                failed.cause.chain.push(store::describe(&error));
                self.reporter.failure(session, &entry.info.name, &failed.cause);
                return Err(failed);
            }
        };
        match reconciled {
            Reconciled::Done(answer) => Ok(Some(answer)),
            Reconciled::NotDone => {
                claim.free();
                Ok(None)
            }
            Reconciled::Unknown => {
                let mut failed = refusal(ErrorKind::Rejected, Phrase::EarlierUnknown);
                (failed.is_unknown, failed.cause.not_applied) = (true, false);
                failed.cause.user_message = Some(String::new());
                Err(failed)
            }
        }
    }

    pub async fn close_claim(&mut self) {
        if let Some(claim) = self.claims.pop() {
            // The call's own outcome stands. A record that is left pending only makes a repeat ask first.
            let _ = claim.close().await;
        }
    }

    #[inline]
    pub fn note_write_started(&mut self) {
        self.may_have_written = true;
        self.claims.iter().for_each(|claim| claim.keep());
    }

    /// Learns what a failed write did, where that decides how the call goes on. Gives its answer if it succeeded.
    pub async fn find_out(&mut self, source: &Source<'_>, failed: &mut Failed, retry: u32) -> Option<Answer> {
        let entry = source.entry;
        if !source.effect.may_write() {
            return None;
        }
        let will_repeat = source.effect == Effect::Idempotent && retry <= entry.info.policy.retry.times;
        let is_worth_asking =
            entry.reconcile.is_some() && (failed.is_unknown || !self.claims.is_empty() || !entry.fallbacks.is_empty());
        if failed.then != Then::Stop && !failed.cause.not_applied && (will_repeat || is_worth_asking) {
            if let Some(answer) = self.await_straggler(source, failed).await {
                return Some(answer);
            }
            if is_worth_asking && failed.straggler.is_none() && failed.then != Then::Stop && !failed.cause.not_applied {
                match self.reconcile(source).await {
                    Reconciled::Done(answer) => return Some(answer),
                    Reconciled::NotDone => (failed.is_unknown, failed.cause.not_applied) = (false, true),
                    Reconciled::Unknown if failed.is_unknown => failed.then = Then::Stop,
                    Reconciled::Unknown => {}
                }
            }
        }
        if failed.cause.not_applied {
            self.may_have_written = false;
            self.claims.iter().for_each(|claim| claim.free());
        }
        None
    }

    /// Waits for a write that has timed out, since nothing may be asked or repeated while it runs.
    async fn await_straggler(&mut self, source: &Source<'_>, failed: &mut Failed) -> Option<Answer> {
        let straggler = failed.straggler.as_mut()?;
        // A thread can outlive the grace.
        let patience = Policy::WRITE_GRACE + Duration::from_secs(1);
        let late = self
            .scope
            .race(self.session, Some(patience), &mut straggler.result)
            .await
            .map_err(|stop| failed.stop(stop))
            .ok()?;
        (failed.straggler, self.unfinished) = (None, None);
        match late.ok()? {
            Ok(answer) => return Some(answer),
            Err(cause) if cause.kind == ErrorKind::Privacy => (failed.cause, failed.then) = (*cause, Then::Stop),
            Err(cause) if cause.not_applied && source.effect == Effect::Write => {
                (failed.is_unknown, failed.cause.not_applied) = (false, true);
            }
            Err(_) => {}
        }
        None
    }

    async fn reconcile(&mut self, write: &Source<'_>) -> Reconciled<Answer> {
        let session = self.session;
        let Some(entry) = write.entry.reconcile.map(|index| &session.registry.entries[index]) else {
            return Reconciled::Unknown;
        };
        let Ok(read) =
            self.read_in_full(entry, &entry.narrow(&write.entry.final_arguments(Entries::of(write.arguments))))
        else {
            return Reconciled::Unknown;
        };
        let attempts = self.attempts;
        let asked = self
            .run_linked(&Source { entry, arguments: &read.text, effect: Effect::Read, label: None, about: Some(write) })
            .await;
        self.attempts = attempts;
        let Ok(mut answer) = asked else { return Reconciled::Unknown };
        match serde_json::from_str::<Reconciled<Box<RawValue>>>(&answer.payload.to_json()) {
            Ok(Reconciled::Done(json)) => {
                answer.payload = Payload::from_json(json.get().into());
                answer.labels().degraded = write.label.cloned();
                self.claims.iter().for_each(|claim| claim.done(&answer));
                Reconciled::Done(answer)
            }
            Ok(Reconciled::NotDone) => Reconciled::NotDone,
            _ => Reconciled::Unknown,
        }
    }
}
