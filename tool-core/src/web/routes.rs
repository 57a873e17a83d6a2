//! The component's files, its stream and its buttons.

use std::time::Duration;

use axum::Router;
use axum::extract::Json;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use serde::{Deserialize, Serialize};

use super::Panel;
use super::panel::Refusal;
use crate::Language;
use crate::status::{ActionKind, Update};
use crate::wording::{Phrase, StatusPhrase, Words};

/// Changes within this time go out as one, however fast a tool reports its progress.
const FRAME: Duration = Duration::from_millis(40);
const RECONNECT: Duration = Duration::from_secs(1);

pub(super) const SCRIPT: &str = "text/javascript; charset=utf-8";
pub(super) const STYLE: &str = "text/css; charset=utf-8";

/// The routes of the `<toolwright-status>` component. Nest them under the path that is its `src`.
///
/// `find` is the access check: it gives the panel that this request's person may see and press, or `None` for a 404.
///
/// | Route | Serves |
/// |---|---|
/// | `GET /status.js`, `GET /status.css` | the component, to anyone |
/// | `GET /events` | the whole panel as a server-sent event, at once and after each change |
/// | `POST /actions` | a button, as JSON, which another site's page cannot send unless you allow it with CORS |
pub fn routes<S, F>(find: impl Fn(Parts) -> F + Clone + Send + Sync + 'static) -> Router<S>
where
    S: Clone + Send + Sync + 'static,
    F: Future<Output = Option<Panel>> + Send + 'static,
{
    let find_pressed = find.clone();
    let events =
        move |request: Parts| async move { find(request).await.as_ref().map(stream).ok_or(StatusCode::NOT_FOUND) };
    let actions = move |request: Parts, Json(Press { key, action }): Json<Press>| async move {
        match find_pressed(request).await.map(|panel| panel.press(&key, action)) {
            Some(Ok(())) => StatusCode::NO_CONTENT,
            Some(Err(Refusal::NotOffered)) => StatusCode::CONFLICT,
            Some(Err(Refusal::Busy)) => StatusCode::SERVICE_UNAVAILABLE,
            None => StatusCode::NOT_FOUND,
        }
    };
    Router::new()
        .route("/status.js", file(SCRIPT, include_str!("assets/status.js")))
        .route("/status.css", file(STYLE, include_str!("assets/status.css")))
        .route("/events", get(events))
        .route("/actions", post(actions))
}

pub(super) fn file<S: Clone + Send + Sync + 'static>(
    content_type: &'static str,
    text: &'static str,
) -> MethodRouter<S> {
    get(([(header::CONTENT_TYPE, content_type), (header::CACHE_CONTROL, "no-cache")], text))
}

#[derive(Deserialize)]
struct Press {
    key: String,
    action: ActionKind,
}

/// All that the component shows, so that a page that reloads or falls behind is right again with one event.
#[derive(Serialize)]
struct Snapshot<'a> {
    labels: Labels<'a>,
    updates: Vec<Update>,
}

#[derive(Serialize)]
struct Labels<'a> {
    language: Language,
    region: &'a str,
    offline: &'a str,
    press_failed: &'a str,
    countdown: &'a str,
    button_wait: &'a str,
    seconds: &'a str,
    minutes: &'a str,
}

impl<'a> From<Words<'a>> for Labels<'a> {
    fn from(words: Words<'a>) -> Self {
        Self {
            language: words.language(),
            region: words.text(StatusPhrase::Region.into()),
            offline: words.text(StatusPhrase::Offline.into()),
            press_failed: words.text(StatusPhrase::PressFailed.into()),
            countdown: words.text(StatusPhrase::Countdown.into()),
            button_wait: words.text(StatusPhrase::ButtonWait.into()),
            seconds: words.text(Phrase::Seconds),
            minutes: words.text(Phrase::Minutes),
        }
    }
}

/// Holds no clone of the panel, so that it ends when the host drops that.
fn stream(panel: &Panel) -> Response {
    let mut board = panel.watch();
    board.mark_changed();
    let start = (board, panel.conversation().clone(), Duration::ZERO);
    let events = futures_util::stream::unfold(start, |(mut board, chat, pause)| async move {
        tokio::time::sleep(pause).await;
        board.changed().await.ok()?;
        let snapshot = Snapshot { labels: chat.words().into(), updates: board.borrow_and_update().updates() };
        Some((Event::default().retry(RECONNECT).json_data(snapshot), (board, chat, FRAME)))
    });
    // nginx would otherwise hold events back until its buffer is full.
    ([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default())).into_response()
}
