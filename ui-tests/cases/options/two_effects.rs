use toolwright::tool;

/// The weather in a city.
#[tool(read, write)]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
