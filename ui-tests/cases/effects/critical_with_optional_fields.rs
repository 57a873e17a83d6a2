use toolwright::{Part, tool};

#[derive(serde::Serialize, schemars::JsonSchema)]
struct Weather {
    forecast: Part<u8>,
}

/// The weather in a city.
#[tool(critical, optional_fields = [forecast])]
async fn subject() -> Weather {
    Weather { forecast: Part::ok(1) }
}

include!("../uses.rs");
