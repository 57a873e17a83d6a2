use toolwright::{tool, tools};

/// The weather in a city.
#[tool]
async fn subject<T: ToString>(city: T) -> String {
    city.to_string()
}

fn main() {
    let _ = tools![subject];
    drop(subject("Lisbon"));
}
