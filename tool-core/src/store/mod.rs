//! Where cached results and `once_per` claims are kept. A store holds bytes under digests, and knows nothing of tools.
//!
//! The default, [`MemoryStore`], forgets everything when the process ends.

mod bounded;
mod memory;

use std::error::Error;
use std::fmt;
use std::time::Duration;

pub(crate) use bounded::Bounded;
use futures_util::future::BoxFuture;
pub use memory::MemoryStore;
use sha2::{Digest, Sha256};

/// Why a store could not answer.
pub type StoreError = Box<dyn Error + Send + Sync>;

/// A store's answer.
pub type StoreFuture<'a, T> = BoxFuture<'a, Result<T, StoreError>>;

/// Bytes under keys, with expiry and one atomic operation.
pub trait Store: Send + Sync + 'static {
    /// What is under `key` and has not expired.
    fn get<'a>(&'a self, key: &'a Key) -> StoreFuture<'a, Option<Stored>>;

    /// Puts `record` under `key`, or with `None` removes what is there.
    fn set<'a>(&'a self, key: &'a Key, record: Option<Record>) -> StoreFuture<'a, ()>;

    /// Does as [`set`](Self::set) only if `key` holds exactly `expected`, in one atomic step, and says whether it did.
    fn swap<'a>(&'a self, key: &'a Key, expected: Option<&'a [u8]>, record: Option<Record>) -> StoreFuture<'a, bool>;
}

/// What a store promises about a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shelf {
    /// May be evicted at any time.
    Cache,
    /// Never evicted. A store that is full refuses a new key with an error.
    Ledger,
}

/// A shelf and a SHA-256 digest, so that no argument shows in a key. It displays as the digest in hex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    /// What is promised about it.
    pub shelf: Shelf,
    /// The digest of what it stands for.
    pub digest: [u8; 32],
}

impl Key {
    /// The key for a sequence of parts. An absent part differs from an empty one.
    pub fn new<'a>(shelf: Shelf, parts: impl IntoIterator<Item = Option<&'a str>>) -> Self {
        let mut digest = Sha256::new();
        for part in parts {
            digest.update(part.map_or(u64::MAX, |part| part.len() as u64).to_le_bytes());
            digest.update(part.unwrap_or_default());
        }
        Self { shelf, digest: digest.finalize().into() }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.digest.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

/// What to store.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// The value.
    pub bytes: Vec<u8>,
    /// How long it lives; with `None`, until it is replaced.
    pub lifetime: Option<Duration>,
}

/// What was stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stored {
    /// The value.
    pub bytes: Vec<u8>,
    /// The time since it was stored, by the store's clock.
    pub age: Duration,
}

/// A store's error for the log. It may well quote a connection string.
pub(crate) fn describe(error: &StoreError) -> String {
    crate::failure::Secrets::default().mask(&error.to_string(), 2_000)
}
