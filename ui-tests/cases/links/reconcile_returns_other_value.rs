use toolwright::{Reconciled, ToolError, tool};

/// Whether it happened.
#[tool(read)]
async fn status() -> Result<Reconciled<u8>, ToolError> {
    Ok(Reconciled::NotDone)
}

/// The weather in a city.
#[tool(reconcile = status)]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
