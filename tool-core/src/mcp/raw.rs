//! Takes a call's arguments out of its message as text, before rmcp reads the rest.
//!
//! rmcp would build a `Value` of them several times over, and so hide a key that is given twice and round an integer
//! past 64 bits. Only a plain `tools/call` is read here: any other message, and any faulty one, is left to rmcp.

use axum::body::Bytes;
use rmcp::model::{
    CallToolRequest, CallToolRequestMethod, CallToolRequestParams, ClientJsonRpcMessage, ClientRequest,
    JsonRpcVersion2_0, RequestId, RequestMetaObject,
};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

/// The arguments as the client wrote them. They travel in the request's extensions.
#[derive(Clone)]
pub struct RawArguments(pub String);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Call<'a, Meta> {
    #[serde(rename = "jsonrpc")]
    _version: JsonRpcVersion2_0,
    #[serde(rename = "method")]
    _method: CallToolRequestMethod,
    id: RequestId,
    #[serde(borrow)]
    params: Params<'a, Meta>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Params<'a, Meta> {
    name: String,
    #[serde(borrow)]
    arguments: &'a RawValue,
    #[serde(rename = "_meta")]
    meta: Option<Meta>,
}

fn call<'a, Meta: Deserialize<'a>>(message: &'a [u8]) -> Option<Call<'a, Meta>> {
    let call: Call<'a, Meta> = serde_json::from_str(str::from_utf8(message).ok()?).ok()?;
    call.params.arguments.get().starts_with('{').then_some(call)
}

/// The call on this line, ready to be served.
pub fn from_line(line: &[u8]) -> Option<ClientJsonRpcMessage> {
    let Call { id, params: Params { name, arguments, meta }, .. } = call::<RequestMetaObject>(line)?;
    let mut request = CallToolRequest::new(CallToolRequestParams::new(name));
    request.extensions.insert(RawArguments(arguments.get().into()));
    if let Some(meta) = meta {
        request.extensions.insert(meta);
    }
    Some(ClientJsonRpcMessage::request(ClientRequest::CallToolRequest(request), id))
}

/// The arguments of the call in this body, and the body with `{}` in their place.
pub fn from_body(body: &[u8], may_take: impl Fn(&str) -> bool) -> Option<(RawArguments, Bytes)> {
    let arguments = call::<IgnoredAny>(body).filter(|call| may_take(&call.params.name))?.params.arguments.get();
    let start = arguments.as_ptr().addr() - body.as_ptr().addr();
    Some((RawArguments(arguments.into()), [&body[..start], b"{}", &body[start + arguments.len()..]].concat().into()))
}
