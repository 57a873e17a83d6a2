//! What a reader remembers of the calls that have not ended.

use std::collections::BTreeMap;

use parking_lot::{Mutex, MutexGuard};

const SHARDS: usize = 16;
const MAX_PER_SHARD: usize = 4_096;

/// By call number. A call whose future is leaked never ends, so past 65,536 calls the oldest are forgotten.
pub struct InFlight<T>([Mutex<BTreeMap<u64, T>>; SHARDS]);

impl<T> Default for InFlight<T> {
    fn default() -> Self {
        Self(Default::default())
    }
}

impl<T> InFlight<T> {
    fn shard(&self, call: u64) -> MutexGuard<'_, BTreeMap<u64, T>> {
        self.0[call as usize % SHARDS].lock()
    }

    /// Gives what had to be forgotten to make room.
    pub fn insert(&self, call: u64, state: T) -> Option<T> {
        let mut shard = self.shard(call);
        let forgotten = if shard.len() >= MAX_PER_SHARD { shard.pop_first() } else { None };
        shard.insert(call, state);
        forgotten.map(|(_, state)| state)
    }

    pub fn with<R>(&self, call: u64, work: impl FnOnce(&mut T) -> R) -> Option<R> {
        self.shard(call).get_mut(&call).map(work)
    }

    pub fn remove(&self, call: u64) -> Option<T> {
        self.shard(call).remove(&call)
    }

    pub fn count(&self, is_counted: impl Fn(&T) -> bool) -> usize {
        self.0.iter().map(|shard| shard.lock().values().filter(|state| is_counted(state)).count()).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_that_never_end_are_forgotten_oldest_first() {
        let calls = InFlight::default();
        let forgotten: Vec<_> = (0..65_539).filter_map(|call| calls.insert(call, call)).collect();
        assert_eq!(forgotten, [0, 1, 2]);
        assert_eq!(calls.count(|_| true), 65_536);
    }
}
