//! Links between `#[tool]` functions: those that must compile, and those that only `build()` can judge.

use schemars::JsonSchema;
use serde::Deserialize;
use toolwright::{ErrorKind, ToolError, Toolbox, tool, tools};

use crate::{assert_unbuildable, json, names, toolbox};

/// Fails.
#[tool(read, fallback = ["narrower", widest])]
async fn first(#[arg(rename = "city")] _town: &str, #[arg(default = 3)] _days: u8) -> Result<(), ToolError> {
    Err(ErrorKind::Unavailable.into())
}

/// Fails too.
#[tool(read, fallback = [widest], alternatives = [first])]
async fn narrower(#[arg(rename = "city")] _town: String) -> Result<(), ToolError> {
    Err(ErrorKind::Unavailable.into())
}

/// Answers.
#[tool(read, alternatives = ["first"])]
async fn widest(unit: Option<char>, #[arg(default = 9)] _days: u8, city: Option<String>) -> String {
    format!("{city:?} {_days} {unit:?}")
}

#[tokio::test]
async fn a_fallback_may_take_fewer_parameters_optional_ones_and_in_any_order() {
    let toolbox = toolbox(tools![first]);
    assert_eq!(names(&toolbox), ["first"]);
    let outcome = toolbox.call("first", r#"{"city":"Faro"}"#).await;
    assert_eq!(json(&outcome)["result"], r#"Some("Faro") 3 None"#);
}

#[derive(Deserialize, JsonSchema)]
struct Place {
    _city: u32,
}

#[test]
fn flattened_parameters_are_compared_when_the_toolbox_is_built() {
    /// Takes a number.
    #[tool(read)]
    async fn by_number(#[arg(flatten)] _place: Place) {}
    /// Takes a text.
    #[tool(read, fallback = [by_number])]
    async fn by_text(_city: String) {}
    /// Takes nothing.
    #[tool(read, fallback = [by_number])]
    async fn anywhere() {}
    assert_unbuildable(Toolbox::builder().tools(tools![by_text]), "`by_number` takes `_city` as another type");
    assert_unbuildable(Toolbox::builder().tools(tools![anywhere]), "`by_number` needs `_city`");
}

#[test]
fn a_secret_default_cannot_be_handed_to_a_fallback() {
    /// Takes a key.
    #[tool(read)]
    async fn backup(_key: String) {}
    /// Has a key.
    #[tool(read, fallback = [backup])]
    async fn keyed(#[arg(secret, default = "k")] _key: String) {}
    assert_unbuildable(Toolbox::builder().tools(tools![keyed]), "cannot be given the default of `_key`");
}

#[test]
fn a_hidden_fallback_needs_its_state_too() {
    /// Needs a count.
    #[tool(read)]
    async fn backup(#[state] _count: &u32) {}
    /// Needs nothing.
    #[tool(read, fallback = [backup])]
    async fn plain() {}
    assert_unbuildable(Toolbox::builder().tools(tools![plain]), "the tool `backup` needs state of type `u32`");
}

#[test]
fn a_tuned_policy_is_checked_with_its_links() {
    let tuned =
        |name, change: fn(&mut toolwright::policy::Policy)| Toolbox::builder().tools(tools![first]).tune(name, change);
    assert_unbuildable(tuned("first", |policy| policy.critical = true), "a `critical` tool has no fallback");
    assert_unbuildable(
        tuned("widest", |policy| policy.effect = toolwright::policy::Effect::Write),
        "`widest` is a write",
    );
    assert_unbuildable(tuned("frist", |_| ()), "there is no tool `frist`; did you mean `first`?");
}
