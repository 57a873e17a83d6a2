//! The weather tool as a command line: try `list`, `prompt`, or `call weather '{"city":"Porto"}'`.

use std::process::ExitCode;

#[tokio::main]
async fn main() -> anyhow::Result<ExitCode> {
    Ok(toolwright::cli::run(toolwright_examples::weather::toolbox().await?).await)
}
