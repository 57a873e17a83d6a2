//! Keeps a slow or broken store from hanging or crashing a call.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::sync::Semaphore;

use super::{Key, Record, Shelf, Store, StoreError, StoreFuture, Stored};

const MAX_BACKGROUND_WRITES: usize = 1_024;

#[derive(Clone)]
pub(crate) struct Bounded {
    store: Arc<dyn Store>,
    background: Arc<Semaphore>,
}

impl Bounded {
    pub fn new(store: Arc<dyn Store>) -> Self {
        Self { store, background: Arc::new(Semaphore::new(MAX_BACKGROUND_WRITES)) }
    }

    pub async fn get(&self, key: &Key) -> Result<Option<Stored>, StoreError> {
        bound(key, || self.store.get(key)).await
    }

    pub async fn set(&self, key: &Key, record: Option<Record>) -> Result<(), StoreError> {
        bound(key, || self.store.set(key, record)).await
    }

    pub async fn swap(&self, key: &Key, expected: Option<&[u8]>, record: Option<Record>) -> Result<bool, StoreError> {
        bound(key, || self.store.swap(key, expected, record)).await
    }

    /// Sets a key without waiting: at once if the store can, and otherwise in the background.
    pub fn set_soon(&self, key: Key, record: Option<Record>) {
        // A removal is never shed, since it withdraws data that may no longer be shown.
        let place = Arc::clone(&self.background).try_acquire_owned().ok();
        if place.is_none() && record.is_some() {
            return;
        }
        let store = self.clone();
        let mut write = Box::pin(async move {
            let _place = place;
            if let Err(error) = store.set(&key, record).await {
                tracing::warn!(target: "toolwright", error = %super::describe(&error), "the cache could not be written");
            }
        });
        if (&mut write).now_or_never().is_none() {
            tokio::spawn(write);
        }
    }
}

async fn bound<'a, T>(key: &Key, operation: impl FnOnce() -> StoreFuture<'a, T>) -> Result<T, StoreError> {
    let patience = match key.shelf {
        Shelf::Cache => Duration::from_millis(250),
        Shelf::Ledger => Duration::from_secs(5),
    };
    let answer = tokio::time::timeout(patience, AssertUnwindSafe(async { operation().await }).catch_unwind()).await;
    answer.map_err(|_| "the store did not answer in time")?.map_err(|_| "the store panicked")?
}
