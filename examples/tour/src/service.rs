//! The misbehaving service. Each city has a fault of its own.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::json;
use tokio::net::TcpListener;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Route {
    Current,
    Forecast,
    Backup,
}

#[derive(Deserialize)]
struct Question {
    city: String,
    days: usize,
}

/// Serves until the process ends, and gives its base URL.
pub async fn start() -> io::Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}", listener.local_addr()?);
    tokio::spawn(
        axum::serve(listener, Router::new().route("/{route}", get(answer)).with_state(Arc::default())).into_future(),
    );
    Ok(url)
}

async fn answer(
    State(has_throttled): State<Arc<AtomicBool>>,
    Path(route): Path<Route>,
    Query(question): Query<Question>,
) -> Response {
    match (question.city.as_str(), route) {
        ("Lisbon", Route::Current) if !has_throttled.swap(true, Ordering::Relaxed) => {
            (StatusCode::TOO_MANY_REQUESTS, [(header::RETRY_AFTER, "1")]).into_response()
        }
        ("Porto", Route::Forecast) => StatusCode::GATEWAY_TIMEOUT.into_response(),
        ("Faro", Route::Current) => Json(json!({ "status": "degraded", "data": null })).into_response(),
        ("Braga", Route::Current | Route::Forecast) | ("Evora", _) => {
            (StatusCode::SERVICE_UNAVAILABLE, "down for repairs").into_response()
        }
        ("Lisbon" | "Faro", Route::Forecast) => {
            Json([18.0, 19.5, 16.0].iter().cycle().take(question.days).collect::<Vec<_>>()).into_response()
        }
        ("Lisbon" | "Porto" | "Faro" | "Braga", _) => Json(json!({ "celsius": 17.5 })).into_response(),
        _ => StatusCode::NOT_FOUND.into_response(),
    }
}
