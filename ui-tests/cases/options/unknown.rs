use toolwright::tool;

/// The weather in a city.
#[tool(memoize)]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
