//! The record that makes a write run once, kept in a store under two keys.
//!
//! The *lease* says that a call is at work, and expires after the longest that it can take, or later if it is still
//! there to renew it. The *record* is written before the function starts and stays until the write is settled, so a
//! crash leaves it pending: outcome unknown.

use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::runtime::Handle;
use tokio::time::{Instant, sleep};
use tokio_util::task::AbortOnDropHandle;

use crate::outcome::Answer;
use crate::store::{self, Bounded, Key, Record, Shelf, StoreError};

const RESULT_LIFETIME: Duration = Duration::from_secs(24 * 3_600);

/// Which write a call is.
pub struct Subject {
    /// The tenant, user, tool and `once_per` values.
    pub key: Key,
    /// The same with all of the arguments.
    pub arguments: Key,
}

#[derive(Serialize, Deserialize)]
struct Written {
    arguments: String,
    /// `None` while the write is pending.
    answer: Option<Answer>,
}

/// What an earlier call left.
pub enum Found {
    /// Nothing: the write is now this call's.
    Nothing,
    Done(Answer),
    OtherArguments {
        is_done: bool,
    },
    /// It has ended, and nobody knows how.
    Unsettled,
    /// It was still at work when our patience ran out.
    Busy,
}

/// What to leave in the store.
#[derive(Clone, Default)]
enum Fate {
    /// The record stays as it is.
    #[default]
    Untouched,
    Free,
    Done(Answer),
}

/// A call and its write in the background share this. The last to let go settles the record.
pub struct Claim {
    store: Bounded,
    subject: Subject,
    owner: [u8; 16],
    /// `None` once settled.
    fate: Mutex<Option<Fate>>,
    renewal: OnceLock<AbortOnDropHandle<()>>,
}

impl Claim {
    pub fn new(store: Bounded, subject: Subject) -> Arc<Self> {
        let owner = (u128::from(RandomState::new().hash_one(0)) << 64 | u128::from(RandomState::new().hash_one(1)))
            .to_le_bytes();
        Arc::new(Self { store, subject, owner, fate: Mutex::new(Some(Fate::Untouched)), renewal: OnceLock::new() })
    }

    fn lease(&self) -> Key {
        Key::new(Shelf::Ledger, [Some("lease"), Some(&self.subject.key.to_string())])
    }

    fn record(&self, answer: Option<Answer>) -> Result<Record, StoreError> {
        let lifetime = answer.as_ref().map(|_| RESULT_LIFETIME);
        Ok(Record {
            bytes: serde_json::to_vec(&Written { arguments: self.subject.arguments.to_string(), answer })?,
            lifetime,
        })
    }

    async fn look(&self) -> Result<Found, StoreError> {
        let Some(stored) = self.store.get(&self.subject.key).await? else { return Ok(Found::Nothing) };
        let Written { arguments, answer } = serde_json::from_slice(&stored.bytes)?;
        if arguments != self.subject.arguments.to_string() {
            return Ok(Found::OtherArguments { is_done: answer.is_some() });
        }
        Ok(answer.map_or(Found::Unsettled, Found::Done))
    }

    /// Takes the lease for `lease`, waiting up to `patience` for a call that has it.
    pub async fn take(&self, lease: Duration, patience: Duration) -> Result<Found, StoreError> {
        let (latest, mut pause) = (Instant::now() + patience, Duration::from_millis(2));
        loop {
            if let settled @ (Found::Done(_) | Found::OtherArguments { is_done: true }) = self.look().await? {
                return Ok(settled);
            }
            if self
                .store
                .swap(&self.lease(), None, Some(Record { bytes: self.owner.into(), lifetime: Some(lease) }))
                .await?
            {
                break;
            }
            if Instant::now() >= latest {
                return Ok(Found::Busy);
            }
            sleep(pause).await;
            pause = (pause * 2).min(Duration::from_millis(200));
        }
        self.renewal.get_or_init(|| self.keep_renewing(lease));
        let found = self.look().await?;
        if matches!(found, Found::Nothing) {
            self.free();
            if !self.store.swap(&self.subject.key, None, Some(self.record(None)?)).await? {
                self.keep();
                return Ok(Found::Busy);
            }
        }
        Ok(found)
    }

    /// A wait for a person, or a thread that cannot be stopped, may outlast any limit.
    fn keep_renewing(&self, lease: Duration) -> AbortOnDropHandle<()> {
        let (store, key, owner) = (self.store.clone(), self.lease(), self.owner);
        AbortOnDropHandle::new(tokio::spawn(async move {
            loop {
                sleep(lease / 3).await;
                let _ =
                    store.swap(&key, Some(&owner), Some(Record { bytes: owner.into(), lifetime: Some(lease) })).await;
            }
        }))
    }

    /// The write may happen from here on.
    pub fn keep(&self) {
        self.decide(Fate::Untouched);
    }

    /// It is known that nothing happened.
    pub fn free(&self) {
        self.decide(Fate::Free);
    }

    pub fn done(&self, answer: &Answer) {
        self.decide(Fate::Done(answer.clone()));
    }

    fn decide(&self, decided: Fate) {
        if let Some(fate) = self.fate.lock().as_mut() {
            *fate = decided;
        }
    }

    /// Settles the record now, unless a write in the background still holds the claim.
    pub async fn close(self: Arc<Self>) -> Result<(), StoreError> {
        let Some(claim) = Arc::into_inner(self) else { return Ok(()) };
        let settled = claim.settle().await;
        *claim.fate.lock() = None;
        settled.inspect_err(|error| tracing::error!(target: "toolwright", error = %store::describe(error), "a claim could not be settled"))
    }

    async fn settle(&self) -> Result<(), StoreError> {
        let fate = self.fate.lock().clone().unwrap_or_default();
        match fate {
            Fate::Untouched => {}
            Fate::Done(answer) => self.store.set(&self.subject.key, Some(self.record(Some(answer))?)).await?,
            // Only under our own lease: after it, a pending record may be another call's.
            Fate::Free if self.store.get(&self.lease()).await?.is_some_and(|lease| lease.bytes == self.owner) => {
                self.store.set(&self.subject.key, None).await?;
            }
            Fate::Free => {}
        }
        self.store.swap(&self.lease(), Some(&self.owner), None).await.map(drop)
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if let Some((fate, runtime)) = self.fate.get_mut().take().zip(Handle::try_current().ok()) {
            let subject = Subject { ..self.subject };
            let (store, owner) = (self.store.clone(), self.owner);
            // Built inside the task, so that a runtime which is shutting down drops no claim and spawns no other.
            runtime.spawn(async move {
                Arc::new(Self { store, subject, owner, fate: Mutex::new(Some(fate)), renewal: OnceLock::new() })
                    .close()
                    .await
            });
        }
    }
}
