//! A tool with a parameter of each form that schemars writes. It gives back what it was given.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use toolwright::tool;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Point {
    #[schemars(range(min = -90, max = 90))]
    #[serde(alias = "latitude")]
    lat: f64,
    #[serde(default)]
    is_exact: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Internal {
    Move { steps: u8 },
    GoTo(Point),
    Stop,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum External {
    /// No place.
    Nowhere,
    At(Point),
    Between(i32, i32),
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", content = "data", rename_all = "snake_case")]
pub enum Adjacent {
    Count(u32),
    Name(String),
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Untagged {
    Flag(bool),
    Counts(Vec<u8>),
    Place(Point),
    Named { name: String },
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Flat {
    id: u32,
    #[serde(flatten)]
    action: Internal,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Open {
    id: u32,
    #[serde(flatten)]
    more: BTreeMap<String, u8>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Tree {
    size: u8,
    #[serde(default)]
    children: Vec<Tree>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub enum Blood {
    #[serde(rename = "A+")]
    Positive,
    #[serde(rename = "A-")]
    Negative,
    #[serde(rename = "mb")]
    Millibar,
    #[serde(rename = "MB")]
    Megabyte,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "u8")]
pub struct Even(u8);

impl TryFrom<u8> for Even {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Self, Self::Error> {
        if number.is_multiple_of(2) { Ok(Self(number)) } else { Err("it is odd") }
    }
}

/// Takes anything, and makes 0 of what is no `u8`.
fn forgiving<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<u8>, D::Error> {
    Ok(Some(u8::deserialize(deserializer).unwrap_or(0)))
}

macro_rules! all_optional {
    ($($(#[$attribute:meta])* $name:ident: $type:ty,)*) => {
        #[derive(Serialize, Deserialize, JsonSchema)]
        pub struct Everything {
            $(#[serde(default, skip_serializing_if = "Option::is_none")] $(#[$attribute])* $name: Option<$type>,)*
        }
    };
}

all_optional! {
    point: Point,
    points: Vec<Point>,
    internal: Internal,
    external: External,
    adjacent: Adjacent,
    untagged: Untagged,
    flat: Flat,
    open: Open,
    tree: Tree,
    pair: (u8, String),
    by_name: BTreeMap<String, u8>,
    by_id: BTreeMap<u32, bool>,
    set: BTreeSet<u8>,
    blood: Blood,
    small: f32,
    big: i64,
    #[schemars(length(min = 2, max = 3), pattern("^[a-zé]+$"))]
    code: String,
    #[schemars(length(min = 1, max = 2))]
    few: Vec<u8>,
    address: std::net::Ipv4Addr,
    free: Value,
    evens: BTreeMap<String, Vec<Even>>,
    #[serde(deserialize_with = "forgiving")]
    #[schemars(range(max = 9))]
    lenient: u8,
}

/// Gives its arguments back.
#[tool(read)]
pub async fn echo(#[arg(flatten)] everything: Everything) -> Everything {
    everything
}
