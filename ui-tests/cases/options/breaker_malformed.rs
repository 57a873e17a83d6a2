use toolwright::tool;

/// The weather in a city.
#[tool(breaker = "5")]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
