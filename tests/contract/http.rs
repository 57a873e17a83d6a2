//! reqwest's errors and responses, from a real server on loopback.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;
use toolwright::{ErrorKind, ResponseExt, Tool, ToolError};

use crate::support::*;

/// The URL of a server that answers one request with these bytes.
async fn answering(response: String) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/?api_key=s3cr3t", listener.local_addr().unwrap());
    tokio::spawn(async move {
        let (mut socket, _) = listener.accept().await.unwrap();
        assert!(socket.read(&mut [0; 4_096]).await.unwrap() > 0);
        socket.write_all(response.as_bytes()).await.unwrap();
    });
    url
}

fn client() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().build().unwrap()
}

async fn get(url: &str) -> Result<Value, ToolError> {
    client().get(url).send().await?.tool_json().await
}

async fn fetch(status: u16, headers: &str, body: &str) -> Result<Value, ToolError> {
    get(&answering(format!("HTTP/1.1 {status} X\r\n{headers}content-length: {}\r\n\r\n{body}", body.len())).await).await
}

#[tokio::test]
async fn a_status_gives_its_kind_and_is_kept_as_the_code() {
    use ErrorKind::*;
    let kinds = [
        (InvalidArguments, &[400, 422][..]),
        (Unauthenticated, &[401]),
        (PermissionDenied, &[403]),
        (NotFound, &[404, 410]),
        (Timeout, &[408, 504]),
        (Rejected, &[402, 409, 418]),
        (TooLarge, &[413]),
        (RateLimited, &[429]),
        (Unavailable, &[500, 502, 503, 529]),
        (Internal, &[501, 505]),
    ];
    for (kind, status) in kinds.iter().flat_map(|(kind, statuses)| statuses.iter().map(move |status| (*kind, *status)))
    {
        let error = fetch(status, "", "details").await.unwrap_err();
        assert_eq!((error.kind(), error.code(), error.message()), (kind, Some(status.to_string().as_str()), None));
    }
    let url = answering("HTTP/1.1 404 X\r\ncontent-length: 0\r\n\r\n".into()).await;
    assert_eq!(
        ToolError::from(client().get(url).send().await.unwrap().error_for_status().unwrap_err()).kind(),
        NotFound
    );
}

#[tokio::test]
async fn retry_after_is_read_as_seconds_milliseconds_or_a_date_and_garbage_is_ignored() {
    for (headers, millis) in [
        ("retry-after: 7\r\n", Some(7_000)),
        ("Retry-After: 1.5\r\n", Some(1_500)),
        ("retry-after-ms: 250\r\nretry-after: 1\r\n", Some(250)),
        ("date: Sun, 06 Nov 1994 08:49:37 GMT\r\nretry-after: Sun, 06 Nov 1994 08:50:07 GMT\r\n", Some(30_000)),
        ("retry-after: Sun, 06 Nov 1994 08:50:07 GMT\r\n", None),
        ("retry-after: soon\r\n", None),
        ("retry-after: -5\r\n", None),
        ("retry-after: NaN\r\n", None),
    ] {
        assert_eq!(
            fetch(429, headers, "").await.unwrap_err().retry_after(),
            millis.map(Duration::from_millis),
            "{headers}"
        );
    }
}

#[tokio::test]
async fn a_200_without_an_answer_is_a_bad_response() {
    for body in [
        r#"{"status":"degraded","data":null}"#,
        r#" {"data": null, "status": "Degraded", "x": 1}"#,
        "<html>",
        r#"{"a":"#,
    ] {
        assert_eq!(fetch(200, "", body).await.unwrap_err().kind(), ErrorKind::BadResponse, "{body}");
    }
    for body in [
        json!({"status": "degraded", "data": [1]}),
        json!({"status": "degraded"}),
        json!({"status": "ok", "data": null}),
        json!(["degraded", null]),
    ] {
        assert_eq!(fetch(200, "", &body.to_string()).await.unwrap(), body);
    }
    assert_eq!(fetch(204, "", "").await.unwrap(), Value::Null);
}

#[tokio::test]
async fn a_connection_that_breaks_or_stalls_is_transient() {
    for response in ["", "HTTP/1.1 200 X\r\ncontent-length: 99\r\n\r\n{"] {
        assert_eq!(get(&answering(response.into()).await).await.unwrap_err().kind(), ErrorKind::Network);
    }
    let silent = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let request = client().get(format!("http://{}", silent.local_addr().unwrap())).timeout(Duration::from_millis(20));
    assert_eq!(ToolError::from(request.send().await.unwrap_err()).kind(), ErrorKind::Timeout);
}

#[tokio::test]
async fn the_key_in_a_failed_requests_url_shows_to_nobody() {
    for response in ["", "HTTP/1.1 500 X\r\ncontent-length: 4\r\n\r\noops"] {
        let url = answering(response.into()).await;
        let tool = Tool::new("t", "Fetches.", json!({}), move |_: Value| {
            let url = url.clone();
            async move { get(&url).await }
        });
        let shown = format!("{:?}", toolbox([tool]).call("t", "{}").await);
        assert!(shown.contains("api_key=***") && !shown.contains("s3cr3t"), "{shown}");
    }
}
