//! A tool for each shape of Rust type that some provider objects to, with arguments that it takes.

use std::collections::{HashMap, HashSet};
use std::net::IpAddr;
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolwright::{Toolbox, tool, tools};

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Guest {
    name: String,
    age: Option<u32>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Room {
    Single,
    Double,
    Suite,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Party {
    /// Who pays.
    host: Guest,
    #[serde(default)]
    size: u8,
}

#[derive(Serialize, Deserialize, JsonSchema)]
enum Speed {
    /// Today.
    Fast,
    /// This week.
    Slow,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Figure {
    /// A round one.
    Circle {
        radius: f64,
    },
    Square {
        side: f64,
        label: Option<String>,
    },
}

#[derive(Serialize, Deserialize, JsonSchema)]
enum Payment {
    Cash,
    Card { number: String },
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Tree {
    children: Vec<Tree>,
    /// The one to visit after.
    next: Option<Box<Tree>>,
}

macro_rules! zoo {
    ($($name:ident($($(#[$($note:tt)*])* $parameter:ident: $type:ty),*) $arguments:tt)*) => {
        $(
            /// Gives its arguments back.
            #[tool(read)]
            async fn $name($($(#[$($note)*])* $parameter: $type),*) -> Value {
                json!({$(stringify!($parameter): $parameter),*})
            }
        )*

        pub fn toolbox() -> Toolbox {
            static ZOO: LazyLock<Toolbox> = LazyLock::new(|| crate::support::toolbox(tools![$($name),*]));
            ZOO.clone()
        }

        /// Each tool's name, with good arguments that leave nothing out.
        pub fn calls() -> Vec<(&'static str, Value)> {
            vec![$((stringify!($name), json!($arguments))),*]
        }
    };
}

zoo! {
    nothing() {}
    numbers(count: u32, offset: i64, ratio: f64) {"count": 1, "offset": -1, "ratio": 0.5}
    options(note: Option<String>, room: Option<Room>, guest: Option<Guest>) {"note": "x", "room": "suite", "guest": {"name": "A", "age": 3}}
    defaults(#[arg(default = 3, range(min = 1, max = 14))] days: u8, #[arg(default = Room::Double)] room: Room) {"days": 2, "room": "single"}
    texts(#[arg(pattern = "^[A-Z]{3}$")] code: String, #[arg(pattern = r"\d+", length(max = 9))] pin: String, #[arg(format = "uri")] link: String)
        {"code": "LIS", "pin": "12", "link": "https://example.com/"}
    nested(party: Party, rooms: Vec<Option<Room>>) {"party": {"host": {"name": "A", "age": null}, "size": 2}, "rooms": ["suite", null]}
    documented(speed: Speed) {"speed": "Fast"}
    tagged(figure: Figure, payment: Option<Payment>) {"figure": {"kind": "circle", "radius": 1.5}, "payment": {"Card": {"number": "4"}}}
    flattened(id: u8, #[arg(flatten)] figure: Figure) {"id": 1, "kind": "square", "side": 2.0, "label": "a"}
    recursive(#[doc = "Where to start."] tree: Tree) {"tree": {"children": [{"children": [], "next": null}], "next": null}}
    tuple(pair: (String, u8), point: [f64; 2]) {"pair": ["a", 1], "point": [1.0, 2.0]}
    map(scores: HashMap<String, i32>) {"scores": {"a": 1}}
    numbered_map(names: HashMap<u32, String>) {"names": {"1": "a"}}
    set(tags: HashSet<String>) {"tags": ["a"]}
    free_form(value: Value, values: Vec<Value>) {"value": {"a": [1]}, "values": [1, "a"]}
    address(ip: IpAddr) {"ip": "192.0.2.1"}
}
