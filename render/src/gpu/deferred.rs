//! Builds pipelines on a thread, when they are first wanted.

use std::sync::{Arc, OnceLock};

use super::job_thread::JobThread;

/// It gets its value when that has been built. Dropping it first cancels the work.
pub type Deferred<T> = Arc<OnceLock<T>>;

/// Its thread starts with the first job. Without one the work is done at once.
#[derive(Default)]
pub struct Compiler(OnceLock<Option<JobThread>>);

impl Compiler {
    pub fn start<T: Send + Sync + 'static>(
        &self,
        build: impl FnOnce() -> T + Send + 'static,
    ) -> Deferred<T> {
        let deferred = Deferred::default();
        let awaited = Arc::downgrade(&deferred);
        let job = move || {
            if let Some(deferred) = awaited.upgrade() {
                deferred.get_or_init(build);
            }
        };
        match self.0.get_or_init(|| JobThread::start("pipelines").ok()) {
            Some(thread) => thread.push(job),
            None => job(),
        }
        deferred
    }

    /// Waits until all that has been started is built.
    pub fn wait(&self) {
        self.0
            .get()
            .into_iter()
            .flatten()
            .for_each(JobThread::drain);
    }
}
