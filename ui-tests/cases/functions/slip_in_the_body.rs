use toolwright::tool;

/// The weather in a city.
#[tool]
async fn subject(city: String) -> String {
    city.len()
}

include!("../uses.rs");
