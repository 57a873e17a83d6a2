use std::time::Duration;

use futures_util::FutureExt;
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};
use toolwright::observe::{CallStatus, Record, Role};
use toolwright::{Call, ErrorKind, Request, ToolError, tool, tools};

use crate::shop;

fn attempts(record: &Record) -> Vec<(&str, Role, u32, Option<ErrorKind>)> {
    let attempts = record.attempts.iter();
    attempts.map(|each| (each.source.as_str(), each.role, each.number, each.error.as_ref().map(|e| e.kind))).collect()
}

#[tokio::test(start_paused = true)]
async fn one_record_tells_a_calls_ids_retries_fallback_and_repairs() {
    let toolbox = shop::toolbox();
    let records = shop::recorded(&toolbox);
    let chat = toolbox.conversation().id("c1").tenant("acme").user("ann");
    let _ = chat.run(Request::new("price", r#"{"failures":"9"}"#).id("call_1").trace_id("t1")).await;

    let [record] = &records()[..] else { panic!("not one record") };
    let json = json!(record);
    for (field, expected) in [
        ("trace_id", json!("t1")),
        ("call_id", json!("call_1")),
        ("parent_id", Value::Null),
        ("tenant", json!("acme")),
        ("user_id", json!("ann")),
        ("conversation_id", json!("c1")),
        ("tool_name", json!("price")),
        ("parameters", json!([{ "name": "failures", "type": "number", "value": null }])),
        ("repairs", json!([{ "path": "/failures", "kind": "type" }])),
        ("status", json!("degraded")),
        (
            "error",
            json!({ "kind": "unavailable", "code": "503", "message": "prices are down", "chain": ["no upstream"] }),
        ),
        ("retry_count", json!(2)),
        ("retry_ms", json!(2_200.0)),
        ("duration_ms", json!(2_350.0)),
        ("fallback_used", json!("backup")),
    ] {
        assert_eq!(json[field], expected, "{field}");
    }
    let down = |number| ("price", Role::Tool, number, Some(ErrorKind::Unavailable));
    assert_eq!(attempts(record), [down(1), down(2), down(3), ("backup", Role::Fallback, 1, None)]);
    assert!((std::time::UNIX_EPOCH.elapsed().unwrap().as_millis() as i64 - record.started_ms).abs() < 60_000);
}

#[tokio::test(start_paused = true)]
async fn nested_calls_share_a_trace_and_blame_the_innermost_tool() {
    let toolbox = shop::toolbox();
    let records = shop::recorded(&toolbox);
    let _ = toolbox.call("checkout", r#"{"failures":9}"#).await;

    let [price, quote, checkout] = &records()[..] else { panic!("not three records") };
    assert_eq!([&price.trace_id, &quote.trace_id, &checkout.trace_id], [&checkout.id; 3]);
    assert_eq!((price.parent_id.as_ref(), quote.parent_id.as_ref()), (Some(&quote.id), Some(&checkout.id)));
    assert_eq!([price, quote, checkout].map(|call| call.caused_by.as_deref()), [None, Some("price"), Some("price")]);
}

/// Makes these calls, whatever comes of them, and then fails for a reason of its own.
#[tool(read, timeout = "10s")]
async fn stubborn(calls: Vec<(String, String)>, call: &Call) -> Result<u32, ToolError> {
    for (tool, arguments) in calls {
        let _ = call.call(&tool, &serde_json::from_str(&arguments)?).await;
    }
    Err(ToolError::rejected("no"))
}

#[tokio::test(start_paused = true)]
async fn a_nested_tool_is_blamed_only_where_the_failure_can_have_come_from_it() {
    let toolbox = shop::builder().tools(tools![stubborn]).build().unwrap();
    let records = shop::recorded(&toolbox);
    let fails = ("raise", r#"{"text":"x"}"#);
    for (calls, blamed) in [
        (vec![fails], Some("raise")),
        (vec![fails, ("price", "{}")], None),
        (vec![("price", r#"{"wrong":1}"#)], None),
        (vec![("stock", "{}")], None),
        (vec![("price", r#"{"ms":50000}"#)], Some("price")),
    ] {
        let _ = toolbox.call_value("stubborn", &json!({ "calls": calls })).await;
        assert_eq!(records().last().unwrap().caused_by.as_deref(), blamed, "{calls:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_source_behind_an_open_breaker_is_recorded_as_not_run() {
    let toolbox = shop::toolbox();
    let records = shop::recorded(&toolbox);
    let _ = (toolbox.call("stock", "{}").await, toolbox.call("stock", "{}").await);

    let [first, second] = &records()[..] else { panic!("not two records") };
    assert!(first.attempts[0].opened_breaker);
    let refused = ("stock", Role::Tool, 0, Some(ErrorKind::CircuitOpen));
    assert_eq!(attempts(second), [refused, ("backup", Role::Fallback, 1, None)]);
}

#[tokio::test(start_paused = true)]
async fn a_dropped_call_is_recorded_as_cancelled() {
    let toolbox = shop::toolbox();
    let records = shop::recorded(&toolbox);
    timeout(Duration::from_millis(30), toolbox.call("price", "{}")).await.unwrap_err();

    let [record] = &records()[..] else { panic!("not one record") };
    assert_eq!(attempts(record), [("price", Role::Tool, 1, Some(ErrorKind::Cancelled))]);
    assert_eq!((record.status, record.attempts[0].duration_ms), (CallStatus::Failed, 30.0));
}

#[tokio::test(start_paused = true)]
async fn a_call_whose_start_was_missed_still_gets_a_record() {
    let toolbox = shop::toolbox();
    let _another_reader = toolbox.events();
    let (_, records) = tokio::join!(toolbox.call("price", "{}"), async {
        sleep(Duration::from_millis(10)).await;
        shop::recorded(&toolbox)
    });
    let seen: Vec<_> = records().into_iter().map(|record| (record.tool_name, record.duration_ms)).collect();
    assert_eq!(seen, [("price".into(), 100.0)]);
}

#[tokio::test]
async fn a_reader_that_panics_fails_neither_the_call_nor_later_readers() {
    let toolbox = shop::toolbox();
    toolbox.on_event(|_| std::panic::resume_unwind(Box::new("a broken reader")));
    let (records, mut events) = (shop::recorded(&toolbox), toolbox.events());
    assert!(toolbox.call("price", r#"{"ms":0}"#).await.is_ok());
    assert_eq!((records().len(), events.drain().count()), (1, 5));
}

#[tokio::test]
async fn no_record_is_lost_where_an_asynchronous_reader_falls_behind() {
    let toolbox = shop::toolbox();
    let (records, mut events) = (shop::recorded(&toolbox), toolbox.events());
    for _ in 0..9_000 {
        assert!(toolbox.call("price", "[").now_or_never().unwrap().is_failed());
    }
    events.next().await;
    assert!(events.lost() > 0);
    assert_eq!(records().len(), 9_000);
}
