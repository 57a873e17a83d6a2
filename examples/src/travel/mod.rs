//! A travel agent's tools, in front of made-up services of which one goes down for a while.

mod traffic;

use std::ops::Range;
use std::time::Duration;

use anyhow::anyhow;
use serde_json::json;
use tokio::time::{Instant, sleep};
use toolwright::{Call, ToolError, Toolbox, ToolboxBuilder, tool, tools};
pub use traffic::{log_an_afternoon, visit};

/// The services. Exchange rates are down during `outage`.
struct World {
    outage: Range<Instant>,
}

/// Takes about `typical_ms`, and says whether this is the one call in `rarely` that goes wrong.
async fn goes_wrong(typical_ms: u64, rarely: u32) -> bool {
    sleep(Duration::from_millis(fastrand::u64(typical_ms / 2..typical_ms * 3 / 2))).await;
    fastrand::u32(..rarely) == 0
}

/// The price of a trip in the traveller's currency.
#[tool(read)]
async fn plan_trip(city: String, currency: String, call: &Call) -> Result<f64, ToolError> {
    let flight: f64 = call.call("search_flights", &json!({ "city": city })).await.parse()?;
    let hotel: f64 = call.call("hotel_price", &json!({ "city": city, "currency": currency })).await.parse()?;
    Ok(flight + hotel)
}

/// The cheapest flight to a city.
#[tool(read, retry = 2, fallback = [partner_flights])]
async fn search_flights(city: String) -> Result<f64, ToolError> {
    if goes_wrong(320, 9).await {
        return Err(ToolError::rate_limited("the airline asks for fewer searches").with_code("429"));
    }
    if city == "Atlantis" { Err(ToolError::not_found("no airport serves that city")) } else { Ok(180.0) }
}

/// The cheapest flight that a partner sells.
#[tool(read)]
async fn partner_flights(#[arg(rename = "city")] _city: String) -> Result<f64, ToolError> {
    if goes_wrong(500, 20).await { Err(ToolError::timeout("the partner is slow")) } else { Ok(195.0) }
}

/// A night in a hotel, in the traveller's currency.
#[tool(read)]
async fn hotel_price(city: String, currency: String, call: &Call) -> anyhow::Result<f64> {
    if goes_wrong(140, 60).await {
        return Err(anyhow!("connection pool exhausted after {} ms", fastrand::u32(200..900)).context(city));
    }
    Ok(90.0 * call.call("exchange_rate", &json!({ "currency": currency })).await.parse::<f64>()?)
}

/// What a euro buys.
#[tool(read, retry = 2, breaker = "5/min", fallback = [central_bank_rate])]
async fn exchange_rate(currency: String, #[state] world: &World) -> Result<f64, ToolError> {
    if goes_wrong(60, 300).await || world.outage.contains(&Instant::now()) {
        let error = ToolError::unavailable("the rate service is down").with_code("503");
        return Err(error.with_source("no healthy upstream for rates.internal"));
    }
    Ok(if currency == "USD" { 1.1 } else { 160.0 })
}

/// Yesterday's official rate.
#[tool(read)]
async fn central_bank_rate(currency: String) -> anyhow::Result<f64> {
    sleep(Duration::from_millis(250)).await;
    if currency == "USD" { Ok(1.09) } else { Err(anyhow!("series \"{currency}\" does not exist")) }
}

/// The tools, with an outage between these two times from now.
pub fn builder(outage: Range<Duration>) -> ToolboxBuilder {
    let world = World { outage: Instant::now() + outage.start..Instant::now() + outage.end };
    Toolbox::builder()
        .tools(tools![plan_trip, search_flights, hotel_price, exchange_rate])
        .state(world)
        .log_values(true)
}
