use toolwright::tool;

/// The weather in a city.
#[tool(concurrency = 0)]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
