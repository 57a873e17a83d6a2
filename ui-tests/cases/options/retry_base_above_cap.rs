use toolwright::tool;

/// The weather in a city.
#[tool(retry(times = 3, base = "2min"))]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
