//! A trivial call under each reader. Rounds take turns, so that a busy machine slows them all alike.

use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use anyhow::ensure;
use metrics_exporter_prometheus::PrometheusBuilder;
use toolwright::observe::{self, Log, Monitor};
use toolwright::{Toolbox, tool, tools};

const ROUNDS: usize = 41;
/// Few enough that the event stream holds all their events.
const CALLS: u32 = 3_000;

/// Adds.
#[tool(read, retry = 3, breaker = "5/min")]
async fn add(a: i64, b: i64) -> i64 {
    a + b
}

pub async fn run(folder: &Path) -> anyhow::Result<()> {
    tracing::subscriber::set_global_default(tracing_subscriber::registry())?;
    let prometheus = PrometheusBuilder::new().set_buckets(&[0.1, 1.5])?.install_recorder()?;
    let build = |_| Toolbox::builder().tools(tools![add]).build().expect("the tool is valid");
    let [none, inline, streamed, traced, metered, monitored, recorded, logged] = std::array::from_fn(build);
    inline.on_event(|event| _ = black_box(event));
    let mut events = streamed.events();
    observe::metrics(&metered);
    let monitor = Monitor::new(&monitored);
    observe::on_record(&recorded, |record| drop(black_box(record)));
    let log = Log::open(folder.join("calls.db"))?;
    log.attach(&logged);

    let mut readers = [
        ("no reader", none),
        ("on_event, doing nothing", inline),
        ("events, drained", streamed),
        ("spans, into a bare registry", observe::traced(&traced)),
        ("metrics, into Prometheus", metered),
        ("health", monitored),
        ("records", recorded),
        ("SQLite", logged),
    ]
    .map(|(name, toolbox)| (name, toolbox, Vec::new()));
    let mut until_written = Vec::new();
    for _ in 0..ROUNDS {
        let mut began = Instant::now();
        let per_call = |began: Instant| began.elapsed().as_nanos() as f64 / f64::from(CALLS);
        for (_, toolbox, times) in &mut readers {
            began = Instant::now();
            for _ in 0..CALLS {
                ensure!(toolbox.call("add", black_box(r#"{"a":20,"b":22}"#)).await.text() == "42");
            }
            black_box(events.drain().count());
            times.push(per_call(began));
        }
        log.flush().await?;
        until_written.push(per_call(began));
        prometheus.run_upkeep();
    }
    let total = ROUNDS as u32 * CALLS;
    ensure!(events.lost() == 0 && log.dropped() == 0, "a reader fell behind");
    ensure!(monitor.health().tools["add"].calls == 10_000 && prometheus.render().contains(&format!("}} {total}\n")));

    let [_, floor, _] = crate::spread(readers[0].2.clone());
    println!("ns per call: the median of {ROUNDS} rounds of {CALLS}\n");
    println!("{:<32}{:>8}{:>8}{:>18}", "reader", "ns", "ratio", "least to most");
    let rows = readers.into_iter().map(|(name, _, times)| (name, times));
    for (name, times) in rows.chain([("SQLite, until it is in the file", until_written)]) {
        let [least, median, most] = crate::spread(times);
        println!("{name:<32}{median:>8.0}{:>8.1}{:>18}", median / floor, format!("{least:.0} to {most:.0}"));
    }
    Ok(())
}
