//! Asks the host before a tool runs. No deadline counts that wait.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::Value;

use super::flight::{Failed, Flight, Source};
use crate::arguments::Entries;
use crate::event::EventKind;
use crate::failure::{ErrorKind, Stage};
use crate::wording::Phrase;

pub type Approver = Arc<dyn Fn(ApprovalRequest) -> BoxFuture<'static, Approval> + Send + Sync>;

/// A call that waits for the host's answer. It has no `Debug`, since its arguments are not masked.
#[derive(Clone)]
#[non_exhaustive]
pub struct ApprovalRequest {
    /// The tool's name.
    pub tool: String,
    /// Exactly what the function will get: repaired, and with its defaults.
    pub arguments: Value,
    /// The conversation's id.
    pub conversation: Option<String>,
    /// The conversation's tenant.
    pub tenant: Option<String>,
    /// The conversation's user.
    pub user: Option<String>,
}

/// The host's answer to an [`ApprovalRequest`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Approval {
    /// The call runs, this once.
    Granted,
    /// The call fails as `permission_denied`.
    Denied,
}

impl Flight<'_> {
    pub async fn approve(&self, source: &Source<'_>) -> Result<(), Box<Failed>> {
        let (entry, session) = (source.entry, self.session);
        let mut refusal = self.refusal(ErrorKind::PermissionDenied, Phrase::NotApproved);
        refusal.user_message = Some(session.words().text(Phrase::PersonNotApproved).into());
        let Some(approver) = &session.registry.settings.approver else { return Err(Failed::finally(refusal)) };
        self.scope.check(session).map_err(|stop| stop.cause(Stage::Before))?;
        let request = ApprovalRequest {
            tool: source.name(),
            arguments: serde_json::from_str(&entry.final_arguments(Entries::of(source.arguments)).to_json())
                .unwrap_or_default(),
            conversation: session.id.clone(),
            tenant: session.tenant.clone(),
            user: session.user.clone(),
        };
        self.reporter.emit(|| EventKind::AwaitingApproval { source: source.name() });
        let _pause = self.scope.clock.pause();
        let answer =
            self.scope.race(session, None, AssertUnwindSafe(async { approver(request).await }).catch_unwind()).await;
        match answer.map_err(|stop| stop.cause(Stage::Before))? {
            Ok(Approval::Granted) => Ok(()),
            Ok(Approval::Denied) => Err(Failed::finally(refusal)),
            Err(_) => Err(Failed::finally(refusal.because("the approver panicked"))),
        }
    }
}
