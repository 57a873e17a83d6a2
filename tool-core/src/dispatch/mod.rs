//! The one path of every call:
//!
//! ```text
//! find the tool → read arguments → loop guard                      `flight`, `reading`, `looping`
//!   → for each source in the fallback chain, then the stale cache  `chain`, `stale`
//!     → approval → `once_per` claim                                `approval`, `once`
//!       → retry                                                    `retry`
//!         → breaker → limits → timeout → function                  `attempt`, `running`
//!   → outcome                                                      `judge`, `flight`
//! ```
//!
//! A function that answers at once costs no clock reading, lock or timer, and its call skips to the outcome. The
//! rarer steps box their futures, so that the future of a call stays small.

mod advisor;
mod approval;
mod attempt;
mod batch;
mod build;
mod chain;
mod claim;
mod flight;
mod judge;
mod looping;
mod nested;
mod once;
mod reading;
mod registry;
mod report;
mod request;
mod retry;
mod running;
mod scope;
mod session;
mod stale;
mod vetting;

use std::sync::Arc;

pub(crate) use advisor::Advisor;
pub use advisor::{Advice, Consultation};
pub use approval::{Approval, ApprovalRequest};
pub(crate) use batch::call_all;
pub(crate) use build::Blueprint;
pub use build::BuildError;
use flight::{Caller, Flight, Source};
pub use once::SettleError;
pub(crate) use once::settle;
pub(crate) use registry::Entry;
pub use request::Request;
pub(crate) use session::Session;

use crate::outcome::Outcome;

/// Runs one call for the host, to exactly one outcome.
#[inline]
pub(crate) fn call<'a>(session: &'a Arc<Session>, request: Request<'a>) -> impl Future<Output = Outcome> + Send + 'a {
    fly(session, request, Caller::Host, None)
}

/// `unfinished` receives the handle of a write that outlives the call.
async fn fly<'a>(
    session: &'a Arc<Session>,
    request: Request<'a>,
    caller: Caller<'a>,
    unfinished: Option<&mut Option<running::Ended>>,
) -> Outcome {
    let entry = caller.entry().or_else(|| session.find(&request.tool));
    let mut flight = Flight::begin(session, &request, entry, &caller);
    let mut repaired = None;
    let read =
        flight.admit(&request).and_then(|entry| Ok((entry, flight.read(entry, &request.arguments, &mut repaired)?)));
    let arguments = repaired.as_ref().map_or(request.arguments.as_ref(), |repaired| &repaired.text);
    let is_valid = read.is_ok();
    let result = match (flight.guard_loop(arguments, is_valid), read) {
        (Err(refusal), _) | (_, Err(refusal)) => Err(refusal),
        (Ok(()), Ok((entry, first))) => {
            flight.note_arguments(entry, arguments, repaired.as_ref());
            match flight.head_start(entry, arguments, first) {
                Ok(answer) => Ok(answer),
                Err(progress) => {
                    flight.run_chain(&Source::first(entry, arguments), *progress, caller.entry().is_none()).await
                }
            }
        }
    };
    if let Some(unfinished) = unfinished {
        *unfinished = flight.unfinished.take();
    }
    flight.note_for_loop_guard(arguments, is_valid, &result);
    flight.finish(result, repaired.map(|repaired| repaired.repairs).unwrap_or_default())
}
