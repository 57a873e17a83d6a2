use toolwright::tool;

/// The weather in a city.
#[tool(breaker(open = "10s"))]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
