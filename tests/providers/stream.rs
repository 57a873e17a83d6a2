use serde_json::{Value, json};
use toolwright::provider::{Accumulator, Stop};
use toolwright::{Provider, RespondError, Turn};

use crate::support::{MODELS, chat, result_ids, results};

fn chunk(delta: &Value) -> Value {
    json!({"choices": [{"index": 0, "delta": delta, "finish_reason": null}]})
}

fn finished() -> Value {
    json!({"choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls"}]})
}

/// A response that thinks "Hm", says "Olá" and doubles 12. Its last event has the stop reason.
pub fn events(provider: Provider) -> Vec<Value> {
    let (start, end) = (r#"{"n":1"#, "2}");
    match provider {
        Provider::OpenAiChat => vec![
            chunk(&json!({"role": "assistant", "content": null, "reasoning_content": "H"})),
            chunk(&json!({"content": "Ol", "reasoning_content": "m"})),
            chunk(
                &json!({"content": "á", "tool_calls": [{"index": 0, "id": "c0", "function": {"name": "double", "arguments": ""}}]}),
            ),
            chunk(&json!({"tool_calls": [{"index": 0, "function": {"arguments": start}}]})),
            chunk(&json!({"tool_calls": [{"index": 0, "function": {"arguments": end}}]})),
            finished(),
        ],
        Provider::OpenAiResponses => {
            let event = |kind, index: u8, key: &str, value| json!({"type": format!("response.{kind}"), "output_index": index, key: value});
            let call =
                |arguments| json!({"type": "function_call", "call_id": "c0", "name": "double", "arguments": arguments});
            vec![
                event(
                    "output_item.done",
                    0,
                    "item",
                    json!({"type": "reasoning", "id": "r", "summary": [], "encrypted_content": "Hm"}),
                ),
                event(
                    "output_item.added",
                    1,
                    "item",
                    json!({"type": "message", "id": "m", "status": "in_progress", "role": "assistant", "content": []}),
                ),
                event("content_part.added", 1, "part", json!({"type": "output_text", "text": "", "annotations": []})),
                event("output_text.delta", 1, "delta", json!("Olá")),
                event("output_item.added", 2, "item", call("")),
                event("function_call_arguments.delta", 2, "delta", json!(start)),
                event("output_item.done", 2, "item", call(r#"{"n":12}"#)),
                json!({"type": "response.completed", "response": {"status": "completed", "output": [], "error": null}}),
            ]
        }
        Provider::Anthropic => {
            let open =
                |index: u8, block| json!({"type": "content_block_start", "index": index, "content_block": block});
            let more = |index: u8, key: &str, piece| json!({"type": "content_block_delta", "index": index, "delta": {"type": "_delta", key: piece}});
            vec![
                json!({"type": "message_start", "message": {"role": "assistant", "content": [], "stop_reason": null}}),
                open(0, json!({"type": "thinking", "thinking": "", "signature": ""})),
                more(0, "thinking", "Hm"),
                more(0, "signature", "s"),
                json!({"type": "ping"}),
                open(1, json!({"type": "text", "text": ""})),
                more(1, "text", "Olá"),
                open(2, json!({"type": "tool_use", "id": "c0", "name": "double", "input": {}})),
                more(2, "partial_json", start),
                more(2, "partial_json", end),
                json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 9}}),
            ]
        }
        Provider::Bedrock => {
            let more = |index: u8, delta| json!({"contentBlockDelta": {"contentBlockIndex": index, "delta": delta}});
            vec![
                json!({"messageStart": {"role": "assistant"}}),
                more(0, json!({"reasoningContent": {"text": "Hm"}})),
                more(0, json!({"reasoningContent": {"signature": "s"}})),
                more(1, json!({"text": "Olá"})),
                json!({"contentBlockStart": {"contentBlockIndex": 2, "start": {"toolUse": {"toolUseId": "c0", "name": "double"}}}}),
                more(2, json!({"toolUse": {"input": start}})),
                more(2, json!({"toolUse": {"input": end}})),
                json!({"messageStop": {"stopReason": "tool_use"}}),
            ]
        }
        Provider::Gemini => {
            let call =
                json!({"functionCall": {"id": "c0", "name": "double", "args": {"n": 12}}, "thoughtSignature": "c2ln"});
            let parts = [json!({"text": "Hm", "thought": true}), json!({"text": "Ol"}), json!({"text": "á"}), call];
            let events = parts.map(|part| json!({"candidates": [{"content": {"role": "model", "parts": [part]}}]}));
            [&events[..], &[json!({"candidates": [{"content": {"parts": [{"text": ""}]}, "finishReason": "STOP"}]})]]
                .concat()
        }
        _ => vec![
            json!({"message": {"role": "assistant", "content": "Ol", "thinking": "Hm"}, "done": false}),
            json!({"message": {"role": "assistant", "content": "á"}, "done": false}),
            json!({"message": {"tool_calls": [{"id": "c0", "function": {"name": "double", "arguments": {"n": 12}}}]}, "done": false}),
            json!({"message": {"role": "assistant", "content": ""}, "done": true, "done_reason": "stop"}),
        ],
    }
}

pub async fn turn(provider: Provider, events: &[Value]) -> Turn {
    let mut stream = Accumulator::new(provider);
    let text: String = events.iter().map(|event| stream.push(event).unwrap()).collect();
    let turn = chat().respond(provider, &stream.finish().unwrap()).await.unwrap();
    assert_eq!(text, turn.text, "{provider}");
    turn
}

#[tokio::test]
async fn a_stream_gives_its_text_its_reasoning_and_its_calls() {
    for provider in MODELS {
        let turn = turn(provider, &events(provider)).await;
        assert_eq!(
            (turn.text.as_str(), results(&turn), turn.stop),
            ("Olá", vec![Some("24")], Stop::Finished),
            "{provider}"
        );
        assert_eq!(result_ids(&turn.messages), [Some("c0")]);
        assert!(turn.messages[0].to_string().contains(r#""Hm""#), "{provider}");
    }
}

#[tokio::test]
async fn wherever_a_stream_breaks_off_its_last_call_does_not_run() {
    for provider in MODELS {
        let events = events(provider);
        for length in 1..events.len() {
            let turn = turn(provider, &events[..length]).await;
            assert!(turn.stop == Stop::CutOff && results(&turn).iter().all(Option::is_none), "{provider} {length}");
            assert_eq!(result_ids(&turn.messages).len(), turn.calls.len());
        }
    }
}

#[tokio::test]
async fn bytes_may_be_cut_anywhere_and_framed_in_any_usual_way() {
    for provider in MODELS {
        let expected = turn(provider, &events(provider)).await.messages;
        let framed = |frame: fn(&Value) -> String| events(provider).iter().map(frame).collect::<String>();
        let bodies = [
            framed(|event| format!("event: x\ndata: {event}\n\n")) + "data: [DONE]\n\n",
            format!("\u{feff}{}", framed(|event| format!(": alive\r\n\r\ndata:{event}\r\n\r\n"))),
            framed(|event| format!("data: {event:#}").replace('\n', "\ndata: ") + "\n\n"),
            framed(|event| format!("{event}\n")).trim_end().into(),
            framed(|event| format!("{event}\n")) + "data: {\"cut",
        ];
        for (body, size) in bodies.iter().flat_map(|body| [1, 7, 10_000].map(|size| (body, size))) {
            let mut stream = Accumulator::new(provider);
            let text: String = body.as_bytes().chunks(size).map(|bytes| stream.push_bytes(bytes).unwrap()).collect();
            let turn = chat().respond(provider, &stream.finish().unwrap()).await.unwrap();
            assert_eq!((&turn.messages, text.as_str()), (&expected, "Olá"), "{body}");
        }
    }
}

#[tokio::test]
async fn calls_are_told_apart_however_a_service_numbers_them() {
    let piece = |index: Option<u8>, id: Option<&str>, name: Option<&str>, arguments: &str| {
        chunk(&json!({"tool_calls": [{"index": index, "id": id, "function": {"name": name, "arguments": arguments}}]}))
    };
    let (name, a, b, one, two) = (Some("double"), Some("a"), Some("b"), r#"{"n":1}"#, r#"{"n":2}"#);
    let streams = [
        vec![piece(Some(0), a, name, "{"), piece(Some(1), b, name, two), piece(Some(0), None, None, &one[1..])],
        vec![piece(Some(0), a, name, one), piece(Some(0), b, name, two)],
        vec![piece(None, None, name, one), piece(None, None, name, two)],
        vec![piece(Some(0), a, name, "{"), piece(Some(0), a, name, &one[1..]), piece(Some(9), a, name, two)],
    ];
    for mut events in streams {
        events.push(finished());
        assert_eq!(results(&turn(Provider::OpenAiChat, &events).await), [Some("2"), Some("4")], "{events:?}");
    }
}

#[tokio::test]
async fn a_repeated_key_in_streamed_input_is_still_seen() {
    for provider in [Provider::Anthropic, Provider::Bedrock] {
        let events = Value::from(events(provider)).to_string().replace(r#""2}""#, r#"",\"n\":2}""#);
        assert_eq!(results(&turn(provider, &serde_json::from_str::<Vec<_>>(&events).unwrap()).await), [None]);
    }
}

#[test]
fn an_error_in_a_stream_or_in_its_place_leaves_no_response() {
    let error = json!({"type": "error", "error": {"message": "overloaded"}});
    let reported = RespondError::Reported { provider: Provider::Anthropic, message: "overloaded".into() };
    for body in [format!("data: {}\n\ndata: {error}\n\n", events(Provider::Anthropic)[0]), format!("{error:#}")] {
        let mut stream = Accumulator::new(Provider::Anthropic);
        let _ = stream.push_bytes(body);
        assert_eq!(stream.finish(), Err(reported.clone()));
    }
}

#[test]
fn another_providers_stream_is_an_error() {
    for (expected, found) in Provider::ALL.into_iter().flat_map(|expected| MODELS.map(|found| (expected, found))) {
        let mut stream = Accumulator::new(expected);
        events(found).iter().for_each(|event| drop(stream.push(event)));
        assert_eq!(stream.finish().is_ok(), expected == found, "{expected} {found}");
    }
}

/// Swaps one value somewhere in `value` for one of another type.
fn garble(value: &mut Value, random: &mut fastrand::Rng) {
    let inner = match value {
        Value::Object(fields) => random.choice(fields.values_mut()),
        Value::Array(items) => random.choice(items.iter_mut()),
        _ => None,
    };
    match inner.filter(|_| random.u8(..5) > 0) {
        Some(inner) => garble(inner, random),
        None => *value = random.choice([json!(null), json!(7), json!("x"), json!([]), json!([1]), json!({})]).unwrap(),
    }
}

#[tokio::test]
async fn garbled_events_and_responses_give_an_error_or_a_result_for_each_call() {
    let (mut random, chat) = (fastrand::Rng::with_seed(4), chat());
    for provider in MODELS.into_iter().cycle().take(3_000) {
        let mut events = events(provider);
        (0..2).for_each(|_| garble(random.choice(&mut events).unwrap(), &mut random));
        let mut stream = Accumulator::new(provider);
        events.iter().for_each(|event| drop(stream.push(event)));
        let Ok(mut body) = stream.finish() else { continue };
        garble(&mut body, &mut random);
        if let Ok(turn) = chat.respond(provider, &body).await {
            assert_eq!(result_ids(&turn.messages).len(), turn.calls.len(), "{body}");
        }
    }
}
