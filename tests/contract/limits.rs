//! A tool's own limits on rate and concurrency.

use futures_util::future::join_all;
use toolwright::details::BreakerState;
use toolwright::policy::{Breaker, Policy, Rate, Retry};
use toolwright::{ErrorKind, Outcome, Toolbox, tool, tools};

use crate::support::*;

async fn at_once(toolbox: &Toolbox, calls: usize) -> Vec<Outcome> {
    join_all((0..calls).map(|_| toolbox.call("t", "{}"))).await
}

fn one_at_a_time() -> Policy {
    Policy { concurrency: Some(1), ..read() }
}

#[tokio::test(start_paused = true)]
async fn concurrency_queues_calls_for_at_most_the_timeout() {
    /// Asks.
    #[tool(read, concurrency = 2, timeout = "10s", retry = 3, breaker = "1/min")]
    async fn t(#[state] service: &Service) -> Reply {
        service.answer().await
    }
    let service = Service::new([ok("").after(4)]);
    let toolbox = service.serving(tools![t]);
    let outcomes = at_once(&toolbox, 7).await;
    assert_eq!(service.starts(), [0.0, 0.0, 4.0, 4.0, 8.0, 8.0]);
    assert_failed(&outcomes[6], ErrorKind::RateLimited);
    assert_eq!(toolbox.breaker("t").unwrap().state, BreakerState::Closed, "our own limits count for nothing");
}

#[tokio::test(start_paused = true)]
async fn a_queue_holds_1024_calls() {
    let toolbox =
        toolbox([Service::new([ok("").after(1)]).tool("t", Policy { timeout: seconds(9_999), ..one_at_a_time() })]);
    assert_eq!(at_once(&toolbox, 1_100).await.iter().filter(|outcome| outcome.is_ok()).count(), 1 + 1_024);
}

#[tokio::test(start_paused = true)]
async fn no_window_holds_more_starts_than_the_rate() {
    /// Asks.
    #[tool(read, rate = "2/10s", timeout = "20s")]
    async fn t(#[state] service: &Service) -> Reply {
        service.answer().await
    }
    let service = Service::new([ok("")]);
    let toolbox = service.serving(tools![t]);
    at_once(&toolbox, 1).await;
    wait(3).await;
    let outcomes = at_once(&toolbox, 6).await;
    assert_eq!(service.starts(), [0.0, 3.0, 10.0, 13.0, 20.0, 23.0]);
    assert_eq!(seen(&outcomes[5])["retry_after_s"], 27, "one that could not start in time is told at once");
    wait(100).await;
    at_once(&toolbox, 2).await;
    assert_eq!(service.starts()[6..], [123.0, 123.0]);
}

#[tokio::test(start_paused = true)]
async fn a_call_that_leaves_the_queue_gives_its_start_back() {
    let service = Service::new([ok("")]);
    let toolbox = toolbox([service.tool("t", Policy { rate: Some(Rate::per_minute(1)), ..read() })]);
    assert!(tokio::time::timeout(seconds(5), at_once(&toolbox, 2)).await.is_err());
    at_once(&toolbox, 1).await;
    assert_eq!(service.starts(), [0.0, 60.0]);
}

#[tokio::test(start_paused = true)]
async fn backoff_holds_no_permit() {
    let service = Service::new([down(), ok("")]);
    at_once(&toolbox([service.tool("t", Policy { retry: Retry::times(1), ..one_at_a_time() })]), 2).await;
    assert_eq!(service.starts()[..2], [0.0, 0.0]);
}

#[tokio::test(start_paused = true)]
async fn the_deadline_covers_the_queue() {
    let service = Service::new([ok("").after(4)]);
    let start = tokio::time::Instant::now();
    let outcomes =
        at_once(&toolbox([service.tool("t", Policy { deadline: Some(seconds(6)), ..one_at_a_time() })]), 3).await;
    assert_eq!(
        (outcomes.iter().map(Outcome::is_ok).collect::<Vec<_>>(), start.elapsed(), service.runs()),
        (vec![true, false, false], seconds(6), 2)
    );
}

#[tokio::test(start_paused = true)]
async fn a_queued_call_does_not_run_once_the_breaker_has_opened() {
    let service = Service::new([down().after(1)]);
    let policy = Policy { breaker: Some(Breaker::after(Rate::per_minute(1))), ..one_at_a_time() };
    let outcomes = at_once(&toolbox([service.tool("t", policy)]), 3).await;
    assert_failed(&outcomes[2], ErrorKind::CircuitOpen);
    assert_eq!(service.runs(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_write_keeps_its_permit_until_it_really_ends() {
    let service = Service::new([ok("").after(15), ok("")]);
    let toolbox =
        toolbox([service.tool("t", Policy { concurrency: Some(1), timeout: seconds(10), ..Policy::default() })]);
    at_once(&toolbox, 1).await;
    at_once(&toolbox, 1).await;
    assert_eq!(service.starts(), [0.0, 15.0]);
}
