use std::sync::Arc;
use std::time::Duration;

use reqwest::Method;
use tokio::sync::Barrier;
use tokio::task::JoinSet;
use tokio::time::timeout;
use toolwright::{Call, CancellationToken, ErrorKind, Outcome, Request, ToolError, Toolbox, tool, tools};

use crate::service::{Service, hangs};

const CALLS: u32 = 10_000;

/// Only turns a call that never ends into a failure.
const PATIENCE: Duration = Duration::from_secs(300);

/// Reads a number, once every call of the crowd is inside this function.
#[tool(read, retry(times = 1, base = "10ms"), timeout = "5min", breaker = "90%/min", stale = "1min")]
async fn read(
    number: u32,
    #[state] service: &Service,
    #[state] crowd: &Barrier,
    call: &Call,
) -> Result<u32, ToolError> {
    if call.attempt() == 1 {
        crowd.wait().await;
    }
    service.ask(Method::GET, number).await
}

/// Charges an order.
#[tool(write, retry = 2, once_per = [order], concurrency = 32)]
async fn charge(order: u32, #[state] service: &Service) -> Result<u32, ToolError> {
    service.ask(Method::POST, order).await
}

async fn rig() -> (Toolbox, Arc<Service>) {
    let service = Service::start().await;
    let builder = Toolbox::builder().tools(tools![read, charge]).state(Barrier::new(CALLS as usize));
    (builder.state(Arc::clone(&service)).build().unwrap(), service)
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn ten_thousand_reads_in_flight_at_once_each_get_their_own_outcome() {
    let ((toolbox, _), stop) = (rig().await, CancellationToken::new());
    let (mut answered, mut hanging) = (JoinSet::new(), JoinSet::new());
    for number in 0..CALLS {
        let chat = toolbox.conversation().user(number.to_string());
        let request = Request::new("read", format!(r#"{{"number":{number}}}"#)).cancel_on(stop.clone());
        let calls = if hangs(number) { &mut hanging } else { &mut answered };
        calls.spawn(async move { (number, chat.run(request).await) });
    }
    let mut ended = timeout(PATIENCE, answered.join_all()).await.unwrap();
    stop.cancel();
    ended.extend(timeout(PATIENCE, hanging.join_all()).await.unwrap());

    assert_eq!(ended.len(), CALLS as usize);
    let kinds = [ErrorKind::Unavailable, ErrorKind::RateLimited, ErrorKind::NotFound, ErrorKind::BadResponse];
    for (number, outcome) in &ended {
        let kind = if hangs(*number) { Some(ErrorKind::Cancelled) } else { kinds.get(*number as usize % 20).copied() };
        assert_eq!(outcome.error_kind(), kind, "{number}: {outcome:?}");
        assert!(kind.is_some() || outcome.text() == number.to_string());
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn ten_thousand_racing_writes_all_end_and_none_is_applied_twice() {
    let (toolbox, service) = rig().await;
    let start = Arc::new(Barrier::new(CALLS as usize));
    let calls = (0..CALLS).map(|number| {
        let (toolbox, start, order) = (toolbox.clone(), Arc::clone(&start), number / 4);
        async move {
            start.wait().await;
            (order, toolbox.call("charge", &format!(r#"{{"order":{order}}}"#)).await)
        }
    });
    let ended: Vec<(u32, Outcome)> = timeout(PATIENCE, JoinSet::from_iter(calls).join_all()).await.unwrap();

    let charges = service.charges.lock().unwrap().clone();
    assert!(charges.len() > 1_000 && charges.values().all(|count| *count == 1), "{charges:?}");
    for (order, outcome) in &ended {
        match outcome.failure() {
            None => assert!(outcome.text() == order.to_string() && charges.contains_key(order)),
            // Unless the reply was lost, only the full queue turns a call away.
            Some(failure) if failure.outcome_unknown => assert!(order.is_multiple_of(10), "{outcome:?}"),
            Some(failure) => assert_eq!((failure.kind(), outcome.attempts()), (ErrorKind::RateLimited, 0)),
        }
    }
    assert!(toolbox.call("charge", r#"{"order":99999}"#).await.is_ok());
}
