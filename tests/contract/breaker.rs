//! When a breaker opens, what it does then, and how it closes.

use futures_util::future::join_all;
use toolwright::details::BreakerState::{self, Closed, HalfOpen, Open};
use toolwright::event::EventKind;
use toolwright::policy::{Breaker, Policy, Rate, Retry};
use toolwright::{ErrorKind, Toolbox, tool, tools};

use crate::support::*;

/// Asks.
#[tool(read, breaker = "5/min")]
async fn t(#[state] service: &Service) -> Reply {
    service.answer().await
}

struct Rig(Toolbox, Service);

impl Rig {
    fn of(tools: toolwright::Tools) -> Self {
        let service = Service::new([down()]);
        Self(service.serving(tools), service)
    }

    async fn opened() -> Self {
        let rig = Self::of(tools![t]);
        assert_eq!(rig.after(5, down()).await, Open);
        rig
    }

    async fn after(&self, calls: usize, step: Step) -> BreakerState {
        self.1.now(step);
        join_all((0..calls).map(|_| self.0.call("t", "{}"))).await;
        self.0.breaker("t").unwrap().state
    }
}

#[tokio::test(start_paused = true)]
async fn it_opens_on_exactly_the_fifth_failure_in_a_minute_whatever_succeeds_between() {
    let rig = Rig::of(tools![t]);
    for failures in 1..=4 {
        assert_eq!((rig.after(1, down()).await, rig.after(9, ok("")).await), (Closed, Closed));
        assert_eq!(rig.0.breaker("t").unwrap().failures, failures);
        wait(14).await;
    }
    assert_eq!(rig.after(1, down()).await, Open);
}

#[tokio::test(start_paused = true)]
async fn slower_failures_open_it_only_when_they_come_in_a_row() {
    let rig = Rig::of(tools![t]);
    for _ in 0..20 {
        assert_eq!((rig.after(1, down()).await, rig.after(1, ok("")).await), (Closed, Closed));
        wait(15).await;
    }
    for state in [Closed, Closed, Closed, Closed, Open] {
        wait(3_600).await;
        assert_eq!(rig.after(1, down()).await, state);
    }
}

#[tokio::test(start_paused = true)]
async fn only_transient_failures_and_bad_responses_count() {
    for kind in ErrorKind::ALL {
        let counts = kind.is_transient() || *kind == ErrorKind::BadResponse;
        assert_eq!(Rig::of(tools![t]).after(5, fail(*kind)).await, if counts { Open } else { Closed }, "{kind}");
    }
    assert_eq!(Rig::of(tools![t]).after(5, hang()).await, Open);
}

#[tokio::test(start_paused = true)]
async fn a_percentage_needs_ten_attempts_in_its_window() {
    /// Asks.
    #[tool(name = "t", read, breaker = "50%/min")]
    async fn busy(#[state] service: &Service) -> Reply {
        service.answer().await
    }
    let rig = Rig::of(tools![busy]);
    assert_eq!(rig.after(9, down()).await, Closed);
    wait(60).await;
    assert_eq!((rig.after(20, ok("")).await, rig.after(19, down()).await), (Closed, Closed));
    wait(59).await;
    assert_eq!(rig.0.breaker("t").unwrap().failures, 19);
    assert_eq!(rig.after(1, down()).await, Open);
    wait(30).await;
    assert_eq!(
        (rig.after(1, ok("")).await, rig.after(9, down()).await, rig.after(1, down()).await),
        (Closed, Closed, Open)
    );
}

#[tokio::test(start_paused = true)]
async fn while_it_is_open_nothing_runs_or_waits_and_the_failure_says_when_to_return() {
    let rig = Rig::opened().await;
    wait(29).await;
    let start = tokio::time::Instant::now();
    let outcome = rig.0.call("t", "{}").await;
    assert_failed(&outcome, ErrorKind::CircuitOpen);
    assert_eq!((rig.1.runs(), start.elapsed(), &seen(&outcome)["retry_after_s"]), (5, seconds(0), &1.into()));
    assert_eq!((rig.0.breaker("t").unwrap().state, outcome.attempts()), (Open, 0));
    wait(1).await;
    assert_eq!(rig.0.breaker("t").unwrap().state, HalfOpen);
}

#[tokio::test(start_paused = true)]
async fn a_retry_loop_stops_at_an_open_breaker_and_keeps_the_real_cause() {
    let policy = Policy { retry: Retry::times(9), breaker: Some(Breaker::after(Rate::per_minute(2))), ..read() };
    let (service, start) = (Service::new([fail(ErrorKind::Network)]), tokio::time::Instant::now());
    let toolbox = toolbox([service.tool("t", policy)]);
    let (waiting, opening) =
        tokio::join!(toolbox.call("t", "{}"), async { (toolbox.call("t", "{}").await, start.elapsed()) });
    assert_eq!((service.runs(), opening.1), (2, seconds(0)));
    for outcome in [waiting, opening.0] {
        assert_failed(&outcome, ErrorKind::Network);
        assert!(seen(&outcome)["retry_after_s"].as_u64() >= Some(29));
    }
}

#[tokio::test(start_paused = true)]
async fn three_probes_pass_and_an_answer_closes_it_and_clears_the_window() {
    for answer in [ok(""), fail(ErrorKind::NotFound)] {
        let rig = Rig::opened().await;
        let mut events = rig.0.events();
        wait(30).await;
        assert_eq!((rig.after(10, answer.after(1)).await, rig.1.runs()), (Closed, 5 + 3));
        assert_eq!((rig.after(4, down()).await, rig.0.breaker("t").unwrap().last_probe), (Closed, Some(true)));
        let states = events
            .drain()
            .filter_map(|event| if let EventKind::Breaker { state, .. } = event.kind { Some(state) } else { None });
        assert_eq!(states.collect::<Vec<_>>(), [HalfOpen, Closed]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_failed_probe_reopens_it_for_the_full_time() {
    let rig = Rig::opened().await;
    wait(3_600).await;
    assert_eq!(rig.after(1, down()).await, Open);
    let status = rig.0.breaker("t").unwrap();
    assert_eq!((status.last_probe, status.last_failure.is_some()), (Some(false), true));
    assert_eq!(seen(&rig.0.call("t", "{}").await)["retry_after_s"], 30);
}

#[tokio::test(start_paused = true)]
async fn a_dropped_or_panicking_probe_frees_its_slot_and_changes_nothing() {
    let rig = Rig::opened().await;
    wait(30).await;
    assert!(tokio::time::timeout(seconds(1), rig.after(3, hang())).await.is_err());
    assert_eq!((rig.after(3, panics().after(1)).await, rig.1.runs()), (HalfOpen, 5 + 6));
    assert_eq!((rig.after(5, ok("").after(1)).await, rig.1.runs()), (Closed, 5 + 9));
}

#[tokio::test(start_paused = true)]
async fn a_result_from_before_the_last_change_changes_nothing() {
    let rig = Rig::of(tools![t]);
    let (late_success, _) = tokio::join!(rig.after(1, ok("").after(35)), rig.after(5, down()));
    assert_eq!(late_success, HalfOpen);
    let (late_failure, _) = tokio::join!(rig.after(2, down().after(5)), rig.after(1, ok("")));
    assert_eq!((late_failure, rig.0.breaker("t").unwrap().failures), (Closed, 0));
}

#[tokio::test(start_paused = true)]
async fn a_group_shares_one_breaker_and_per_tenant_keeps_tenants_apart() {
    /// Asks.
    #[tool(read, breaker(after = "1/min", open = "5s", probes = 1, group = "api", per_tenant))]
    async fn one(#[state] service: &Service) -> Reply {
        service.answer().await
    }
    /// Asks too.
    #[tool(read, breaker(after = "1/min", open = "5s", probes = 1, group = "api", per_tenant))]
    async fn other(#[state] service: &Service) -> Reply {
        service.answer().await
    }
    let toolbox = Service::new([down(), ok("")]).serving(tools![one, other]);
    let (acme, globex) = (toolbox.conversation().tenant("acme"), toolbox.conversation().tenant("globex"));
    let _ = acme.call("one", "{}").await;
    assert_eq!(seen(&toolbox.conversation().tenant("acme").call("other", "{}").await)["retry_after_s"], 5);
    assert!(globex.call("other", "{}").await.is_ok());
    assert_eq!([&acme, &globex].map(|chat| chat.breaker("one").unwrap().state), [Open, Closed]);
}

#[tokio::test(start_paused = true)]
async fn a_missed_deadline_counts_only_against_an_attempt_that_had_all_of_it() {
    let guarded = || Policy { breaker: Some(Breaker::after(Rate::per_minute(1))), ..read() };
    let (service, backup) = (Service::new([fail(ErrorKind::Internal).after(9), hang()]), Service::new([hang()]));
    let toolbox = toolbox([service
        .tool("t", Policy { deadline: Some(seconds(10)), ..guarded() })
        .fallback(backup.tool("backup", guarded()))]);
    for states in [[Closed, Closed], [Open, Closed]] {
        let _ = toolbox.call("t", "{}").await;
        assert_eq!(["t", "backup"].map(|name| toolbox.breaker(name).unwrap().state), states);
    }
}
