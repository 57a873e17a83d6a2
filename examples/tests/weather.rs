//! The command line, run as a user would.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

struct Ran {
    code: i32,
    stdout: String,
    stderr: String,
}

fn run(program: &str, arguments: &[&str], input: &str) -> Ran {
    let pipe = Stdio::piped;
    let mut child = Command::new(program).args(arguments).stdin(pipe()).stdout(pipe()).stderr(pipe()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

fn weather(arguments: &[&str]) -> Ran {
    run(env!("CARGO_BIN_EXE_weather"), arguments, "")
}

#[test]
fn list_schema_and_prompt_describe_the_tools() {
    assert!(
        weather(&["list"])
            .stdout
            .contains("retry 3, timeout 1m, breaker 5/min, fallback [backup_weather], optional_fields [forecast]")
    );
    let schema: Value = serde_json::from_str(&weather(&["schema", "--provider", "openai-chat"]).stdout).unwrap();
    assert_eq!(schema[0]["function"]["parameters"]["required"][0], "city");
    assert!(weather(&["prompt", "--lang", "zh"]).stdout.starts_with("## 工具失败时的处理"));
    assert_eq!(weather(&["schema", "--provider", "nobody"]).code, 2);
}

#[test]
fn call_prints_the_models_text_and_exits_with_one_on_a_failure() {
    let partial = run(env!("CARGO_BIN_EXE_weather"), &["call", "weather", "-"], "\u{feff}{\"city\":\"Porto\"}\r\n");
    assert!(
        partial.code == 0
            && partial.stdout.contains("forecast_error")
            && partial.stderr.contains("Missing from this answer")
    );
    let failed = weather(&["call", "weather", r#"{"city":"Atlantis"}"#]);
    assert_eq!(
        (failed.code, &serde_json::from_str::<Value>(&failed.stdout).unwrap()["error_type"]),
        (1, &"not_found".into())
    );
    assert!(!format!("{}{}", failed.stdout, failed.stderr).contains("demo-key"));
}
