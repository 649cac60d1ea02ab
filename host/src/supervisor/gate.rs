//! Lets models in a few at a time, and only while the machine has room for them.
//!
//! Some of each limit is kept free, so that those who are in can always be restarted, and files
//! and `troupe ctl` still work.

use std::io;
use std::sync::RwLock;
use std::time::{Duration, Instant};

use troupe_protocol::os;
use troupe_protocol::pack::Rig;
use troupe_protocol::region::Region;

use super::starters;

/// A start holds the show thread up for about a millisecond.
const STARTS_IN_A_ROUND: usize = 8;
/// With more waiting, other threads start them, each as many in a round.
const LONG_QUEUE: usize = 100;
const WARMING_TO_A_CORE: usize = 4;
/// A start takes several rounds, and those of a large show are long.
const WARMING_IN_A_LONG_QUEUE: usize = 16;
const TASKS_OF_A_WORKER: usize = 3;
const SPARE_TASKS: usize = 8;
/// So small that the C library keeps it for the next.
const PROBE_STACK: usize = 64 << 10;
const SPARE_DESCRIPTORS: usize = 32;
const SPARE_REGIONS: usize = 2;
const RETRY_INTERVAL: Duration = Duration::from_secs(5);

/// The answer to a model that has no worker yet.
pub enum Admission<'a> {
    Granted,
    Later,
    Refused(&'a str),
}

#[derive(Clone, Copy, Default)]
struct Census {
    admitted: usize,
    /// They are still filling their rings for the first time.
    warming: usize,
    queueing: usize,
    refused: usize,
}

pub struct Gate {
    pub cores: usize,
    /// Of the last round, and whoever has been let in since.
    present: Census,
    counted: Census,
    first_starts: usize,
    restarts: usize,
    /// Workers for which there are known to be processes and threads.
    tasks_for: usize,
    /// The limit that was met, and when.
    closed: Option<(String, Instant)>,
    warned: bool,
    /// How many workers the cores can carry, once that has proved too few, and the reason.
    capacity: Option<(usize, String)>,
}

impl Gate {
    pub fn new() -> Self {
        Self {
            cores: std::thread::available_parallelism().map_or(1, Into::into),
            present: Census::default(),
            counted: Census::default(),
            first_starts: 0,
            restarts: 0,
            tasks_for: 0,
            closed: None,
            warned: false,
            capacity: None,
        }
    }

    /// Each model that has been let in says so once a round.
    pub(super) fn count(&mut self, warming: bool) {
        self.counted.admitted += 1;
        self.counted.warming += usize::from(warming);
    }

    pub(super) fn allows_restart(&mut self) -> bool {
        self.restarts += 1;
        self.restarts <= STARTS_IN_A_ROUND
    }

    /// One that `replaces_another` needs no room, since the other is about to give up its share.
    pub(super) fn admit(
        &mut self,
        rig: &Rig,
        replaces_another: bool,
        now: Instant,
    ) -> Admission<'_> {
        // The first has nobody to leave room for.
        let needs_room = !replaces_another && self.present.admitted > 0;
        if needs_room && self.refusal().is_some() {
            self.counted.refused += 1;
            return Admission::Refused(self.refusal().unwrap_or_default());
        }
        let warming =
            [WARMING_TO_A_CORE, WARMING_IN_A_LONG_QUEUE][usize::from(self.has_a_long_queue())];
        if self.first_starts >= self.starts_in_a_round()
            || self.present.warming >= warming * self.cores
            || needs_room && self.tasks_for == 0
        {
            self.counted.queueing += 1;
            return Admission::Later;
        }
        if needs_room {
            // Each that is warming may have a descriptor yet to open.
            let descriptors = SPARE_DESCRIPTORS + self.present.warming;
            // So may each that another thread is starting have its region.
            let starting = self.present.warming * usize::from(self.has_a_long_queue());
            let bytes = (1 + SPARE_REGIONS + starting) * Region::bytes_for(rig);
            if let Err(error) =
                os::check_room(self.present.admitted, descriptors as u64, bytes as u64)
            {
                self.closed = Some((os::explain(&error), now));
                self.counted.queueing += 1;
                return Admission::Later;
            }
            self.tasks_for -= 1;
        }
        self.first_starts += 1;
        self.present.admitted += 1;
        self.present.warming += 1;
        Admission::Granted
    }

    pub(super) fn has_a_long_queue(&self) -> bool {
        self.present.queueing > LONG_QUEUE
    }

    fn starts_in_a_round(&self) -> usize {
        STARTS_IN_A_ROUND
            * if self.has_a_long_queue() {
                starters::count(self.cores)
            } else {
                1
            }
    }

    fn refusal(&self) -> Option<&str> {
        match (&self.capacity, &self.closed) {
            (Some((most, why)), _) if self.present.admitted >= *most => Some(why),
            (_, closed) => closed.as_ref().map(|(why, _)| why.as_str()),
        }
    }

    pub(super) fn admitted(&self) -> usize {
        self.present.admitted
    }

    pub fn is_busy(&self) -> bool {
        self.present.queueing + self.present.warming > 0
    }

    /// Lets no more than `most` in, for as long as any is kept out.
    pub fn limit_to(&mut self, most: usize, why: String) {
        self.capacity = Some((most, why));
    }

    /// Returns a warning when the first model has been refused.
    pub fn end_round(&mut self, now: Instant) -> Option<String> {
        let before = std::mem::replace(&mut self.present, std::mem::take(&mut self.counted));
        (self.first_starts, self.restarts) = (0, 0);
        let Census {
            admitted,
            queueing,
            refused,
            ..
        } = self.present;
        if queueing + refused == 0 {
            (self.tasks_for, self.capacity, self.warned) = (0, None, false);
        }
        let news = (self.closed.as_ref())
            .filter(|_| refused > 0 && !std::mem::replace(&mut self.warned, true))
            .map(|(why, _)| {
                let all = admitted + queueing + refused;
                format!("only {admitted} of {all} models play: {why}")
            });
        let has_left = admitted < before.admitted;
        (self.closed).take_if(|(_, since)| has_left || now - *since > RETRY_INTERVAL);
        // Now, so that the threads are gone by the time that their places are needed.
        if queueing > 0 && self.tasks_for == 0 && self.closed.is_none() {
            let wanted = queueing.min(self.starts_in_a_round());
            // Trying three threads for each of thousands would take longer than their start.
            let is_roomy = self.has_a_long_queue()
                && os::spare_tasks().is_some_and(|it| it > 2 * TASKS_OF_A_WORKER * queueing);
            let tried = match is_roomy {
                true => try_tasks(1).map(|_| wanted),
                false => try_tasks(wanted),
            };
            match tried {
                Ok(workers) => self.tasks_for = workers,
                Err(error) => self.closed = Some((os::explain(&error), now)),
            }
        }
        news
    }
}

/// For how many of these workers there are tasks, if for any. Several limits apply, and no system
/// tells what is left of them all, so threads are started until one fails.
fn try_tasks(workers: usize) -> io::Result<usize> {
    let latch = RwLock::new(());
    std::thread::scope(|scope| {
        let _shut = latch.write();
        for started in 0..SPARE_TASKS + workers * TASKS_OF_A_WORKER {
            let thread = std::thread::Builder::new().stack_size(PROBE_STACK);
            if let Err(error) = thread.spawn_scoped(scope, || drop(latch.read())) {
                let fit = started.saturating_sub(SPARE_TASKS) / TASKS_OF_A_WORKER;
                return if fit > 0 { Ok(fit) } else { Err(error) };
            }
        }
        Ok(workers)
    })
}
