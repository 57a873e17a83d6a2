//! The calls of one response, the loop guard, `allow`, and the halt after a privacy failure.

use toolwright::policy::{Effect, Policy};
use toolwright::{Conversation, ErrorKind, Outcome, Provider, Request, tool, tools};

use crate::support::*;

async fn run_all(chat: &Conversation, tools: &[&str]) -> Vec<Outcome> {
    chat.run_all(tools.iter().map(|tool| Request::new(*tool, "{}")).collect()).await
}

fn is_looping(outcome: &Outcome) -> bool {
    outcome.text().contains("failed three times")
}

#[tokio::test(start_paused = true)]
async fn reads_run_together_never_across_a_write_and_writes_run_in_order() {
    let service = Service::new((1..=7).map(|number| ok(&number.to_string()).after(1)));
    let chat = toolbox([
        service.tool("r", read()),
        service.tool("w", policy(Effect::Write)),
        service.tool("u", Policy::default()),
    ])
    .conversation();
    let outcomes = run_all(&chat, &["r", "nope", "r", "w", "u", "r", "r", "w"]).await;
    assert_eq!(service.starts(), [0.0, 0.0, 1.0, 2.0, 3.0, 3.0, 4.0]);
    let texts: Vec<_> = outcomes.iter().map(|outcome| if outcome.is_ok() { outcome.text() } else { "-" }).collect();
    assert_eq!(texts, ["1", "-", "2", "3", "4", "5", "6", "7"]);
}

#[tokio::test(start_paused = true)]
async fn a_later_write_waits_until_an_earlier_one_has_really_ended() {
    let service = Service::new([ok("").after(80), hang(), ok("")]);
    let outcomes = run_all(&toolbox([service.tool("w", policy(Effect::Write))]).conversation(), &["w", "w", "w"]).await;
    assert_eq!((service.starts(), outcomes[2].is_ok()), (vec![0.0, 80.0, 80.0 + 90.0], true));
}

#[tokio::test(start_paused = true)]
async fn a_cancellation_ends_the_whole_response() {
    let service = Service::new([ok("").after(5)]);
    let chat = toolbox([service.tool("w", policy(Effect::Write)), service.tool("r", read())]).conversation();
    let start = tokio::time::Instant::now();
    let (outcomes, ()) = tokio::join!(run_all(&chat, &["w", "r", "w"]), async {
        wait(1).await;
        chat.cancel();
    });
    let ends: Vec<_> = outcomes.iter().map(|outcome| (outcome.error_kind().unwrap(), is_unknown(outcome))).collect();
    assert_eq!(ends, [true, false, false].map(|unknown| (ErrorKind::Cancelled, unknown)));
    assert_eq!((service.runs(), start.elapsed()), (1, seconds(1)));
}

#[tokio::test(start_paused = true)]
async fn the_fourth_identical_failure_is_refused_for_thirty_seconds_adjacent_or_not() {
    let service = Service::new([fail(ErrorKind::NotFound)]);
    let toolbox = toolbox([service.tool("t", read())]);
    let chat = toolbox.conversation();
    for (other, same) in
        [r#"{"id":1,"amount":2}"#, r#"{"amount":2.0, "id":1}"#, r#"{"id":"1","amount":2}"#].into_iter().enumerate()
    {
        assert!(
            !is_looping(&chat.call("t", same).await)
                && !is_looping(&chat.call("t", &format!(r#"{{"id":{other}}}"#)).await)
        );
    }
    let again = async |chat: &Conversation| is_looping(&chat.call("t", r#"{"id":1,"amount":2}"#).await);
    wait(29).await;
    assert_eq!((again(&chat).await, service.runs()), (true, 6));
    assert_eq!(seen(&chat.call("t", r#"{"id":1,"amount":2}"#).await)["retry_after_s"], 1);
    assert!(!again(&toolbox.conversation()).await);
    wait(1).await;
    assert_eq!([again(&chat).await, again(&chat).await], [false, true]);
}

#[tokio::test]
async fn invented_names_and_bad_arguments_count_and_a_successful_write_resets() {
    let service = Service::new([ok("")]);
    let chat = toolbox([service.tool("r", read()), service.tool("w", policy(Effect::Write))]).conversation();
    for (tool, forms) in
        [("nope", ["{}", "{ }"]), ("r", [r#"{"a":1,"b":2}"#, r#"{"b":2,"a":1}"#]), ("r", ["{cut", "{cut"])]
    {
        for round in 0..4 {
            assert_eq!(is_looping(&chat.call(tool, forms[round % 2]).await), round == 3);
        }
        let _ = chat.call("r", "{}").await;
        assert!(is_looping(&chat.call(tool, forms[0]).await), "a read changes nothing");
    }
    let _ = chat.call("w", "{}").await;
    assert!(!is_looping(&chat.call("nope", "{}").await));
}

#[tokio::test]
async fn polling_that_succeeds_stays_legal_and_forgives_its_failures() {
    let chat =
        toolbox([Service::new([down(), down(), ok(""), down(), down(), ok("")]).tool("t", read())]).conversation();
    for _ in 0..50 {
        assert!(!is_looping(&chat.call("t", "{}").await));
    }
}

#[tokio::test]
async fn the_loop_guard_forgets_the_oldest_of_many_failures() {
    let chat = toolbox([]).conversation();
    for (others, is_remembered) in [(255, true), (256, false)] {
        let name = format!("looping{others}");
        for other in (0..3).map(|_| name.clone()).chain((0..others).map(|other| format!("{name}_{other}"))) {
            let _ = chat.call(&other, "{}").await;
        }
        assert_eq!(is_looping(&chat.call(&name, "{}").await), is_remembered);
    }
}

#[tokio::test]
async fn a_call_budget_ends_the_calls() {
    let service = Service::new([ok("")]);
    let outcomes = run_all(&toolbox([service.tool("t", read())]).conversation().call_budget(2), &["t", "t", "t"]).await;
    assert_failed(&outcomes[2], ErrorKind::Rejected);
    assert_eq!(service.runs(), 2);
}

#[tokio::test]
async fn allow_limits_exports_clauses_calls_fallbacks_alternatives_and_suggestions() {
    let (service, admin) = (Service::new([down()]), Service::new([ok("")]));
    let restricted = admin.tool("admin_search", read());
    let open = service.tool("search", Policy { alternatives: vec!["admin_search".into()], ..read() });
    let toolbox = toolbox([open.fallback(restricted.clone()).fallback(service.tool("backup", read())), restricted]);
    let chat = toolbox.conversation().allow(["search"]).allow(["search", "admin_search"]);
    let (failed, suggestion) = (chat.call("search", "{}").await, chat.call("admin_serch", "{}").await);
    for text in [
        &chat.export(Provider::Anthropic).unwrap().to_string(),
        &chat.system_prompt(),
        failed.text(),
        suggestion.text(),
    ] {
        assert!(!text.contains("admin_search"), "{text}");
    }
    assert_failed(&chat.call("admin_search", "{}").await, ErrorKind::UnknownTool);
    assert_eq!((admin.runs(), service.runs()), (0, 2), "a tool that is only a fallback goes with its tool");
}

#[tokio::test(start_paused = true)]
async fn a_privacy_failure_halts_its_conversation_and_no_other() {
    let (slow, leaking) = (Service::new([ok("").after(5)]), Service::new([fail(ErrorKind::Privacy).after(1)]));
    let toolbox = toolbox([slow.tool("slow", read()), leaking.tool("leak", read())]);
    let (chat, other) = (toolbox.conversation(), toolbox.conversation());
    let (mut events, mut others_events) = (chat.events(), other.events());
    let (outcomes, unharmed) = tokio::join!(run_all(&chat, &["slow", "leak"]), other.call("slow", "{}"));
    assert_eq!(
        outcomes.iter().map(|outcome| outcome.error_kind().unwrap()).collect::<Vec<_>>(),
        [ErrorKind::Cancelled, ErrorKind::Privacy]
    );
    assert_failed(&chat.call("slow", "{}").await, ErrorKind::Privacy);
    assert_eq!((chat.is_halted(), other.is_halted(), unharmed.is_ok(), slow.runs()), (true, false, true, 2));
    let breaches = |events| names(events).iter().filter(|name| *name == "privacy_breach").count();
    assert_eq!((breaches(&mut events), breaches(&mut others_events)), (1, 0));
}

#[tokio::test]
async fn a_clone_is_the_same_conversation_until_it_is_given_another_identity() {
    let template =
        toolbox([Service::new([fail(ErrorKind::Privacy)]).tool("leak", read())]).conversation().tenant("acme");
    let (first, second) = (template.clone().user("a"), template.clone().user("b"));
    let _ = first.clone().call("leak", "{}").await;
    assert_eq!(
        [&first, &first.clone().user("a"), &second, &template].map(Conversation::is_halted),
        [true, true, false, false]
    );
}

#[tokio::test]
async fn a_missing_context_is_a_clear_failure() {
    struct Account(&'static str);
    /// Greets.
    #[tool(read)]
    async fn greet(#[context] account: &Account) -> &'static str {
        account.0
    }
    let toolbox = toolbox(tools![greet]);
    assert_eq!(toolbox.conversation().context(Account("a")).call("greet", "{}").await.text(), "a");
    assert_eq!(
        seen(&toolbox.call("greet", "{}").await)["message"],
        "this conversation has no Account, which the tool needs"
    );
}

#[tokio::test(start_paused = true)]
async fn a_write_that_waits_for_an_earlier_one_heeds_its_own_token_and_no_past_cancellation() {
    let service = Service::new([ok("").after(80), ok("")]);
    let (chat, stop) =
        (toolbox([service.tool("w", policy(Effect::Write))]).conversation(), toolwright::CancellationToken::new());
    chat.cancel();
    let write = || Request::new("w", "{}");
    let mut events = chat.events();
    let (outcomes, ()) = tokio::join!(chat.run_all(vec![write(), write().cancel_on(stop.clone()), write()]), async {
        wait(65).await;
        stop.cancel();
        wait(1).await;
        assert_eq!(names(&mut events).iter().filter(|name| *name == "finished").count(), 2);
    });
    assert_failed(&outcomes[1], ErrorKind::Cancelled);
    assert_eq!((outcomes[2].is_ok(), service.starts()), (true, vec![0.0, 80.0]));
}
