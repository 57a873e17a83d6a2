//! The shapes that people write all compile and work, and what only `build()` can see is refused there.
//!
//! What must not compile is in `ui-tests/`.

mod classify;
mod constraints;
mod linking;
mod parameters;
mod places;
mod results;
mod supplied;
mod toolsets;
mod vetting;

use serde_json::Value;
use toolwright::{ErrorKind, Outcome, Tool, Toolbox, ToolboxBuilder};

fn toolbox(tools: impl IntoIterator<Item = Tool>) -> Toolbox {
    Toolbox::builder().tools(tools).build().unwrap()
}

/// What the model reads after a clean success.
#[track_caller]
fn answer(outcome: Outcome) -> String {
    assert!(outcome.is_ok(), "{}", outcome.text());
    outcome.into_text()
}

/// The JSON Pointers of the arguments that were refused.
async fn refused(toolbox: &Toolbox, tool: &str, arguments: &str) -> Vec<String> {
    let outcome = toolbox.call(tool, arguments).await;
    assert_eq!(outcome.error_kind(), Some(ErrorKind::InvalidArguments), "{}", outcome.text());
    let problems = json(&outcome)["problems"].as_array().unwrap().clone();
    problems.iter().map(|problem| problem["path"].as_str().unwrap().to_owned()).collect()
}

fn json(outcome: &Outcome) -> Value {
    serde_json::from_str(outcome.text()).unwrap()
}

fn properties<'a>(toolbox: &'a Toolbox, tool: &str) -> &'a Value {
    &toolbox.tool(tool).unwrap().parameters["properties"]
}

fn names(toolbox: &Toolbox) -> Vec<&str> {
    toolbox.tools().map(|tool| tool.name.as_str()).collect()
}

#[track_caller]
fn assert_unbuildable(builder: ToolboxBuilder, reason: &str) {
    let error = builder.build().expect_err(reason).to_string();
    assert!(error.contains(reason), "{error:?} lacks {reason:?}");
}
