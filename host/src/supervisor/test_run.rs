//! One run of a worker outside a show, under a clock that waits for each pose.

use std::sync::Arc;
use std::time::{Duration, Instant};

use troupe_protocol::Pose;
use troupe_protocol::os::Ending;
use troupe_protocol::region::{Checkpoint, Region};

use super::assignment::Assignment;
use super::dispatch::Order;
use super::fault::Fault;
use super::link::Link;
use super::watchdog::{MAX_PATIENCE, Watchdog};
use crate::schedule::Schedule;

/// Errors read as whole sentences.
pub struct TestRun {
    link: Link,
    schedule: Schedule,
    pose: Pose,
}

impl TestRun {
    /// Returns once the handshake is done.
    pub fn start(
        assignment: &Arc<Assignment>,
        schedule: &Schedule,
        checkpoint: Option<&Checkpoint>,
    ) -> Result<Self, String> {
        let tick = checkpoint.map_or(0, |checkpoint| checkpoint.tick + 1);
        let link = Link::start(assignment, tick, checkpoint)
            .map_err(|error| Fault::NotStarted(error).describe(None))?;
        let mut test_run = Self {
            link,
            schedule: schedule.clone(),
            pose: Pose::rest(&assignment.model.rig),
        };
        test_run.wait(|link, spent| match link.ready {
            false if spent > link.region.needs().startup => Err(Fault::NoHandshake),
            ready => Ok(ready),
        })?;
        test_run.follow(schedule);
        Ok(test_run)
    }

    pub fn region(&self) -> &Region {
        &self.link.region
    }

    pub fn follow(&mut self, schedule: &Schedule) {
        self.schedule = schedule.clone();
        self.link.send(Order::Follow(schedule.plans().to_vec()));
    }

    /// The checked pose of a tick. Ticks only count up.
    pub fn pose(&mut self, tick: u64) -> Result<&Pose, String> {
        let epoch = self.schedule.epoch_at(tick).unwrap_or(0);
        self.link.region.raise_clock(tick);
        self.link.send(Order::Wake);
        let mut pose = self.pose.clone();
        self.wait(
            |link, spent| match link.region.poses().take(tick, epoch, &mut pose) {
                true => pose.check().map(|()| true).map_err(Fault::BadPose),
                false if spent > MAX_PATIENCE => Err(Fault::Late(MAX_PATIENCE)),
                false => Ok(false),
            },
        )
        .map_err(|error| format!("by tick {tick}, {error}"))?;
        self.pose = pose;
        Ok(&self.pose)
    }

    /// Closes the command channel, and waits for the worker to end of its own accord.
    pub fn dismiss(mut self) -> Result<(), String> {
        self.link.hang_up();
        let began = Instant::now();
        loop {
            match self.link.child.ending() {
                Some(Ending::Exited(0)) => return Ok(()),
                Some(ending) => return Err(format!("the worker {ending}")),
                None if began.elapsed() > MAX_PATIENCE => return Err("the worker ran on".into()),
                None => std::thread::sleep(Duration::from_millis(1)),
            }
        }
    }

    /// `done` is told how long the worker has run or slept, which a busy machine does not add to.
    fn wait(
        &mut self,
        mut done: impl FnMut(&Link, Duration) -> Result<bool, Fault>,
    ) -> Result<(), String> {
        let mut watchdog = Watchdog::new(0, Instant::now());
        loop {
            let (ran, asleep) = watchdog.stalled(&self.link, Instant::now());
            let checked = self.link.check(Instant::now(), true);
            match checked.and_then(|()| done(&self.link, ran + asleep)) {
                Ok(true) => return Ok(()),
                Ok(false) => std::thread::sleep(Duration::from_millis(1)),
                Err(fault) => return Err(fault.describe(self.link.last_words())),
            }
        }
    }
}
