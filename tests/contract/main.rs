//! What a user can rely on when a call fails, on tokio's paused clock wherever time matters.

mod advisor;
mod approval;
mod breaker;
mod breaker_model;
mod classification;
mod conversations;
mod dropping;
mod every_call;
mod fallbacks;
mod http;
mod limits;
mod nesting;
mod once;
mod parts;
mod prompt;
mod retry;
mod secrets;
mod stale;
mod support;
mod writes;
