use toolwright::tool;

/// The weather in a city.
#[tool(name = "weather.get")]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
