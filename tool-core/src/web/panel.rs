//! One conversation's status on the server, which outlives the pages that show it.

use std::fmt;
use std::sync::Arc;

use tokio::sync::mpsc::error::TrySendError;
use tokio::sync::{mpsc, watch};
use tokio_util::task::AbortOnDropHandle;

use super::board::{Board, Pressed};
use crate::status::{ActionKind, Update, Updates};
use crate::{Conversation, Outcome, Request};

const MAX_UNREAD_CHOICES: usize = 64;

/// The status of one conversation's calls, for [`routes`](super::routes()) to serve. Clones are one panel.
///
/// Keep it with the conversation. When the last clone is dropped, its pages' streams end.
#[derive(Clone)]
pub struct Panel(Arc<Shared>);

struct Shared {
    chat: Conversation,
    board: watch::Sender<Board>,
    choices: mpsc::Sender<Choice>,
    _reader: AbortOnDropHandle<()>,
}

/// A button that the person pressed.
#[derive(Debug)]
#[non_exhaustive]
pub struct Choice {
    /// Which button.
    pub action: ActionKind,
    /// The call that it belonged to.
    pub call: Update,
    /// For [`TryAgain`](ActionKind::TryAgain), how the new call ended. Give it to the model.
    pub outcome: Option<Outcome>,
}

pub(super) enum Refusal {
    /// The button is not on offer, or not yet.
    NotOffered,
    /// The host is behind with the earlier choices.
    Busy,
}

impl Panel {
    /// Shows `updates`, and gives the receiver of the person's choices. A host with no use for those drops it.
    ///
    /// # Panics
    /// Outside a tokio runtime.
    pub fn new(mut updates: Updates) -> (Self, mpsc::Receiver<Choice>) {
        let (chat, board) = (updates.conversation().clone(), watch::Sender::new(Board::default()));
        let (choices, receiver) = mpsc::channel(MAX_UNREAD_CHOICES);
        let shown = board.clone();
        let reader = tokio::spawn(async move {
            loop {
                let update = updates.next().await;
                shown.send_modify(|board| board.show(update));
            }
        });
        (Self(Arc::new(Shared { chat, board, choices, _reader: AbortOnDropHandle::new(reader) })), receiver)
    }

    /// The conversation that is shown.
    pub fn conversation(&self) -> &Conversation {
        &self.0.chat
    }

    /// Makes a call that the person can try again.
    pub async fn call(&self, id: &str, tool: &str, arguments: &str) -> Outcome {
        self.expect(id, tool, arguments);
        self.0.chat.run(Request::new(tool, arguments).id(id)).await
    }

    /// Runs a response's calls as [`Conversation::respond_raw`] does, so that the person can try those with an id again.
    pub async fn respond(
        &self,
        provider: crate::Provider,
        body: impl AsRef<[u8]>,
    ) -> Result<crate::Turn, crate::RespondError> {
        let expect = |call: &Request<'_>| {
            call.call_id().into_iter().for_each(|id| self.expect(id, call.tool(), call.arguments()))
        };
        self.0.chat.respond_inspecting(provider, body, expect).await
    }

    /// Keeps the arguments of a call that is about to be made under `id`, so that the person can try it again.
    ///
    /// Events carry no arguments, so any other call is shown without that button. They never leave the server.
    pub fn expect(&self, id: &str, tool: &str, arguments: &str) {
        self.0.board.send_if_modified(|board| {
            board.expect(id, tool, arguments);
            false
        });
    }

    /// Removes the calls that have ended, such as at a new question. An unconfirmed write stays.
    pub fn clear(&self) {
        self.0.board.send_modify(Board::clear_ended);
    }

    /// What is shown now: the latest update of each call, of at most 100 calls.
    pub fn updates(&self) -> Vec<Update> {
        self.0.board.borrow().updates()
    }

    pub(super) fn watch(&self) -> watch::Receiver<Board> {
        self.0.board.subscribe()
    }

    pub(super) fn press(&self, key: &str, action: ActionKind) -> Result<(), Refusal> {
        let place = match self.0.choices.clone().try_reserve_owned() {
            Err(TrySendError::Full(_)) => return Err(Refusal::Busy),
            place => place.ok(),
        };
        let mut pressed = None;
        self.0.board.send_if_modified(|board| {
            pressed = board.press(key, action);
            pressed.is_some()
        });
        let Pressed { update: call, again } = pressed.ok_or(Refusal::NotOffered)?;
        let chat = self.0.chat.clone();
        // The call goes on if the page is closed.
        tokio::spawn(async move {
            let outcome = match again.as_deref().zip(call.id.as_deref()) {
                Some((arguments, id)) => Some(chat.run(Request::new(&call.tool, arguments).id(id)).await),
                None => None,
            };
            place.map(|place| place.send(Choice { action, call, outcome }));
        });
        Ok(())
    }
}

impl fmt::Debug for Panel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Panel").field(&self.0.chat).finish()
    }
}
