use toolwright::tool;

/// The weather in a city.
#[tool(model_message(notfound = "Ask for another city."))]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
