//! `cases.jsonl`: arguments modelled on public bug reports, with model-labelled expectations.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolwright::{Outcome, tool, tools};

use crate::{paths, toolbox, verdict};

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Room {
    Single,
    #[default]
    Double,
    Suite,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Guest {
    name: String,
    age: Option<u32>,
}

/// Books a room.
#[tool]
#[expect(clippy::too_many_arguments)]
pub async fn book(
    city: String,
    #[arg(range(min = 1, max = 30))] nights: u8,
    budget: Option<f64>,
    #[arg(default)] pets: bool,
    #[arg(default)] room: Room,
    #[arg(default)] tags: Vec<String>,
    guest: Option<Guest>,
    note: Option<String>,
    booking_ref: Option<u64>,
) -> Value {
    json!({
        "city": city, "nights": nights, "budget": budget, "pets": pets, "room": room, "tags": tags,
        "guest": guest, "note": note, "booking_ref": booking_ref,
    })
}

#[derive(Deserialize)]
pub struct Case {
    id: String,
    pub arguments: String,
    expect: Expectation,
}

#[derive(Deserialize)]
struct Expectation {
    ok: Option<Value>,
    #[serde(default)]
    may_refuse: bool,
    refuse: Option<Refusal>,
}

#[derive(Deserialize)]
struct Refusal {
    path: String,
}

pub fn cases() -> Vec<Case> {
    include_str!("cases.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

impl Case {
    fn check(&self, outcome: &Outcome) {
        let Expectation { ok, may_refuse, refuse } = &self.expect;
        let holds = match verdict(outcome) {
            Ok(value) => Some(value) == *ok,
            Err(problems) => {
                (*may_refuse && !problems.is_empty())
                    || refuse.as_ref().is_some_and(|refuse| paths(outcome).contains(&refuse.path.as_str()))
            }
        };
        assert!(holds, "{}: {}", self.id, outcome.text());
    }
}

#[tokio::test]
async fn every_case_gives_its_result_as_text_and_as_a_value() {
    let (toolbox, cases) = (toolbox(tools![book]), cases());
    assert_eq!(cases.len(), 72);
    for case in cases {
        case.check(&toolbox.call("book", &case.arguments).await);
        // A `Value` has already lost the first of two equal keys.
        if let Some(value) =
            serde_json::from_str::<Value>(&case.arguments).ok().filter(|_| case.id != "duplicate-differs")
        {
            case.check(&toolbox.call_value("book", &value).await);
        }
    }
}

#[tokio::test]
async fn what_the_schema_forbids_never_reaches_the_function() {
    let toolbox = toolbox(tools![book]);
    for (arguments, problem) in [
        (r#"{"city":"Porto","nights":99}"#, "/nights: expected an integer (at least 1, at most 30)"),
        (r#"{"city":"Porto","nights":3,"pet":true}"#, r#"/pet: unknown key; did you mean "pets"?"#),
    ] {
        let outcome = toolbox.call("book", arguments).await;
        assert_eq!((verdict(&outcome), outcome.attempts()), (Err(vec![problem.into()]), 0));
    }
}
