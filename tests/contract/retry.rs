//! How often and when a function is run again.

use futures_util::future::join_all;
use toolwright::event::EventKind;
use toolwright::policy::{Policy, Retry};
use toolwright::{ErrorKind, ToolError, Toolbox, tool, tools};

use crate::support::*;

fn retrying(service: &Service, retry: Retry) -> Toolbox {
    toolbox([service.tool("t", Policy { retry, ..read() })])
}

fn waits(service: &Service) -> Vec<f64> {
    service.starts().windows(2).map(|pair| pair[1] - pair[0]).collect()
}

/// Timers are rounded up to a millisecond.
#[track_caller]
fn assert_within(waits: &[f64], bounds: &[(f64, f64)]) {
    let fits = waits.len() == bounds.len()
        && waits.iter().zip(bounds).all(|(wait, (least, most))| (least - 1e-6..=most + 0.0011).contains(wait));
    assert!(fits, "{waits:?} is not within {bounds:?}");
}

fn throttled(wait: u64) -> Step {
    fail(ToolError::from_status(429).with_retry_after(seconds(wait)))
}

#[tokio::test(start_paused = true)]
async fn three_retries_are_four_runs_with_doubling_waits_and_none_after_the_last() {
    /// Asks.
    #[tool(retry = 3)]
    async fn t(#[state] service: &Service) -> Reply {
        service.answer().await
    }
    let (service, start) = (Service::new([down()]), tokio::time::Instant::now());
    let toolbox = service.serving(tools![t]);
    let mut events = toolbox.events();
    let outcome = toolbox.call("t", "{}").await;
    assert_within(&waits(&service), &[(1.0, 1.5), (2.0, 3.0), (4.0, 6.0)]);
    assert_eq!(start.elapsed().as_secs_f64(), service.starts()[3]);
    assert_eq!((&seen(&outcome)["attempts"], &seen(&outcome)["retryable"]), (&4.into(), &true.into()));
    let steps = events.drain().filter_map(|event| match event.kind {
        EventKind::Retrying { retry, limit, .. } => Some(format!("{retry}/{limit}")),
        EventKind::AttemptStarted { attempt, .. } => Some(attempt.to_string()),
        _ => None,
    });
    assert_eq!(steps.collect::<Vec<_>>(), ["1", "1/3", "2", "2/3", "3", "3/3", "4"]);
}

#[tokio::test(start_paused = true)]
async fn only_transient_failures_are_retried() {
    for kind in ErrorKind::ALL {
        let service = Service::new([fail(*kind), ok("then")]);
        let outcome = retrying(&service, Retry::times(1)).call("t", "{}").await;
        assert_eq!(
            (outcome.is_ok(), service.runs()),
            if kind.is_transient() { (true, 2) } else { (false, 1) },
            "{kind}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn waits_have_jitter_and_never_pass_the_cap() {
    let mut firsts = Vec::new();
    for _ in 0..40 {
        let service = Service::new([down()]);
        let _ = retrying(&service, Retry::times(9)).call("t", "{}").await;
        assert_within(&waits(&service)[5..], &[(32.0, 48.0), (60.0, 60.0), (60.0, 60.0), (60.0, 60.0)]);
        firsts.push(waits(&service)[0]);
    }
    assert!(firsts.iter().any(|wait| *wait < 1.25) && firsts.iter().any(|wait| *wait > 1.25), "{firsts:?}");
}

#[tokio::test(start_paused = true)]
async fn base_and_cap_can_be_set() {
    /// Asks.
    #[tool(retry(times = 3, base = "100ms", cap = "350ms"))]
    async fn t(#[state] service: &Service) -> Reply {
        service.answer().await
    }
    let service = Service::new([down()]);
    let _ = service.serving(tools![t]).call("t", "{}").await;
    assert_within(&waits(&service), &[(0.1, 0.15), (0.2, 0.3), (0.35, 0.35)]);
}

#[tokio::test(start_paused = true)]
async fn adaptive_waits_grow_with_the_last_hours_error_rate() {
    let service = Service::new([down(), ok("")]);
    let toolbox = retrying(&service, Retry { adaptive: true, ..Retry::times(1) });
    let next_wait = async |successes: usize| {
        service.now(ok(""));
        join_all((0..successes).map(|_| toolbox.call("t", "{}"))).await;
        service.now(down());
        let _ = toolbox.call("t", "{}").await;
        waits(&service).pop().unwrap()
    };
    assert_within(&[next_wait(0).await], &[(2.0, 3.0)]);
    assert_within(&[next_wait(297).await], &[(1.01, 1.515)]);
    wait(3_590).await;
    assert_within(&[next_wait(0).await], &[(1.0, 1.6)]);
    wait(3_600).await;
    assert_within(&[next_wait(0).await], &[(2.0, 3.0)]);
}

#[tokio::test(start_paused = true)]
async fn no_retry_starts_before_retry_after() {
    let service = Service::new([throttled(20), throttled(60), throttled(0), ok("then")]);
    assert!(retrying(&service, Retry::times(3)).call("t", "{}").await.is_ok());
    assert_within(&waits(&service), &[(20.0, 20.5), (60.0, 60.0), (4.0, 6.0)]);
}

#[tokio::test(start_paused = true)]
async fn a_retry_after_past_the_cap_or_the_deadline_is_passed_on() {
    for (asked, deadline) in [(61, None), (20, Some(seconds(20))), (u64::MAX, None)] {
        let (service, start) = (Service::new([throttled(asked)]), tokio::time::Instant::now());
        let outcome =
            toolbox([service.tool("t", Policy { retry: Retry::times(3), deadline, ..read() })]).call("t", "{}").await;
        assert_eq!((service.runs(), &seen(&outcome)["retry_after_s"], start.elapsed()), (1, &asked.into(), seconds(0)));
    }
}

#[tokio::test(start_paused = true)]
async fn the_budget_holds_thirty_retries_and_earns_a_fifth_per_call_and_per_second() {
    let service = Service::new([down()]);
    let toolbox = retrying(&service, Retry { base: seconds(1) / 1_000, cap: seconds(1) / 1_000, ..Retry::times(1) });
    let retries_of = async |calls: usize| {
        let before = service.runs();
        join_all((0..calls).map(|_| toolbox.call("t", "{}"))).await;
        service.runs() - before - calls
    };
    assert_eq!(retries_of(1_001).await, 30 + 200);
    assert_eq!(retries_of(10).await, 2);
    wait(50).await;
    assert_eq!(retries_of(20).await, 10 + 4);
    wait(10_000).await;
    assert_eq!(retries_of(101).await, 30 + 20, "it never holds more than thirty");
}

#[tokio::test(start_paused = true)]
async fn a_quiet_tool_keeps_all_its_retries() {
    let service = Service::new([down()]);
    let toolbox = retrying(&service, Retry::times(3));
    for _ in 0..100 {
        assert_eq!(toolbox.call("t", "{}").await.attempts(), 4);
        wait(10).await;
    }
}

#[tokio::test(start_paused = true)]
async fn the_deadline_covers_attempts_waits_and_fallbacks() {
    /// Asks.
    #[tool(retry = 9, timeout = "4s", deadline = "11s", fallback = [backup, last])]
    async fn t(#[state] service: &Service) -> Reply {
        service.answer().await
    }
    /// Stands in.
    #[tool]
    async fn backup(#[state] service: &Service) -> Reply {
        service.answer().await
    }
    /// Would answer.
    #[tool]
    async fn last() {}
    let (service, start) = (Service::new([hang()]), tokio::time::Instant::now());
    let outcome = service.serving(tools![t]).call("t", "{}").await;
    assert_failed(&outcome, ErrorKind::Timeout);
    assert_eq!((start.elapsed(), service.runs(), outcome.failure().unwrap().tried.len()), (seconds(11), 3, 2));
}

#[tokio::test(start_paused = true)]
async fn after_cancellation_in_a_wait_nothing_new_starts() {
    let (service, backup) = (Service::new([down()]), Service::new([ok("backup")]));
    let chat = toolbox([service
        .tool("t", Policy { retry: Retry::times(3), ..read() })
        .fallback(backup.tool("backup", read()))])
    .conversation();
    let (outcome, ()) = tokio::join!(chat.call("t", "{}"), async {
        tokio::time::sleep(seconds(1) / 2).await;
        chat.cancel();
    });
    assert_failed(&outcome, ErrorKind::Cancelled);
    assert_eq!((service.runs(), backup.runs()), (1, 0));
    assert_eq!(chat.call("t", "{}").await.attempts(), 5, "a later call runs as usual");
}

#[tokio::test(start_paused = true)]
async fn a_retry_that_our_own_limit_turns_away_keeps_the_real_cause() {
    let rate = Some(toolwright::policy::Rate { count: 1, per: seconds(600) });
    let on_open_breaker =
        toolwright::Fallback::new(Service::new([ok("")]).tool("backup", read())).on([ErrorKind::CircuitOpen]);
    let tool = Service::new([down()]).tool("t", Policy { retry: Retry::times(3), rate, ..read() });
    let outcome = toolbox([tool.fallback(on_open_breaker)]).call("t", "{}").await;
    assert_failed(&outcome, ErrorKind::Unavailable);
    assert!(seen(&outcome)["retry_after_s"].as_u64() > Some(590) && seen(&outcome).get("tried").is_none());
}

#[tokio::test(start_paused = true)]
async fn a_call_cancelled_between_attempts_is_cancelled_and_is_no_loop() {
    let chat = retrying(&Service::new([down()]), Retry::times(3)).conversation();
    for _ in 0..5 {
        let (outcome, ()) = tokio::join!(chat.call("t", "{}"), async { chat.cancel() });
        assert_failed(&outcome, ErrorKind::Cancelled);
    }
}
