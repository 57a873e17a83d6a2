//! The services behind the tools. They misbehave, and keep the truth about what they did.

use std::collections::HashMap;
use std::io;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};
use toolwright::{ErrorKind, ToolError};

use super::CALL;
use super::watch::PLANTED;
use super::workload::{Errand, Person, Workload};

/// How long a stalled request takes. A write may still be committed at the end of it.
const STALL: Duration = Duration::from_secs(10);
const LOST_REPLY_RATE: f64 = 0.02;

/// One upstream service.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Service {
    /// Prices.
    Catalog,
    /// Prices, second hand.
    Mirror,
    /// A user's orders.
    Accounts,
    /// Where their parcels are.
    Tracking,
    /// Charges, as often as it is asked to.
    Payments,
    /// Says whether an order was charged.
    Statements,
    /// Sends a message, as often as it is asked to.
    Mail,
}

/// The mix of faults.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Trouble {
    /// 35%: refused, reset or stalled.
    Network,
    /// 25%.
    BadArguments,
    /// 20%: not found, or declined.
    Business,
    /// 15%: a 429 with Retry-After.
    RateLimit,
    /// 5%: the work is done, and the reply is garbled.
    Parsing,
}

impl Trouble {
    pub(super) fn draw(random: &mut Rng, rate: f64) -> Option<Self> {
        let trouble = match random.u32(..100) {
            ..35 => Self::Network,
            35..60 => Self::BadArguments,
            60..80 => Self::Business,
            80..95 => Self::RateLimit,
            _ => Self::Parsing,
        };
        (random.f64() < rate).then_some(trouble)
    }
}

/// What a tool returns: its place in [`Truth::replies`].
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Reply {
    pub serial: usize,
}

/// A request, as the tool's function put it.
#[derive(Clone, Copy)]
pub struct Question {
    pub service: Service,
    pub person: Person,
    pub errand: Errand,
}

pub struct Issued {
    pub question: Question,
    /// `None` for a refresh in the background.
    pub call: Option<u32>,
    pub at: Instant,
}

#[derive(Default)]
pub struct Truth {
    /// Each read that was answered and each write that was committed.
    pub replies: Vec<Issued>,
    pub charges: HashMap<(Person, u32), Vec<Reply>>,
    pub requests: HashMap<(Option<u32>, Service), Requests>,
    pub lost_replies: u32,
}

#[derive(Default)]
pub struct Requests {
    pub count: u32,
    pub commits: u32,
    pub too_early: u32,
    retry_at: Option<Instant>,
}

pub struct Upstream {
    workload: Workload,
    start: Instant,
    truth: Mutex<Truth>,
}

impl Upstream {
    pub fn new(workload: &Workload) -> Self {
        Self { workload: workload.clone(), start: Instant::now(), truth: Mutex::default() }
    }

    pub fn truth(&self) -> MutexGuard<'_, Truth> {
        self.truth.lock().expect("nothing panics under this lock")
    }

    /// Every error quotes `key` and the service's credentials, as careless services and clients do.
    pub async fn ask(&self, question: Question, key: &str) -> Result<Reply, ToolError> {
        let (service, call) = (question.service, CALL.try_get().ok());
        let number = call.map(|call| call.number);
        let (nth, mut random) = self.count(number, service);
        let is_called_first = !matches!(service, Service::Mirror | Service::Tracking | Service::Statements);
        let trouble = match call.filter(|_| is_called_first) {
            Some(call) if nth == 1 || call.trouble == Some(Trouble::Business) => call.trouble,
            _ => Trouble::draw(&mut random, self.workload.fault_rate).filter(|trouble| *trouble != Trouble::Business),
        };
        let detail = || {
            format!("https://app:{PLANTED}-pw@{service:?}.test/?token={PLANTED}-query, Bearer {PLANTED}-bearer, {key}")
        };
        let io_error = |kind| ToolError::from(io::Error::new(kind, detail()));
        let status = |status| ToolError::from_status(status).with_source(detail());
        sleep(Duration::from_millis(random.u64(20..120))).await;
        if self.workload.outages.iter().any(|(down, span)| *down == service && span.contains(&self.start.elapsed())) {
            return Err(status(503));
        }
        match (trouble, random.u32(..10)) {
            (Some(Trouble::Network), ..5) => Err(io_error(io::ErrorKind::ConnectionRefused).not_applied()),
            (Some(Trouble::Network), ..8) => Err(io_error(io::ErrorKind::ConnectionReset)),
            (Some(Trouble::Network), _) => {
                sleep(STALL).await;
                if random.bool() { Ok(self.commit(question, number)) } else { Err(status(504)) }
            }
            (Some(Trouble::Business), _) => {
                let kind = if question.errand.is_write() { ErrorKind::Rejected } else { ErrorKind::NotFound };
                Err(ToolError::new(kind, format!("nothing for the key {key}")).with_source(detail()).not_applied())
            }
            (Some(Trouble::RateLimit), _) => {
                let wait = Duration::from_secs(random.u64(1..=3));
                self.truth().requests.entry((number, service)).or_default().retry_at = Some(Instant::now() + wait);
                Err(status(429).with_retry_after(wait).not_applied())
            }
            (Some(Trouble::Parsing), roll) => {
                self.commit(question, number);
                if roll == 0 {
                    // A client that unwraps what it parses.
                    std::panic::resume_unwind(Box::new(detail()));
                }
                Err(ToolError::from(ErrorKind::BadResponse).with_source(detail()))
            }
            _ if matches!(service, Service::Payments | Service::Mail) && random.f64() < LOST_REPLY_RATE => {
                self.commit(question, number);
                self.truth().lost_replies += 1;
                Err(io_error(io::ErrorKind::ConnectionReset))
            }
            _ => Ok(self.commit(question, number)),
        }
    }

    /// Which of the call's requests to `service` this is, and dice that depend on nothing else.
    fn count(&self, call: Option<u32>, service: Service) -> (u32, Rng) {
        let mut truth = self.truth();
        let requests = truth.requests.entry((call, service)).or_default();
        requests.count += 1;
        requests.too_early += u32::from(requests.retry_at.is_some_and(|earliest| Instant::now() < earliest));
        let parts = [call.unwrap_or(u32::MAX), service as u32, requests.count];
        let seed = parts.iter().fold(self.workload.seed, |seed, part| Rng::with_seed(seed ^ u64::from(*part)).u64(..));
        (requests.count, Rng::with_seed(seed))
    }

    fn commit(&self, question: Question, call: Option<u32>) -> Reply {
        let mut truth = self.truth();
        let reply = Reply { serial: truth.replies.len() };
        truth.replies.push(Issued { question, call, at: Instant::now() });
        truth.requests.entry((call, question.service)).or_default().commits += 1;
        if let (Service::Payments, Errand::Pay { order }) = (question.service, question.errand) {
            truth.charges.entry((question.person, order)).or_default().push(reply);
        }
        reply
    }
}
