//! A shop that keeps selling while its stock service misbehaves, and never charges twice.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use tokio::time::sleep;
use toolwright::testing::{Fault, Faults};
use toolwright::{BuildError, Outcome, Reconciled, ToolError, Toolbox, tool, tools};

/// The systems behind the tools.
#[derive(Default)]
pub struct Backend {
    discount_cents: AtomicU32,
    charges: Mutex<Vec<Receipt>>,
}

const CATALOG: [(&str, u32); 3] = [("steel kettle", 4_900), ("glass kettle", 5_900), ("toaster", 3_500)];

#[derive(Serialize, JsonSchema)]
struct Price {
    cents: u32,
}

#[derive(Serialize, JsonSchema)]
struct PriceRange {
    from_cents: u32,
    to_cents: u32,
}

#[derive(Clone, Serialize, JsonSchema)]
struct Receipt {
    order: String,
    cents: u32,
}

/// Today's price of a product.
#[tool(
    timeout = "2s",
    breaker = "5/min",
    stale(max_age = "1h", refresh, notice = "This is the last known price, and it may have changed."),
    fallback = [
        similar_products(on = not_found, notice = "We do not sell that, but these are similar."),
        estimate_price(on = rate_limited, notice = "This range is an estimate. The exact price is shown at checkout."),
    ],
)]
async fn price(product: String, #[state] backend: &Backend) -> Result<Price, ToolError> {
    let (_, cents) = CATALOG.iter().find(|(name, _)| *name == product).ok_or(ToolError::from_status(404))?;
    Ok(Price { cents: cents - backend.discount_cents.load(Ordering::Relaxed) })
}

/// Products of the same sort.
#[tool(read)]
async fn similar_products(product: String) -> Result<Vec<&'static str>, ToolError> {
    Ok(same_sort(&product)?.into_iter().map(|(name, _)| name).collect())
}

/// What products of this sort usually cost.
#[tool(read)]
async fn estimate_price(product: String) -> Result<PriceRange, ToolError> {
    let prices = same_sort(&product)?.into_iter().map(|(_, cents)| cents);
    Ok(PriceRange { from_cents: prices.clone().fold(u32::MAX, u32::min), to_cents: prices.fold(0, u32::max) })
}

fn same_sort(product: &str) -> Result<Vec<(&'static str, u32)>, ToolError> {
    let found =
        Vec::from_iter(CATALOG.into_iter().filter(|(name, _)| name.rsplit(' ').next() == product.rsplit(' ').next()));
    if found.is_empty() { Err(ToolError::not_found("nothing of that sort is sold here")) } else { Ok(found) }
}

/// Charges the customer's card for an order.
#[tool(write, retry = 2, timeout = "10s", reconcile = payment_status, once_per = [order])]
async fn pay(order: String, cents: u32, #[state] backend: &Backend) -> Receipt {
    let receipt = Receipt { order, cents };
    backend.charges().push(receipt.clone());
    receipt
}

/// Whether an order has been charged.
#[tool(read, retry = 2)]
async fn payment_status(order: String, #[state] backend: &Backend) -> Reconciled<Receipt> {
    backend.charges().iter().find(|charge| charge.order == order).cloned().map_or(Reconciled::NotDone, Reconciled::Done)
}

impl Backend {
    fn charges(&self) -> MutexGuard<'_, Vec<Receipt>> {
        self.charges.lock().expect("nothing panics under this lock")
    }
}

/// The shop's tools.
pub fn toolbox(backend: Arc<Backend>, faults: &Faults) -> Result<Toolbox, BuildError> {
    Toolbox::builder().tools(tools![price, pay]).state(backend).faults(faults).build()
}

/// What one customer met, in order.
pub struct Visit {
    /// The stock service times out, ten minutes after it last answered and just after a sale began.
    pub cached: Outcome,
    /// It times out again, after the refresh in the background.
    pub refreshed: Outcome,
    /// It does not know the product.
    pub similar: Outcome,
    /// It answers 429.
    pub estimated: Outcome,
    /// It has answered 429 until the breaker opened.
    pub behind_open_breaker: Outcome,
    /// The card is charged, and the reply is lost.
    pub paid: Outcome,
    /// The model asks for the same payment again.
    pub paid_again: Outcome,
    /// How often the card was charged.
    pub charges: usize,
}

/// Plays the story. It waits for minutes, so pause the clock.
pub async fn visit() -> Result<Visit, BuildError> {
    let (backend, faults) = (Arc::<Backend>::default(), Faults::new());
    let chat = toolbox(Arc::clone(&backend), &faults)?.conversation().tenant("acme").user("ana");
    let kettle = || chat.call("price", r#"{"product":"steel kettle"}"#);
    let checkout = || chat.call("pay", r#"{"order":"A-17","cents":3900}"#);

    let _ = kettle().await;
    sleep(Duration::from_secs(600)).await;
    backend.discount_cents.store(1_000, Ordering::Relaxed);
    faults.script("price", [Fault::Hang, Fault::None, Fault::Hang]);
    let cached = kettle().await;
    sleep(Duration::from_secs(120)).await;
    let refreshed = kettle().await;
    sleep(Duration::from_secs(120)).await;

    let similar = chat.call("price", r#"{"product":"copper kettle"}"#).await;

    faults.always("price", Fault::rate_limited(Duration::from_secs(20)));
    let estimated = kettle().await;
    for _ in 1..5 {
        let _ = kettle().await;
    }
    let behind_open_breaker = kettle().await;

    faults.script("pay", [Fault::LostReply]);
    let (paid, paid_again) = (checkout().await, checkout().await);
    let charges = backend.charges().len();
    Ok(Visit { cached, refreshed, similar, estimated, behind_open_breaker, paid, paid_again, charges })
}
