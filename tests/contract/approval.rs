//! A tool that runs only after the host has accepted its exact arguments.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use toolwright::hooks::{Approval, ApprovalRequest};
use toolwright::policy::Policy;
use toolwright::{BuildError, Call, ErrorKind, Tool, ToolError, Toolbox, tool, tools};

use crate::support::*;

/// Sends.
#[tool(write, approval, retry = 1, timeout = "5s", deadline = "8s")]
async fn send(_to: u32, #[arg(default = 2)] _copies: u8, #[state] service: &Service) -> Reply {
    service.answer().await
}

/// A toolbox whose approver takes a minute, and what that approver has been asked.
fn asking(
    service: &Service,
    tools: impl IntoIterator<Item = Tool>,
    answer: Option<Approval>,
) -> (Toolbox, Arc<Mutex<Vec<Value>>>) {
    let asked = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&asked);
    let approve = move |request: ApprovalRequest| {
        log.lock().unwrap().push(json!([request.tool, request.user, request.arguments]));
        async move {
            wait(60).await;
            answer.expect("a scripted panic")
        }
    };
    (service.builder(tools).approver(approve).build().unwrap(), asked)
}

#[tokio::test(start_paused = true)]
async fn each_call_is_approved_once_with_its_final_arguments_and_the_deadline_waits() {
    let service = Service::new([not_applied(ErrorKind::Network), ok("sent").after(4)]);
    let (toolbox, asked) = asking(&service, tools![send], Some(Approval::Granted));
    let chat = toolbox.conversation().user("u");
    assert_eq!(chat.call("send", r#"{"_to":"7"}"#).await.text(), "sent");
    assert_eq!(
        (asked.lock().unwrap().clone(), service.starts()[0]),
        (vec![json!(["send", "u", {"_to": 7, "_copies": 2}])], 60.0)
    );
    assert!(chat.call("send", r#"{"_to":7}"#).await.is_ok());
    assert_failed(&chat.call("send", "{}").await, ErrorKind::InvalidArguments);
    assert_eq!(asked.lock().unwrap().len(), 2);
}

#[tokio::test(start_paused = true)]
async fn the_deadline_runs_on_after_the_approval() {
    let (service, start) =
        (Service::new([not_applied(ErrorKind::Network).after(4), hang()]), tokio::time::Instant::now());
    let _ = asking(&service, tools![send], Some(Approval::Granted)).0.call("send", r#"{"_to":7}"#).await;
    assert_eq!(start.elapsed(), seconds(60 + 8));
}

#[tokio::test(start_paused = true)]
async fn nothing_runs_after_a_denial_or_an_approvers_panic() {
    for answer in [Some(Approval::Denied), None] {
        let service = Service::new([ok("")]);
        let backup = toolwright::Fallback::new(service.tool("backup", read())).on([ErrorKind::PermissionDenied]);
        let (toolbox, _) =
            asking(&service, [service.tool("t", Policy { approval: true, ..read() }).fallback(backup)], answer);
        let outcome = toolbox.call("t", "{}").await;
        assert_failed(&outcome, ErrorKind::PermissionDenied);
        assert_eq!((service.runs(), outcome.user_message()), (0, Some("This was not approved, so nothing was done.")));
    }
}

#[tokio::test(start_paused = true)]
async fn a_fallback_needs_its_own_approval() {
    let backup = Service::new([ok("")]);
    let first = Service::new([down()]).tool("t", Policy { deadline: Some(seconds(5)), ..read() });
    let (toolbox, asked) = asking(
        &backup,
        [first.fallback(backup.tool("backup", Policy { approval: true, ..read() }))],
        Some(Approval::Granted),
    );
    assert!(toolbox.call("t", r#"{"id":1}"#).await.degraded().is_some());
    assert_eq!(*asked.lock().unwrap(), [json!(["backup", null, {"id": 1}])]);
}

#[tokio::test(start_paused = true)]
async fn a_parents_timeout_waits_for_its_nested_calls_approvals() {
    /// Sends twice, then stalls.
    #[tool(write, timeout = "10s")]
    async fn parent(call: &Call) -> Result<(), ToolError> {
        let arguments = json!({"_to": 1});
        tokio::join!(call.call("send", &arguments), async {
            wait(30).await;
            call.call("send", &arguments).await
        })
        .1
        .parse::<String>()?;
        std::future::pending().await
    }
    let (service, start) = (Service::new([ok("")]), tokio::time::Instant::now());
    assert_failed(
        &asking(&service, tools![parent, send], Some(Approval::Granted)).0.call("parent", "{}").await,
        ErrorKind::Timeout,
    );
    assert_eq!((service.starts(), start.elapsed()), (vec![60.0, 90.0], seconds(100)));
}

#[test]
fn without_an_approver_the_toolbox_does_not_build() {
    assert!(matches!(
        Toolbox::builder().tool(Service::new([ok("")]).tool("t", Policy { approval: true, ..read() })).build(),
        Err(BuildError::MissingApprover { .. })
    ));
}
