//! Work that may wait, done on a thread of its own.

use std::sync::mpsc::{self, Receiver, TryRecvError};

use anyhow::{Result, anyhow};
use troupe_protocol::os;

use crate::{log, threads};

pub struct Task<T>(Receiver<T>);

impl<T: Send + 'static> Task<T> {
    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        let (done, outcome) = mpsc::channel();
        let started = threads::spawn("task", move || {
            os::yield_this_thread();
            let _ = done.send(work());
        });
        if let Err(error) = started {
            log::warn(format_args!("cannot start a thread: {error}"));
        }
        Self(outcome)
    }

    /// Never waits, and gives it only once.
    pub fn outcome(&self) -> Option<T> {
        self.0.try_recv().ok()
    }
}

impl<T> Task<Result<T>> {
    /// As `outcome`, with an error for a thread that could not start or has panicked.
    pub fn result(&self) -> Option<Result<T>> {
        match self.0.try_recv() {
            Ok(result) => Some(result),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Err(anyhow!("a background thread failed"))),
        }
    }
}
