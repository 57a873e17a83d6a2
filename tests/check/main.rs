//! The CI gate for tool definitions.

mod baseline;
mod changes;
mod findings;
mod soundness;

use std::path::PathBuf;

use serde_json::{Value, json};
use toolwright::check::{Check, Report, Rule};
use toolwright::policy::{Effect, Policy};
use toolwright::{Tool, Toolbox};

/// A path for a baseline, whose file is removed at the end.
struct Scratch(PathBuf, #[expect(dead_code)] tempfile::TempDir);

impl Scratch {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self(folder.path().join("tools.json"), folder)
    }

    fn recording(toolbox: &Toolbox) -> Self {
        let scratch = Self::new();
        assert!(scratch.check(toolbox).update(true).run().unwrap().passed);
        scratch
    }

    fn check(&self, toolbox: &Toolbox) -> Check {
        Check::new(toolbox).providers([]).baseline(&self.0)
    }
}

fn toolbox(tools: impl IntoIterator<Item = Tool>) -> Toolbox {
    Toolbox::builder().tools(tools).build().unwrap()
}

fn read_tool(name: &str, parameters: Value) -> Tool {
    Tool::new(name, "A tool.", parameters, async |_: Value| Ok(()))
        .policy(Policy { effect: Effect::Read, ..Policy::default() })
}

/// A toolbox whose one tool `t` has the one parameter `x`.
fn taking(x: &Value) -> Toolbox {
    toolbox([read_tool("t", json!({"type": "object", "properties": {"x": x}, "required": ["x"]}))])
}

fn lines(report: &Report, rule: Rule) -> Vec<String> {
    report.findings.iter().filter(|finding| finding.rule == rule).map(ToString::to_string).collect()
}

fn breaks(old: &Toolbox, new: &Toolbox) -> Vec<String> {
    let report = Scratch::recording(old).check(new).run().unwrap();
    let found = lines(&report, Rule::BreakingChange);
    assert_eq!(report.passed, found.is_empty());
    found.iter().map(|line| line.trim_start_matches("error: ").into()).collect()
}
