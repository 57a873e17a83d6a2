use std::alloc::System;
use std::ops::Range;
use std::time::Duration;

use cap::Cap;
use reqwest::Method;
use tokio::task::JoinSet;
use toolwright::store::MemoryStore;
use toolwright::{Call, ErrorKind, Request, Status, ToolError, Toolbox, tool, tools};

use crate::service::Service;

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

const ROUND: u32 = 100_000;
const WORKERS: u32 = 32;

/// The rounds in which bounded tables and the connection pool may still be filling.
const WARM_UP: usize = 2;

/// Looks a number up, unless its conversation finds the service down.
#[tool(
    read,
    breaker(after = "5/min", per_tenant),
    stale(max_age = "1h", refresh),
    retry(times = 1, base = "1ms"),
    concurrency = 16
)]
async fn look_up(number: u32, #[context] is_down: &bool, call: &Call) -> Result<u32, ToolError> {
    call.progress(1.0, None, None);
    if *is_down { Err(ErrorKind::Network.into()) } else { Ok(number) }
}

/// Fetches a number over a socket.
#[tool(read, timeout = "200ms", rate = "1000/s")]
async fn fetch(number: u32, #[state] service: &Service) -> Result<u32, ToolError> {
    service.ask(Method::GET, number).await
}

/// Books a number once.
#[tool(write, once_per = [number])]
async fn book(number: u32) -> u32 {
    number
}

/// Makes one call for each number, each with arguments, a tenant, a user and a conversation of its own.
async fn work(toolbox: Toolbox, numbers: impl Iterator<Item = u32>) {
    for number in numbers {
        let chat =
            toolbox.conversation().id(format!("c{number}")).tenant(format!("t{number}")).user(format!("u{number}"));
        let (chat, arguments) = (chat.context(false), format!(r#"{{"number":{number}}}"#));
        let (tool, arguments, statuses) = match number % 100 {
            0 => ("fetch".into(), format!(r#"{{"number":{}}}"#, number / 100), &[Status::Ok, Status::Failed][..]),
            1 => (format!("invented_{number}"), arguments, &[Status::Failed][..]),
            2 => ("look_up".into(), format!(r#"{{"number_{number}":1}}"#), &[Status::Failed][..]),
            // Refused once the store is full.
            3..10 => ("book".into(), arguments, &[Status::Ok, Status::Failed][..]),
            _ => ("look_up".to_owned(), arguments, &[Status::Ok][..]),
        };
        let request = Request::new(tool, arguments).id(number.to_string());
        assert!(statuses.contains(&chat.run(request.clone()).await.status()), "{number}");
        if number % 50 == 10 {
            assert_ne!(chat.context(true).run(request).await.status(), Status::Ok);
        }
    }
}

async fn heap_after(toolbox: &Toolbox, numbers: Range<u32>) -> usize {
    let shares = (0..WORKERS).map(|worker| numbers.clone().skip(worker as usize).step_by(WORKERS as usize));
    JoinSet::from_iter(shares.map(|share| work(toolbox.clone(), share))).join_all().await;
    // Refreshes are still under way.
    tokio::time::sleep(Duration::from_millis(200)).await;
    HEAP.allocated()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
#[ignore = "slow, and counts the whole process's heap: .ci/checks/load.sh runs it alone"]
async fn memory_stays_flat_over_a_million_distinct_calls() {
    // A small store is full within the first round. The default one would still be filling.
    let builder =
        Toolbox::builder().tools(tools![look_up, fetch, book]).store(MemoryStore::with_capacity(1 << 20, 1 << 20));
    let toolbox = builder.state(Service::start().await).build().unwrap();
    let _stalled_reader = toolbox.events();
    let mut heap = Vec::new();
    for round in 0..10 {
        heap.push(heap_after(&toolbox, round * ROUND..(round + 1) * ROUND).await);
    }
    println!("live heap in KiB after each {ROUND} calls: {:?}", Vec::from_iter(heap.iter().map(|bytes| bytes >> 10)));
    let growth = heap[WARM_UP..].iter().max().unwrap() - heap[WARM_UP];
    assert!(growth < 1 << 20, "the heap grew by {growth} bytes once it was warm");
}
