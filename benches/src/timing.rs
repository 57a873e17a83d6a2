//! Short batches taken in turn, so that a slow spell of the machine falls on every contender alike.

use std::hint::black_box;
use std::time::{Duration, Instant};

use tokio::runtime::Runtime;

const ROUNDS: usize = 301;
const BATCH: Duration = Duration::from_micros(400);

pub struct Contender<'a> {
    /// What one call gives.
    pub result: String,
    time: Box<dyn Fn(u32) -> Duration + 'a>,
}

impl<'a> Contender<'a> {
    pub fn new(runtime: &'a Runtime, call: impl AsyncFn() -> String + 'a) -> Self {
        let result = runtime.block_on(call());
        let time = move |calls| {
            runtime.block_on(async {
                let start = Instant::now();
                for _ in 0..calls {
                    black_box(call().await);
                }
                start.elapsed()
            })
        };
        Self { result, time: Box::new(time) }
    }

    fn calls_per_batch(&self) -> u32 {
        let fills_a_batch = |calls: &u32| (0..3).all(|_| (self.time)(*calls) >= BATCH);
        (0..20).map(|power| 1 << power).find(fills_a_batch).unwrap_or(1 << 20)
    }
}

/// The median nanoseconds per call of each.
pub fn race<const N: usize>(contenders: &[Contender<'_>; N]) -> [f64; N] {
    let mut samples = contenders.each_ref().map(|contender| (contender, contender.calls_per_batch(), Vec::new()));
    for _ in 0..ROUNDS {
        for (contender, calls, times) in &mut samples {
            times.push((contender.time)(*calls).as_nanos() as f64 / f64::from(*calls));
        }
    }
    samples.map(|(.., mut times)| {
        times.sort_by(f64::total_cmp);
        times[ROUNDS / 2]
    })
}
