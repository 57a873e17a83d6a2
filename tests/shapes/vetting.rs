//! What `build()` refuses of tools that are defined or tuned at run time.

use std::io;
use std::net::TcpListener;
use std::time::Duration;

use serde_json::{Value, json};
use toolwright::policy::{Breaker, Effect, Policy, Rate, Retry, Stale, Threshold};
use toolwright::wording::Phrase;
use toolwright::{ErrorKind, Fallback, Language, Tool, Toolbox, ToolboxBuilder};

use crate::{answer, assert_unbuildable, refused, toolbox};

const SECOND: Duration = Duration::from_secs(1);

fn with_schema(name: &str, schema: Value) -> Tool {
    Tool::new(name, "Gives its arguments back.", schema, |arguments: Value| async { Ok(arguments) })
}

fn named(name: &str) -> Tool {
    let properties = json!({ "id": { "type": "integer" }, "note": { "type": "string" } });
    with_schema(name, json!({ "type": "object", "properties": properties, "required": ["id"] }))
}

fn with_effect(name: &str, effect: Effect) -> Tool {
    named(name).policy(Policy { effect, ..Policy::default() })
}

fn only(tool: Tool) -> ToolboxBuilder {
    Toolbox::builder().tool(tool)
}

fn breaker() -> Breaker {
    Breaker::after(Rate::per_minute(5))
}

#[tokio::test]
async fn a_run_time_tool_is_held_to_its_schema() {
    let toolbox = toolbox([named("echo")]);
    assert_eq!(answer(toolbox.call("echo", r#"{"id":1}"#).await), r#"{"id":1}"#);
    assert_eq!(refused(&toolbox, "echo", r#"{"id":1.5}"#).await, ["/id"]);
}

#[test]
fn a_conflicting_policy_is_refused_whether_given_or_tuned() {
    type Change = fn(&mut Policy);
    let conflicts: &[(&str, &[Change])] = &[
        (
            "is zero",
            &[
                |policy| policy.timeout = Duration::ZERO,
                |policy| policy.deadline = Some(Duration::ZERO),
                |policy| policy.retry.base = Duration::ZERO,
                |policy| policy.concurrency = Some(0),
                |policy| policy.max_output = 0,
                |policy| policy.rate = Some(Rate::per_second(0)),
                |policy| policy.rate = Some(Rate { count: 1, per: Duration::ZERO }),
                |policy| policy.stale = Some(Stale::max_age(Duration::ZERO)),
                |policy| policy.breaker = Some(Breaker::after(Rate::per_minute(0))),
                |policy| policy.breaker = Some(Breaker { probes: 0, ..breaker() }),
                |policy| policy.breaker = Some(Breaker { open: Duration::ZERO, ..breaker() }),
            ],
        ),
        ("over ten years", &[|policy| policy.timeout = Duration::MAX, |policy| policy.retry.cap = Duration::MAX]),
        (
            "more than 100%",
            &[|policy| policy.breaker = Some(Breaker::after(Threshold::Percent { percent: 101, per: SECOND }))],
        ),
        ("`base` is above its `cap`", &[|policy| policy.retry.cap = SECOND / 2]),
        ("`timeout` is above `deadline`", &[|policy| (policy.timeout, policy.deadline) = (SECOND * 2, Some(SECOND))]),
        (
            "a `critical` tool has no",
            &[
                |policy| (policy.critical, policy.stale) = (true, Some(Stale::max_age(SECOND))),
                |policy| (policy.critical, policy.alternatives) = (true, vec!["other".into()]),
            ],
        ),
        (
            "a write that never ran",
            &[
                |policy| (policy.effect, policy.stale) = (Effect::Write, Some(Stale::max_age(SECOND))),
                |policy| (policy.effect, policy.stale) = (Effect::Idempotent, Some(Stale::max_age(SECOND))),
            ],
        ),
        (
            "without `approval`",
            &[|policy| {
                (policy.approval, policy.stale) = (true, Some(Stale { refresh: true, ..Stale::max_age(SECOND) }))
            }],
        ),
        ("guard writes", &[|policy| (policy.effect, policy.once_per) = (Effect::Read, vec!["id".into()])]),
        ("state `read`, `idempotent` or `write`", &[|policy| policy.retry = Retry::times(1)]),
        ("give the builder an `approver`", &[|policy| policy.approval = true]),
        ("`order` is not one of its parameters", &[|policy| policy.once_per = vec!["order".into()]]),
        ("leave `note` out would count as one", &[|policy| policy.once_per = vec!["note".into()]]),
        ("there is no tool `othr`; did you mean `other`?", &[|policy| policy.alternatives = vec!["othr".into()]]),
        ("must be another tool", &[|policy| policy.alternatives = vec!["sendMail".into()]]),
    ];
    for (reason, change) in conflicts.iter().flat_map(|(reason, changes)| changes.iter().map(move |one| (reason, *one)))
    {
        let mut policy = Policy::default();
        change(&mut policy);
        assert_unbuildable(only(named("sendMail").policy(policy)).tool(named("other")), reason);
        assert_unbuildable(only(named("sendMail")).tool(named("other")).tune("sendMail", change), reason);
    }
}

#[test]
fn a_deadline_may_be_below_the_default_timeout() {
    let toolbox = only(named("echo")).tune("echo", |policy| policy.deadline = Some(SECOND)).build().unwrap();
    assert_eq!(toolbox.tool("echo").unwrap().policy.worst_case(), SECOND);
}

#[test]
fn a_tool_needs_a_portable_name_and_a_description() {
    for name in ["", "a.b", "a b", "1st", "größe", &"a".repeat(65)] {
        assert_unbuildable(only(named(name)), "some providers refuse this name");
    }
    assert!(only(named(&format!("_-{}", "a".repeat(62)))).build().is_ok());
    let undescribed = Tool::new("echo", " ", json!({ "type": "object" }), |_: Value| async { Ok(()) });
    assert_unbuildable(only(undescribed), "needs a description");
    assert_unbuildable(only(named("echo").secret("key")), "`key` is not one of its parameters");
}

#[test]
fn links_must_agree_with_the_policy() {
    let critical = || named("dose").policy(Policy { critical: true, ..Policy::default() });
    assert_unbuildable(only(critical().fallback(named("backup"))), "a `critical` tool has no");
    assert_unbuildable(only(critical().optional_fields(["note"])), "a `critical` tool has no");
    assert_unbuildable(only(with_effect("look", Effect::Read).reconcile(named("status"))), "guard writes");
    assert_unbuildable(only(named("refund").fallback(named("backup"))), "state `read`, `idempotent` or `write`");
    for kind in [ErrorKind::Privacy, ErrorKind::Cancelled] {
        assert_unbuildable(
            only(named("look").fallback(Fallback::new(named("backup")).on([kind]))),
            "remove it from `on`",
        );
    }
    let hidden = Policy { alternatives: vec!["backup".into()], ..Policy::default() };
    assert_unbuildable(only(named("look").policy(hidden).fallback(named("backup"))), "that the model can call");
}

#[test]
fn only_a_write_may_fall_back_to_a_write() {
    for write in [with_effect("backup", Effect::Write), with_effect("backup", Effect::Idempotent), named("send_it")] {
        assert_unbuildable(only(named("look").fallback(write.clone())), "is a write");
        assert_unbuildable(only(named("pay").reconcile(write.clone())), "is a write");
        assert!(only(with_effect("pay", Effect::Write).fallback(write)).build().is_ok());
    }
}

#[test]
fn a_linked_tool_must_run_on_the_first_tools_arguments() {
    let needing = |name: &str, ty: &str| {
        with_schema("backup", json!({ "type": "object", "properties": { name: { "type": ty } }, "required": [name] }))
    };
    assert_unbuildable(only(named("look").fallback(needing("day", "string"))), "fallback `backup` needs `day`");
    assert_unbuildable(only(named("look").fallback(needing("note", "string"))), "does not always have");
    assert_unbuildable(only(named("pay").reconcile(needing("id", "string"))), "takes `id` as another type");
    assert!(only(named("look").fallback(needing("id", "number"))).build().is_ok());
}

#[test]
fn fallbacks_must_not_lead_back() {
    let look = named("look");
    assert_unbuildable(only(look.clone().fallback(look.clone())), "lead back to it");
    let round = named("second").fallback(named("third").fallback(look.clone()));
    assert_unbuildable(only(look.fallback(round)), "lead back to it");
}

#[test]
fn one_name_is_one_tool() {
    assert_unbuildable(only(named("echo")).tool(named("echo")), "two tools are named `echo`");
    assert_unbuildable(only(named("look").fallback(named("echo"))).tool(named("echo")), "two tools are named `echo`");
    let shared = named("echo");
    assert_eq!(crate::names(&toolbox([named("look").fallback(shared.clone()), shared])), ["look", "echo"]);
}

#[test]
fn the_breakers_of_a_group_must_be_the_same() {
    let grouped = |name, probes| {
        let breaker = Breaker { group: Some("search".into()), probes, ..breaker() };
        named(name).policy(Policy { breaker: Some(breaker), ..Policy::default() })
    };
    assert_unbuildable(only(grouped("one", 1)).tool(grouped("two", 2)), "differs from the first in the group `search`");
    assert!(only(grouped("one", 1)).tool(grouped("two", 1)).build().is_ok());
}

#[test]
fn settings_are_checked() {
    for depth in [0, 128] {
        assert_unbuildable(Toolbox::builder().max_argument_depth(depth), "must be from 1 to 127");
    }
    let stray = Toolbox::builder().wording(Language::default(), Phrase::PersonMissing, "No {feilds}.");
    assert_unbuildable(stray, "has no placeholder {feilds}");
}

#[test]
fn a_schema_must_be_usable() {
    let of = |property: Value| json!({ "type": "object", "properties": { "a": property } });
    let circular = json!({ "$ref": "#/$defs/a", "$defs": { "a": { "$ref": "#/$defs/a" } } });
    for (schema, reason) in [
        (json!({ "type": "string" }), "must be an object"),
        (of(json!({ "$ref": "#/$defs/absent" })), "which is not in the schema"),
        (circular, "in terms of itself alone"),
        (of(json!({ "type": "text" })), "not valid"),
        (of(json!({ "type": "string", "pattern": "[" })), "not valid"),
    ] {
        assert_unbuildable(only(with_schema("echo", schema)), reason);
    }
}

#[test]
fn a_remote_reference_is_refused_and_nothing_is_fetched() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let url = format!("http://{}/schema.json", listener.local_addr().unwrap());
    for schema in [
        json!({ "$ref": url }),
        json!({ "type": "object", "properties": { "a": { "items": { "$ref": format!("{url}#/a") } } } }),
        json!({ "$id": url, "type": "object", "properties": { "a": { "$ref": "beside.json" } } }),
    ] {
        assert_unbuildable(only(with_schema("echo", schema)), "points outside the schema");
    }
    assert_eq!(listener.accept().unwrap_err().kind(), io::ErrorKind::WouldBlock);
}
