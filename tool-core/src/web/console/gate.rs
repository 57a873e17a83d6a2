//! Keeps other sites, and the machine's other users, from calling tools through the console.

use std::io;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use sha2::{Digest, Sha256};

/// The first segment of every path. A cookie would go to every other port of this machine too.
#[derive(Clone)]
pub struct Token(Arc<str>);

impl Token {
    pub fn new() -> io::Result<Self> {
        let mut bytes = [0; 18];
        getrandom::fill(&mut bytes).map_err(io::Error::other)?;
        Ok(Self(format!("/{}/", BASE64_URL_SAFE_NO_PAD.encode(bytes)).into()))
    }

    pub fn path(&self) -> &str {
        &self.0
    }

    /// Compares digests, so that the time taken tells nothing of the token.
    fn opens(&self, path: &str) -> bool {
        path.get(..self.0.len()).is_some_and(|start| Sha256::digest(start) == Sha256::digest(self.path()))
    }
}

pub async fn admit(State(token): State<Token>, request: Request, next: Next) -> Response {
    if !is_from_here(request.headers()) || !token.opens(request.uri().path()) {
        return (StatusCode::FORBIDDEN, "Open the address that the console printed when it started.").into_response();
    }
    let headers = [
        (header::CONTENT_SECURITY_POLICY, "default-src 'self'; frame-ancestors 'none'; base-uri 'none'"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (headers, next.run(request).await).into_response()
}

/// A site whose name resolves to loopback still sends its own name as the host. Any port passes, for SSH tunnels.
fn is_from_here(headers: &HeaderMap) -> bool {
    let host = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    host.is_some_and(|host| {
        ["127.0.0.1", "localhost"].contains(&host.host())
            && headers.get(header::ORIGIN).is_none_or(|origin| *origin == format!("http://{host}"))
    })
}
