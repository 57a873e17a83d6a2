//! Readers that are called where an event happens, for what an asynchronous reader cannot do.

use crate::Toolbox;
use crate::event::Event;

impl Toolbox {
    /// Has `read` called with each event from now on, in every conversation, for as long as the toolbox lives.
    ///
    /// Unlike [`events`](Self::events), it misses nothing, and runs at the true time and in the caller's `tracing`
    /// span. It runs inside the call, so it **must not block**. A panic in it fails neither the call nor other readers.
    ///
    /// It may see the later events of a call that began before it was added. If it holds a clone of the toolbox,
    /// neither is ever dropped.
    pub fn on_event(&self, read: impl Fn(&Event) + Send + Sync + 'static) {
        self.session.registry.hub.add_inline(Box::new(read));
    }
}
