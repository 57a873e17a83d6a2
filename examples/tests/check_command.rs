//! The `check` command, through the weather program.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

fn check(arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_weather")).arg("check").args(arguments).output().unwrap()
}

#[test]
fn the_exit_code_tells_a_pass_from_a_failure_from_an_unusable_baseline() {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("weather-{}.json", std::process::id()));
    let file = path.to_str().unwrap();
    assert_eq!(check(&["--baseline", file]).status.code(), Some(2));
    assert_eq!(check(&["--baseline", file, "--update"]).status.code(), Some(0));
    assert_eq!(check(&["--baseline", file, "--provider", "anthropic,mcp"]).status.code(), Some(0));
    assert_eq!(check(&["--max-duration", "1s", "--deny-warnings"]).status.code(), Some(1));

    std::fs::write(&path, std::fs::read_to_string(&path).unwrap().replace(": 14", ": 30")).unwrap();
    let failed = check(&["--baseline", file, "--json"]);
    std::fs::remove_file(&path).unwrap();
    let report: Value = serde_json::from_slice(&failed.stdout).unwrap();
    assert_eq!((failed.status.code(), &report["passed"]), (Some(1), &Value::Bool(false)));
    let expected = r#"{"severity":"error","rule":"breaking_change","tool":"weather","path":"/days","message":"its maximum went from 30 to 14"}"#;
    assert_eq!(report["findings"][0].to_string(), expected);
}
