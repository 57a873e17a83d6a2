use toolwright::tool;

/// The weather in a city.
#[tool(retyr = 3)]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
