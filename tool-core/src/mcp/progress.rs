//! Turns one call's events into progress notifications, whose numbers must only ever rise.

use rmcp::model::{ProgressNotificationParam, ProgressToken};
use rmcp::{Peer, RoleServer};

use crate::event::{Event, EventKind, Events};
use crate::wording::StatusPhrase;
use crate::{CancellationToken, Conversation, Outcome, Request};

/// News of a retry or fallback gets nothing done, yet has to carry a higher number.
const NUDGE: f64 = 0.001;

pub struct Relay<'a> {
    chat: &'a Conversation,
    call_id: &'a str,
    token: ProgressToken,
    peer: &'a Peer<RoleServer>,
    done: Option<f64>,
    total: Option<f64>,
}

impl<'a> Relay<'a> {
    pub fn new(chat: &'a Conversation, call_id: &'a str, token: ProgressToken, peer: &'a Peer<RoleServer>) -> Self {
        Self { chat, call_id, token, peer, done: None, total: None }
    }

    /// The call runs beside the relay, so a slow client does not hold it up.
    pub async fn run(self, request: Request<'_>) -> Outcome {
        let (chat, ended) = (self.chat, CancellationToken::new());
        let events = chat.events();
        let call = async {
            let outcome = chat.run(request).await;
            ended.cancel();
            outcome
        };
        tokio::join!(call, self.follow(events, &ended)).0
    }

    async fn follow(mut self, mut events: Events, ended: &CancellationToken) {
        while !ended.is_cancelled()
            && let Some(Some(event)) = ended.run_until_cancelled(events.next()).await
        {
            self.pass_on(&event).await;
        }
        for event in events.drain().collect::<Vec<_>>() {
            self.pass_on(&event).await;
        }
    }

    async fn pass_on(&mut self, event: &Event) {
        if event.call.id.as_deref() != Some(self.call_id) || event.call.parent.is_some() {
            return;
        }
        let (words, nudged) = (self.chat.words(), self.done.unwrap_or_default() + NUDGE);
        let (done, total, message) = match &event.kind {
            EventKind::Progress { done, total, message } => (*done, *total, message.clone()),
            EventKind::Retrying { source, retry, limit, .. } => {
                let line =
                    words.say(StatusPhrase::Retrying.into(), &[("tool", source), ("retry", retry), ("limit", limit)]);
                (nudged, self.total, Some(line))
            }
            EventKind::FallingBack { source, .. } => {
                (nudged, self.total, Some(words.say(StatusPhrase::FallingBack.into(), &[("tool", source)])))
            }
            _ => return,
        };
        if !done.is_finite() || self.done.is_some_and(|before| done <= before) {
            return;
        }
        (self.done, self.total) = (Some(done), total.filter(|total| total.is_finite()));
        let mut notification = ProgressNotificationParam::new(self.token.clone(), done);
        (notification.total, notification.message) = (self.total, message);
        // A client that has gone will not read the result either.
        let _ = self.peer.notify_progress(notification).await;
    }
}
