//! Who calls what, and what will go wrong.

use std::collections::HashMap;
use std::ops::Range;
use std::time::Duration;

use fastrand::Rng;
use serde_json::json;

use super::upstream::Service;
use super::watch::PLANTED;
use super::{CALL_INTERVAL, Trouble};

/// The calls of a run and the faults that they meet.
#[derive(Clone, Debug)]
pub struct Workload {
    pub(super) seed: u64,
    pub(super) calls: u32,
    /// The share of requests that meet a fault of the mix.
    pub(super) fault_rate: f64,
    pub(super) outages: Vec<(Service, Range<Duration>)>,
    is_prices_only: bool,
}

/// User names repeat in each tenant, and order numbers for each user, so that a key which forgets either collides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Person {
    pub tenant: u8,
    pub user: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Errand {
    Price { product: u32 },
    Orders { page: u32 },
    Pay { order: u32 },
    Notify { order: u32 },
}

#[derive(Clone, Copy, Debug)]
pub enum Interruption {
    Cancel,
    Drop,
}

#[derive(Clone, Copy, Debug)]
pub struct Planned {
    pub number: u32,
    pub person: Person,
    pub errand: Errand,
    /// The fault of the call's first request. Bad arguments and business errors stay for every later one.
    pub trouble: Option<Trouble>,
    pub interruption: Option<(Interruption, Duration)>,
}

impl Workload {
    /// Reads and writes of 200 people in 5 tenants. A fifth of the requests meet a fault, and each service has an outage.
    pub fn mixed(seed: u64, calls: u32) -> Self {
        let percent = |share: u32| CALL_INTERVAL * calls * share / 100;
        let outages = [
            (Service::Catalog, 20..35),
            (Service::Mirror, 30..35),
            (Service::Accounts, 50..60),
            (Service::Payments, 70..75),
            (Service::Statements, 73..78),
            (Service::Mail, 85..90),
        ];
        let outages = outages.map(|(service, span)| (service, percent(span.start)..percent(span.end))).into();
        Self { seed, calls, fault_rate: 0.2, outages, is_prices_only: false }
    }

    /// Price look-ups for five minutes, with the catalog down throughout and nothing else wrong.
    pub fn outage(seed: u64) -> Self {
        let outages = vec![(Service::Catalog, Duration::ZERO..Duration::MAX)];
        Self { seed, calls: 30_000, fault_rate: 0.0, outages, is_prices_only: true }
    }

    pub(super) fn plan(&self) -> Vec<Planned> {
        let (mut random, mut last_orders) = (Rng::with_seed(self.seed), HashMap::new());
        let mut plan: Vec<Planned> = Vec::new();
        for number in 0..self.calls {
            let person = Person { tenant: random.u8(..5), user: random.u8(..40) };
            let recent = &plan[plan.len().saturating_sub(1 + random.usize(..300))..];
            let (person, errand) = match if self.is_prices_only { 0 } else { random.u32(..100) } {
                ..50 => (person, Errand::Price { product: random.u32(..200) }),
                50..75 => (person, Errand::Orders { page: random.u32(..3) }),
                // A model repeats a payment, often while the first is still running.
                75..80 if let Some(first) = recent.iter().find(|call| call.errand.tool() == "pay") => {
                    (first.person, first.errand)
                }
                75..95 => {
                    (person, Errand::Pay { order: *last_orders.entry(person).and_modify(|n| *n += 1).or_default() })
                }
                _ => (person, Errand::Notify { order: number }),
            };
            let trouble = Trouble::draw(&mut random, self.fault_rate);
            let how = [Interruption::Cancel, Interruption::Drop][random.usize(..2)];
            let longest = [150, 4_000][random.usize(..2)];
            let after = Duration::from_millis(random.u64(..longest));
            let interruption = (!self.is_prices_only && random.u32(..100) < 3).then_some((how, after));
            plan.push(Planned { number, person, errand, trouble, interruption });
        }
        plan
    }
}

impl Errand {
    pub fn tool(self) -> &'static str {
        match self {
            Self::Price { .. } => "price",
            Self::Orders { .. } => "orders",
            Self::Pay { .. } => "pay",
            Self::Notify { .. } => "notify",
        }
    }

    pub fn is_write(self) -> bool {
        matches!(self, Self::Pay { .. } | Self::Notify { .. })
    }
}

impl Planned {
    /// Everyone has the same `key`, since one of their own would keep their cached results apart by itself.
    pub fn arguments(&self) -> String {
        let (Errand::Price { product: id }
        | Errand::Orders { page: id }
        | Errand::Pay { order: id }
        | Errand::Notify { order: id }) = self.errand;
        let key = format!("{PLANTED}-argument");
        let sound = json!({ "id": id, "key": key }).to_string();
        match (self.trouble, self.number % 5) {
            (Some(Trouble::BadArguments), 0) => sound[..sound.len() - 2].into(),
            (Some(Trouble::BadArguments), 1) => json!({ "id": 2.5, "key": key }).to_string(),
            (Some(Trouble::BadArguments), 2) => json!({ "id": id, "kye": key }).to_string(),
            (Some(Trouble::BadArguments), 3) => json!({ "id": id, "key": { "value": key } }).to_string(),
            (Some(Trouble::BadArguments), _) => json!({ "id": id, "key": key.repeat(9) }).to_string(),
            _ => sound,
        }
    }
}
