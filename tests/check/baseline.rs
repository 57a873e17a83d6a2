//! The baseline as a file that people commit and edit.

use std::fs;

use serde_json::json;
use toolwright::check::{BaselineError, Rule};

use crate::{Scratch, lines, read_tool, taking, toolbox};

#[test]
fn a_missing_baseline_fails_and_is_not_written_unasked() {
    let scratch = Scratch::new();
    let error = scratch.check(&taking(&json!({}))).run().unwrap_err();
    assert!(matches!(error, BaselineError::Missing(_)) && error.to_string().contains("--update"));
    assert!(!scratch.0.exists());
}

#[test]
fn renewing_says_what_changed_and_then_passes() {
    let (scratch, new) = (Scratch::recording(&taking(&json!({"type": "number"}))), taking(&json!({"type": "integer"})));
    assert!(!scratch.check(&new).run().unwrap().passed);
    let renewed = scratch.check(&new).update(true).run().unwrap();
    assert!(renewed.passed);
    assert_eq!(lines(&renewed, Rule::BreakingChange), ["note: t /x: no longer accepts a fraction"]);
    assert_eq!(lines(&scratch.check(&new).run().unwrap(), Rule::BreakingChange), [""; 0]);
}

#[test]
fn the_file_does_not_change_with_prose_or_the_order_of_tools() {
    let written = |names: [&str; 2], prose: &str| {
        let parameters =
            json!({"type": "object", "properties": {"description": {"type": "string", "description": prose}}});
        fs::read_to_string(&Scratch::recording(&toolbox(names.map(|name| read_tool(name, parameters.clone())))).0)
            .unwrap()
    };
    let text = written(["a", "b"], "Before.");
    assert_eq!(text, written(["b", "a"], "After."));
    assert!(text.contains(r#""description": {"#));
}

#[test]
fn a_file_that_an_editor_has_saved_gives_the_same_report() {
    let (scratch, new) = (Scratch::recording(&taking(&json!({"type": "number"}))), taking(&json!({"type": "string"})));
    let (clean, expected) = (fs::read_to_string(&scratch.0).unwrap(), scratch.check(&new).run().unwrap());
    for saved in
        [format!("\u{feff}{clean}"), clean.replace('\n', "\r\n"), format!("{clean}\n\n"), clean.replace("  ", "\t")]
    {
        fs::write(&scratch.0, saved).unwrap();
        assert_eq!(scratch.check(&new).run().unwrap(), expected);
    }
}

#[test]
fn a_broken_file_is_explained_and_never_overwritten() {
    let tool = r#"{"name":"t","effect":"read","parameters":{}}"#;
    let listing = |tools: &str| format!(r#"{{"version":1,"tools":[{tools}]}}"#);
    let cases = [
        (r#"{"name":"my-package"}"#.into(), "missing field `version`"),
        (r#"{"version":2,"tools":{}}"#.into(), "format version 2"),
        (format!("<<<<<<< HEAD\n{}", listing(tool)), "line 1"),
        (listing(&[tool, tool].join(",")), "`t` is listed twice"),
        (listing(&tool.replace("effect", "efect")), "unknown field `efect`"),
        (listing(&tool.replace("{}", r#"{"maximum":"ten"}"#)), "in the parameters of `t`"),
    ];
    for (text, cause) in cases {
        let scratch = Scratch::new();
        fs::write(&scratch.0, &text).unwrap();
        let error = scratch.check(&taking(&json!({}))).update(true).run().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!(fs::read_to_string(&scratch.0).unwrap(), text);
    }
}

#[test]
#[should_panic = "error: t: the tool was removed"]
fn in_a_test_a_failure_panics_with_the_report() {
    Scratch::recording(&taking(&json!({}))).check(&toolbox([read_tool("u", json!({"type": "object"}))])).assert();
}
