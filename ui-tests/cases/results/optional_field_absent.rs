use toolwright::{Part, tool};

#[derive(serde::Serialize, schemars::JsonSchema)]
struct Weather {
    forecast: Part<u8>,
}

/// The weather in a city.
#[tool(optional_fields = [forcast])]
async fn subject() -> Weather {
    Weather { forecast: Part::ok(1) }
}

include!("../uses.rs");
