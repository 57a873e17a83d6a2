//! Carries events to their readers without ever waiting for one.

use std::sync::{Arc, OnceLock};

use tokio::sync::broadcast::error::{RecvError, TryRecvError};
use tokio::sync::broadcast::{self, Receiver, Sender};

use super::Event;

/// The channel is made for the first reader, since most conversations have none.
#[derive(Default)]
pub(crate) struct Hub(OnceLock<(Sender<Arc<Event>>, Arc<()>)>);

impl Hub {
    pub fn subscribe(&self, capacity: usize) -> Events {
        let (sender, readers) = self.0.get_or_init(|| (broadcast::channel(capacity).0, Arc::default()));
        Events { receiver: sender.subscribe(), lost: 0, _counted: Arc::clone(readers) }
    }

    /// The channel's own count of receivers takes a lock.
    #[inline]
    pub fn has_readers(&self) -> bool {
        self.0.get().is_some_and(|(_, readers)| Arc::strong_count(readers) > 1)
    }

    pub fn send(&self, event: &Arc<Event>) {
        if let Some((sender, _)) = self.0.get().filter(|_| self.has_readers()) {
            let _ = sender.send(Arc::clone(event));
        }
    }
}

/// The events of the calls that start after this reader was made.
#[derive(Debug)]
pub struct Events {
    receiver: Receiver<Arc<Event>>,
    lost: u64,
    _counted: Arc<()>,
}

impl Events {
    /// The next event, or `None` once the toolbox or conversation is gone.
    pub async fn next(&mut self) -> Option<Arc<Event>> {
        loop {
            match self.receiver.recv().await {
                Ok(event) => return Some(event),
                Err(RecvError::Lagged(count)) => self.lost += count,
                Err(RecvError::Closed) => return None,
            }
        }
    }

    /// The events that have already happened.
    pub fn drain(&mut self) -> impl Iterator<Item = Arc<Event>> {
        std::iter::from_fn(|| {
            loop {
                match self.receiver.try_recv() {
                    Ok(event) => return Some(event),
                    Err(TryRecvError::Lagged(count)) => self.lost += count,
                    Err(TryRecvError::Empty | TryRecvError::Closed) => return None,
                }
            }
        })
    }

    /// How many events this reader has missed by falling behind.
    pub fn lost(&self) -> u64 {
        self.lost
    }
}
