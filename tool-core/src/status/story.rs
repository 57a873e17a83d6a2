//! One of the host's calls as the person follows it, with all that is nested in it.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;
use std::time::Duration;

use super::ending::Verdict;
use super::{Retry, State, Update};
use crate::event::{CallInfo, Event, EventKind};
use crate::policy::Policy;
use crate::wording::{Phrase, StatusPhrase};
use crate::{Conversation, ErrorKind};

type Link = dyn Fn(&str) -> Option<String> + Send + Sync;

/// What the host has supplied to tell stories with.
pub struct Teller {
    pub chat: Conversation,
    pub reconnect: Option<Box<Link>>,
}

impl Teller {
    pub fn title(&self, phrase: StatusPhrase, tool: &str) -> String {
        self.chat.words().say(phrase.into(), &[("tool", &tool)])
    }

    pub fn reason(&self, kind: ErrorKind) -> String {
        self.chat.words().text(Phrase::Reason(kind)).into()
    }

    pub fn policy(&self, tool: &str) -> Option<&Policy> {
        self.chat.tools().find(|info| info.name == tool).map(|info| &info.policy)
    }

    /// The fallbacks of a tool that only reads never write, so they need no look.
    fn only_reads(&self, tool: &str) -> bool {
        self.policy(tool).is_some_and(|policy| !policy.effect.may_write())
    }
}

pub struct Story {
    now: Update,
    /// What to go back to when an approval, or a nested call's trouble, has passed.
    resting: Update,
    told: Option<Update>,
    /// Whether it is known that nothing in this call can have written.
    is_repeatable: bool,
    has_unconfirmed_child: bool,
    /// Whether its own write is unconfirmed, and may yet succeed.
    awaits_late_result: bool,
}

impl Story {
    pub fn new(call: &CallInfo, is_whole: bool, teller: &Teller) -> Self {
        // The number itself would tell a person how many calls everyone else makes.
        static KEYS: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        let now = Update {
            key: format!("{:016x}", KEYS.hash_one(call.number)),
            id: call.id.clone(),
            tool: call.tool.clone(),
            state: State::Running,
            severity: State::Running.severity(),
            language: teller.chat.words().language(),
            title: teller.title(StatusPhrase::Running, &call.tool),
            message: None,
            retry: None,
            wait_ms: None,
            progress: None,
            actions: Vec::new(),
        };
        Self {
            resting: now.clone(),
            now,
            told: None,
            is_repeatable: is_whole && teller.only_reads(&call.tool),
            has_unconfirmed_child: false,
            awaits_late_result: false,
        }
    }

    pub fn is_over(&self) -> bool {
        !(self.is_running() || self.awaits_late_result)
    }

    fn is_running(&self) -> bool {
        self.now.state.is_active() || self.now.state == State::Untracked
    }

    /// Some events may have been missed, and one of them may have been a nested write.
    pub fn doubt(&mut self) {
        self.is_repeatable = false;
    }

    pub fn lose_track(&mut self, teller: &Teller) -> Option<Update> {
        self.doubt();
        if self.is_running() {
            self.enter(State::Untracked, teller.title(StatusPhrase::Untracked, &self.now.tool));
        }
        self.news()
    }

    /// The update that `event` brings, if it changes what the person sees.
    pub fn follow(&mut self, event: &Event, teller: &Teller) -> Option<Update> {
        let is_own = event.call.parent.is_none();
        match &event.kind {
            EventKind::LateResult { cause, .. } if is_own && self.awaits_late_result => {
                self.awaits_late_result = false;
                if cause.is_none() {
                    self.enter(State::Done, teller.title(StatusPhrase::LateSuccess, &self.now.tool));
                }
            }
            _ if !self.is_running() => {}
            EventKind::Finished(ending) if is_own => {
                let Self { is_repeatable, has_unconfirmed_child, .. } = *self;
                let verdict = Verdict { teller, ending, tool: &event.call.tool, is_repeatable, has_unconfirmed_child };
                self.enter(verdict.state(), verdict.title());
                (self.now.message, self.now.actions) = (verdict.message(), verdict.actions());
                self.now.wait_ms = verdict.wait().map(milliseconds);
                self.awaits_late_result = ending.failure.as_ref().is_some_and(|failure| failure.outcome_unknown);
            }
            _ => self.go_on(event, teller),
        }
        self.news()
    }

    fn go_on(&mut self, event: &Event, teller: &Teller) {
        let is_own = event.call.parent.is_none();
        if self.now.state == State::Untracked {
            self.now = self.resting.clone();
        }
        match &event.kind {
            EventKind::Started => self.is_repeatable &= teller.only_reads(&event.call.tool),
            EventKind::AwaitingApproval { source } => {
                return self.enter(State::AwaitingApproval, teller.title(StatusPhrase::AwaitingApproval, source));
            }
            EventKind::AttemptStarted { .. } if self.now.state == State::AwaitingApproval => {
                self.now = self.resting.clone();
            }
            EventKind::AttemptStarted { .. } => self.now.wait_ms = None,
            EventKind::Retrying { source, retry, limit, wait, kind } => {
                let values = [("tool", source as _), ("retry", retry as _), ("limit", limit as _)];
                self.enter(State::Retrying, teller.chat.words().say(StatusPhrase::Retrying.into(), &values));
                self.now.retry = Some(Retry { number: *retry, limit: *limit });
                (self.now.message, self.now.wait_ms) = (Some(teller.reason(*kind)), Some(milliseconds(*wait)));
            }
            EventKind::FallingBack { source, kind } => {
                self.enter(State::FallingBack, teller.title(StatusPhrase::FallingBack, source));
                self.now.message = Some(teller.reason(*kind));
            }
            EventKind::Progress { done, total, message } if is_own => {
                for update in [&mut self.now, &mut self.resting] {
                    let share = total.map(|total| done / total).filter(|share| share.is_finite());
                    update.progress = share.map(|share| share.clamp(0.0, 1.0));
                    update.message = message.clone().or(update.message.take());
                }
                return;
            }
            EventKind::Finished(ending) => {
                self.has_unconfirmed_child |= ending.failure.as_ref().is_some_and(|failure| failure.outcome_unknown);
                self.now = self.resting.clone();
            }
            _ => return,
        }
        if is_own {
            self.resting = Update { wait_ms: None, ..self.now.clone() };
        }
    }

    fn enter(&mut self, state: State, title: String) {
        let now = &mut self.now;
        (now.state, now.severity, now.title) = (state, state.severity(), title);
        (now.message, now.retry, now.wait_ms, now.progress, now.actions) = (None, None, None, None, Vec::new());
    }

    fn news(&mut self) -> Option<Update> {
        (self.told.as_ref() != Some(&self.now)).then(|| self.told.insert(self.now.clone()).clone())
    }
}

/// Rounded up, so that whoever waits this long has waited long enough.
fn milliseconds(wait: Duration) -> u64 {
    u64::try_from(wait.as_nanos().div_ceil(1_000_000)).unwrap_or(u64::MAX)
}
