//! How a model's worker is doing, for the status.

use super::{Supervisor, Worker, mean_step};
use crate::status::{ModelStatus, Remedy, State};

impl Supervisor {
    pub fn describe(&self, status: &mut ModelStatus, tick: u64) {
        status.restarts += self.starts.saturating_sub(1);
        status.recovery = self.record.remedy();
        status.last_error.clone_from(&self.last_error);
        status.state = match &self.worker {
            Worker::Running(running) => {
                let (link, watchdog) = &**running;
                status.pid = Some(link.child.id());
                status.step_us = mean_step(&link.region).unwrap_or_default().as_secs_f64() * 1e6;
                let behind = watchdog.newest.is_none_or(|newest| newest < tick);
                if status.last_error.is_none() && watchdog.descendants > 0 {
                    let count = watchdog.descendants;
                    status.last_error = Some(format!(
                        "the worker has started {count} other processes, which will end with it"
                    ));
                }
                if let Some(cost) = watchdog.greedy {
                    let pace = if behind {
                        "runs slower than real time"
                    } else {
                        "burns CPU"
                    };
                    status.last_error = Some(format!(
                        "the worker {pace}: {:.0} ms a tick",
                        cost.as_secs_f64() * 1e3
                    ));
                }
                match watchdog.newest {
                    Some(_) if watchdog.caught_up || watchdog.greedy.is_some() => State::Running,
                    _ if self.starts > 1 => State::Restarting,
                    _ => State::Loading,
                }
            }
            Worker::Due(_) if self.record.remedy() == Some(Remedy::Quarantine) => {
                State::Quarantined
            }
            Worker::Due(_) if self.starts > 0 => State::Restarting,
            Worker::Due(_) | Worker::Queued(None) => State::Loading,
            Worker::Queued(Some(why)) => {
                status.last_error = Some(why.clone());
                State::Failed
            }
            Worker::GivenUp => State::Failed,
        };
    }
}
