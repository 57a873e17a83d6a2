use toolwright::tool;

/// The weather in a city.
#[tool(timeout = 5)]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
