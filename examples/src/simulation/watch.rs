//! Reads all that leaves the toolbox, in search of the planted secrets and of each call's final event.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use tokio::time::sleep;
use toolwright::event::{EventKind, Events};
use toolwright::store::{Key, MemoryStore, Record, Store, StoreError, StoreFuture, Stored};
use tracing::subscriber::DefaultGuard;

/// Every planted secret starts with this.
pub const PLANTED: &str = "s3cr3t";

const STORE_LOSS_RATE: f64 = 0.000_5;

/// Where a secret must not show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    /// Anything in an outcome.
    Outcome,
    /// Anything in an event, with argument values switched on.
    Event,
    /// The `tracing` output, at every level.
    Log,
    /// The keys and the values in the store.
    Store,
}

#[derive(Default)]
pub struct Watch(Mutex<Seen>);

#[derive(Default)]
pub struct Seen {
    pub searched: HashMap<Place, u32>,
    pub leaks: Vec<(Place, String)>,
    /// By the call's id.
    pub final_events: HashMap<String, u32>,
    pub lost_events: u64,
}

struct WatchedStore(Arc<Watch>, MemoryStore);

impl Watch {
    pub fn seen(&self) -> MutexGuard<'_, Seen> {
        self.0.lock().expect("nothing panics under this lock")
    }

    pub fn search(&self, place: Place, text: &str) {
        let mut seen = self.seen();
        *seen.searched.entry(place).or_default() += 1;
        if text.contains(PLANTED) {
            seen.leaks.push((place, text.into()));
        }
    }

    /// Takes this thread's log, for as long as the guard lives.
    pub fn read_log(self: &Arc<Self>) -> DefaultGuard {
        let log = tracing_subscriber::fmt().with_max_level(tracing::Level::TRACE).without_time();
        tracing::subscriber::set_default(log.with_writer(Arc::clone(self)).finish())
    }

    pub async fn read_events(self: Arc<Self>, mut events: Events) {
        while let Some(event) = events.next().await {
            self.search(Place::Event, &format!("{event:?}"));
            let mut seen = self.seen();
            seen.lost_events = events.lost();
            if let (EventKind::Finished(_), Some(id), false) = (&event.kind, &event.call.id, event.call.is_background) {
                *seen.final_events.entry(id.clone()).or_default() += 1;
            }
        }
    }

    pub fn store(self: &Arc<Self>) -> impl Store + use<> {
        WatchedStore(Arc::clone(self), MemoryStore::default())
    }
}

impl io::Write for &Watch {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.search(Place::Log, &String::from_utf8_lossy(line));
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl WatchedStore {
    /// As across a network: an operation takes a moment, and now and then the request or its reply is lost.
    fn remote<'a, T: Send + 'a>(
        &'a self,
        key: &Key,
        record: Option<Record>,
        operate: impl FnOnce(Option<Record>) -> StoreFuture<'a, T> + Send + 'a,
    ) -> StoreFuture<'a, T> {
        let bytes = [&key.digest[..], record.as_ref().map_or(&[], |record| &record.bytes)].concat();
        self.0.search(Place::Store, &String::from_utf8_lossy(&bytes));
        Box::pin(async move {
            travel().await?;
            let answer = operate(record).await;
            travel().await.and(answer)
        })
    }
}

async fn travel() -> Result<(), StoreError> {
    sleep(Duration::from_millis(fastrand::u64(..3))).await;
    if fastrand::f64() < STORE_LOSS_RATE {
        Err(format!("redis://app:{PLANTED}-store@db is gone").into())
    } else {
        Ok(())
    }
}

impl Store for WatchedStore {
    fn get<'a>(&'a self, key: &'a Key) -> StoreFuture<'a, Option<Stored>> {
        self.remote(key, None, |_| self.1.get(key))
    }

    fn set<'a>(&'a self, key: &'a Key, record: Option<Record>) -> StoreFuture<'a, ()> {
        self.remote(key, record, |record| self.1.set(key, record))
    }

    fn swap<'a>(&'a self, key: &'a Key, expected: Option<&'a [u8]>, record: Option<Record>) -> StoreFuture<'a, bool> {
        self.remote(key, record, move |record| self.1.swap(key, expected, record))
    }
}
