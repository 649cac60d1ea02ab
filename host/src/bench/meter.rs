//! Measures CPU time from outside.

use std::time::{Duration, Instant};

use troupe_protocol::os;

/// The CPU time of a host, which comes last, and of its workers.
pub struct Meter {
    pub began: Instant,
    before: Vec<(u32, Option<Duration>)>,
}

impl Meter {
    pub fn start(pids: Vec<u32>) -> Self {
        Self {
            before: Vec::from_iter(pids.into_iter().map(|pid| (pid, os::cpu_time_of(pid)))),
            began: Instant::now(),
        }
    }

    /// A worker that has been killed meanwhile counts as the mean of the others.
    pub fn cores(&self) -> Option<f64> {
        let used = |&(pid, before): &(u32, Option<Duration>)| {
            let used = os::cpu_time_of(pid)?.checked_sub(before?)?;
            Some(used.div_duration_f64(self.began.elapsed()))
        };
        let (host, workers) = self.before.split_last()?;
        let survivors = Vec::from_iter(workers.iter().filter_map(used));
        let share = workers.len() as f64 / survivors.len().max(1) as f64;
        Some(used(host)? + share * survivors.iter().sum::<f64>())
    }
}
