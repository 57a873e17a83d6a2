//! What each reader of events adds to a call, and how long a report on a million records takes.
//!
//! `cargo run --release --manifest-path benches/readers/Cargo.toml`

mod calls;
mod report;

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    calls::run(folder.path()).await?;
    report::run(folder.path()).await
}

/// The least, the median and the most.
fn spread(mut values: Vec<f64>) -> [f64; 3] {
    values.sort_by(f64::total_cmp);
    [values[0], values[values.len() / 2], values[values.len() - 1]]
}
