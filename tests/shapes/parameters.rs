//! The types and spellings of parameters.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolwright::{tool, tools};

use crate::{answer, properties, refused, toolbox};

/// A tool of one parameter must give back `accepted`, and refuse `wrong` at `path`.
macro_rules! round_trips {
    ($($test:ident: $type:ty, $accepted:tt, $wrong:tt at $path:literal;)*) => {$(
        #[tokio::test]
        async fn $test() {
            /// Gives its argument back.
            #[tool(read)]
            async fn echo(value: $type) -> Value {
                json!([value])
            }
            let toolbox = toolbox(tools![echo]);
            let outcome = toolbox.call_value("echo", &json!({ "value": $accepted })).await;
            assert_eq!(outcome.repairs(), []);
            assert_eq!(answer(outcome), json!([$accepted]).to_string());
            assert_eq!(refused(&toolbox, "echo", &json!({ "value": $wrong }).to_string()).await, [$path]);
        }
    )*};
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Trip {
    to: Place,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Place {
    city: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum External {
    Unit,
    Newtype(u8),
    Tuple(u8, u8),
    Struct { side: u8 },
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind")]
enum Internal {
    Dot,
    Square { side: u8 },
    At(Place),
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", content = "of")]
enum Adjacent {
    Dot,
    Square(u8),
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
enum Untagged {
    Id(u8),
    At(Place),
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Tree {
    size: u8,
    children: Vec<Tree>,
}

round_trips! {
    text_may_be_borrowed: &str, "a\"b", {} at "/value";
    a_slice_may_be_borrowed: &[u8], [1, 2], [1, 256] at "/value/1";
    texts_may_be_borrowed_in_a_slice: &[&str], ["a", "b"], ["a", {}] at "/value/1";
    texts_may_be_borrowed_in_a_vector: Vec<&str>, ["a", "b"], ["a", {}] at "/value/1";
    optional_text_may_be_borrowed: Option<&str>, "a", {} at "/value";
    an_optional_slice_may_be_borrowed: Option<&[u8]>, [1], [-1] at "/value/0";
    an_optional_struct_may_be_borrowed: Option<&Place>, {"city": "Faro"}, {} at "/value/city";
    a_path_may_be_borrowed: &Path, "a/b", {} at "/value";
    text_may_be_copy_on_write: std::borrow::Cow<'_, str>, "a", {} at "/value";
    structs_nest: &Trip, {"to": {"city": "Faro"}}, {"to": {"city": "Faro", "x": 1}} at "/value/to/x";
    enums_may_be_tagged_externally: Vec<External>,
        ["unit", {"newtype": 1}, {"tuple": [1, 2]}, {"struct": {"side": 1}}],
        [{"struct": {"side": 300}}] at "/value/0/struct/side";
    enums_may_be_tagged_internally: Vec<Internal>,
        [{"kind": "Dot"}, {"kind": "Square", "side": 1}, {"kind": "At", "city": "Faro"}],
        [{"kind": "Square", "side": 300}] at "/value/0/side";
    enums_may_be_tagged_adjacently: Vec<Adjacent>,
        [{"kind": "Dot"}, {"kind": "Square", "of": 1}], [{"kind": "Square", "of": 300}] at "/value/0/of";
    enums_may_be_untagged: Vec<Untagged>, [1, {"city": "Faro"}], [true] at "/value/0";
    maps_take_any_key: HashMap<String, u8>, {"any": 1}, {"any": 300} at "/value/any";
    maps_may_have_numbers_for_keys: BTreeMap<u8, bool>, {"7": true}, {"7": 2} at "/value/7";
    tuples_are_lists: (u8, String), [1, "a"], [300, "a"] at "/value/0";
    arrays_have_their_length: [u8; 2], [1, 2], [1, 2, 3] at "/value";
    types_may_be_recursive: Tree,
        {"size": 2, "children": [{"size": 1, "children": []}]},
        {"size": 2, "children": [{"size": 300, "children": []}]} at "/value/children/0/size";
    values_are_free_form: Vec<Value>, [{"any": [null, 1.5]}, "a"], {} at "/value";
    uuids_are_checked: uuid::Uuid, "67e55044-10b1-426f-9247-bb680e5fe0c8", "67e5" at "/value";
    urls_are_checked: url::Url, "https://example.com/a", "example com" at "/value";
    dates_are_checked: chrono::NaiveDate, "2024-02-29", "2023-02-29" at "/value";
    instants_are_checked: chrono::DateTime<chrono::Utc>, "2024-02-29T10:00:00Z", "tomorrow" at "/value";
}

#[tokio::test]
async fn a_tool_may_have_no_parameters() {
    /// The answer.
    #[tool]
    fn constant() -> u8 {
        42
    }
    let toolbox = toolbox(tools![constant]);
    assert_eq!(answer(toolbox.call("constant", "{}").await), "42");
    assert_eq!(refused(&toolbox, "constant", r#"{"x":1}"#).await, ["/x"]);
}

#[tokio::test]
async fn an_alias_of_option_may_be_left_out() {
    type Maybe<T> = Option<T>;
    /// Counts.
    #[tool]
    async fn count(from: Maybe<u8>, to: u8) -> u8 {
        to - from.unwrap_or(1)
    }
    let toolbox = toolbox(tools![count]);
    assert_eq!(toolbox.tool("count").unwrap().parameters["required"], json!(["to"]));
    assert_eq!(answer(toolbox.call("count", r#"{"to":5}"#).await), "4");
}

#[tokio::test]
async fn bindings_may_be_raw_mutable_renamed_or_patterns() {
    /// Joins.
    #[tool]
    async fn r#match<'a>(r#type: &'a str, mut text: &str, #[arg(rename = "at")] (x, y): (u8, u8)) -> &'a str {
        text = text.trim();
        if text == "a" && x < y { r#type } else { "" }
    }
    let outcome = toolbox(tools![r#match]).call("match", r#"{"type":"t","text":" a","at":[1,2]}"#).await;
    assert_eq!(answer(outcome), "t");
}

#[tokio::test]
async fn a_flattened_struct_gives_its_fields_as_parameters() {
    /// Goes there.
    #[tool]
    async fn go(#[arg(flatten)] place: Place) -> String {
        place.city
    }
    /// Stays there.
    #[tool]
    async fn stay(nights: u8, #[arg(flatten)] place: &Place) -> String {
        format!("{nights} in {}", place.city)
    }
    let toolbox = toolbox(tools![go, stay]);
    assert_eq!(answer(toolbox.call("go", r#"{"city":"Faro"}"#).await), "Faro");
    assert_eq!(answer(toolbox.call("stay", r#"{"city":"Faro","nights":2}"#).await), "2 in Faro");
    assert_eq!(refused(&toolbox, "stay", r#"{"city":"Faro","nights":2,"x":1}"#).await, ["/x"]);
}

#[tokio::test]
async fn cfg_decides_which_tools_and_parameters_there_are() {
    /// Never compiled.
    #[tool]
    #[cfg(any())]
    async fn pick(absent: Absent) {}
    /// Picks.
    #[tool]
    #[cfg(test)]
    async fn pick(#[cfg(any())] absent: Absent, #[cfg(test)] present: u8) -> u8 {
        present
    }
    let toolbox = toolbox(tools![pick]);
    assert_eq!(properties(&toolbox, "pick").as_object().unwrap().keys().collect::<Vec<_>>(), ["present"]);
    assert_eq!(answer(toolbox.call("pick", r#"{"present":1}"#).await), "1");
}

#[tokio::test]
async fn cfg_attr_decides_which_constraints_there_are() {
    /// Picks.
    #[tool]
    async fn pick(
        #[cfg_attr(test, arg(default = 3))]
        #[cfg_attr(any(), arg(range(max = 1)))]
        count: u8,
    ) -> u8 {
        count
    }
    assert_eq!(answer(toolbox(tools![pick]).call("pick", "{}").await), "3");
}

#[test]
fn descriptions_come_from_comments_files_and_constants() {
    const WORDS: &str = "From a constant.";
    #[doc = include_str!("description.md")]
    #[tool]
    async fn filed(
        /// First line,
        /// second line.
        _city: String,
    ) {
    }
    /// For programmers.
    #[tool(name = "stated-name", description = WORDS, user_message = WORDS)]
    async fn stated() {}
    #[tool]
    /** Below the attribute. */
    async fn below() {}
    #[doc = "\u{feff}From Windows.\r\nTwo lines.\r\n\r\n"]
    #[tool]
    async fn windows() {}
    let toolbox = toolbox(tools![filed, stated, below, windows]);
    let description = |name| &toolbox.tool(name).unwrap().description;
    assert_eq!(description("filed"), "Describes itself from a file.\n\n- with a list\n  - that is nested");
    assert_eq!(description("stated-name"), WORDS);
    assert_eq!(toolbox.tool("stated-name").unwrap().policy.user_message.any.as_deref(), Some(WORDS));
    assert_eq!(description("windows"), "From Windows.\nTwo lines.");
    assert_eq!(description("below"), "Below the attribute.");
    assert_eq!(properties(&toolbox, "filed")["_city"]["description"], "First line,\nsecond line.");
}

#[tokio::test]
async fn instrument_may_stand_on_either_side() {
    fn span_name() -> Option<&'static str> {
        Some(tracing::Span::current().metadata()?.name())
    }
    /// Names its span.
    #[tool]
    #[tracing::instrument]
    async fn under(#[arg(default = 1)] count: u8) -> Option<&'static str> {
        span_name()
    }
    /// Names its span.
    #[tracing::instrument]
    #[tool]
    async fn over(#[arg(default = 1)] count: u8) -> Option<&'static str> {
        span_name()
    }
    let _guard = tracing::subscriber::set_default(tracing_subscriber::registry());
    let toolbox = toolbox(tools![under, over]);
    for name in ["under", "over"] {
        assert_eq!(answer(toolbox.call(name, "{}").await), name);
    }
}
