use toolwright::tool;

/// The weather in a city.
#[tool(timeout = "30s", deadline = "10s")]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
