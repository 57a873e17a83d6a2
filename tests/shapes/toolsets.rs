//! `#[toolset]`, and joining lists and toolboxes.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use toolwright::{ErrorKind, Reconciled, ToolError, Toolbox, Toolset, tool, tools, toolset};

use crate::{answer, assert_unbuildable, json, names, properties, refused, toolbox};

#[derive(Default)]
struct Counter(AtomicU32);

#[toolset]
impl Counter {
    const STEP: u32 = 2;

    /// Counts on.
    #[tool(write)]
    async fn advance(&self, #[arg(default = Self::STEP, range(max = Self::STEP))] by: u32) -> u32 {
        self.0.fetch_add(by, Ordering::Relaxed) + by
    }

    /// The count.
    #[tool(read)]
    fn count(&self) -> u32 {
        self.load()
    }

    /// The usual step.
    #[tool(read, alternatives = [count])]
    fn step() -> u32 {
        Self::STEP
    }

    fn load(&self) -> u32 {
        self.0.load(Ordering::Relaxed)
    }
}

#[tokio::test]
async fn methods_share_one_value_and_stay_methods() {
    let counter = Arc::new(Counter::default());
    let toolbox = toolbox(counter.clone().tools());
    assert_eq!(names(&toolbox), ["advance", "count", "step"]);
    assert_eq!(answer(toolbox.call("advance", "{}").await), "2");
    assert_eq!(counter.advance(5).await, 7);
    assert_eq!(answer(toolbox.call("count", "{}").await), "7");
    assert_eq!(answer(toolbox.call("step", "{}").await), "2");
}

/// The value from the archive.
#[tool(read)]
async fn archive() -> &'static str {
    "archived"
}

struct Shelf<T, const SIZE: usize>([T; SIZE]);

#[toolset(export = [last])]
impl<T, const SIZE: usize> Shelf<T, SIZE>
where
    T: Clone + PartialEq + Serialize + DeserializeOwned + JsonSchema + Send + Sync + 'static,
{
    /// Finds an item.
    #[tool(read, fallback = [Self::nearest(on = not_found), last(on = not_found)])]
    async fn find(&self, item: T) -> Result<T, ToolError> {
        self.0.iter().find(|held| **held == item).cloned().ok_or(ErrorKind::NotFound.into())
    }

    /// Never finds anything.
    #[tool(read)]
    async fn nearest(&self, item: Option<T>) -> Result<T, ToolError> {
        item.filter(|_| false).ok_or(ErrorKind::Unavailable.into())
    }

    /// The last item.
    #[tool(read, fallback = [archive])]
    async fn last(&self) -> Result<&T, ToolError> {
        self.0.last().ok_or(ErrorKind::Unavailable.into())
    }
}

#[tokio::test]
async fn a_generic_block_falls_back_between_its_methods_and_to_functions() {
    let toolbox = Toolbox::builder().toolset(Shelf([1_u8, 2])).build().unwrap();
    assert_eq!(names(&toolbox), ["find", "last"]);
    assert_eq!(answer(toolbox.call("find", r#"{"item":1}"#).await), "1");
    assert_eq!(refused(&toolbox, "find", r#"{"item":300}"#).await, ["/item"]);
    let degraded = json(&toolbox.call("find", r#"{"item":9}"#).await);
    assert_eq!((degraded["source"].as_str(), degraded["result"].as_u64()), (Some("last"), Some(2)));
    let empty = Toolbox::builder().toolset(Shelf::<String, 0>([])).build().unwrap();
    assert_eq!(json(&empty.call("last", "{}").await)["result"], "archived");
}

#[tokio::test]
async fn a_method_may_reconcile_another() {
    struct Bank(u32);
    #[toolset]
    impl Bank {
        /// Pays, and loses the reply.
        #[tool(write, reconcile = status)]
        async fn pay(&self, _order: u32) -> Result<u32, ToolError> {
            Err(ErrorKind::Network.into())
        }

        /// Finds the receipt.
        #[tool(read)]
        async fn status(&self, _order: u32) -> Reconciled<u32> {
            Reconciled::Done(self.0)
        }
    }
    let toolbox = Toolbox::builder().toolset(Bank(7)).build().unwrap();
    assert_eq!(names(&toolbox), ["pay"]);
    assert_eq!(answer(toolbox.call("pay", r#"{"_order":1}"#).await), "7");
}

#[test]
fn cfg_decides_which_methods_and_parameters_there_are() {
    struct Optional;
    #[toolset]
    impl Optional {
        /// Never compiled.
        #[cfg(any())]
        #[tool]
        fn absent(&self, absent: Absent) {}

        /// Compiled.
        #[toolwright::tool]
        #[cfg(test)]
        fn present(&self, #[cfg(any())] absent: Absent, #[cfg(test)] _present: u8) {}

        /// A tool by a condition.
        #[cfg_attr(test, tool(read))]
        fn conditional(&self) {}
    }
    struct Emptied;
    #[toolset]
    impl Emptied {
        /// Never compiled.
        #[cfg(any())]
        #[tool]
        fn absent(&self) {}
    }
    let toolbox = Toolbox::builder().toolset(Optional).toolset(Emptied).build().unwrap();
    assert_eq!(names(&toolbox), ["present", "conditional"]);
    assert_eq!(properties(&toolbox, "present").as_object().unwrap().len(), 1);
}

#[test]
fn lists_join_in_order_and_a_name_stands_once() {
    let counter = || Arc::new(Counter::default()).tools();
    assert_eq!(names(&toolbox(tools![] + tools![archive,] + counter())), ["archive", "advance", "count", "step"]);
    assert_unbuildable(Toolbox::builder().tools(counter()).tools(counter()), "two tools are named `advance`");
    assert_unbuildable(Toolbox::builder().tools(tools![archive] + tools![archive]), "two tools are named `archive`");
}

/// The stock here.
#[tool(read, fallback = [archive])]
async fn stock(#[state] count: &u32) -> Result<u32, std::num::TryFromIntError> {
    u8::try_from(*count).map(Into::into)
}

#[tokio::test]
async fn a_merged_tool_keeps_its_state_tuning_and_hidden_fallback() {
    /// The stock elsewhere.
    #[tool(read)]
    async fn remote(#[state] count: &u32) -> u32 {
        *count
    }
    let timeout = Duration::from_secs(7);
    let inner = Toolbox::builder().tools(tools![stock]).state(1_u32);
    let inner = inner.tune("stock", move |policy| policy.timeout = timeout).build().unwrap();
    let outer = Toolbox::builder().state(2_u32).merge(&inner).tools(tools![remote]).build().unwrap();
    assert_eq!(names(&outer), ["stock", "remote"]);
    assert_eq!(answer(outer.call("stock", "{}").await), "1");
    assert_eq!(answer(outer.call("remote", "{}").await), "2");
    assert_eq!(outer.tool("stock").unwrap().policy.timeout, timeout);
    assert!(!outer.tool("archive").unwrap().is_exported);
    assert_unbuildable(Toolbox::builder().merge(&inner).merge(&outer), "two tools are named `stock`");
}

#[tokio::test]
async fn a_merged_toolbox_brings_its_classifiers() {
    let inner = Toolbox::builder().tools(tools![stock]).state(300_u32);
    let inner = inner.classify(|_: &std::num::TryFromIntError| ErrorKind::TooLarge).build().unwrap();
    let outer = Toolbox::builder().merge(&inner).build().unwrap();
    assert_eq!(outer.call("stock", "{}").await.error_kind(), Some(ErrorKind::TooLarge));
}
