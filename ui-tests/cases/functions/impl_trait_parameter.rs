use toolwright::{tool, tools};

/// The weather in a city.
#[tool]
async fn subject(city: impl ToString) -> String {
    city.to_string()
}

fn main() {
    let _ = tools![subject];
    drop(subject("Lisbon"));
}
