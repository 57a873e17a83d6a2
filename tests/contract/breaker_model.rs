//! Holds the breaker to a small reference model, over seeded histories of overlapping calls.

use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use serde_json::{Value, json};
use tokio::sync::oneshot;
use toolwright::details::BreakerState;
use toolwright::policy::{Breaker, Policy, Rate};
use toolwright::{ErrorKind, Tool, ToolError};

use crate::support::*;

#[derive(Clone, Copy, Debug)]
enum End {
    Success,
    Business,
    Failure,
    Dropped,
}

/// The documented rules, written with no thought for speed. Times are whole seconds.
#[derive(Default)]
struct Model {
    opened_at: Option<u64>,
    probes: usize,
    failures: Vec<u64>,
    in_a_row: usize,
    changes: u32,
}

impl Model {
    fn state(&self, now: u64) -> BreakerState {
        match self.opened_at {
            None => BreakerState::Closed,
            Some(at) if now < at + 30 => BreakerState::Open,
            Some(_) => BreakerState::HalfOpen,
        }
    }

    fn admit(&mut self, now: u64) -> Option<u32> {
        match self.state(now) {
            BreakerState::Closed => {}
            BreakerState::HalfOpen if self.probes < 3 => self.probes += 1,
            _ => return None,
        }
        Some(self.changes)
    }

    fn end(&mut self, now: u64, admitted_at: u32, end: End) {
        let changed = |opened_at| Self { opened_at, changes: self.changes + 1, ..Self::default() };
        match (self.opened_at, end) {
            _ if admitted_at != self.changes => {}
            (Some(_), End::Dropped) => self.probes -= 1,
            (Some(_), End::Failure) => *self = changed(Some(now)),
            (Some(_), _) => *self = changed(None),
            (None, End::Success) => self.in_a_row = 0,
            (None, End::Failure)
                if self.in_a_row == 4 || self.failures.iter().filter(|at| now < *at + 60).count() == 4 =>
            {
                *self = changed(Some(now));
            }
            (None, End::Failure) => {
                self.failures.push(now);
                self.in_a_row += 1;
            }
            (None, End::Business | End::Dropped) => {}
        }
    }
}

#[tokio::test(start_paused = true)]
async fn the_breaker_matches_its_reference_model() {
    let mut states_seen = Vec::new();
    for seed in 0..60 {
        let started = Arc::new(Mutex::new(None));
        let handle = Arc::clone(&started);
        let run = move |_: Value| {
            let (end, ended) = oneshot::channel::<Result<(), ToolError>>();
            *handle.lock().unwrap() = Some(end);
            async { ended.await.unwrap() }
        };
        let policy =
            Policy { breaker: Some(Breaker::after(Rate::per_minute(5))), timeout: seconds(1_000_000), ..read() };
        let toolbox = toolbox([Tool::new("t", "Waits for its end.", json!({"type": "object"}), run).policy(policy)]);
        let (mut random, mut model, mut now, mut running) =
            (fastrand::Rng::with_seed(seed), Model::default(), 0, Vec::new());
        for step in 0..400 {
            match random.u8(..10) {
                0..4 => {
                    let mut call = Box::pin(tokio::task::unconstrained(toolbox.call("t", "{}")));
                    let (refused, admitted) = ((&mut call).now_or_never(), model.admit(now));
                    assert_eq!(refused.is_some(), admitted.is_none(), "seed {seed}, step {step}");
                    running.extend(admitted.map(|admitted| (call, started.lock().unwrap().take().unwrap(), admitted)));
                }
                4..8 if !running.is_empty() => {
                    let (call, reply, admitted) = running.swap_remove(random.usize(..running.len()));
                    let end =
                        random.choice([End::Success, End::Business, End::Failure, End::Failure, End::Dropped]).unwrap();
                    let result = match end {
                        End::Success => Some(Ok(())),
                        End::Business => Some(Err(ErrorKind::NotFound.into())),
                        End::Failure => Some(Err(ErrorKind::Network.into())),
                        End::Dropped => None,
                    };
                    match result {
                        Some(result) => drop((reply.send(result), call.await)),
                        None => drop(call),
                    }
                    model.end(now, admitted, end);
                }
                _ => {
                    let pause = random.choice([1, 5, 15, 30, 60]).unwrap();
                    wait(pause).await;
                    now += pause;
                }
            }
            assert_eq!(toolbox.breaker("t").unwrap().state, model.state(now), "seed {seed}, step {step}");
            states_seen.push(model.state(now));
        }
    }
    for state in [BreakerState::Closed, BreakerState::Open, BreakerState::HalfOpen] {
        assert!(
            states_seen.iter().filter(|seen| **seen == state).count() > 1_000,
            "the histories hardly reach {state:?}"
        );
    }
}
