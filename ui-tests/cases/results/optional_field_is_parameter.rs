use toolwright::tool;

/// The weather in a city.
#[tool(optional_fields = [city])]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
