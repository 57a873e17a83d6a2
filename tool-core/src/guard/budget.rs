//! Keeps retries from multiplying an outage: they add about a fifth to a busy tool's load, and a quiet tool keeps all.

use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use tokio::time::Instant;

/// Counted in fifths of a token, which a first attempt and a second each earn.
const RETRY_COST: f64 = 5.0;
const FULL: f64 = 30.0 * RETRY_COST;

#[derive(Default)]
pub struct RetryBudget {
    /// Lets a healthy tool skip the lock and the clock.
    is_drawn: AtomicBool,
    /// What is missing from a full budget, and since when.
    debt: Mutex<Option<(f64, Instant)>>,
}

impl RetryBudget {
    #[inline]
    pub fn note_first_attempt(&self) {
        if self.is_drawn.load(Ordering::Relaxed) {
            self.change(-1.0);
        }
    }

    /// Pays for one retry, if it can be afforded.
    pub fn withdraw(&self) -> bool {
        self.change(RETRY_COST)
    }

    fn change(&self, cost: f64) -> bool {
        let mut debt = self.debt.lock();
        let now = Instant::now();
        let owed = debt.map_or(0.0, |(owed, since)| (owed - (now - since).as_secs_f64()).max(0.0)) + cost;
        if owed <= FULL {
            *debt = (owed > 0.0).then_some((owed, now));
            self.is_drawn.store(debt.is_some(), Ordering::Relaxed);
        }
        owed <= FULL
    }
}
