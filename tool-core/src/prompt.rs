//! The system-prompt clauses, written from the policy that runs, so that none can promise what a tool lacks.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::dispatch::{Entry, Session};
use crate::failure::ErrorKind;
use crate::policy::Effect;
use crate::wording::{Phrase, Words};

const SHARED: [Phrase; 5] = [
    Phrase::PromptNeverInvent,
    Phrase::PromptFollowNext,
    Phrase::PromptArguments,
    Phrase::PromptTruncated,
    Phrase::PromptPlainWords,
];

/// With fewer of its own, a tool also gets the clauses that fit any tool.
const LIKELIEST: usize = 4;

pub(crate) fn clauses(session: &Session) -> String {
    let words = session.words();
    let mut prompt = String::new();
    for entry in session.exported() {
        if prompt.is_empty() {
            section(
                &mut prompt,
                "##",
                words.text(Phrase::PromptTitle),
                SHARED.map(|phrase| words.text(phrase).to_owned()),
            );
        }
        prompt.push('\n');
        section(&mut prompt, "###", &entry.info.name, of_tool(session, entry));
    }
    prompt
}

fn section(prompt: &mut String, level: &str, title: &str, clauses: impl IntoIterator<Item = String>) {
    let _ = writeln!(prompt, "{level} {title}");
    for clause in clauses {
        let _ = writeln!(prompt, "- {clause}");
    }
}

fn of_tool(session: &Session, entry: &Entry) -> Vec<String> {
    let (words, info, policy) = (session.words(), &entry.info, &entry.info.policy);
    let plain = |phrase| words.text(phrase).to_owned();
    let fallbacks = fallbacks(session, entry);
    let is_cached = policy.stale.is_some() || fallbacks.iter().any(|fallback| fallback.info.policy.stale.is_some());
    let names = words.list(fallbacks.iter().map(|fallback| &fallback.info.name));
    let degraded = [
        (!fallbacks.is_empty()).then(|| words.say(Phrase::ClauseFallback, &[("tools", &names)])),
        is_cached.then(|| plain(Phrase::ClauseStale)),
    ];
    let partial = || words.say(Phrase::ClausePartial, &[("fields", &words.list(&info.optional_fields))]);
    let particular = [
        Some(outage(session, entry)),
        policy.effect.may_write().then(|| plain(Phrase::ClauseUnknown)),
        policy.approval.then(|| plain(Phrase::ClauseApproval)),
        Some(words.sentences(degraded.into_iter().flatten())).filter(|clause| !clause.is_empty()),
        (!info.optional_fields.is_empty()).then(partial),
        policy.critical.then(|| plain(Phrase::ClauseCritical)),
    ];
    let mut clauses: Vec<_> = particular.into_iter().flatten().chain(declared(words, entry)).collect();
    let general = [
        (!policy.effect.writes()).then(|| plain(Phrase::ClauseEmpty)),
        (clauses.len() < LIKELIEST - 2 || policy.effect.writes()).then(|| plain(Phrase::ClauseRefused)),
    ];
    clauses.extend(general.into_iter().flatten().take(LIKELIEST.saturating_sub(clauses.len())));
    clauses
}

fn outage(session: &Session, entry: &Entry) -> String {
    let (words, policy) = (session.words(), &entry.info.policy);
    // A write is retried only when it is known that nothing happened, which is no promise to make.
    let is_retried = policy.retry.times > 0 && policy.effect != Effect::Write;
    let alternatives = session.alternatives(entry);
    let sentences = [
        Some(words.text(if is_retried { Phrase::ClauseOutageRetried } else { Phrase::ClauseOutage }).to_owned()),
        policy.breaker.as_ref().map(|_| words.text(Phrase::ClauseBreaker).to_owned()),
        (!alternatives.is_empty())
            .then(|| words.say(Phrase::NextAlternatives, &[("tools", &words.list(&alternatives))])),
    ];
    words.sentences(sentences.into_iter().flatten())
}

/// A clause for each kind that the tool has its own words for.
fn declared(words: Words<'_>, entry: &Entry) -> Vec<String> {
    let (for_model, for_person) = (&entry.info.policy.model_message, &entry.info.policy.user_message);
    let clause = |kind: &str, advice: Option<&str>, tell: Option<&str>| {
        let tell = tell.map(|message| words.say(Phrase::ClauseTell, &[("message", &message)]));
        words.say(
            Phrase::ClauseKind,
            &[("kind", &kind), ("advice", &words.sentences(advice.into_iter().chain(tell.as_deref())))],
        )
    };
    let kinds: BTreeSet<ErrorKind> = for_model.by_kind.keys().chain(for_person.by_kind.keys()).copied().collect();
    let mut clauses: Vec<_> =
        kinds.into_iter().map(|kind| clause(kind.as_str(), for_model.get(kind), for_person.get(kind))).collect();
    if for_model.any.is_some() || for_person.any.is_some() {
        clauses.push(clause(words.text(Phrase::ClauseAnyFailure), for_model.any.as_deref(), for_person.any.as_deref()));
    }
    clauses
}

/// Every tool that may answer for this one in this conversation.
fn fallbacks<'a>(session: &'a Session, entry: &'a Entry) -> Vec<&'a Entry> {
    let mut reached: Vec<&Entry> = Vec::new();
    let mut pending: Vec<_> = entry.fallbacks.iter().rev().collect();
    while let Some(fallback) = pending.pop().map(|index| &session.registry.entries[*index]) {
        if session.may_run(fallback) && !reached.iter().any(|known| known.index == fallback.index) {
            reached.push(fallback);
            pending.extend(fallback.fallbacks.iter().rev());
        }
    }
    reached
}
