use toolwright::tool;

#[derive(schemars::JsonSchema)]
struct Weather;

/// The weather in a city.
#[tool]
fn subject() -> Vec<Weather> {
    vec![Weather]
}

include!("../uses.rs");
