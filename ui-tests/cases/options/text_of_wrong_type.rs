use toolwright::tool;

/// The weather in a city.
#[tool(description = 3)]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
