use toolwright::tool;

/// The weather in a city.
#[tool]
async fn subject(city: String) -> impl serde::Serialize {
    city
}

include!("../uses.rs");
