use toolwright::tool;

/// The weather in a city.
#[tool(write, once_per = [cty])]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
