//! What the host knows about a client.

use std::fmt;
use std::sync::Arc;

use crate::{Conversation, Language};

type Setting = Arc<dyn Fn(Conversation) -> Conversation + Send + Sync>;

/// Who a request comes from, and what they may use. The methods are those of [`Conversation`].
///
/// The tenant, user and id choose the conversation. The rest holds for this request alone, so a renewed token or a
/// withdrawn right counts at once.
#[derive(Clone, Default)]
#[must_use]
pub struct Caller {
    pub(super) identity: Identity,
    settings: Vec<Setting>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Identity {
    pub tenant: Option<String>,
    pub user: Option<String>,
    pub id: Option<String>,
}

impl Caller {
    /// A caller about whom nothing is known.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the tenant.
    pub fn tenant(mut self, tenant: impl Into<String>) -> Self {
        self.identity.tenant = Some(tenant.into());
        self
    }

    /// Sets the user.
    pub fn user(mut self, user: impl Into<String>) -> Self {
        self.identity.user = Some(user.into());
        self
    }

    /// Tells one user's conversations apart. The same id under another tenant or user is another conversation.
    pub fn id(mut self, id: impl Into<String>) -> Self {
        self.identity.id = Some(id.into());
        self
    }

    /// Supplies the value for `#[context]` parameters of type `&T`. An `Arc<T>` serves for `&T` too.
    pub fn context<T: Clone + Send + Sync + 'static>(self, value: T) -> Self {
        self.with(move |chat| chat.context(value.clone()))
    }

    /// Limits the caller to these tools.
    pub fn allow(self, tools: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let tools: Vec<String> = tools.into_iter().map(Into::into).collect();
        self.with(move |chat| chat.allow(&tools))
    }

    /// Sets the language of the built-in wording.
    pub fn language(self, language: Language) -> Self {
        self.with(move |chat| chat.language(language))
    }

    /// Refuses every call of the conversation after this many.
    pub fn call_budget(self, calls: u64) -> Self {
        self.with(move |chat| chat.call_budget(calls))
    }

    fn with(mut self, setting: impl Fn(Conversation) -> Conversation + Send + Sync + 'static) -> Self {
        self.settings.push(Arc::new(setting));
        self
    }

    pub(super) fn equip(&self, chat: Conversation) -> Conversation {
        self.settings.iter().fold(chat, |chat, setting| setting(chat))
    }
}

impl Identity {
    pub fn apply(&self, mut chat: Conversation) -> Conversation {
        chat = self.tenant.iter().fold(chat, Conversation::tenant);
        chat = self.user.iter().fold(chat, Conversation::user);
        self.id.iter().fold(chat, Conversation::id)
    }

    /// A tenant alone stands for many people.
    pub fn is_one_client(&self) -> bool {
        self.user.is_some() || self.id.is_some()
    }

    pub fn is_same_person(&self, other: &Self) -> bool {
        (&self.tenant, &self.user) == (&other.tenant, &other.user)
    }
}

/// Leaves the context out, since it may be secret.
impl fmt::Debug for Caller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Caller").field("identity", &self.identity).finish_non_exhaustive()
    }
}
