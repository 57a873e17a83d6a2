//! A busy shop on tokio's paused clock, with every outcome checked against what its upstream really did.
//!
//! A seed fixes the calls and the fault of each call's first, second and later requests, so that set-ups can be
//! compared on the same run.

mod audit;
mod setup;
mod upstream;
mod watch;
mod workload;

use std::sync::Arc;
use std::time::Duration;

pub use audit::{Findings, Violation};
pub use setup::{Mistake, Setup};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use toolwright::{CancellationToken, Outcome, Request, Toolbox};
use upstream::Upstream;
pub use upstream::{Service, Trouble};
pub use watch::Place;
use watch::Watch;
pub use workload::Workload;
use workload::{Interruption, Person, Planned};

/// A hundred calls a second.
const CALL_INTERVAL: Duration = Duration::from_millis(10);

/// Longer than any call, late write or refresh can take.
const AFTERMATH: Duration = Duration::from_secs(600);

tokio::task_local! {
    /// Tells the upstream whose request it is serving, by a way that the toolbox knows nothing of.
    static CALL: Planned;
}

/// What the host got from one call.
struct Ended {
    call: Planned,
    /// `None` if the host stopped waiting for it.
    outcome: Option<Outcome>,
    started: Instant,
    ended: Instant,
}

/// Runs `workload` under `setup`. A `mistake` breaks the set-up on purpose, to show that the audit notices.
pub fn run(workload: &Workload, setup: Setup, mistake: Option<Mistake>) -> anyhow::Result<Findings> {
    fastrand::seed(workload.seed);
    let watch = Arc::new(Watch::default());
    let _log = watch.read_log();
    tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build()?.block_on(async {
        let upstream = Arc::new(Upstream::new(workload));
        let toolbox = setup::builder(&upstream, setup, mistake).store(watch.store()).build()?;
        tokio::spawn(Arc::clone(&watch).read_events(toolbox.events()));
        let (mut calls, start) = (JoinSet::new(), Instant::now());
        for call in workload.plan() {
            sleep_until(start + CALL_INTERVAL * call.number).await;
            calls.spawn(CALL.scope(call, make(toolbox.clone(), call, mistake)));
        }
        sleep(AFTERMATH).await;
        let ended = std::iter::from_fn(|| calls.try_join_next()).collect::<Result<Vec<_>, _>>()?;
        Ok(audit::audit(workload.calls, &ended, &upstream.truth(), &watch))
    })
}

async fn make(toolbox: Toolbox, call: Planned, mistake: Option<Mistake>) -> Ended {
    let person =
        if mistake == Some(Mistake::OneTenantForAll) { Person { tenant: 0, ..call.person } } else { call.person };
    let chat = toolbox.conversation().tenant(person.tenant.to_string()).user(person.user.to_string());
    let (stop, started) = (CancellationToken::new(), Instant::now());
    let request =
        Request::new(call.errand.tool(), call.arguments()).id(call.number.to_string()).cancel_on(stop.clone());
    let mut running = Box::pin(async move { chat.run(request).await });
    let outcome = match call.interruption {
        None => Some(running.await),
        Some((how, after)) => match (timeout(after, &mut running).await, how) {
            (Ok(outcome), _) => Some(outcome),
            (Err(_), Interruption::Cancel) => {
                stop.cancel();
                Some(running.await)
            }
            (Err(_), Interruption::Drop) => {
                if mistake == Some(Mistake::LeakedFutures) {
                    std::mem::forget(running);
                }
                None
            }
        },
    };
    Ended { call, outcome, started, ended: Instant::now() }
}
