use toolwright::tool;

/// The weather in a city.
#[tool]
async fn subject() -> Result<String, u16> {
    Err(404)
}

include!("../uses.rs");
