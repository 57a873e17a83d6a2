//! The host that `.ci/checks/web.sh` tests against: with no arguments a web app, and otherwise a command line.

mod tools;

use std::collections::HashMap;
use std::process::ExitCode;
use std::sync::{Arc, Mutex};

use axum::extract::{Json, Path, State};
use axum::http::request::Parts;
use axum::response::sse::{Event, Sse};
use axum::response::{Html, IntoResponse};
use axum::routing::{get, post};
use axum::{RequestPartsExt, Router};
use futures_util::StreamExt;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use toolwright::status::{Updates, ag_ui, ai_sdk};
use toolwright::testing::{Fault, Faults};
use toolwright::web::{Choice, Panel, routes};
use toolwright::{Conversation, Language, Request, Toolbox};

struct App {
    toolbox: Toolbox,
    faults: Faults,
    chats: Mutex<HashMap<String, (Panel, Choices)>>,
}

type Choices = Arc<tokio::sync::Mutex<mpsc::Receiver<Choice>>>;
type Shared = State<Arc<App>>;

impl App {
    fn chat(&self, id: &str) -> (Panel, Choices) {
        let open = || {
            let language = if id.starts_with("zh") { Language::Chinese } else { Language::English };
            let chat = self.toolbox.conversation().tenant("secret-tenant").language(language);
            let link = |tool: &str| Some(if tool == "search" { "javascript:hacked=1" } else { "/connect" }.into());
            let (panel, choices) = Panel::new(Updates::of(&chat).reconnect(link));
            (panel, Arc::new(choices.into()))
        };
        self.chats.lock().unwrap().entry(id.into()).or_insert_with(open).clone()
    }
}

fn script(faults: &Faults, scripts: &HashMap<String, Vec<String>>) {
    for (tool, script) in scripts {
        faults.script(tool, script.iter().map(|fault| fault.parse::<Fault>().unwrap()));
    }
}

#[derive(Deserialize)]
struct Order {
    tool: String,
    arguments: Value,
    faults: HashMap<String, Vec<String>>,
}

async fn call(State(app): Shared, Path(id): Path<String>, Json(order): Json<Order>) {
    script(&app.faults, &order.faults);
    let (panel, _) = app.chat(&id);
    tokio::spawn(async move { panel.call("c1", &order.tool, &order.arguments.to_string()).await });
}

async fn choice(State(app): Shared, Path(id): Path<String>) -> Json<Value> {
    let Choice { action, call, outcome, .. } = app.chat(&id).1.lock().await.recv().await.unwrap();
    Json(json!({ "action": action, "tool": call.tool, "result": outcome.map(|outcome| outcome.into_text()) }))
}

/// A model's turn of four calls, in either protocol.
async fn turn(chat: Conversation, is_ag_ui: bool, send: impl Fn(Value)) {
    let run = |kind| json!({ "type": kind, "threadId": "t", "runId": "r" });
    send(if is_ag_ui { run("RUN_STARTED") } else { json!({ "type": "start" }) });
    let mut updates = Updates::of(&chat);
    let calls = [("search", r#"{"query":"tides"}"#), ("rate", ""), ("hostile", "{}"), (tools::MARKUP, "{")];
    for (id, (tool, arguments)) in ["a", "b", "c", "d"].into_iter().zip(calls) {
        let work = chat.run(Request::new(tool, arguments).id(id));
        if is_ag_ui {
            ag_ui::call(&chat, id, tool, arguments).iter().for_each(|event| send(json!(event)));
            let outcome = updates.during(work, |update| send(json!(ag_ui::status(update)))).await;
            send(json!(ag_ui::result(id, &outcome)));
        } else {
            send(json!(ai_sdk::call(&chat, id, tool, arguments)));
            let outcome = updates.during(work, |update| send(json!(ai_sdk::status(update)))).await;
            send(json!(ai_sdk::result(id, &outcome)));
        }
    }
    send(if is_ag_ui { run("RUN_FINISHED") } else { json!({ "type": "finish" }) });
}

async fn stream(State(app): Shared, Path(protocol): Path<String>) -> impl IntoResponse {
    app.faults.script("search", [Fault::status(503)]).script("rate", [Fault::status(503)]);
    let (sender, mut receiver) = mpsc::unbounded_channel();
    tokio::spawn(turn(app.toolbox.conversation(), protocol == "ag-ui", move |data| sender.send(data).unwrap()));
    let events = futures_util::stream::poll_fn(move |context| receiver.poll_recv(context));
    ([ai_sdk::HEADER], Sse::new(events.map(|data| Event::default().json_data(data))))
}

const PAGE: &str = r#"<!doctype html><html lang="en"><title>Host</title><meta name="color-scheme" content="light dark">
<style>body { font-family: Inter, sans-serif } input { margin-bottom: 1em }</style>
<script type="module" src="status/status.js"></script>
<main><h1>Host</h1><input id="question" aria-label="Question"><toolwright-status src="status" for="question"></toolwright-status></main>"#;

#[tokio::main]
async fn main() -> anyhow::Result<ExitCode> {
    let faults = Faults::new();
    let toolbox = tools::builder(&faults).build()?;
    if std::env::args().len() > 1 {
        script(&faults, &serde_json::from_str(&std::env::var("FAULTS").unwrap_or("{}".into()))?);
        return Ok(toolwright::cli::run(toolbox).await);
    }
    let app = Arc::new(App { toolbox, faults, chats: Mutex::default() });
    let finder = Arc::clone(&app);
    let find = move |mut request: Parts| {
        let app = Arc::clone(&finder);
        async move { Some(app.chat(&request.extract::<Path<String>>().await.ok()?).0) }
    };
    let cancel = |State(app): Shared, Path(id): Path<String>| async move { app.chat(&id).0.conversation().cancel() };
    let end = |State(app): Shared, Path(id): Path<String>| async move { drop(app.chats.lock().unwrap().remove(&id)) };
    let router = Router::new()
        .route("/chats/{id}/", get(Html(PAGE)))
        .route("/chats/{id}/call", post(call))
        .route("/chats/{id}/choice", post(choice))
        .route("/chats/{id}/cancel", post(cancel))
        .route("/chats/{id}/end", post(end))
        .nest("/chats/{id}/status", routes(find))
        .route("/connect", get(Html("<title>Sign in</title>")))
        .route("/streams/{protocol}", post(stream));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    println!("http://{}/", listener.local_addr()?);
    axum::serve(listener, router.with_state(app)).await?;
    Ok(ExitCode::SUCCESS)
}
