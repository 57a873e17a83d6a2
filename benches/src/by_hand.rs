//! What a careful author would stack up: a `Value`, jsonschema, a timeout, backon and failsafe.

use std::collections::HashMap;
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use failsafe::backoff::EqualJittered;
use failsafe::failure_policy::{ConsecutiveFailures, OrElse, SuccessRateOverTimeWindow};
use failsafe::futures::CircuitBreaker;
use jsonschema::Validator;
use schemars::schema_for;
use serde_json::Value;

use crate::work::{self, Booking, Edits, Rows, WeatherArgs};

type Breaker =
    failsafe::StateMachine<OrElse<SuccessRateOverTimeWindow<EqualJittered>, ConsecutiveFailures<EqualJittered>>, ()>;

pub struct Stack(HashMap<&'static str, (Validator, Breaker)>);

impl Stack {
    pub fn new() -> Self {
        let schemas = [
            ("weather", schema_for!(WeatherArgs)),
            ("book", schema_for!(Booking)),
            ("import", schema_for!(Rows)),
            ("edit", schema_for!(Edits)),
        ];
        let guards = |schema: schemars::Schema| {
            (jsonschema::validator_for(schema.as_value()).expect("a schema"), failsafe::Config::new().build())
        };
        Self(schemas.into_iter().map(|(name, schema)| (name, guards(schema))).collect())
    }

    pub async fn call(&self, tool: &str, arguments: &str) -> String {
        let (validator, breaker) = &self.0[tool];
        let arguments: Value = serde_json::from_str(arguments).expect("JSON");
        assert!(validator.is_valid(&arguments));
        let attempt =
            || breaker.call(tokio::time::timeout(Duration::from_secs(5), async { work::run(tool, &arguments) }));
        attempt.retry(ExponentialBuilder::default()).await.expect("it succeeds")
    }
}
