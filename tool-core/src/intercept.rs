//! Wrapping the functions of a toolbox that is already built.

use std::sync::Arc;

use crate::Toolbox;
use crate::tool::Execution;

impl Toolbox {
    /// A handle to the same tools, guards, store and events, whose calls also go through `wrap`.
    ///
    /// It works as [`ToolboxBuilder::intercept`](crate::ToolboxBuilder::intercept) does. Calls made through other
    /// handles are not wrapped.
    #[must_use]
    pub fn intercepted(&self, wrap: impl Fn(&str, Execution) -> Execution + Send + Sync + 'static) -> Self {
        let mut session = Arc::clone(&self.session);
        Arc::make_mut(&mut session).interceptors.push(Arc::new(wrap));
        Self { session }
    }
}
