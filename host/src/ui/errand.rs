//! Work that may wait, done on a thread of its own.

use std::sync::mpsc::{self, Receiver};

use troupe_protocol::os;

use crate::{log, threads};

pub struct Errand<T>(Receiver<T>);

impl<T: Send + 'static> Errand<T> {
    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        let (done, outcome) = mpsc::channel();
        let started = threads::spawn("errand", move || {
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
