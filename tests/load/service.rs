//! An HTTP service on loopback that answers a request's number, or misbehaves by that number.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use reqwest::Method;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use toolwright::{ErrorKind, OrKind, ResponseExt, ToolError};

/// Both ends are in this process, which may be allowed no more than 1,024 files.
const SOCKETS: usize = 128;

type Charges = Arc<Mutex<HashMap<u32, u32>>>;

pub struct Service {
    client: reqwest::Client,
    url: String,
    sockets: Semaphore,
    /// How often each number was posted.
    pub charges: Charges,
}

impl Service {
    pub async fn start() -> Arc<Self> {
        let (listener, charges) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), Charges::default());
        let url = format!("http://{}", listener.local_addr().unwrap());
        let router = Router::new().route("/{number}", get(read).post(charge)).with_state(Arc::clone(&charges));
        tokio::spawn(axum::serve(listener, router).into_future());
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        Arc::new(Self { client, url, sockets: Semaphore::new(SOCKETS), charges })
    }

    pub async fn ask(&self, method: Method, number: u32) -> Result<u32, ToolError> {
        let _socket = self.sockets.acquire().await.or_kind(ErrorKind::Internal)?;
        self.client.request(method, format!("{}/{number}", self.url)).send().await?.tool_json().await
    }
}

/// The numbers that are never answered.
pub fn hangs(number: u32) -> bool {
    number % 500 == 4
}

async fn read(Path(number): Path<u32>) -> Response {
    match number % 20 {
        _ if hangs(number) => std::future::pending().await,
        0 => StatusCode::SERVICE_UNAVAILABLE.into_response(),
        1 => (StatusCode::TOO_MANY_REQUESTS, [(header::RETRY_AFTER, "1")]).into_response(),
        2 => StatusCode::NOT_FOUND.into_response(),
        3 => "<html>".into_response(),
        _ => Json(number).into_response(),
    }
}

/// Commits first, so that each failure is a lost reply.
async fn charge(State(charges): State<Charges>, Path(number): Path<u32>) -> Response {
    *charges.lock().unwrap().entry(number).or_default() += 1;
    if number.is_multiple_of(10) { StatusCode::BAD_GATEWAY.into_response() } else { Json(number).into_response() }
}
