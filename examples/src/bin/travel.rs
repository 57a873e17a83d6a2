//! The travel tools as a command line: try `--log calls.db call search_flights '{"city":"Atlantis"}'`, and then
//! `report calls.db`.

use std::process::ExitCode;
use std::time::Duration;

#[tokio::main]
async fn main() -> anyhow::Result<ExitCode> {
    Ok(toolwright::cli::run(toolwright_examples::travel::builder(Duration::ZERO..Duration::ZERO).build()?).await)
}
