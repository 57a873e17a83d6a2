//! Lists of tools.

use std::ops::Add;
use std::sync::Arc;

use super::Tool;

/// A list of tools, as [`tools!`](crate::tools) makes it. Join two with `+`.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Tools(Vec<Tool>);

/// A type whose methods are tools. [`#[toolset]`](macro@crate::toolset) implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no tools",
    note = "put `#[toolset]` on the `impl` block that has its `#[tool]` methods"
)]
pub trait Toolset: Send + Sync + 'static {
    /// The methods as tools, bound to this value.
    fn tools(self: Arc<Self>) -> Tools;
}

impl Add for Tools {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self.extend(other);
        self
    }
}

impl Extend<Tool> for Tools {
    fn extend<I: IntoIterator<Item = Tool>>(&mut self, tools: I) {
        self.0.extend(tools);
    }
}

impl FromIterator<Tool> for Tools {
    fn from_iter<I: IntoIterator<Item = Tool>>(tools: I) -> Self {
        Self(tools.into_iter().collect())
    }
}

impl IntoIterator for Tools {
    type Item = Tool;
    type IntoIter = std::vec::IntoIter<Tool>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}
