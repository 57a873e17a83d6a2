use serde_json::json;
use toolwright::{Language, Provider, Turn};

use crate::support::{chat, results};

async fn turn(text: &str) -> Turn {
    chat().respond(Provider::Json, text).await.unwrap()
}

#[test]
fn the_prompt_has_the_form_of_a_call_and_each_allowed_tool() {
    let prompt = chat().allow(["double"]).json_mode_prompt().unwrap();
    assert!(prompt.contains(r#"{"tool_name":"<name>","parameters":{..}}"#), "{prompt}");
    assert!(prompt.contains(r#"{"name":"double","description":"Doubles a number.""#) && !prompt.contains("lost"));
    assert!(chat().language(Language::Chinese).json_mode_prompt().unwrap().starts_with("## 工具"));
}

#[tokio::test]
async fn a_call_is_read_as_text_or_value_alone_or_in_a_list() {
    let call = json!({"tool_name": "double", "parameters": {"n": 2}});
    for text in [call.to_string(), format!("[{call}]"), format!("```json\r\n{call:#}\r\n```\r\n")] {
        let turn = turn(&text).await;
        let result = json!({"role": "user", "content": r#"{"tool_name":"double","result":4}"#});
        assert_eq!(turn.messages, [json!({"role": "assistant", "content": text}), result]);
    }
    let both = chat().respond(Provider::Json, &json!([call, {"tool_name": "double"}])).await.unwrap();
    assert_eq!(results(&both), [Some("4"), Some("0")]);
}

#[tokio::test]
async fn other_text_is_the_answer() {
    for (text, answer) in [(r#"{"answer":"Four."}"#, "Four."), ("Four.", "Four."), (r#"{"sum":4}"#, r#"{"sum":4}"#)] {
        let turn = turn(text).await;
        assert_eq!((turn.text.as_str(), turn.calls.len(), turn.messages.len()), (answer, 0, 1));
    }
}

#[tokio::test]
async fn a_broken_call_is_refused_and_not_taken_for_an_answer() {
    let broken = [
        r#"{"tool_name":"double","parameters":{"n":2"#,
        r#"{"tool_name":"double","n":2}"#,
        r#"{"tool_name":"echo","n":2}"#,
        r#"{"tool_name":"double","parameters":{"n":1,"n":2}}"#,
        "```json\n{\"tool_name\":\"double\",\"parameters\":{\"n\":1,\"n\":2}}\n```",
        r#"I could send {"tool_name":"double","parameters":{"n":2}} now."#,
    ];
    for text in broken {
        assert_eq!(results(&turn(text).await), [None], "{text}");
    }
    let chatty = turn(r#"{"tool_name":"double","parameters":{"n":2},"thought":"easy"}"#).await;
    assert!(chatty.calls[0].outcome.text().contains("/thought"), "{chatty:?}");
}
