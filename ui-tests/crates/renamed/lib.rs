//! Tools in a crate that knows toolwright as `wright`, and links to another crate's tool. `tests/shapes` calls them.

#![deny(warnings, missing_docs)]

use std::fmt;

use wright::{Classify, Tools, tool, tools, toolset};

/// The greeter is away.
#[derive(Debug, Classify)]
#[classify(crate = wright, unavailable)]
pub struct Away;

impl fmt::Display for Away {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the greeter is away")
    }
}

impl std::error::Error for Away {}

/// Greets a person warmly.
#[tool(crate = wright, read, fallback = [toolwright_alone::greet])]
pub async fn welcome(#[arg(length(min = 1))] name: String, #[cfg(any())] title: String) -> Result<String, Away> {
    if name == "Ada" { Ok("Welcome back".into()) } else { Err(Away) }
}

/// Sees people out.
pub struct Door;

#[toolset(crate = wright)]
impl Door {
    /// Says goodbye.
    #[tool(read)]
    async fn part(&self, name: String) -> String {
        format!("Goodbye, {name}")
    }
}

/// The functions of this crate.
pub fn all() -> Tools {
    tools![welcome]
}
