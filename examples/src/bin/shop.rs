//! A shop under failure. With arguments it is a command line: try `drill --expect examples/shop-drill.toml`.

use std::process::ExitCode;
use std::sync::Arc;

use toolwright::testing::Faults;
use toolwright_examples::shop;
use toolwright_examples::story::show;

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<ExitCode> {
    if std::env::args().len() > 1 {
        return Ok(toolwright::cli::run(shop::toolbox(Arc::default(), &Faults::new())?).await);
    }
    tokio::time::pause();
    let visit = shop::visit().await?;
    show("The stock service times out: the cached price", &visit.cached);
    show("It times out again: the cache was refreshed in between", &visit.refreshed);
    show("A 404: similar products", &visit.similar);
    show("A 429: an estimated range", &visit.estimated);
    show("The breaker is open: still the range, without a request", &visit.behind_open_breaker);
    show("A payment's reply is lost, and reconciled", &visit.paid);
    show("The model pays again", &visit.paid_again);
    println!("== Charges on the card: {}", visit.charges);
    Ok(ExitCode::SUCCESS)
}
