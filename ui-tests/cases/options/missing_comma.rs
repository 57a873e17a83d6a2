use toolwright::tool;

/// The weather in a city.
#[tool(read retry = 3)]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
