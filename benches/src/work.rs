//! The inputs, and the trivial bodies that every stack runs.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

pub const ORDINARY: &str = r#"{"city":"Lisbon","nights":3,"budget":450.5,"pets":true,"room":"suite","tags":["quiet","sea view"],"guest":{"name":"Guest A BC","age":41}}"#;

pub struct Case {
    pub label: &'static str,
    pub tool: &'static str,
    pub arguments: String,
}

pub fn cases() -> Vec<Case> {
    let rows: Vec<_> = (0..906).map(|id| json!({"id": id, "name": format!("item number {id}"), "price": f64::from(id) * 1.25, "tags": ["new", "sale"]})).collect();
    let edits: Vec<_> = (0..40)
        .map(|line| match line % 3 {
            0 => json!({"op": "insert", "line": line, "text": "let x = 1;"}),
            1 => json!({"op": "remove", "line": line}),
            _ => json!({"op": "tag", "labels": {"kind": "todo", "owner": "search", "due": "soon"}}),
        })
        .collect();
    let prose = "他说：\"天气很好\"。\n\tThe path is C:\\data, and café is open.\n".repeat(250);
    [
        ("small", "weather", r#"{"city":"Oslo","days":3}"#.to_owned()),
        ("ordinary", "book", ORDINARY.to_owned()),
        ("64 KB of records", "import", json!({ "rows": rows }).to_string()),
        ("tagged enums, maps, a pattern", "edit", json!({"file": "src/main.rs", "edits": edits}).to_string()),
        ("escaped and Chinese text", "book", json!({"city": prose, "nights": 2}).to_string()),
    ]
    .map(|(label, tool, arguments)| Case { label, tool, arguments })
    .into()
}

#[derive(Deserialize, JsonSchema)]
pub struct WeatherArgs {
    pub city: String,
    #[schemars(range(min = 1, max = 14))]
    pub days: u8,
}

#[derive(Serialize, JsonSchema)]
pub struct Forecast {
    city: String,
    days: u8,
    celsius: i32,
}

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

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Booking {
    pub city: String,
    #[schemars(range(min = 1, max = 30))]
    pub nights: u8,
    pub budget: Option<f64>,
    #[serde(default)]
    pub pets: bool,
    #[serde(default)]
    pub room: Room,
    #[serde(default)]
    pub tags: Vec<String>,
    pub guest: Option<Guest>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Row {
    id: u32,
    name: String,
    #[schemars(range(min = 0))]
    price: f64,
    tags: Vec<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Rows {
    pub rows: Vec<Row>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "op", rename_all = "lowercase")]
pub enum Edit {
    Insert { line: u32, text: String },
    Remove { line: u32 },
    Tag { labels: BTreeMap<String, String> },
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Edits {
    #[schemars(pattern(r"^[a-z/]+\.rs$"))]
    pub file: String,
    pub edits: Vec<Edit>,
}

pub fn forecast(WeatherArgs { city, days }: WeatherArgs) -> Forecast {
    Forecast { city, days, celsius: 17 }
}

#[derive(Serialize, JsonSchema)]
pub struct Receipt {
    city: String,
    nights: u8,
    total: u32,
}

pub fn receipt(booking: Booking) -> Receipt {
    let Booking { city, nights, .. } = std::hint::black_box(booking);
    Receipt { city, nights, total: 90 * u32::from(nights) }
}

pub fn count(rows: Rows) -> usize {
    std::hint::black_box(rows).rows.len()
}

pub fn to_text(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("it serializes")
}

/// Runs `tool` on arguments that `source` decodes.
pub fn run<'de>(tool: &str, source: impl serde::Deserializer<'de>) -> String {
    fn decode<'de, T: DeserializeOwned>(source: impl serde::Deserializer<'de>) -> T {
        T::deserialize(source).expect("valid arguments")
    }
    match tool {
        "weather" => to_text(&forecast(decode(source))),
        "book" => to_text(&receipt(decode(source))),
        "import" => to_text(&count(decode(source))),
        _ => to_text(&decode::<Edits>(source)),
    }
}

/// serde_json in and out, and nothing else.
pub fn floor(tool: &str, arguments: &str) -> String {
    run(tool, &mut serde_json::Deserializer::from_str(arguments))
}
