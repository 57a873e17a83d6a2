use toolwright::tool;

#[derive(serde::Serialize, schemars::JsonSchema)]
struct Weather {
    forecast: u8,
}

/// The weather in a city.
#[tool(optional_fields = [forecast])]
async fn subject() -> Weather {
    Weather { forecast: 1 }
}

include!("../uses.rs");
