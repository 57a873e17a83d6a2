//! The shop's tools under each policy that is compared. They are defined at run time, since links cannot be tuned away.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::sleep;
use toolwright::policy::{Breaker, Effect, Policy, Retry, Stale, Threshold};
use toolwright::{Call, Part, Reconciled, Tool, ToolError, Toolbox, ToolboxBuilder};

use super::CALL;
use super::upstream::{Question, Reply, Service, Upstream};
use super::workload::{Errand, Person};

/// How the tools are guarded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setup {
    /// One attempt.
    NoPolicy,
    /// A loop in each function, which repeats a transient failure after 1, 2 and 4 s.
    PlainLoop,
    /// `retry = 3` and each tool's effect.
    RetryAlone,
    /// Also timeouts, deadlines, breakers, a fallback, stale caches, optional fields, `reconcile` and `once_per`.
    Full,
}

/// A fault in the host or its tools, which no policy can make up for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mistake {
    /// The host leaks the calls that it stops waiting for.
    LeakedFutures,
    /// The host names one tenant for everybody.
    OneTenantForAll,
    /// The functions mark every error `not_applied`.
    FalsePromises,
    /// The price function asks the mirror by itself, and says nothing.
    SilentFallback,
    /// The `key` argument is not declared secret, and comes back in results.
    CarelessKey,
}

#[derive(Deserialize)]
struct Arguments {
    id: u32,
    key: String,
}

#[derive(Serialize)]
struct Answer {
    #[serde(flatten)]
    reply: Reply,
    #[serde(skip_serializing_if = "Option::is_none")]
    tracking: Option<Part<Reply>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<String>,
}

#[derive(Clone)]
struct Client {
    upstream: Arc<Upstream>,
    setup: Setup,
    mistake: Option<Mistake>,
}

pub fn builder(upstream: &Arc<Upstream>, setup: Setup, mistake: Option<Mistake>) -> ToolboxBuilder {
    let client = Client { upstream: Arc::clone(upstream), setup, mistake };
    let (read, write) = (client.policy(Effect::Read), client.policy(Effect::Write));
    let price = client.tool("price", Service::Catalog).policy(read.clone());
    let orders = client.tool("orders", Service::Accounts).policy(read.clone());
    let pay = client.tool("pay", Service::Payments).policy(write.clone());
    let notify = client.tool("notify", Service::Mail).policy(write.clone());
    let builder = Toolbox::builder().log_values(true).tool(notify);
    if setup != Setup::Full {
        return builder.tools([price, orders, pay]);
    }
    let stale = Stale::max_age(Duration::from_secs(300));
    builder.tools([
        price
            .policy(Policy { stale: Some(stale.clone()), ..read.clone() })
            .fallback(client.tool("list_price", Service::Mirror).policy(read.clone())),
        orders
            .policy(Policy { stale: Some(Stale { refresh: true, ..stale }), ..read.clone() })
            .optional_fields(["tracking"]),
        pay.policy(Policy { once_per: vec!["id".into()], concurrency: Some(16), ..write })
            .reconcile(client.tool("payment_status", Service::Statements).policy(read)),
    ])
}

impl Client {
    fn policy(&self, effect: Effect) -> Policy {
        let bare = Policy { effect, ..Policy::default() };
        match self.setup {
            Setup::NoPolicy | Setup::PlainLoop => bare,
            Setup::RetryAlone => Policy { retry: Retry::times(3), ..bare },
            Setup::Full => Policy {
                retry: Retry::times(3),
                timeout: Duration::from_secs(2),
                deadline: Some(Duration::from_secs(20)),
                breaker: Some(Breaker::after(Threshold::Percent { percent: 50, per: Duration::from_secs(10) })),
                ..bare
            },
        }
    }

    fn tool(&self, name: &str, service: Service) -> Tool {
        let properties = json!({ "id": { "type": "integer" }, "key": { "type": "string", "maxLength": 40 } });
        let schema = json!({ "type": "object", "properties": properties, "required": ["id", "key"] });
        let (client, description) = (self.clone(), format!("Asks {service:?}."));
        let tool = match service {
            Service::Catalog | Service::Mirror => {
                Tool::new(name, description, schema, move |arguments| client.clone().answer(service, arguments, None))
            }
            Service::Statements => {
                Tool::new(name, description, schema, move |arguments| client.clone().look_up(arguments))
            }
            _ => Tool::with_call(name, description, schema, move |arguments, call| {
                client.clone().answer(service, arguments, Some(call))
            }),
        };
        if self.mistake == Some(Mistake::CarelessKey) { tool } else { tool.secret("key") }
    }

    async fn answer(
        self,
        service: Service,
        Arguments { id, key }: Arguments,
        call: Option<Call>,
    ) -> Result<Answer, ToolError> {
        // A refresh in the background serves no call of the plan.
        let named =
            |call: Call| Some(Person { tenant: call.tenant()?.parse().ok()?, user: call.user()?.parse().ok()? });
        let person = CALL.try_get().ok().map(|call| call.person).or_else(|| named(call?)).ok_or("nobody is asking")?;
        let errand = match service {
            Service::Accounts => Errand::Orders { page: id },
            Service::Payments => Errand::Pay { order: id },
            Service::Mail => Errand::Notify { order: id },
            _ => Errand::Price { product: id },
        };
        let ask = |service| self.ask(Question { service, person, errand }, &key);
        let (reply, tracking) = match service {
            Service::Accounts => {
                tokio::try_join!(ask(service), async { Ok(Some(ask(Service::Tracking).await.into())) })?
            }
            Service::Catalog if self.mistake == Some(Mistake::SilentFallback) => match ask(service).await {
                Ok(reply) => (reply, None),
                Err(_) => (ask(Service::Mirror).await?, None),
            },
            _ => (ask(service).await?, None),
        };
        Ok(Answer { reply, tracking, key: (self.mistake == Some(Mistake::CarelessKey)).then_some(key) })
    }

    async fn look_up(self, Arguments { id: order, key }: Arguments) -> Result<Reconciled<Reply>, ToolError> {
        let person = CALL.get().person;
        self.ask(Question { service: Service::Statements, person, errand: Errand::Pay { order } }, &key).await?;
        Ok(self
            .upstream
            .truth()
            .charges
            .get(&(person, order))
            .map_or(Reconciled::NotDone, |all| Reconciled::Done(all[0])))
    }

    async fn ask(&self, question: Question, key: &str) -> Result<Reply, ToolError> {
        let mut waits = [1, 2, 4].into_iter().filter(|_| self.setup == Setup::PlainLoop);
        loop {
            match (self.upstream.ask(question, key).await, waits.next()) {
                (Err(error), Some(wait)) if error.kind().is_transient() => sleep(Duration::from_secs(wait)).await,
                (Err(error), _) if self.mistake == Some(Mistake::FalsePromises) => return Err(error.not_applied()),
                (result, _) => return result,
            }
        }
    }
}
