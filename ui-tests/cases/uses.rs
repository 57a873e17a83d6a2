// Uses `subject` in every way, none of which may add an error to its own.

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Anything {}

/// Falls back to it.
#[toolwright::tool(write, fallback = [subject], alternatives = [subject])]
async fn first(#[arg(flatten)] _anything: Anything) {}

fn main() {
    let _ = toolwright::tools![first, subject];
    let _ = subject;
}
