//! Hands memory and commands to a running child.
//!
//! Memory goes by name and not by handle, because a plugin is not the process that the host started.

use std::io;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use ipc_channel::ipc::IpcReceiver;
use ipc_channel::{IpcError, TryRecvError};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::memory::{self, Sealed, Section};
use super::scheduling::sharpen_timers;
use crate::Needs;
use crate::os::{SharedWords, Ticket};
use crate::pack::Bytes;

/// The host's end. A name lasts only while a handle does, so this keeps what it gave for as long as
/// a child may take to fetch it.
pub struct Courier(Vec<(Instant, Arc<Section>)>);

impl Courier {
    /// Also returns the child's standard input.
    pub fn new() -> io::Result<(Self, Stdio)> {
        Ok((Self(Vec::new()), Stdio::null()))
    }

    pub fn give_pack(&mut self, pack: &Sealed) -> io::Result<Ticket> {
        Ok(self.give(&pack.section))
    }

    pub fn give_words(&mut self, words: &SharedWords) -> io::Result<Ticket> {
        Ok(self.give(&words.backing.section))
    }

    fn give(&mut self, section: &Arc<Section>) -> Ticket {
        self.0
            .retain(|(given, _)| given.elapsed() < Needs::MAX_STARTUP);
        self.0.push((Instant::now(), section.clone()));
        Ticket {
            name: section.name.clone(),
            len: section.len as u64,
        }
    }
}

/// The child's end.
pub struct Inbox;

impl Inbox {
    pub fn open() -> Self {
        Self
    }

    pub fn take_pack(&self, ticket: Ticket) -> io::Result<Bytes> {
        memory::open_sealed(ticket.name, ticket.len as usize)
    }

    pub fn take_words(&self, ticket: Ticket) -> io::Result<SharedWords> {
        memory::open_words(ticket.name, ticket.len as usize)
    }
}

/// Gives a function that waits for a message, for at most the time that it is told.
///
/// A thread receives, because `try_recv_timeout` loses a message that comes just as its time is up.
pub fn timed_receiver<T: Serialize + DeserializeOwned + Send + 'static>(
    receiver: IpcReceiver<T>,
) -> io::Result<impl Fn(Duration) -> Result<T, TryRecvError>> {
    sharpen_timers();
    let (forward, forwarded) = mpsc::sync_channel(1);
    let thread = std::thread::Builder::new().name("commands".into());
    thread.spawn(move || while forward.send(receiver.recv()).is_ok() {})?;
    Ok(move |longest| match forwarded.recv_timeout(longest) {
        Ok(received) => received.map_err(TryRecvError::IpcError),
        Err(RecvTimeoutError::Timeout) => Err(TryRecvError::Empty),
        Err(RecvTimeoutError::Disconnected) => Err(TryRecvError::IpcError(IpcError::Disconnected)),
    })
}
