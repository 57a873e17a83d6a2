//! A tool's own limits on rate and concurrency, with one bounded queue.
//!
//! The rate is a sliding window rather than a token bucket, whose burst would let twice the stated count into one
//! window and so earn the 429 that the limit is there to avoid.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, sleep_until, timeout_at};

use crate::policy::Rate;

const MAX_QUEUE: usize = 1_024;

/// Held for as long as a function runs.
pub type Permit = Option<OwnedSemaphorePermit>;

/// The queue is full, or the wait would be too long.
#[derive(Debug)]
pub struct Busy {
    pub retry_after: Option<Duration>,
}

pub struct Limits {
    running: Option<Arc<Semaphore>>,
    starts: Option<Starts>,
    queue: Semaphore,
}

/// The starts in the current window and those promised to waiting calls, in order.
struct Starts {
    rate: Rate,
    times: Mutex<VecDeque<Instant>>,
}

/// A promised start, which is given back unless it is used.
struct Reservation<'a>(&'a Starts, Instant);

impl Limits {
    pub fn new(rate: Option<Rate>, concurrency: Option<u32>) -> Option<Self> {
        (rate.is_some() || concurrency.is_some()).then(|| Self {
            running: concurrency.map(|limit| Arc::new(Semaphore::new(limit as usize))),
            starts: rate.map(|rate| Starts { rate, times: Mutex::default() }),
            queue: Semaphore::new(MAX_QUEUE),
        })
    }

    /// A permit, if there is no need to wait for one.
    pub fn try_acquire(&self) -> Option<Permit> {
        let permit = self.running.as_ref().map(|running| Arc::clone(running).try_acquire_owned()).transpose().ok()?;
        if let Some(starts) = &self.starts {
            starts.reserve(Duration::ZERO).ok()?.use_up();
        }
        Some(permit)
    }

    /// Waits in the queue for at most `patience`.
    pub async fn acquire(&self, patience: Duration) -> Result<Permit, Busy> {
        let _place = self.queue.try_acquire().map_err(|_| Busy { retry_after: None })?;
        let latest = Instant::now() + patience;
        let mut permit = None;
        // The start is reserved last, since a wait after it would bunch the starts up again.
        if let Some(running) = &self.running {
            let acquired = timeout_at(latest, Arc::clone(running).acquire_owned()).await;
            permit = Some(acquired.ok().and_then(Result::ok).ok_or(Busy { retry_after: None })?);
        }
        if let Some(starts) = &self.starts {
            let reservation = starts.reserve(latest - Instant::now())?;
            sleep_until(reservation.1).await;
            reservation.use_up();
        }
        Ok(permit)
    }
}

impl Starts {
    fn reserve(&self, patience: Duration) -> Result<Reservation<'_>, Busy> {
        let mut times = self.times.lock();
        let now = Instant::now();
        while times.pop_front_if(|start| *start + self.rate.per <= now).is_some() {}
        let freed = times.len().checked_sub(self.rate.count as usize).map(|index| times[index] + self.rate.per);
        let start = freed.into_iter().chain(times.back().copied()).fold(now, Instant::max);
        if start > now + patience {
            return Err(Busy { retry_after: Some(start - now) });
        }
        times.push_back(start);
        Ok(Reservation(self, start))
    }
}

impl Reservation<'_> {
    fn use_up(self) {
        std::mem::forget(self);
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        let mut times = self.0.times.lock();
        if let Ok(index) = times.binary_search(&self.1) {
            times.remove(index);
        }
    }
}
