//! Attempts and failures over a sliding window, in constant memory: it slides in steps of a sixtieth.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::time::Instant;

pub struct Window {
    length: Duration,
    steps: VecDeque<(Instant, Tally)>,
}

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub attempts: u64,
    pub failures: u64,
}

impl Window {
    pub fn new(length: Duration) -> Self {
        Self { length, steps: VecDeque::new() }
    }

    pub fn record(&mut self, now: Instant, failed: bool) {
        if self.steps.back().is_none_or(|(start, _)| now - *start >= self.length / 60) {
            self.steps.retain(|(start, _)| now - *start < self.length);
            self.steps.push_back((now, Tally::default()));
        }
        if let Some((_, tally)) = self.steps.back_mut() {
            tally.attempts += 1;
            tally.failures += u64::from(failed);
        }
    }

    pub fn tally(&self, now: Instant) -> Tally {
        self.steps.iter().filter(|(start, _)| now - *start < self.length).fold(Tally::default(), |sum, (_, step)| {
            Tally { attempts: sum.attempts + step.attempts, failures: sum.failures + step.failures }
        })
    }

    pub fn clear(&mut self) {
        self.steps.clear();
    }
}
