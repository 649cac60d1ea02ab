//! Threads that start the workers of a large show side by side.
//!
//! A worker dies with the thread that started it, so they last as long as the program.

use std::io;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, LazyLock, Mutex};

use super::assignment::Assignment;
use super::link::Link;
use crate::threads;

const CORES_TO_A_STARTER: usize = 3;
const MOST_STARTERS: usize = 6;

pub type Started = Receiver<io::Result<Link>>;
type Job = (Arc<Assignment>, u64, Sender<io::Result<Link>>);

static JOBS: LazyLock<Sender<Job>> = LazyLock::new(|| {
    let (jobs, waiting) = mpsc::channel::<Job>();
    let waiting = Arc::new(Mutex::new(waiting));
    for _ in 0..count(std::thread::available_parallelism().map_or(1, Into::into)) {
        let waiting = waiting.clone();
        // With none at all, sending a job fails.
        let _ = threads::spawn("starter", move || {
            let next = || waiting.lock().ok()?.recv().ok();
            while let Some((assignment, tick, done)) = next() {
                let _ = done.send(Link::start(&assignment, tick, None));
            }
        });
    }
    jobs
});

pub fn count(cores: usize) -> usize {
    (cores / CORES_TO_A_STARTER).clamp(1, MOST_STARTERS)
}

/// For a model's first worker. `None` if no thread could be had.
pub fn start(assignment: &Arc<Assignment>, tick: u64) -> Option<Started> {
    let (done, started) = mpsc::channel();
    JOBS.send((assignment.clone(), tick, done))
        .ok()
        .map(|()| started)
}
