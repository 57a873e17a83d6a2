//! The panel behind its routes, over loopback.

use std::time::Duration;

use reqwest::{Client, StatusCode};
use serde_json::json;
use tokio::sync::mpsc::Receiver;
use toolwright::status::{ActionKind, State, Update, Updates};
use toolwright::testing::{Fault, Faults};
use toolwright::web::{Choice, Panel, routes};
use toolwright::{ErrorKind, Request};

use crate::updates::{QUERY, start};

pub fn client() -> Client {
    Client::builder().no_proxy().build().unwrap()
}

struct Host {
    panel: Panel,
    faults: Faults,
    choices: Receiver<Choice>,
    url: String,
}

impl Host {
    async fn start() -> Self {
        let (chat, faults) = start();
        let (panel, choices) = Panel::new(Updates::of(&chat));
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (url, own) = (format!("http://{}", listener.local_addr().unwrap()), panel.clone());
        let app = routes(move |request| std::future::ready(request.uri.query().is_none().then(|| own.clone())));
        tokio::spawn(async { axum::serve(listener, app).await });
        Self { panel, faults, choices, url }
    }

    /// The tests run on one thread, so the panel has caught up once it has had its turns.
    async fn shown(&self) -> Vec<Update> {
        for _ in 0..50 {
            tokio::task::yield_now().await;
        }
        self.panel.updates()
    }

    async fn states(&self) -> Vec<State> {
        self.shown().await.iter().map(|update| update.state).collect()
    }

    async fn end(&self, tool: &str, arguments: &str) -> Update {
        let _ = self.panel.call("c1", tool, arguments).await;
        self.shown().await.pop().unwrap()
    }

    async fn press(&self, update: &Update, action: &str) -> StatusCode {
        let press = json!({ "key": update.key, "action": action });
        client().post(format!("{}/actions", self.url)).json(&press).send().await.unwrap().status()
    }
}

#[tokio::test]
async fn two_presses_repeat_the_call_once_with_its_arguments() {
    let mut host = Host::start().await;
    host.faults.script("search", [ErrorKind::BadResponse]);
    let failed = host.end("search", QUERY).await;
    let (first, second) = tokio::join!(host.press(&failed, "try_again"), host.press(&failed, "try_again"));
    assert_eq!([first.min(second), first.max(second)], [StatusCode::NO_CONTENT, StatusCode::CONFLICT]);
    let choice = host.choices.recv().await.unwrap();
    assert_eq!((choice.action, choice.call.id.as_deref()), (ActionKind::TryAgain, Some("c1")));
    assert_eq!(choice.outcome.unwrap().text(), "found tides");
    assert_eq!(host.states().await, [State::Done]);
    host.faults.assert_attempts("search", 2);
}

#[tokio::test]
async fn a_button_that_is_not_offered_does_nothing() {
    let host = Host::start().await;
    host.faults.always("pay", Fault::LostReply).always("mail", Fault::rate_limited(Duration::from_secs(600)));
    for (tool, action) in [("pay", "try_again"), ("pay", "go_on"), ("mail", "try_again")] {
        assert_eq!(host.press(&host.end(tool, "{}").await, action).await, StatusCode::CONFLICT, "{tool} {action}");
    }
    host.faults.assert_runs("pay", 2);
    host.faults.assert_attempts("mail", 1);
}

#[tokio::test]
async fn a_retry_is_withdrawn_once_its_tool_has_left_a_write_in_doubt() {
    let host = Host::start().await;
    host.faults.script("basket", [ErrorKind::BadResponse]).always("pay", Fault::LostReply);
    let early = host.end("basket", "{}").await;
    assert!(early.offers(ActionKind::TryAgain));
    assert_eq!(host.end("basket", "{}").await.state, State::Unconfirmed);
    assert_eq!(host.press(&early, "try_again").await, StatusCode::CONFLICT);
    host.faults.assert_runs("pay", 1);
}

#[tokio::test]
async fn a_lesser_result_keeps_its_label_until_a_retry_has_a_result() {
    let mut host = Host::start().await;
    host.faults.script("rate", [ErrorKind::Network; 2]).script("backup_rate", [Fault::None, Fault::status(503)]);
    host.end("rate", "{}").await;
    for expected in [&[State::Fallback, State::Failed][..], &[State::Done]] {
        host.press(host.shown().await.last().unwrap(), "try_again").await;
        host.choices.recv().await.unwrap();
        assert_eq!(host.states().await, expected);
    }
}

#[tokio::test]
async fn a_call_whose_arguments_are_not_certain_has_no_retry_button() {
    let host = Host::start().await;
    host.faults.always("search", ErrorKind::BadResponse);
    let (chat, other) = (host.panel.conversation(), r#"{"query":"moon"}"#);
    host.panel.expect("same", "search", QUERY);
    host.panel.expect("same", "search", other);
    host.panel.expect("own", "search", other);
    let calls = [("same", other), ("same", QUERY), ("unexpected", QUERY), ("own", other)];
    chat.run_all(calls.map(|(id, arguments)| Request::new("search", arguments).id(id)).into()).await;
    let offered: Vec<_> = host.shown().await.iter().map(|update| update.offers(ActionKind::TryAgain)).collect();
    assert_eq!(offered, [false, false, false, true]);
}

#[tokio::test]
async fn an_unconfirmed_write_outlasts_a_full_panel_and_a_clearing() {
    let host = Host::start().await;
    host.faults.always("pay", Fault::LostReply);
    host.end("pay", "{}").await;
    for _ in 0..150 {
        host.end("plain", "{}").await;
    }
    assert_eq!(host.shown().await.len(), 100);
    host.panel.clear();
    assert_eq!(host.states().await, [State::Unconfirmed]);
}

#[tokio::test]
async fn only_a_request_that_the_host_accepts_reaches_the_panel() {
    let host = Host::start().await;
    let press = json!({ "key": host.end("invented", "{}").await.key, "action": "go_on" });
    let url = |path: &str| format!("{}/{path}", host.url);
    for (request, status) in [
        (client().get(url("events?stranger")), StatusCode::NOT_FOUND),
        (client().post(url("actions?stranger")).json(&press), StatusCode::NOT_FOUND),
        (client().post(url("actions")).body(press.to_string()), StatusCode::UNSUPPORTED_MEDIA_TYPE),
        (client().post(url("actions")).json(&press), StatusCode::NO_CONTENT),
    ] {
        assert_eq!(request.send().await.unwrap().status(), status);
    }
}

#[tokio::test]
async fn the_calls_of_a_response_can_be_tried_again() {
    let host = Host::start().await;
    host.faults.always("search", ErrorKind::BadResponse);
    let call = json!({"id": "c1", "type": "function", "function": {"name": "search", "arguments": QUERY}});
    let response =
        json!({"choices": [{"message": {"role": "assistant", "tool_calls": [call]}, "finish_reason": "tool_calls"}]});
    let turn = host.panel.respond(toolwright::Provider::OpenAiChat, response.to_string()).await.unwrap();
    assert!(turn.calls[0].outcome.is_failed() && host.shown().await[0].offers(ActionKind::TryAgain));
}
