use toolwright::{ToolError, tool};

/// The weather in a city.
#[tool]
async fn subject(city: String) -> Result<impl serde::Serialize, ToolError> {
    Ok(city)
}

include!("../uses.rs");
