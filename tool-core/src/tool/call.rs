//! A running call, as its function sees it.

use std::fmt;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::outcome::Outcome;

/// The call that a function is serving. Take it as `call: &Call`; it is not in the schema.
///
/// ```
/// use toolwright::{Call, ToolError, tool};
///
/// /// Counts the words of each page.
/// #[tool(read)]
/// async fn count_words(pages: Vec<String>, call: &Call) -> Result<usize, ToolError> {
///     let mut words = 0;
///     for (done, page) in pages.iter().enumerate() {
///         call.progress(done as f64, Some(pages.len() as f64), None);
///         let text: String = call.call("fetch", &serde_json::json!({ "page": page })).await.parse()?;
///         words += text.split_whitespace().count();
///     }
///     Ok(words)
/// }
/// ```
#[derive(Clone)]
pub struct Call {
    pub(crate) host: Arc<dyn Host>,
    pub(crate) attempt: u32,
    pub(crate) abandoned: CancellationToken,
}

/// What a [`Call`] needs of the path that runs it.
pub(crate) trait Host: Send + Sync {
    fn progress(&self, done: f64, total: Option<f64>, message: Option<&str>);
    fn idempotency_key(&self) -> String;
    fn tenant(&self) -> Option<&str>;
    fn user(&self) -> Option<&str>;
    fn call<'a>(&'a self, tool: &'a str, arguments: String) -> BoxFuture<'a, Outcome>;
}

impl Call {
    /// Which attempt this is, from 1.
    pub fn attempt(&self) -> u32 {
        self.attempt
    }

    /// Tells the event stream that `done` of `total` is done.
    pub fn progress(&self, done: f64, total: Option<f64>, message: Option<&str>) {
        self.host.progress(done, total, message);
    }

    /// Whether this attempt has timed out or been cancelled. A write or a sync function runs on, and can ask.
    pub fn is_cancelled(&self) -> bool {
        self.abandoned.is_cancelled()
    }

    /// Waits until this attempt times out or is cancelled.
    pub async fn cancelled(&self) {
        self.abandoned.cancelled().await;
    }

    /// A key to send upstream, the same for every attempt of this call and for its `reconcile` tool.
    ///
    /// With `once_per` it is the same for every call with these arguments, by this tenant and user.
    pub fn idempotency_key(&self) -> String {
        self.host.idempotency_key()
    }

    /// The conversation's tenant.
    pub fn tenant(&self) -> Option<&str> {
        self.host.tenant()
    }

    /// The conversation's user.
    pub fn user(&self) -> Option<&str> {
        self.host.user()
    }

    /// Calls another tool of this conversation, under its own policy and this call's deadline.
    pub async fn call(&self, tool: &str, arguments: &Value) -> Outcome {
        self.host.call(tool, arguments.to_string()).await
    }
}

impl fmt::Debug for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call").field("attempt", &self.attempt).finish_non_exhaustive()
    }
}
