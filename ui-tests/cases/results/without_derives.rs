use toolwright::tool;

struct Weather;

/// The weather in a city.
#[tool]
async fn subject() -> Weather {
    Weather
}

include!("../uses.rs");
