use toolwright::tool;

/// The weather in a city.
#[tool(timeout = "soon")]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
