//! Values by their types: a toolbox's state, or a conversation's context.

use std::any::Any;
use std::sync::Arc;

/// Each holds an `Arc` of the value, so that it can be found for an unsized type too. The last of a type stands.
#[derive(Clone, Default)]
pub(crate) struct Values(Vec<Arc<dyn Any + Send + Sync>>);

impl Values {
    pub fn insert<T: Send + Sync + 'static>(&mut self, value: T) {
        self.0.retain(|held| !held.is::<Arc<T>>());
        self.0.push(Arc::new(Arc::new(value)));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Finds a `T`, or an `Arc<T>`.
    #[inline]
    pub fn get<T: ?Sized + 'static>(&self) -> Option<Arc<T>> {
        self.0
            .iter()
            .rev()
            .find_map(|held| held.downcast_ref::<Arc<T>>().or_else(|| Some(held.downcast_ref::<Arc<Arc<T>>>()?)))
            .cloned()
    }

    /// Adds `others` where this has no value of their type.
    pub fn fill_from(&mut self, others: &Self) {
        self.0.splice(..0, others.0.iter().cloned());
    }
}
