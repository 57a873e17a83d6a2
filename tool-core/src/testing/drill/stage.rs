//! Plays one scenario on a fresh toolbox of stand-ins.

use std::collections::BTreeMap;
use std::future::ready;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use serde::Serialize;
use serde_json::{Map, Value, json};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use super::{Scenario, Scene};
use crate::details::BreakerState;
use crate::hooks::Approval;
use crate::policy::Effect;
use crate::testing::{Fault, Faults};
use crate::{BuildError, ErrorKind, Fallback, Language, Part, Reconciled, Tool, ToolInfo, Toolbox};

const CACHE_AGE: Duration = Duration::from_secs(300);
const MAX_CALLS_TO_OPEN: u32 = 10_000;

pub async fn play(
    real: &Toolbox,
    tool: &ToolInfo,
    scenario: Scenario,
    language: Language,
) -> Result<Scene, BuildError> {
    let (cast, faults) = (Cast::new(real, tool, &scenario), Faults::new());
    let toolbox = cast.toolbox(&faults)?;
    let (name, outage) = (tool.name.as_str(), Fault::status(503));
    let mut arguments = cast.arguments(0);
    let is_cold = matches!(scenario, Scenario::Blackout | Scenario::BadArguments | Scenario::MissingPart);
    if let Some(stale) = tool.policy.stale.as_ref().filter(|_| !is_cold) {
        let _ = toolbox.call(name, &arguments).await;
        sleep(CACHE_AGE.min(stale.max_age / 2)).await;
    }
    match &scenario {
        Scenario::BadArguments if tool.parameters["additionalProperties"] == false => {
            arguments = json!({ "no_such_parameter": 1 }).to_string();
        }
        // An open schema may allow any object, but none that is cut off.
        Scenario::BadArguments => arguments = "{\"".into(),
        Scenario::Blip => _ = faults.script(name, [outage]),
        Scenario::Always(fault) => _ = faults.always(name, fault.clone()),
        Scenario::MissingPart => {}
        Scenario::OpenBreaker => {
            faults.always(name, outage);
            open_breaker(&toolbox, name, &cast).await;
        }
        Scenario::Blackout => cast.members.iter().for_each(|member| _ = faults.always(&member.name, outage.clone())),
    }
    cast.writes.store(0, Ordering::Relaxed);
    let chat = toolbox.conversation().language(language);
    let (mut events, start) = (chat.events(), Instant::now());
    let outcome = chat.call(name, &arguments).await;
    let (elapsed, events) = (start.elapsed(), events.drain().collect());
    toolbox.writes_ended().await;
    let writes = cast.writes.load(Ordering::Relaxed);
    Ok(Scene { tool: name.into(), scenario, outcome, elapsed, writes, events, expectations: 0, unmet: Vec::new() })
}

/// The calls overlap, since one after another they might be too slow for the breaker's window.
async fn open_breaker(toolbox: &Toolbox, tool: &str, cast: &Cast<'_>) {
    let mut calls = JoinSet::new();
    for number in 1..=MAX_CALLS_TO_OPEN {
        let (called, name, arguments) = (toolbox.clone(), tool.to_owned(), cast.arguments(number));
        calls.spawn(async move { called.call(&name, &arguments).await });
        sleep(Duration::from_millis(1)).await;
        if toolbox.breaker(tool).is_some_and(|breaker| breaker.state == BreakerState::Open) {
            break;
        }
    }
    calls.shutdown().await;
}

/// The drilled tool, and all that it names.
struct Cast<'a> {
    real: &'a Toolbox,
    members: Vec<&'a ToolInfo>,
    scenario: Scenario,
    /// How many times a stand-in that may change something has run.
    writes: Arc<AtomicU32>,
}

#[derive(Clone, Serialize)]
#[serde(untagged)]
enum Reply {
    Whole(String),
    Parts(BTreeMap<String, Part<()>>),
    Finding(Reconciled<String>),
}

impl<'a> Cast<'a> {
    fn new(real: &'a Toolbox, tool: &'a ToolInfo, scenario: &Scenario) -> Self {
        let (mut members, mut pending) = (Vec::<&ToolInfo>::new(), vec![tool]);
        while let Some(next) = pending.pop() {
            if members.iter().all(|member| member.name != next.name) {
                let fallbacks = next.fallbacks.iter().map(|link| &link.name);
                let named = fallbacks.chain(&next.reconcile).chain(&next.policy.alternatives);
                pending.extend(named.filter_map(|name| real.tool(name)));
                members.push(next);
            }
        }
        Self { real, members, scenario: scenario.clone(), writes: Arc::default() }
    }

    /// No valid arguments can be made up for every schema, so stand-ins take only what `once_per` needs.
    fn parameters(&self, value: &Value) -> Map<String, Value> {
        let names = self.members.iter().flat_map(|member| &member.policy.once_per);
        names.map(|name| (name.clone(), value.clone())).collect()
    }

    fn arguments(&self, call: u32) -> String {
        Value::from(self.parameters(&call.into())).to_string()
    }

    fn toolbox(&self, faults: &Faults) -> Result<Toolbox, BuildError> {
        let mut made = BTreeMap::new();
        let exported = self.members.iter().filter(|member| member.is_exported);
        Toolbox::builder()
            .tools(exported.map(|member| self.linked(&member.name, &mut made)).collect::<Vec<_>>())
            .imitate(self.real)
            .approver(|_| ready(Approval::Granted))
            .faults(faults)
            .build()
    }

    /// `made` keeps a tool that is named twice the same tool.
    fn linked(&self, name: &str, made: &mut BTreeMap<String, Tool>) -> Tool {
        if let Some(tool) = made.get(name) {
            return tool.clone();
        }
        let info = self.real.tool(name).expect("a toolbox holds the links of its tools");
        let mut tool = self.stand_in(info).policy(info.policy.clone()).optional_fields(&info.optional_fields);
        for link in &info.fallbacks {
            let fallback = Fallback::new(self.linked(&link.name, made));
            let fallback = link.on.into_iter().fold(fallback, |fallback, kinds| fallback.on(kinds.iter()));
            tool = tool.fallback(link.notice.iter().fold(fallback, Fallback::notice));
        }
        let tool = info.reconcile.iter().fold(tool, |tool, name| tool.reconcile(self.linked(name, made)));
        made.insert(name.into(), tool.clone());
        tool
    }

    fn stand_in(&self, info: &ToolInfo) -> Tool {
        let properties = self.parameters(&json!({ "type": "integer" }));
        let schema = match self.scenario {
            Scenario::BadArguments => info.parameters.clone(),
            _ => json!({ "type": "object", "required": Vec::from_iter(properties.keys()), "properties": properties }),
        };
        let result_of = |tool: &ToolInfo| format!("<result of {}>", tool.name);
        let write = self.members.iter().find(|member| member.reconcile.as_ref() == Some(&info.name));
        let reply = match write {
            Some(write) => Reply::Finding(Reconciled::Done(result_of(write))),
            None if self.scenario == Scenario::MissingPart => {
                let gap = |field: &String| (field.clone(), Part::failed(ErrorKind::Timeout));
                Reply::Parts(info.optional_fields.iter().map(gap).collect())
            }
            None => Reply::Whole(result_of(info)),
        };
        // A fallback that states nothing is what the tool that it serves is.
        let effect =
            if info.policy.effect.writes() || info.policy.effect == Effect::Read { info } else { self.members[0] };
        let (may_write, writes) = (effect.policy.effect != Effect::Read, Arc::clone(&self.writes));
        Tool::new(&info.name, &info.description, schema, move |_: Value| {
            ready(Ok(match &reply {
                Reply::Finding(_) if writes.load(Ordering::Relaxed) == 0 => Reply::Finding(Reconciled::NotDone),
                Reply::Finding(_) => reply.clone(),
                _ => {
                    writes.fetch_add(may_write.into(), Ordering::Relaxed);
                    reply.clone()
                }
            }))
        })
    }
}
