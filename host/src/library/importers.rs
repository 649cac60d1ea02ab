//! Runs imports, a few at a time.

use std::collections::VecDeque;
use std::io;

use troupe_protocol::os;

use super::job::{Job, Outcome};
use super::key::Key;
use crate::backend::Backend;
use crate::log;
use crate::reaper::Reaper;
use crate::watcher::Stamps;

pub(super) struct Importers {
    queue: VecDeque<Key>,
    jobs: Vec<Job>,
    max_jobs: usize,
    reaper: Reaper,
    backend: Backend,
    drawn: bool,
    /// Whether children can be started; unknown until the first attempt.
    pub has_processes: Option<bool>,
}

impl Importers {
    pub fn new(backend: Backend, drawn: bool) -> Self {
        Self {
            queue: VecDeque::new(),
            jobs: Vec::new(),
            max_jobs: std::thread::available_parallelism()
                .map_or(2, |cores| cores.get().clamp(2, 8)),
            reaper: Reaper::default(),
            backend,
            drawn,
            has_processes: None,
        }
    }

    pub fn has_processes(&self) -> bool {
        self.has_processes != Some(false)
    }

    pub fn request(&mut self, key: Key) {
        if !self.queue.contains(&key) {
            self.queue.push_back(key);
        }
    }

    /// Those that are running, and then those that wait their turn.
    pub fn unfinished(&self) -> impl Iterator<Item = &Key> {
        self.jobs.iter().map(|job| &job.key).chain(&self.queue)
    }

    /// Never waits. `stamps` gives the files that an import read before, or `None` if it is no
    /// longer wanted.
    pub fn poll(&mut self, stamps: impl Fn(&Key) -> Option<Stamps>) -> Vec<(Key, Outcome)> {
        let mut finished = Vec::new();
        for job in self.jobs.extract_if(.., Job::is_done) {
            let key = job.key.clone();
            let (outcome, child) = job.finish();
            child.into_iter().for_each(|child| self.reaper.kill(child));
            finished.push((key, outcome));
        }
        self.reaper.reap();
        while self.jobs.len() < self.max_jobs
            && let Some(next) =
                (self.queue.iter()).position(|key| self.jobs.iter().all(|job| job.key != *key))
            && let Some(key) = self.queue.remove(next)
        {
            let Some(stamps) = stamps(&key) else {
                continue;
            };
            match self.start(&key, &stamps) {
                Ok(job) => self.jobs.push(job),
                Err(error) => {
                    let (path, cause) = (key.source.path.display(), os::explain(&error));
                    let message = format!("{path}: cannot start the importer: {cause}");
                    finished.push((key, Outcome::failure(message, stamps)));
                }
            }
        }
        finished
    }

    fn start(&mut self, key: &Key, stamps: &Stamps) -> io::Result<Job> {
        if self.has_processes() {
            let job = Job::in_child(key.clone(), stamps.clone(), self.drawn);
            match (&job, *self.has_processes.get_or_insert(job.is_ok())) {
                (Err(error), false) => log::warn(format_args!(
                    "no process can be started ({}), so files are read and models are simulated \
                     in this process, where a bad one can stall or end the show",
                    os::explain(error)
                )),
                _ => return job,
            }
        }
        Job::in_this_process(key.clone(), stamps.clone(), self.drawn, self.backend)
    }
}
