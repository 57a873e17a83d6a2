use serde_json::{Value, json};
use toolwright::provider::Stop;
use toolwright::{ErrorKind, Provider, RespondError, Turn};

use crate::support::{MODELS, chat, response, result_ids, results};

async fn turn(provider: Provider, calls: &[(&str, Value)]) -> Turn {
    chat().respond(provider, &response(provider, calls, false)).await.unwrap()
}

#[tokio::test]
async fn every_call_gets_its_result_in_order() {
    let calls = [("double", json!({"n": "2"})), ("lost", json!({})), ("lost", json!({})), ("double", json!({"n": 4}))];
    for provider in MODELS {
        let turn = turn(provider, &calls).await;
        assert_eq!(results(&turn), [Some("4"), None, None, Some("8")], "{provider}");
        assert_eq!(result_ids(&turn.messages), ["c0", "c1", "c2", "c3"].map(Some), "{provider}");
        assert_eq!(turn.notice(), turn.calls[1].outcome.user_message(), "one failure twice is told once");
    }
}

#[tokio::test]
async fn a_failure_is_flagged_as_each_provider_wants() {
    let flags = [
        (Provider::Anthropic, "/content/0/is_error", json!(true)),
        (Provider::Bedrock, "/content/0/toolResult/status", json!("error")),
        (Provider::Gemini, "/parts/0/functionResponse/response/error/error_type", json!("not_found")),
    ];
    for (provider, pointer, flag) in flags {
        assert_eq!(turn(provider, &[("lost", json!({}))]).await.messages[1].pointer(pointer), Some(&flag));
        let fine = turn(provider, &[("double", json!({}))]).await;
        assert_eq!((fine.messages[1].pointer(pointer), fine.notice()), (None, None));
    }
}

#[tokio::test]
async fn the_last_call_of_a_cut_off_response_does_not_run_even_if_it_parses() {
    for provider in MODELS {
        let body = response(provider, &[("double", json!({"n": 1})), ("double", json!({"n": 2}))], true);
        let turn = chat().respond(provider, &body).await.unwrap();
        assert_eq!((results(&turn), turn.stop), (vec![Some("2"), None], Stop::CutOff), "{provider}");
        assert!(turn.calls[1].outcome.text().contains("cut off"));
    }
}

#[tokio::test]
async fn no_call_of_a_refused_or_malformed_response_runs() {
    let stops = [
        (Provider::OpenAiChat, "/choices/0/finish_reason", "content_filter", Stop::Refused),
        (Provider::Anthropic, "/stop_reason", "refusal", Stop::Refused),
        (Provider::Anthropic, "/stop_reason", "schema_enforcement_failed", Stop::Malformed),
        (Provider::Gemini, "/candidates/0/finishReason", "SAFETY", Stop::Refused),
        (Provider::Gemini, "/candidates/0/finishReason", "MALFORMED_FUNCTION_CALL", Stop::Malformed),
        (Provider::Bedrock, "/stopReason", "guardrail_intervened", Stop::Refused),
    ];
    for (provider, pointer, reason, stop) in stops {
        let mut body = response(provider, &[("double", json!({})), ("double", json!({}))], false);
        *body.pointer_mut(pointer).unwrap() = reason.into();
        let turn = chat().respond(provider, &body).await.unwrap();
        assert_eq!((results(&turn), turn.stop), (vec![None, None], stop), "{reason}");
    }
}

#[tokio::test]
async fn broken_arguments_and_names_are_replayed_as_ones_that_a_provider_takes() {
    let calls = [("double", json!(r#"{"n": 1"#)), ("double", json!("{'n': 2,}")), ("functions.double", json!("[]"))];
    for provider in MODELS {
        let turn = turn(provider, &calls).await;
        assert_eq!(results(&turn)[..2], [None, Some("4")], "{provider}");
        let name = if matches!(provider, Provider::Gemini | Provider::Ollama) {
            "functions.double"
        } else {
            "functions_double"
        };
        let mended = [("double", json!({})), ("double", json!({"n": 2})), (name, json!({}))];
        let own = if provider == Provider::OpenAiResponses { 3 } else { 1 };
        assert_eq!(turn.messages[..own], self::turn(provider, &mended).await.messages[..own]);
        assert!(!Value::from(&turn.messages[..own]).to_string().contains("'n'"));
    }
}

#[tokio::test]
async fn missing_and_equal_ids_are_replaced_in_both_the_call_and_its_result() {
    for provider in [Provider::OpenAiChat, Provider::OpenAiResponses, Provider::Anthropic, Provider::Bedrock] {
        let body = response(provider, &[1, 2, 3].map(|n| ("double", json!({"n": n}))), false).to_string();
        let turn = chat().respond_raw(provider, body.replace("c1", "c0").replace(r#""c2""#, "null")).await.unwrap();
        assert_eq!(results(&turn), ["2", "4", "6"].map(Some));
        let history = Value::from(turn.messages.clone()).to_string();
        for id in result_ids(&turn.messages) {
            assert_eq!(history.matches(&format!("\"{}\"", id.unwrap())).count(), 2, "{history}");
        }
    }
}

#[tokio::test]
async fn raw_arguments_keep_their_digits_and_their_repeated_keys() {
    let deep = format!(r#"{{"n":{}{}}}"#, "[".repeat(500), "]".repeat(500));
    let arguments = [r#"{"n":18446744073709551617}"#, r#"{"n":1,"n":2}"#, r#"{"n":1e999}"#, &deep, r#"{"n":1}"#];
    for provider in [Provider::Anthropic, Provider::Gemini, Provider::Bedrock, Provider::Ollama] {
        let body = response(provider, &["@"; 5].map(|hole| ("double", hole)), false).to_string();
        let body = arguments.iter().fold(body, |body, text| body.replacen(r#""@""#, text, 1));
        let turn = chat().respond_raw(provider, format!("\u{feff}{body}\r\n")).await.unwrap();
        assert_eq!(results(&turn), [Some("36893488147419103234"), None, None, None, Some("2")], "{provider}");
        assert_eq!(result_ids(&turn.messages).len(), 5);
    }
}

#[tokio::test]
async fn reasoning_and_signatures_are_replayed_and_are_not_the_persons_text() {
    let call = json!({"name": "double", "args": {"n": 1}});
    let content = json!({"role": "model", "parts": [{"text": "Hm", "thought": true}, {"text": "Hi"}, {"functionCall": call, "thoughtSignature": "s"}]});
    let blocks = json!([{"type": "thinking", "thinking": "Hm", "signature": "s"}, {"type": "text", "text": "Hi"}]);
    let item = json!({"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "s"});
    let said = json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Hi"}]});
    let message = json!({"role": "assistant", "content": "Hi", "reasoning_content": "Hm", "reasoning_details": [{"signature": "s"}]});
    let cases = [
        (Provider::Gemini, json!({"candidates": [{"content": content, "finishReason": "STOP"}]}), content.clone()),
        (
            Provider::Anthropic,
            json!({"content": blocks, "stop_reason": "end_turn"}),
            json!({"role": "assistant", "content": blocks}),
        ),
        (Provider::OpenAiResponses, json!({"output": [item, said], "status": "completed"}), item.clone()),
        (Provider::OpenAiChat, json!({"choices": [{"message": message, "finish_reason": "stop"}]}), message.clone()),
    ];
    for (provider, body, replayed) in cases {
        let turn = chat().respond(provider, &body).await.unwrap();
        assert_eq!((&turn.messages[0], turn.text.as_str(), turn.stop), (&replayed, "Hi", Stop::Finished));
    }
}

#[tokio::test]
async fn nothing_blank_goes_into_a_history() {
    let blank = json!({"content": [{"type": "text", "text": "\n"}], "stop_reason": "end_turn"});
    assert!(chat().respond(Provider::Anthropic, &blank).await.unwrap().messages.is_empty());
    let silent = turn(Provider::Bedrock, &[("silent", json!({}))]).await;
    assert_eq!(silent.messages[1]["content"][0]["toolResult"]["content"], json!([{"text": "\"\""}]));
}

#[tokio::test]
async fn an_image_is_attached_where_each_provider_wants_it_unless_its_type_would_be_refused() {
    let url = "data:image/png;base64,cG5n";
    let places = [
        (Provider::OpenAiChat, "/3/content/1/image_url/url", url),
        (Provider::OpenAiResponses, "/2/output/1/image_url", url),
        (Provider::Anthropic, "/1/content/0/content/1/source/data", "cG5n"),
        (Provider::Gemini, "/1/parts/3/inlineData/data", "cG5n"),
        (Provider::Bedrock, "/1/content/0/toolResult/content/1/image/source/bytes", "cG5n"),
        (Provider::Ollama, "/1/images/0", "cG5n"),
    ];
    for (provider, pointer, image) in places {
        let messages = Value::from(turn(provider, &[("chart", json!({})), ("double", json!({}))]).await.messages);
        assert_eq!(messages.pointer(pointer), Some(&json!(image)), "{messages}");
        assert!(messages.to_string().contains("Image 2 is left out") && !messages.to_string().contains("PHN2"));
    }
}

#[tokio::test]
async fn a_result_that_gemini_would_misread_goes_as_text() {
    for (result, is_text) in [(json!({"a": 1}), false), (json!({"$ref": "#/a"}), true), (json!({"id": u64::MAX}), true)]
    {
        let turn = turn(Provider::Gemini, &[("echo", result.clone())]).await;
        let expected = if is_text { result.to_string().into() } else { result };
        assert_eq!(turn.messages[1]["parts"][0]["functionResponse"]["response"]["output"], expected);
    }
}

#[tokio::test]
async fn a_providers_error_is_passed_on_in_its_own_words() {
    let errors = [
        (Provider::OpenAiChat, json!({"error": {"message": "slow down", "type": "rate_limit_error"}})),
        (Provider::OpenAiChat, json!({"choices": [{"message": {}, "error": {"message": "slow down"}}]})),
        (Provider::OpenAiResponses, json!({"status": "failed", "output": [], "error": {"message": "slow down"}})),
        (Provider::Anthropic, json!({"type": "error", "error": {"type": "overloaded_error", "message": "slow down"}})),
        (Provider::Gemini, json!([{"error": {"code": 429, "message": "slow down"}}])),
        (Provider::Bedrock, json!({"message": "slow down"})),
        (Provider::Ollama, json!({"error": "slow down"})),
    ];
    for (provider, body) in errors {
        let error = chat().respond(provider, &body).await.unwrap_err();
        assert_eq!(error, RespondError::Reported { provider, message: "slow down".into() });
    }
}

#[tokio::test]
async fn another_providers_body_is_named() {
    for (expected, found) in Provider::ALL.into_iter().flat_map(|expected| MODELS.map(|found| (expected, found))) {
        let answer = chat().respond(expected, &response(found, &[("double", json!({}))], false)).await;
        assert_eq!(answer.err(), (expected != found).then_some(RespondError::OtherProvider { expected, found }));
    }
}

#[tokio::test]
async fn a_body_that_is_no_response_gets_a_short_error() {
    let long = format!("\"{}\"", "x".repeat(100_000));
    let bodies: [&[u8]; 9] =
        [b"", b"<html>502</html>", b"{}", b"[]", b"[[],null]", b"null", b"\xff", b"data: {}\n\n", long.as_bytes()];
    for (provider, body) in MODELS.into_iter().flat_map(|provider| bodies.map(|body| (provider, body))) {
        let error = chat().respond_raw(provider, body).await.unwrap_err();
        assert!(matches!(error, RespondError::Unreadable { .. }) && error.to_string().len() < 700, "{error}");
    }
}

#[tokio::test]
async fn a_turn_can_run_on_another_task_and_keeps_to_the_allowed_tools() {
    let body = response(Provider::Anthropic, &[("double", json!({}))], false);
    let task = tokio::spawn(async move { chat().allow(["lost"]).respond(Provider::Anthropic, &body).await });
    assert_eq!(task.await.unwrap().unwrap().calls[0].outcome.error_kind(), Some(ErrorKind::UnknownTool));
}
