use toolwright::{tool, tools};

/// The same from another service.
#[tool(read)]
async fn backup(city: String) -> String {
    city
}

/// The weather in a city.
#[tool(name = "backup")]
async fn subject(city: String) -> String {
    city
}

fn main() {
    let _ = tools![backup, subject];
}
