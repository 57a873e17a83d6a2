//! Who may use the console, and what it leaves alone.

use std::time::Duration;

use reqwest::{StatusCode, Url};
use serde_json::{Value, json};
use toolwright::testing::{Fault, Faults};
use toolwright::web::Console;
use toolwright::{Language, Toolbox};

use crate::panel::client;
use crate::tools::builder;

async fn open(toolbox: &Toolbox) -> Url {
    let console = Console::bind(toolbox, Language::English, 0).await.unwrap();
    let url = console.url().parse().unwrap();
    tokio::spawn(console.serve(std::future::pending::<()>()));
    url
}

async fn first_answer(url: &Url) -> String {
    loop {
        let state: Value = client().get(url.join("state").unwrap()).send().await.unwrap().json().await.unwrap();
        if let Some(answer) = state["calls"][0]["answer"].as_str() {
            return answer.into();
        }
    }
}

#[tokio::test]
async fn only_its_own_page_with_its_own_token_is_served() {
    let faults = Faults::new();
    let toolbox = builder(&faults).build().unwrap();
    let (url, other) = (open(&toolbox).await, open(&toolbox).await);
    assert_eq!(url.host_str(), Some("127.0.0.1"));
    let (own, order) = (url.origin().ascii_serialization(), json!({ "tool": "pay", "arguments": "{}" }));
    let post = |path: &str| client().post(url.join(path).unwrap()).json(&order);
    for request in [
        post("/call"),
        post(&format!("{}call", other.path())),
        post("call").header("origin", "https://site.example"),
        post("call").header("origin", "null"),
        post("call").header("origin", other.origin().ascii_serialization()),
        post("call").header("host", "site.example").header("origin", "http://site.example"),
        post("call").header("host", "localhost.site.example"),
        client().get(url.join("/").unwrap()),
        client().get(url.join("/events").unwrap()),
        client().get(url.join("state").unwrap()).header("host", "site.example"),
    ] {
        let response = request.send().await.unwrap();
        assert_eq!(response.status(), StatusCode::FORBIDDEN);
        assert!(!response.text().await.unwrap().contains(url.path()));
    }
    assert_eq!(post("call").header("origin", own).send().await.unwrap().status(), StatusCode::OK);
    assert_eq!(first_answer(&url).await, "paid");
    faults.assert_runs("pay", 1);
}

#[tokio::test]
async fn a_fault_meets_only_the_consoles_calls_and_a_wrong_one_is_named() {
    let toolbox = builder(&Faults::new()).build().unwrap();
    let url = open(&toolbox).await;
    let post = async |path, body| client().post(url.join(path).unwrap()).json(&body).send().await.unwrap();
    post("fault", json!({ "tool": "plain", "fault": "404" })).await;
    post("call", json!({ "tool": "plain", "arguments": "" })).await;
    assert!(first_answer(&url).await.contains("not_found"));
    assert!(toolbox.call("plain", "{}").await.is_ok());
    for (tool, fault, reason) in [("plain", "gremlins", "`gremlins` is no fault"), ("nothing", "503", "no such tool")] {
        let response = post("fault", json!({ "tool": tool, "fault": fault })).await;
        assert_eq!(response.status(), StatusCode::UNPROCESSABLE_ENTITY);
        assert!(response.text().await.unwrap().contains(reason));
    }
}

#[tokio::test]
async fn stopping_it_drops_no_write_half_way() {
    let faults = Faults::new();
    let toolbox = builder(&faults).build().unwrap();
    faults.script("pay", [Fault::Latency(Duration::from_millis(200))]);
    let console = Console::bind(&toolbox, Language::English, 0).await.unwrap();
    let order = client().post(format!("{}call", console.url())).json(&json!({ "tool": "pay", "arguments": "{}" }));
    let mut events = toolbox.events();
    console.serve(async { (order.send().await.unwrap(), events.next().await) }).await.unwrap();
    toolbox.writes_ended().await;
    faults.assert_runs("pay", 1);
}
