use toolwright::tool;

/// The weather in a city.
#[tool(timeout)]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
