//! A scripted service for tools to call, and short ways to look at outcomes.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::Value;
use tokio::time::{Instant, sleep};
use toolwright::event::{EventKind, Events};
use toolwright::policy::{Effect, Policy};
use toolwright::store::{Key, MemoryStore, Record, Store, StoreFuture, Stored};
use toolwright::{ErrorKind, Outcome, Tool, ToolError, Toolbox, ToolboxBuilder};

pub type Reply = Result<String, ToolError>;

pub fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

pub async fn wait(count: u64) {
    sleep(seconds(count)).await;
}

/// What one run of a function does.
#[derive(Clone)]
pub struct Step {
    delay: Duration,
    end: Option<Reply>,
}

pub fn ok(text: &str) -> Step {
    Step { delay: Duration::ZERO, end: Some(Ok(text.into())) }
}

pub fn fail(error: impl Into<ToolError>) -> Step {
    Step { delay: Duration::ZERO, end: Some(Err(error.into())) }
}

pub fn down() -> Step {
    fail(ErrorKind::Unavailable)
}

pub fn not_applied(kind: ErrorKind) -> Step {
    fail(ToolError::from(kind).not_applied())
}

pub fn hang() -> Step {
    ok("never").after(1_000_000)
}

pub fn panics() -> Step {
    Step { delay: Duration::ZERO, end: None }
}

impl Step {
    pub fn after(self, count: u64) -> Self {
        Self { delay: seconds(count), ..self }
    }
}

/// Follows its script, and then repeats the last step.
#[derive(Clone)]
pub struct Service(Arc<Mutex<Log>>);

struct Log {
    script: VecDeque<Step>,
    made: Instant,
    starts: Vec<Duration>,
    ends: usize,
}

impl Service {
    pub fn new(script: impl IntoIterator<Item = Step>) -> Self {
        Self(Arc::new(Mutex::new(Log {
            script: script.into_iter().collect(),
            made: Instant::now(),
            starts: Vec::new(),
            ends: 0,
        })))
    }

    pub fn now(&self, step: Step) {
        self.0.lock().unwrap().script = [step].into();
    }

    pub async fn answer(&self) -> Reply {
        let step = {
            let mut log = self.0.lock().unwrap();
            let at = log.made.elapsed();
            log.starts.push(at);
            if log.script.len() > 1 { log.script.pop_front() } else { log.script.front().cloned() }.unwrap()
        };
        if !step.delay.is_zero() {
            sleep(step.delay).await;
        }
        self.0.lock().unwrap().ends += 1;
        step.end.expect("a scripted panic")
    }

    pub fn runs(&self) -> usize {
        self.starts().len()
    }

    /// How many runs reached their end.
    pub fn ends(&self) -> usize {
        self.0.lock().unwrap().ends
    }

    /// When each run started, in seconds.
    pub fn starts(&self) -> Vec<f64> {
        self.0.lock().unwrap().starts.iter().map(Duration::as_secs_f64).collect()
    }

    /// A tool that takes an optional `id` and `amount`.
    pub fn tool(&self, name: &str, policy: Policy) -> Tool {
        let service = self.clone();
        let schema = serde_json::json!({"type": "object", "properties": {"id": {"type": "integer"}, "amount": {"type": "number"}}});
        Tool::new(name, "Follows a script.", schema, move |_: Value| {
            let service = service.clone();
            async move { service.answer().await }
        })
        .policy(policy)
    }

    /// A toolbox whose `#[state]` is this service.
    pub fn serving(&self, tools: impl IntoIterator<Item = Tool>) -> Toolbox {
        self.builder(tools).build().unwrap()
    }

    pub fn builder(&self, tools: impl IntoIterator<Item = Tool>) -> ToolboxBuilder {
        Toolbox::builder().tools(tools).state(self.clone())
    }
}

pub fn toolbox(tools: impl IntoIterator<Item = Tool>) -> Toolbox {
    Toolbox::builder().tools(tools).build().unwrap()
}

pub fn policy(effect: Effect) -> Policy {
    Policy { effect, ..Policy::default() }
}

pub fn read() -> Policy {
    policy(Effect::Read)
}

/// What the model reads, parsed.
pub fn seen(outcome: &Outcome) -> Value {
    serde_json::from_str(&outcome.json()).unwrap()
}

#[track_caller]
pub fn assert_failed(outcome: &Outcome, kind: ErrorKind) {
    assert_eq!(outcome.error_kind(), Some(kind), "{}", outcome.text());
}

pub fn is_unknown(outcome: &Outcome) -> bool {
    outcome.failure().is_some_and(|failure| failure.outcome_unknown)
}

/// The name of each event so far.
pub fn names(events: &mut Events) -> Vec<String> {
    let name = |kind: &EventKind| serde_json::to_value(kind).unwrap()["event"].as_str().unwrap().to_owned();
    events.drain().map(|event| name(&event.kind)).collect()
}

#[derive(Clone, Copy, Default)]
pub enum Health {
    #[default]
    Well,
    /// Each operation takes a millisecond, which gives a test await points to stop at.
    Remote,
    Broken,
    Frozen,
    Panicking,
}

/// A store that can be made to fail, and that several toolboxes can share.
#[derive(Clone, Default)]
pub struct FlakyStore {
    inner: Arc<MemoryStore>,
    health: Arc<Mutex<Health>>,
}

impl FlakyStore {
    /// Another process's connection to the same data.
    pub fn connect(&self) -> Self {
        Self { inner: Arc::clone(&self.inner), health: Arc::default() }
    }

    pub fn set_health(&self, health: Health) {
        *self.health.lock().unwrap() = health;
    }

    fn through<'a, T: Send + 'a>(
        &'a self,
        operation: impl FnOnce() -> StoreFuture<'a, T> + Send + 'a,
    ) -> StoreFuture<'a, T> {
        let health = *self.health.lock().unwrap();
        Box::pin(async move {
            match health {
                Health::Well => operation().await,
                Health::Remote => {
                    let answer = operation().await;
                    sleep(Duration::from_millis(1)).await;
                    answer
                }
                Health::Broken => Err("cannot reach redis://app:st0re-pass@127.0.0.1".into()),
                Health::Frozen => std::future::pending().await,
                Health::Panicking => panic!("a scripted panic"),
            }
        })
    }
}

impl Store for FlakyStore {
    fn get<'a>(&'a self, key: &'a Key) -> StoreFuture<'a, Option<Stored>> {
        self.through(|| self.inner.get(key))
    }

    fn set<'a>(&'a self, key: &'a Key, record: Option<Record>) -> StoreFuture<'a, ()> {
        self.through(|| self.inner.set(key, record))
    }

    fn swap<'a>(&'a self, key: &'a Key, expected: Option<&'a [u8]>, record: Option<Record>) -> StoreFuture<'a, bool> {
        self.through(move || self.inner.swap(key, expected, record))
    }
}
