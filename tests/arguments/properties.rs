//! Seeded property tests of both paths and of the loose reader.

use fastrand::Rng;
use serde_json::Value;
use toolwright::details::{RepairKind, read_loosely};
use toolwright::{Tool, Toolbox, tools};

use crate::book::{book, cases};
use crate::generate::Generator;
use crate::given_schemas::{given, table, with_parameter};
use crate::types::echo;
use crate::{toolbox, verdict};

/// Each tool in a toolbox of its own, with arguments for it. The typed ones also stand as run-time tools, which
/// take any value that the check lets through, so that serde cannot cover for it.
fn subjects() -> Vec<(Toolbox, String, Vec<Value>)> {
    let typed: Vec<Tool> = tools![echo, book].into_iter().collect();
    let untyped: Vec<_> = toolbox(typed.clone()).tools().map(|tool| given(tool.parameters.clone())).collect();
    let large = typed.into_iter().chain(untyped).map(|tool| (tool, 2_500));
    let subjects = large.chain(table().into_iter().map(|(schema, ..)| (with_parameter(&schema), 150))).zip(1..);
    subjects
        .map(|((tool, count), seed)| {
            let toolbox = toolbox([tool]);
            let info = toolbox.tools().next().unwrap().clone();
            let mut generator = Generator { random: Rng::with_seed(seed), root: &info.parameters, slip: 12 };
            (toolbox, info.name.clone(), (0..count).map(|_| generator.fitting(&info.parameters, 6)).collect())
        })
        .collect()
}

#[tokio::test]
async fn arguments_run_unrepaired_only_if_jsonschema_accepts_them_and_valid_ones_are_left_alone() {
    let (mut clean, mut repaired, mut refused) = (0, 0, 0);
    for (toolbox, name, samples) in subjects() {
        let judge = jsonschema::options()
            .should_validate_formats(true)
            .build(&toolbox.tool(&name).unwrap().parameters)
            .unwrap();
        for arguments in samples {
            let (outcome, is_valid) = (toolbox.call_value(&name, &arguments).await, judge.is_valid(&arguments));
            if outcome.is_failed() {
                // A Rust type has limits that its schema leaves unsaid.
                let is_past_its_type =
                    ["at most", "exactly", "not accepted", "/small"].iter().any(|sign| outcome.text().contains(sign));
                assert!(!is_valid || is_past_its_type, "{arguments} is valid: {}", outcome.text());
                refused += 1;
            } else if outcome.repairs().is_empty() {
                assert!(is_valid, "{arguments} ran");
                clean += 1;
            } else {
                // To JSON Schema 3.0 is an integer already, and only its spelling changes.
                let is_whole_float = |path: &str| arguments.pointer(path).is_some_and(Value::is_f64);
                assert!(
                    !is_valid || outcome.repairs().iter().all(|repair| is_whole_float(&repair.path)),
                    "{arguments} was changed"
                );
                repaired += 1;
            }
        }
    }
    assert!(
        clean > 3_000 && repaired > 150 && refused > 3_000,
        "{clean} clean, {repaired} repaired, {refused} refused"
    );
}

#[tokio::test]
async fn both_paths_give_one_result_and_repair_is_idempotent() {
    for (toolbox, name, samples) in subjects() {
        for arguments in samples {
            let outcome = toolbox.call_value(&name, &arguments).await;
            // Fences force the full path.
            let fenced = toolbox.call(&name, &format!("```\n{arguments:#}\n```")).await;
            assert_eq!(verdict(&fenced), verdict(&outcome), "{arguments}");
            assert!(
                fenced
                    .repairs()
                    .iter()
                    .filter(|repair| repair.kind != RepairKind::Syntax)
                    .eq(outcome.repairs().iter().filter(|repair| repair.kind != RepairKind::Syntax))
            );
            if outcome.is_ok() && name == "t" {
                let again = toolbox.call(&name, outcome.text()).await;
                assert_eq!((again.text(), again.repairs()), (outcome.text(), &[][..]), "{arguments}");
            }
        }
    }
}

#[tokio::test]
async fn no_proper_prefix_of_an_argument_object_runs_a_tool() {
    let toolbox = toolbox([given(serde_json::json!({"type": "object"}))]);
    let mut generator = Generator { random: Rng::with_seed(1), root: &Value::Null, slip: 1 };
    let generated = std::iter::repeat_with(|| generator.any(3))
        .filter(Value::is_object)
        .take(150)
        .map(|object| format!("{object:#}"));
    let modelled = cases()
        .into_iter()
        .map(|case| case.arguments)
        .filter(|text| read_loosely(text).is_some_and(|value| value.is_object()));
    for text in generated.chain(modelled) {
        for (end, _) in text.trim_end().char_indices().skip(1) {
            assert!(toolbox.call("t", &text[..end]).await.is_failed(), "{}", &text[..end]);
        }
    }
}

#[test]
fn the_loose_reader_agrees_with_serde_json_on_valid_json_and_never_panics() {
    let mut generator = Generator { random: Rng::with_seed(2), root: &Value::Null, slip: 1 };
    let mut valid = 0;
    for _ in 0..5_000 {
        let value = generator.any(4);
        let ascii: String = value
            .to_string()
            .encode_utf16()
            .map(|unit| if unit < 128 { char::from(unit as u8).into() } else { format!("\\u{unit:04X}") })
            .collect();
        for text in [value.to_string(), format!(" {value:#}\r\n"), ascii.clone()] {
            assert_eq!(read_loosely(&text), Some(value.clone()), "{text}");
        }
        let mut damaged: Vec<char> = ascii.chars().collect();
        let at = generator.random.usize(..damaged.len());
        damaged[at] = generator.random.choice("{}[]\"',:\\u0-e. `é😀".chars().collect::<Vec<_>>()).unwrap();
        let damaged: String = damaged.into_iter().collect();
        if let (Some(loose), Ok(strict)) = (read_loosely(&damaged), serde_json::from_str::<Value>(&damaged)) {
            assert_eq!(loose, strict, "{damaged}");
            valid += 1;
        }
    }
    assert!(valid > 200, "{valid}");
    for opening in ["[", "{a:", r#"{"a":["#] {
        assert_eq!(read_loosely(&opening.repeat(1_000_000)), None);
    }
}
