//! The test tools as a command line, for `.ci/checks/mcp.sh` to point outside clients at.

mod tools;

#[tokio::main]
async fn main() -> std::process::ExitCode {
    toolwright::cli::run(tools::toolbox()).await
}
