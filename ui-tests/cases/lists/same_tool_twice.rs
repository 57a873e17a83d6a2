use toolwright::{tool, tools};

/// The same from another service.
#[tool(read)]
async fn backup(city: String) -> String {
    city
}

fn main() {
    let _ = tools![backup, backup];
}
