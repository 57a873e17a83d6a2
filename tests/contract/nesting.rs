//! Tools that call tools.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use toolwright::event::EventKind;
use toolwright::policy::{Effect, Policy, Retry};
use toolwright::{Call, ErrorKind, Request, Tool, ToolError};

use crate::support::*;

/// A tool that calls `next` and gives its result.
fn calling(name: &str, next: &str, policy: Policy) -> Tool {
    let next = next.to_owned();
    let run = move |_: Value, call: Call| {
        let next = next.clone();
        async move { call.call(&next, &json!({})).await.parse::<Value>() }
    };
    Tool::with_call(name, "Calls another.", json!({"type": "object"}), run).policy(policy)
}

#[tokio::test]
async fn nested_calls_go_at_most_eight_deep() {
    for (depth, is_ok) in [(8, true), (9, false)] {
        let chain = (0..depth).map(|level| calling(&format!("t{level}"), &format!("t{}", level + 1), read()));
        let toolbox = toolbox(chain.chain([Service::new([ok("end")]).tool(&format!("t{depth}"), read())]));
        assert_eq!(toolbox.call("t0", "{}").await.is_ok(), is_ok);
    }
}

#[tokio::test]
async fn no_call_or_fallback_leads_to_an_ancestor() {
    assert_failed(
        &toolbox([calling("a", "b", read()), calling("b", "a", read())]).call("a", "{}").await,
        ErrorKind::Rejected,
    );
    let parent = calling("a", "b", read());
    let toolbox = toolbox([parent.clone(), Service::new([down()]).tool("b", read()).fallback(parent)]);
    let mut events = toolbox.events();
    assert_failed(&toolbox.call("a", "{}").await, ErrorKind::Unavailable);
    assert!(!names(&mut events).contains(&"falling_back".to_owned()));
}

#[tokio::test(start_paused = true)]
async fn a_child_keeps_its_parents_deadline_trace_and_conversation() {
    let service = Service::new([down()]);
    let child = service.tool("child", Policy { retry: Retry::times(9), ..read() });
    let chat = toolbox([calling("parent", "child", Policy { deadline: Some(seconds(5)), ..read() }), child])
        .conversation()
        .user("u")
        .call_budget(1);
    let mut events = chat.events();
    assert_failed(&chat.run(Request::new("parent", "{}").trace_id("trace")).await, ErrorKind::Unavailable);
    assert_eq!(service.runs(), 3);
    let calls: Vec<_> = events
        .drain()
        .filter(|event| matches!(event.kind, EventKind::Started))
        .map(|event| event.call.clone())
        .collect();
    assert_eq!(
        (calls[1].parent, calls[1].trace_id.as_deref(), calls[1].user.as_deref()),
        (Some(calls[0].number), Some("trace"), Some("u"))
    );
}

#[tokio::test(start_paused = true)]
async fn a_write_that_has_timed_out_learns_so_and_starts_nothing_new() {
    let (child, saw) = (Service::new([ok("")]), Arc::new(Mutex::new(None)));
    let seen_by_tool = Arc::clone(&saw);
    let run = move |_: Value, call: Call| {
        let saw = Arc::clone(&seen_by_tool);
        async move {
            call.progress(1.0, Some(2.0), Some("half"));
            let before = call.is_cancelled();
            call.cancelled().await;
            call.progress(2.0, Some(2.0), None);
            let kind = call.call("child", &json!({})).await.error_kind();
            *saw.lock().unwrap() = Some((
                before,
                call.is_cancelled(),
                kind,
                call.tenant().map(str::to_owned),
                call.user().map(str::to_owned),
            ));
            Ok(())
        }
    };
    let toolbox = toolbox([
        Tool::with_call("t", "Lingers.", json!({}), run).policy(policy(Effect::Write)),
        child.tool("child", read()),
    ]);
    let mut events = toolbox.events();
    let _ = toolbox.conversation().tenant("acme").user("u").call("t", "{}").await;
    toolbox.writes_ended().await;
    assert_eq!(
        (saw.lock().unwrap().clone(), child.runs()),
        (Some((false, true, Some(ErrorKind::Cancelled), Some("acme".into()), Some("u".into()))), 0)
    );
    assert_eq!(names(&mut events).iter().filter(|name| *name == "progress").count(), 1);
}

#[tokio::test]
async fn a_parent_cannot_swallow_a_privacy_failure() {
    let run = async |_: Value, call: Call| Ok(call.call("child", &json!({})).await.is_failed());
    let tools = [
        Tool::with_call("t", "Ignores failures.", json!({}), run).policy(read()),
        Service::new([fail(ErrorKind::Privacy)]).tool("child", read()),
    ];
    let outcome = toolbox(tools).conversation().call("t", "{}").await;
    assert_failed(&outcome, ErrorKind::Privacy);
    let cause = &outcome.failure().unwrap().cause;
    assert_eq!((cause.stage, cause.not_applied), (toolwright::details::Stage::After, false));
}

#[tokio::test]
async fn a_parents_own_bad_call_is_not_blamed_on_the_model() {
    assert_failed(&toolbox([calling("t", "missing", read())]).call("t", "{}").await, ErrorKind::Internal);
}

#[tokio::test(start_paused = true)]
async fn equal_nested_calls_get_their_own_keys_and_the_same_ones_on_a_retry() {
    let keys = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&keys);
    let child = move |_: Value, call: Call| {
        log.lock().unwrap().push(call.idempotency_key());
        async { Ok(()) }
    };
    let parent = async |_: Value, call: Call| {
        for _ in 0..3 {
            let _ = call.call("child", &json!({})).await;
        }
        Err::<(), _>(ToolError::network(""))
    };
    let parent = Tool::with_call("t", "Calls thrice.", json!({}), parent)
        .policy(Policy { retry: Retry::times(1), ..policy(Effect::Idempotent) });
    let _ = toolbox([parent, Tool::with_call("child", "Notes its key.", json!({}), child)]).call("t", "{}").await;
    let keys = keys.lock().unwrap();
    assert!(keys[..3] == keys[3..] && keys[0] != keys[1] && keys[1] != keys[2], "{keys:?}");
}

#[tokio::test(start_paused = true)]
async fn a_tools_own_calls_pass_the_loop_guard_and_a_token_works_with_nobody_listening() {
    let child = Service::new([fail(ErrorKind::NotFound)]);
    let chat = toolbox([calling("t", "child", read()), child.tool("child", read())]).conversation();
    for tool in ["child", "child", "child", "t"] {
        assert_failed(&chat.call(tool, "{}").await, ErrorKind::NotFound);
    }
    let cancelled = toolwright::CancellationToken::new();
    cancelled.cancel();
    let request = Request::new("child", r#"{"id":4711}"#).cancel_on(cancelled);
    assert!(format!("{request:?}").contains("child") && !format!("{request:?}").contains("4711"));
    assert_failed(&chat.run(request).await, ErrorKind::Cancelled);
}
