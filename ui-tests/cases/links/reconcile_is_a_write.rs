use toolwright::{Reconciled, tool};

/// Whether it happened.
#[tool(write)]
async fn status() -> Reconciled<String> {
    Reconciled::NotDone
}

/// The weather in a city.
#[tool(reconcile = status)]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
