//! A weather tool with a backup, in front of an HTTP service that misbehaves.

mod service;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use toolwright::{Part, ResponseExt, ToolError, Toolbox, tool, tools};

#[derive(Serialize, Deserialize, JsonSchema)]
struct Conditions {
    celsius: f64,
}

#[derive(Serialize, JsonSchema)]
struct Weather {
    current: Conditions,
    forecast: Part<Vec<f64>>,
}

/// Current conditions and the forecast for a city.
#[tool(retry = 3, breaker = "5/min", fallback = [backup_weather], optional_fields = [forecast])]
async fn weather(
    /// City name, such as "Lisbon".
    city: String,
    #[arg(range(min = 1, max = 14), default = 3)] days: u8,
    #[state] api: &WeatherApi,
) -> Result<Weather, ToolError> {
    let days = days.to_string();
    let (current, forecast) = tokio::join!(api.get("current", &city, "0"), api.get("forecast", &city, &days));
    Ok(Weather { current: current?, forecast: forecast.into() })
}

/// Current conditions from a second service.
#[tool]
async fn backup_weather(city: String, #[state] api: &WeatherApi) -> Result<Conditions, ToolError> {
    api.get("backup", &city, "0").await
}

struct WeatherApi {
    client: reqwest::Client,
    base_url: String,
}

impl WeatherApi {
    async fn get<T: DeserializeOwned>(&self, route: &str, city: &str, days: &str) -> Result<T, ToolError> {
        let query = [("city", city), ("days", days), ("api_key", "demo-key-4711")];
        self.client.get(format!("{}/{route}", self.base_url)).query(&query).send().await?.tool_json().await
    }
}

/// Starts the service on loopback, and builds the tools that call it.
pub async fn toolbox() -> anyhow::Result<Toolbox> {
    let api = WeatherApi { client: reqwest::Client::builder().no_proxy().build()?, base_url: service::start().await? };
    Ok(Toolbox::builder().tools(tools![weather]).state(api).build()?)
}
