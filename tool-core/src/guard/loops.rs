//! Stops a model that keeps making the same failing call.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

const FAILURES_ALLOWED: u32 = 3;
const PAUSE: Duration = Duration::from_secs(30);
const MAX_REMEMBERED: usize = 256;

#[derive(Default)]
pub struct LoopGuard {
    /// Lets a conversation without failures skip the lock, and the fingerprint of each call.
    has_failures: AtomicBool,
    /// The least recently failed first.
    failing: Mutex<VecDeque<Failing>>,
}

struct Failing {
    call: u64,
    count: u32,
    last: Instant,
}

impl LoopGuard {
    #[inline]
    pub fn has_failures(&self) -> bool {
        self.has_failures.load(Ordering::Acquire)
    }

    /// How much longer this call is refused.
    pub fn refuses(&self, call: u64) -> Option<Duration> {
        let failing = self.failing.lock();
        let looping = failing.iter().find(|failing| failing.call == call && failing.count >= FAILURES_ALLOWED)?;
        PAUSE.checked_sub(looping.last.elapsed()).filter(|left| !left.is_zero())
    }

    pub fn note_failure(&self, call: u64) {
        self.change(|failing| {
            let earlier =
                failing.iter().position(|failing| failing.call == call).and_then(|index| failing.remove(index));
            if failing.len() == MAX_REMEMBERED {
                failing.pop_front();
            }
            failing.push_back(Failing {
                call,
                count: earlier.map_or(1, |earlier| earlier.count.saturating_add(1)),
                last: Instant::now(),
            });
        });
    }

    pub fn note_success(&self, call: u64) {
        self.change(|failing| failing.retain(|failing| failing.call != call));
    }

    /// The world has changed, so any call may now succeed.
    pub fn note_write(&self) {
        self.change(VecDeque::clear);
    }

    fn change(&self, change: impl FnOnce(&mut VecDeque<Failing>)) {
        let mut failing = self.failing.lock();
        change(&mut failing);
        self.has_failures.store(!failing.is_empty(), Ordering::Release);
    }
}
