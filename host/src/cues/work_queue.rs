//! A thread for work that is too slow for the one that keeps the clock.

use std::io;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, OnceLock};

use troupe_protocol::os;

use crate::threads;

/// It gets its value when the work is done. Work that nobody waits for any more is skipped.
pub(super) type Later<T> = Arc<OnceLock<T>>;

pub(super) struct WorkQueue(Sender<Box<dyn FnOnce() + Send>>);

impl WorkQueue {
    pub fn start() -> io::Result<Self> {
        let (jobs, inbox) = mpsc::channel::<Box<dyn FnOnce() + Send>>();
        threads::spawn("layout", move || {
            os::yield_this_thread();
            inbox.into_iter().for_each(|job| job());
        })?;
        Ok(Self(jobs))
    }

    pub fn run<T: Send + Sync + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Later<T> {
        let later = Later::default();
        let awaited = Arc::downgrade(&later);
        let _ = self.0.send(Box::new(move || {
            if let Some(later) = awaited.upgrade() {
                later.get_or_init(work);
            }
        }));
        later
    }
}
