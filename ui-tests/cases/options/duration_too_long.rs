use toolwright::tool;

/// The weather in a city.
#[tool(timeout = "11years")]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
