//! Streamable HTTP. rmcp checks `Host`, `Origin` and the protocol; this finds out whose request it is.

use std::sync::Arc;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, any};
use rmcp::model::ProtocolVersion;
use rmcp::transport::common::http_header::{HEADER_MCP_PROTOCOL_VERSION, HEADER_SESSION_ID};
use rmcp::transport::streamable_http_server::SessionManager;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use super::clients::Key;
use super::handler::{Handler, Service};
use super::{Caller, raw};
use crate::Conversation;

struct Endpoint {
    service: Arc<Service>,
    sessions: Arc<LocalSessionManager>,
    transport: StreamableHttpService<Handler, LocalSessionManager>,
}

const PATH: &str = "/mcp";

pub fn router(service: &Arc<Service>) -> Router {
    Router::new().route(PATH, any(respond)).with_state(endpoint(service))
}

/// With one path, a router would only cost time.
pub fn whole_site(service: &Arc<Service>) -> MethodRouter {
    let at_path = async |endpoint, request: Request| match request.uri().path() {
        PATH => respond(endpoint, request).await,
        _ => (StatusCode::NOT_FOUND, "Not Found: MCP is served at /mcp").into_response(),
    };
    any(at_path).with_state(endpoint(service))
}

fn endpoint(service: &Arc<Service>) -> Arc<Endpoint> {
    let settings = &service.settings;
    let config = StreamableHttpServerConfig::default()
        .with_allowed_hosts(&settings.hosts)
        .with_allowed_origins(&settings.origins)
        .with_max_request_body_bytes(settings.max_body_bytes)
        .with_json_response(true)
        .with_cancellation_token(settings.stop.clone());
    let sessions = Arc::<LocalSessionManager>::default();
    let handler = Handler { service: Arc::clone(service), only_client: None };
    let transport = StreamableHttpService::new(move || Ok(handler.clone()), Arc::clone(&sessions), config);
    Arc::new(Endpoint { service: Arc::clone(service), sessions, transport })
}

async fn respond(State(endpoint): State<Arc<Endpoint>>, request: Request) -> Response {
    let (mut head, body) = request.into_parts();
    let service = &endpoint.service;
    let (caller, key) = match identify(service, &head).await {
        Ok(found) => found,
        Err(refusal) => return refusal,
    };
    let limit = service.settings.max_body_bytes;
    let Ok(mut body) = to_bytes(body, limit).await else {
        return (StatusCode::PAYLOAD_TOO_LARGE, format!("Payload Too Large: the limit is {limit} bytes"))
            .into_response();
    };
    if let Some((arguments, rest)) = raw::from_body(&body, |tool| !service.mirrored.contains(tool)) {
        head.extensions.insert(arguments);
        body = rest;
    }
    let chat = if key.session.is_some() {
        // Someone else's session gets the same answer as one that never was.
        let Some(chat) = service.clients.find(&key) else {
            return (StatusCode::NOT_FOUND, "Not Found: Session not found").into_response();
        };
        chat
    } else {
        head.headers.remove(HEADER_SESSION_ID);
        endpoint.conversation(key.clone()).await
    };
    head.extensions.insert(caller.equip(chat));
    let is_goodbye = head.method == Method::DELETE;
    let response = endpoint.transport.handle(Request::from_parts(head, Body::from(body))).await;
    if key.session.is_some() {
        if is_goodbye && response.status().is_success() {
            service.clients.forget(&key);
            // rmcp answers 202, which the Python client logs as a failure.
            return StatusCode::NO_CONTENT.into_response();
        }
    } else if let Some(opened) = response.headers().get(HEADER_SESSION_ID).and_then(|id| id.to_str().ok()) {
        drop(endpoint.conversation(Key { session: Some(opened.into()), ..key }).await);
    }
    response.into_response()
}

impl Endpoint {
    async fn conversation(&self, key: Key) -> Conversation {
        let (chat, evicted) = conversation(&self.service, key);
        if let Some(session) = evicted.and_then(|key| key.session) {
            let _ = self.sessions.close_session(&session.into()).await;
        }
        chat
    }
}

pub async fn identify(service: &Service, head: &Parts) -> Result<(Caller, Key), Response> {
    let caller = match &service.settings.identify {
        Some(identify) => identify(head.clone()).await?,
        None => Caller::new(),
    };
    let header = |name| head.headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()));
    let has_sessions =
        header(HEADER_MCP_PROTOCOL_VERSION).is_none_or(|date| *date < *ProtocolVersion::V_2026_07_28.as_str());
    let session = header(HEADER_SESSION_ID).filter(|_| has_sessions).map(Into::into);
    let key = Key { identity: caller.identity.clone(), session };
    Ok((caller, key))
}

/// A request that nothing ties to a client is a conversation by itself: sharing one would let it halt others.
pub fn conversation(service: &Service, key: Key) -> (Conversation, Option<Key>) {
    let start = || service.settings.new_conversation();
    if key.session.is_some() || key.identity.is_one_client() {
        service.clients.find_or_start(key, start)
    } else {
        (key.identity.apply(start()), None)
    }
}
