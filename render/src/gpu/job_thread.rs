//! A thread that runs jobs in the order in which they are given.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;

type Job = Box<dyn FnOnce() + Send>;

#[derive(Debug)]
pub(crate) struct JobThread {
    /// `None` only while it is being dropped.
    running: Option<(Sender<Job>, JoinHandle<()>)>,
    unfinished: Arc<AtomicUsize>,
}

impl JobThread {
    pub fn start(name: &str) -> std::io::Result<Self> {
        let (jobs, inbox) = mpsc::channel::<Job>();
        let unfinished = Arc::new(AtomicUsize::new(0));
        let count = unfinished.clone();
        let work = move || {
            for job in inbox {
                job();
                count.fetch_sub(1, Release);
            }
        };
        let thread = std::thread::Builder::new().name(name.into()).spawn(work)?;
        Ok(Self {
            running: Some((jobs, thread)),
            unfinished,
        })
    }

    /// Only a panic inside wgpu ends the thread early.
    pub fn has_failed(&self) -> bool {
        self.running
            .as_ref()
            .is_some_and(|(_, thread)| thread.is_finished())
    }

    pub fn push(&self, job: impl FnOnce() + Send + 'static) {
        if let Some((jobs, _)) = &self.running {
            self.unfinished.fetch_add(1, Relaxed);
            let _ = jobs.send(Box::new(job));
        }
    }

    /// Usually the thread finished long ago, and this is one load.
    pub fn drain(&self) {
        if self.unfinished.load(Acquire) > 0 {
            let (done, wait) = mpsc::channel::<()>();
            self.push(move || drop(done));
            let _ = wait.recv();
        }
    }
}

impl Drop for JobThread {
    /// A process must not exit while a job is in the driver.
    fn drop(&mut self) {
        if let Some((jobs, thread)) = self.running.take() {
            drop(jobs);
            let _ = thread.join();
        }
    }
}
