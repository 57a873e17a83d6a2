use toolwright::tool;

/// The weather in a city.
#[tool(breaker = "150%/min")]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
