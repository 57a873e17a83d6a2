//! Tools in an edition 2021 crate that depends on toolwright alone. `tests/shapes` calls them.

#![deny(warnings, missing_docs)]
#![forbid(unsafe_code)]

pub mod hostile;

use toolwright::tool;

/// Greets a person.
#[tool(read)]
pub async fn greet(name: &str) -> String {
    format!("Hello, {name}")
}

/// Lists this crate's tools from another.
#[macro_export]
macro_rules! all {
    () => {
        ::toolwright::tools![$crate::greet]
    };
}
