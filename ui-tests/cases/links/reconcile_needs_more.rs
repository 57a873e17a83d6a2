use toolwright::{Reconciled, tool};

/// Whether it happened.
#[tool(read)]
async fn status(_id: u64) -> Reconciled<String> {
    Reconciled::NotDone
}

/// The weather in a city.
#[tool(reconcile = status)]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
