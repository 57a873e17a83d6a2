//! What a person may be shown of calls while they run: "Retrying search (2 of 3)" instead of a spinner.
//!
//! An [`Event`](crate::event::Event) is for operators. An [`Update`] is written from the same events for the person,
//! in the conversation's language, and holds no cause chain, code, tenant, argument, result or error text.
//!
//! ```
//! # async fn show(chat: toolwright::Conversation) {
//! use toolwright::status::Updates;
//!
//! let call = chat.call("search", r#"{"query":"tides"}"#);
//! let outcome = Updates::of(&chat).during(call, |update| println!("{}", update.title)).await;
//! # }
//! ```

pub mod ag_ui;
pub mod ai_sdk;
mod arguments;
mod ending;
mod story;
mod update;
mod updates;

pub use update::{Action, ActionKind, Retry, Severity, State, Update};
pub use updates::Updates;
