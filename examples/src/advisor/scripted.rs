//! A chat endpoint on loopback that answers by keyword, so that the example runs without a model.

use std::io;

use axum::routing::post;
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use super::Message;

const SCRIPT: [(&str, &str); 3] = [("happy to wait", "retry"), ("in a hurry", "Degrade."), ("not at all", "`stop`")];

#[derive(Deserialize)]
struct Chat {
    messages: [Message; 2],
}

/// Serves until the process ends, and gives its base URL.
pub async fn start() -> io::Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}/v1", listener.local_addr()?);
    tokio::spawn(axum::serve(listener, Router::new().route("/v1/chat/completions", post(complete))).into_future());
    Ok(url)
}

async fn complete(Json(Chat { messages: [_, question] }): Json<Chat>) -> Json<Value> {
    let line = SCRIPT.iter().find(|(keyword, _)| question.content.contains(keyword));
    let content = line.map_or("It depends: you could stop, or not.", |(_, answer)| answer);
    Json(json!({ "choices": [{ "message": { "role": "assistant", "content": content } }] }))
}
