//! Live status in a host's own web page: a framework-free component, and the axum routes that feed it.
//!
//! ```no_run
//! # async fn serve(chat: toolwright::Conversation) {
//! use toolwright::status::Updates;
//! use toolwright::web::{Panel, routes};
//!
//! let (panel, choices) = Panel::new(Updates::of(&chat));
//! // A real host finds the panel from the request's session.
//! let app: axum::Router = axum::Router::new().nest("/status", routes(move |_request| std::future::ready(Some(panel.clone()))));
//! # }
//! ```
//!
//! ```html
//! <script type="module" src="/status/status.js"></script>
//! <toolwright-status src="/status" for="question"></toolwright-status>
//! ```

mod board;
#[cfg(feature = "console")]
mod console;
mod panel;
mod routes;

#[cfg(feature = "console")]
pub use console::Console;
pub use panel::{Choice, Panel};
pub use routes::routes;
