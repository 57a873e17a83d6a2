use toolwright::tool;

/// The weather in a city.
#[tool(write, stale = "1h")]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
