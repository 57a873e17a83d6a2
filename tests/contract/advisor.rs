//! The advisor chooses among what the policy allows, and adds nothing to it.

use std::sync::{Arc, Mutex};

use toolwright::hooks::{Advice, Consultation};
use toolwright::policy::{Effect, Policy, Retry, Stale};
use toolwright::{ErrorKind, Status, Toolbox, ToolboxBuilder};

use crate::support::*;

fn two_retries(effect: Effect) -> Policy {
    Policy { retry: Retry::times(2), ..policy(effect) }
}

/// The status, and the runs of the tool and of its fallback.
async fn advised(builder: ToolboxBuilder, effect: Effect, step: Step) -> (Status, usize, usize) {
    let (service, backup) = (Service::new([step]), Service::new([ok("")]));
    let toolbox = builder
        .tool(service.tool("t", two_retries(effect)).fallback(backup.tool("backup", policy(effect))))
        .build()
        .unwrap();
    (toolbox.call("t", "{}").await.status(), service.runs(), backup.runs())
}

fn always(advice: Advice) -> ToolboxBuilder {
    Toolbox::builder().advisor(seconds(2), move |_| async move { Some(advice) })
}

#[tokio::test(start_paused = true)]
async fn it_can_retry_degrade_or_stop() {
    assert_eq!(advised(always(Advice::Retry), Effect::Read, fail(ErrorKind::NotFound)).await, (Status::Failed, 3, 0));
    assert_eq!(advised(always(Advice::Degrade), Effect::Read, down()).await, (Status::Degraded, 1, 1));
    assert_eq!(
        advised(always(Advice::Degrade), Effect::Read, fail(ErrorKind::NotFound)).await,
        (Status::Degraded, 1, 1)
    );
    assert_eq!(advised(always(Advice::Stop), Effect::Read, down()).await, (Status::Failed, 1, 0));
}

#[tokio::test(start_paused = true)]
async fn it_cannot_override_the_rules_on_writes_permission_or_privacy() {
    for advice in [Advice::Retry, Advice::Degrade] {
        assert_eq!(advised(always(advice), Effect::Write, down()).await, (Status::Failed, 1, 0));
        assert_eq!(advised(always(advice), Effect::Write, fail(ErrorKind::Rejected)).await, (Status::Failed, 1, 0));
        assert_eq!(advised(always(advice), Effect::Read, fail(ErrorKind::Privacy)).await, (Status::Failed, 1, 0));
        assert_eq!(advised(always(advice), Effect::Read, fail(ErrorKind::PermissionDenied)).await.2, 0);
    }
}

#[tokio::test(start_paused = true)]
async fn it_cannot_overdraw_the_retry_budget() {
    let service = Service::new([down()]);
    let toolbox =
        always(Advice::Retry).tool(service.tool("t", Policy { retry: Retry::times(1), ..read() })).build().unwrap();
    futures_util::future::join_all((0..101).map(|_| toolbox.call("t", "{}"))).await;
    assert_eq!(service.runs(), 101 + 30 + 20);
}

#[tokio::test(start_paused = true)]
async fn when_it_is_silent_slow_or_broken_the_declared_policy_applies() {
    let slow = async |_| {
        wait(3).await;
        Some(Advice::Stop)
    };
    let builders = [
        Toolbox::builder().advisor(seconds(2), async |_| None),
        Toolbox::builder().advisor(seconds(2), slow),
        Toolbox::builder().advisor(seconds(2), async |_| panic!("a scripted panic")),
        Toolbox::builder()
            .advisor(seconds(60), |_| std::future::pending())
            .tune("t", |policy| policy.deadline = Some(seconds(40))),
    ];
    for builder in builders {
        assert_eq!(advised(builder, Effect::Read, down()).await, (Status::Degraded, 3, 1));
    }
}

#[tokio::test(start_paused = true)]
async fn it_is_told_the_failure_and_the_background_and_asked_only_when_there_is_a_choice() {
    let asked = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&asked);
    let advise = move |failure: Consultation| {
        log.lock().unwrap().push((
            failure.tool,
            failure.attempt,
            failure.may_retry,
            failure.may_degrade,
            failure.background,
        ));
        async { None }
    };
    let service = Service::new([down()]);
    let cached = service.tool("cached", Policy { stale: Some(Stale::max_age(seconds(1))), ..read() });
    let chat = Toolbox::builder()
        .tools([service.tool("t", two_retries(Effect::Read)), cached])
        .advisor(seconds(1), advise)
        .build()
        .unwrap()
        .conversation();
    chat.set_background("in a hurry");
    let _ = (chat.call("t", "{}").await, chat.call("cached", "{}").await);
    let expected = [("t", 1, true, false), ("t", 2, true, false), ("cached", 1, false, true)];
    assert_eq!(
        *asked.lock().unwrap(),
        expected.map(|(tool, attempt, retry, degrade)| (
            tool.to_owned(),
            attempt,
            retry,
            degrade,
            Some("in a hurry".to_owned())
        ))
    );
}

#[tokio::test]
async fn stop_also_withholds_the_cache() {
    let policy = Policy { stale: Some(Stale::max_age(seconds(60))), ..read() };
    let toolbox = always(Advice::Stop).tool(Service::new([ok(""), down()]).tool("t", policy)).build().unwrap();
    assert_eq!(
        [toolbox.call("t", "{}").await.status(), toolbox.call("t", "{}").await.status()],
        [Status::Ok, Status::Failed]
    );
}
