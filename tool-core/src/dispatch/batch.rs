//! The calls of one response: reads run together, and never across a write; writes run one at a time, in order.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;

use super::flight::{Caller, Failed, Flight};
use super::running::Ended;
use super::{Request, Session, fly};
use crate::failure::{ErrorKind, Stage};
use crate::outcome::Outcome;
use crate::policy::Policy;
use crate::wording::Phrase;

/// One outcome for each request, in order.
pub(crate) async fn call_all(session: &Arc<Session>, requests: Vec<Request<'_>>) -> Vec<Outcome> {
    let is_write =
        |request: &Request<'_>| session.find(&request.tool).is_some_and(|entry| entry.info.policy.effect.may_write());
    // A cancellation is meant for the whole response, not only for the call that it finds running.
    let epoch = session.epoch();
    let mut outcomes = Vec::with_capacity(requests.len());
    let mut unfinished = None;
    let mut requests = requests.into_iter().peekable();
    while requests.peek().is_some() {
        let reads = std::iter::from_fn(|| requests.next_if(|request| !is_write(request)));
        let reads: Vec<_> = reads.map(|request| fly(session, request, Caller::Response { epoch }, None)).collect();
        outcomes.extend(join_all(reads).await);
        let Some(write) = requests.next() else { break };
        outcomes.push(match unfinished.as_ref() {
            Some(earlier) if !has_ended(session, &write, epoch, earlier).await => refuse(session, &write, epoch),
            _ => fly(session, write, Caller::Response { epoch }, Some(&mut unfinished)).await,
        });
    }
    outcomes
}

async fn has_ended(session: &Session, write: &Request<'_>, epoch: u64, earlier: &Ended) -> bool {
    let scope = super::scope::Scope {
        epoch,
        cancel: write.details.as_ref().and_then(|details| details.cancel.clone()),
        ..Default::default()
    };
    // A thread can outlive the grace.
    scope.race(session, Some(Policy::WRITE_GRACE + Duration::from_secs(1)), earlier.cancelled()).await.is_ok()
}

fn refuse(session: &Arc<Session>, write: &Request<'_>, epoch: u64) -> Outcome {
    let mut flight = Flight::begin(session, write, session.find(&write.tool), &Caller::Response { epoch });
    let cause = match flight.scope.check(session) {
        Ok(()) => flight.refusal(ErrorKind::Rejected, Phrase::EarlierWriteRunning),
        Err(stop) => stop.cause(Stage::Before),
    };
    flight.finish(Err(Failed::finally(cause)), Vec::new())
}
