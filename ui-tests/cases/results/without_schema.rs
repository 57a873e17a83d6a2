use toolwright::{ToolError, tool};

#[derive(serde::Serialize)]
struct Weather;

/// The weather in a city.
#[tool]
async fn subject() -> Result<Weather, ToolError> {
    Ok(Weather)
}

include!("../uses.rs");
