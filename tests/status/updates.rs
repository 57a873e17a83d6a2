//! The states that a call goes through, and what each says.

use std::time::Duration;

use serde_json::json;
use toolwright::status::{Retry, Severity, State, Update, Updates};
use toolwright::testing::{Fault, Faults};
use toolwright::wording::StatusPhrase;
use toolwright::{Conversation, ErrorKind, Language, Request, ToolError};

use crate::tools::{MARKUP, builder};

pub const QUERY: &str = r#"{"query":"tides"}"#;

pub fn start() -> (Conversation, Faults) {
    let faults = Faults::new();
    (builder(&faults).build().unwrap().conversation(), faults)
}

pub async fn watch(chat: &Conversation, tool: &str, arguments: &str) -> Vec<Update> {
    let mut updates = Updates::of(chat).reconnect(|tool| Some(format!("/connect/{tool}")));
    let mut seen = Vec::new();
    let _ = updates.during(chat.run(Request::new(tool, arguments).id("c1")), |update| seen.push(update)).await;
    seen
}

pub async fn ending(chat: &Conversation, tool: &str, arguments: &str) -> Update {
    watch(chat, tool, arguments).await.pop().unwrap()
}

fn states(updates: &[Update]) -> Vec<State> {
    let mut states: Vec<_> = updates.iter().map(|update| update.state).collect();
    states.dedup();
    states
}

#[tokio::test(start_paused = true)]
async fn a_retry_is_a_warning_with_its_number_limit_and_wait() {
    let (chat, faults) = start();
    faults.script("search", [Fault::status(503), Fault::rate_limited(Duration::from_secs(20))]);
    let seen = watch(&chat, "search", QUERY).await;
    assert_eq!(states(&seen), [State::Running, State::Retrying, State::Done]);
    assert!(seen.iter().all(|update| update.key == seen[0].key && update.severity != Severity::Error));
    let [.., waiting, running, _] = seen.as_slice() else { panic!("{seen:?}") };
    assert_eq!(waiting.to_string(), "Retrying search (2 of 3) · The service is busy.");
    assert_eq!((waiting.retry, waiting.severity), (Some(Retry { number: 2, limit: 3 }), Severity::Warning));
    assert!((20_000..=30_000).contains(&waiting.wait_ms.unwrap()));
    assert_eq!((running.retry, running.wait_ms), (waiting.retry, None));
}

#[tokio::test(start_paused = true)]
async fn an_update_has_the_documented_form() {
    let (chat, faults) = start();
    faults.always("mail", Fault::status(401));
    let update = ending(&chat, "mail", "{}").await;
    let expected = json!({
        "key": update.key, "id": "c1", "tool": "mail", "state": "failed", "severity": "error", "language": "en",
        "title": "Could not finish mail", "message": "The account is not connected. Please sign in again.",
        "retry": null, "wait_ms": null, "progress": null,
        "actions": [
            { "kind": "reconnect", "label": "Reconnect account", "url": "/connect/mail" },
            { "kind": "try_again", "label": "Try again", "url": null },
            { "kind": "go_on", "label": "Go on without it", "url": null },
        ],
    });
    assert_eq!(json!(update), expected);
    assert_eq!(serde_json::from_value::<Update>(expected).unwrap(), update);
}

#[tokio::test(start_paused = true)]
async fn no_update_holds_what_is_for_the_model_or_the_operator() {
    for &kind in ErrorKind::ALL {
        let faults = Faults::new();
        let toolbox = builder(&faults).log_values(true).build().unwrap();
        for (tool, failing) in [("search", "search"), ("rate", "rate"), ("weather", "forecast"), ("pay", "pay")] {
            let chat = toolbox.conversation().id("LEAK").tenant("LEAK").user("LEAK");
            faults.always(failing, ToolError::new(kind, "LEAK").with_code("LEAK").with_source("LEAK"));
            let seen = watch(&chat, tool, if tool == "search" { r#"{"query":"LEAK"}"# } else { "{}" }).await;
            assert!(seen.last().unwrap().message.is_some(), "{tool} {kind}");
            assert!(!json!(seen).to_string().contains("LEAK"), "{seen:?}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_lesser_result_says_what_it_lacks_and_why() {
    let (chat, faults) = start();
    assert!(chat.call("price", "{}").await.is_ok());
    tokio::time::sleep(Duration::from_secs(300)).await;
    faults
        .always("price", Fault::status(503))
        .always("rate", ErrorKind::Network)
        .always("forecast", Fault::status(504));
    for (tool, state, message) in [
        ("price", State::Stale, "The service is unavailable right now. This was saved 5 min ago"),
        ("rate", State::Fallback, "The service could not be reached. This comes from a backup source"),
        ("weather", State::Partial, "Missing from this answer: forecast. The service took too long to answer."),
        ("archive", State::Partial, "The result was too long"),
    ] {
        let update = ending(&chat, tool, "{}").await;
        assert_eq!((update.state, update.severity), (state, Severity::Warning));
        assert!(update.message.as_ref().unwrap().starts_with(message), "{update}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_nested_retry_shows_within_its_caller() {
    let (chat, faults) = start();
    faults.script("forecast", [Fault::status(503)]);
    let seen = watch(&chat, "weather", "{}").await;
    assert_eq!(states(&seen), [State::Running, State::Retrying, State::Running, State::Done]);
    assert_eq!(seen[1].title, "Retrying forecast (1 of 1)");
    assert!(seen.iter().all(|update| update.tool == "weather" && update.key == seen[0].key));
}

#[tokio::test(start_paused = true)]
async fn approval_and_progress_show() {
    let (chat, _) = start();
    let seen = watch(&chat, "records", "{}").await;
    assert_eq!(states(&seen), [State::Running, State::AwaitingApproval, State::Running, State::Done]);
    let seen = watch(&chat, "scan", r#"{"reports":3,"work_ms":5}"#).await;
    assert_eq!((seen.len(), seen[1].progress, seen[1].message.as_deref()), (3, Some(0.25), Some(MARKUP)));
}

#[tokio::test(start_paused = true)]
async fn an_unconfirmed_write_is_confirmed_by_its_late_success() {
    let (chat, faults) = start();
    faults.script("pay", [Fault::Latency(Duration::from_secs(5))]);
    let mut updates = Updates::of(&chat);
    assert!(chat.call("pay", "{}").await.is_failed());
    let unconfirmed = updates.drain().last().unwrap();
    assert_eq!(unconfirmed.state, State::Unconfirmed);
    let late = updates.next().await;
    assert_eq!((late.to_string().as_str(), late.state), ("pay went through after all", State::Done));
    assert_eq!(late.key, unconfirmed.key);
}

#[tokio::test(start_paused = true)]
async fn a_dropped_call_shows_as_stopped() {
    let (chat, faults) = start();
    faults.always("search", Fault::Hang);
    let mut updates = Updates::of(&chat);
    assert!(tokio::time::timeout(Duration::from_secs(1), chat.call("search", QUERY)).await.is_err());
    let last = updates.drain().last().unwrap();
    assert_eq!((last.state, last.severity), (State::Cancelled, Severity::Info));
}

#[tokio::test(start_paused = true)]
async fn a_call_whose_end_was_missed_does_not_seem_to_run_for_ever() {
    let (chat, faults) = start();
    faults.always("search", Fault::Latency(Duration::from_secs(1)));
    let mut updates = Updates::of(&chat);
    let (_, first) = tokio::join!(chat.call("search", QUERY), updates.next());
    assert!(chat.call("scan", r#"{"reports":2000,"work_ms":0}"#).await.is_ok());
    let seen: Vec<_> = updates.drain().collect();
    assert_eq!((&seen[0].key, seen[0].state), (&first.key, State::Untracked));
    assert_eq!(seen.last().unwrap().title, "Finished scan");
}

#[tokio::test(start_paused = true)]
async fn the_wording_follows_the_conversation_and_the_host() {
    let faults = Faults::new();
    let toolbox = builder(&faults).wording(Language::Chinese, StatusPhrase::TryAgain.into(), "再来").build().unwrap();
    faults.always("search", Fault::status(503));
    let seen = watch(&toolbox.conversation().language(Language::Chinese), "search", QUERY).await;
    assert_eq!(seen[1].to_string(), "正在重试 search（第 1 次，共 3 次） · 服务暂时不可用。");
    assert_eq!(seen.last().unwrap().actions[0].label, "再来");
}

#[tokio::test(start_paused = true)]
async fn an_invented_name_cannot_steer_a_terminal() {
    let line = ending(&start().0, "a\x1b[2J\nb", "{}").await.to_string();
    assert!(line.starts_with("Could not finish a") && !line.contains(char::is_control), "{line:?}");
}
