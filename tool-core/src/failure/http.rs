//! Classifies reqwest's errors and responses.

use std::time::{Duration, SystemTime};

use reqwest::Response;
use reqwest::header::{DATE, HeaderMap, RETRY_AFTER};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{ErrorKind, ToolError};

/// As much of an error's body as the log keeps.
const ERROR_BODY_LIMIT: usize = 8 << 10;
const BODY_LIMIT: usize = 64 << 20;

/// Turns a `reqwest` response into a value or a [`ToolError`].
///
/// ```no_run
/// use toolwright::{ResponseExt, ToolError};
///
/// async fn temperature(client: &reqwest::Client) -> Result<f64, ToolError> {
///     client.get("https://weather.example/now").send().await?.tool_json().await
/// }
/// ```
pub trait ResponseExt: Sized {
    /// The response if its status is a success. Otherwise an error of the status's kind, with the status as its
    /// code, the wait that Retry-After asks for, and the start of the body for the log.
    fn tool_status(self) -> impl Future<Output = Result<Self, ToolError>> + Send;

    /// The JSON body, after [`tool_status`](Self::tool_status).
    ///
    /// A body that does not parse, or that says `"status": "degraded"` and has `"data": null`, is `bad_response`.
    /// One past 64 MiB is `too_large`.
    fn tool_json<T: DeserializeOwned>(self) -> impl Future<Output = Result<T, ToolError>> + Send;
}

impl ResponseExt for Response {
    async fn tool_status(mut self) -> Result<Self, ToolError> {
        let status = self.status();
        if status.is_success() {
            return Ok(self);
        }
        let mut error = ToolError::from_status(status.as_u16());
        if let Some(wait) = retry_after(self.headers()) {
            error = error.with_retry_after(wait);
        }
        let mut body = Vec::new();
        // The status is the news: a body that breaks off or stalls must not hide it.
        let _ = tokio::time::timeout(Duration::from_secs(1), read(&mut self, &mut body, ERROR_BODY_LIMIT)).await;
        Err(error.with_source(format!("{status} from {} {}", self.url(), String::from_utf8_lossy(&body))))
    }

    async fn tool_json<T: DeserializeOwned>(self) -> Result<T, ToolError> {
        let mut response = self.tool_status().await?;
        let mut body = Vec::new();
        read(&mut response, &mut body, BODY_LIMIT).await?;
        if body.len() > BODY_LIMIT {
            return Err(ToolError::from(ErrorKind::TooLarge).with_source("the body is past 64 MiB"));
        }
        let bad = || ToolError::from(ErrorKind::BadResponse).with_code(response.status().as_str());
        if is_degraded(&body) {
            return Err(bad().with_source("the body says that the service is degraded, and has no data"));
        }
        // An empty body, as of a 204, suits `()` and `Option`.
        let json = if body.is_empty() { b"null" } else { body.as_slice() };
        serde_json::from_slice(json).map_err(|error| bad().with_source(error))
    }
}

/// Reads until the body ends or is past `limit`.
async fn read(response: &mut Response, body: &mut Vec<u8>, limit: usize) -> reqwest::Result<()> {
    while body.len() <= limit
        && let Some(chunk) = response.chunk().await?
    {
        body.extend_from_slice(&chunk);
    }
    Ok(())
}

fn is_degraded(body: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct Envelope<'a> {
        status: Value,
        #[serde(borrow)]
        data: &'a RawValue,
    }
    body.trim_ascii_start().starts_with(b"{")
        && serde_json::from_slice::<Envelope<'_>>(body).is_ok_and(|envelope| {
            envelope.data.get() == "null"
                && envelope.status.as_str().is_some_and(|status| status.eq_ignore_ascii_case("degraded"))
        })
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    let span = |name, per_second: f64| {
        let amount = text(name)?.parse::<f64>().ok().filter(|amount| amount.is_finite() && *amount >= 0.0)?;
        Some(Duration::try_from_secs_f64(amount / per_second).unwrap_or(Duration::MAX))
    };
    let date = |name| httpdate::parse_http_date(text(name)?).ok();
    span("retry-after-ms", 1e3).or_else(|| span(RETRY_AFTER.as_str(), 1.0)).or_else(|| {
        // Measured on the server's clock where it gives one, since ours may be off.
        date(RETRY_AFTER.as_str())?.duration_since(date(DATE.as_str()).unwrap_or_else(SystemTime::now)).ok()
    })
}

pub(super) fn classify(error: &reqwest::Error) -> Option<ToolError> {
    if let Some(status) = error.status() {
        return Some(ToolError::from_status(status.as_u16()));
    }
    let is_malformed = || std::error::Error::source(error).is_some_and(|source| source.is::<serde_json::Error>());
    let kind = if error.is_timeout() {
        ErrorKind::Timeout
    } else if error.is_redirect() || (error.is_decode() && is_malformed()) {
        ErrorKind::BadResponse
    } else if error.is_builder() {
        return None;
    } else {
        // reqwest also calls it a decoding error when the connection breaks inside the body.
        ErrorKind::Network
    };
    Some(kind.into())
}
