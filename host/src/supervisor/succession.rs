//! From one worker of a model to the next.

use std::sync::Arc;

use troupe_protocol::PoseFault;
use troupe_protocol::region::Region;

use super::escalation::Record;
use super::fault::{Blame, Fault};
use super::link::Link;
use super::watchdog::Watchdog;
use super::{FILM_FAULT_WEIGHT, Round, Supervisor, Worker};
use crate::graveyard::Graveyard;
use crate::log;
use crate::script::Script;
use crate::status::Remedy;

/// A film gives up after this many faults with no new pose between them.
const FILM_ATTEMPTS: u32 = 30;

impl Supervisor {
    pub(super) fn start(&mut self, script: &mut Script, physics: bool, round: &mut Round) {
        if self.record.remedy() == Some(Remedy::Quarantine) {
            self.record.leave_quarantine();
        }
        if self.record.remedy() > Some(Remedy::Checkpoint) {
            let physics = physics && !self.forbids_physics();
            script.amend(round.soon, |act| {
                (act.plan.settings.physics, act.plan.reset) = (physics, true)
            });
            (self.first_tick, self.checkpoint) = (script.latest().plan.first_tick, None);
        }
        self.starts += 1;
        self.admitted.get_or_insert(round.now);
        match Link::start(&self.assignment, round.tick, self.checkpoint.as_ref()) {
            Ok(link) => {
                self.worker =
                    Worker::Running(Box::new((link, Watchdog::new(self.first_tick, round.now))));
                (self.told_epoch, self.rings_changed) = (0, true);
            }
            Err(error) => self.fail(&Fault::NotStarted(error), script, round),
        }
    }

    /// The frame thread found a bad pose in `ring`.
    pub fn reject(
        &mut self,
        ring: &Arc<Region>,
        fault: PoseFault,
        script: &Script,
        round: &mut Round,
    ) {
        self.old_rings.retain(|(old, _)| !Arc::ptr_eq(old, ring));
        if self
            .running()
            .is_some_and(|(link, _)| Arc::ptr_eq(&link.region, ring))
        {
            self.fail(&Fault::BadPose(fault), script, round);
        }
    }

    /// Replaces the worker on request, with a clean record.
    pub fn restart(&mut self, script: &Script, round: &mut Round) {
        let was_degraded = self.record.remedy() >= Some(Remedy::PhysicsOff);
        self.stop(true, script, round);
        self.record = Record::default();
        if was_degraded {
            self.record.leave_quarantine();
        }
    }

    /// Kills the worker from outside, as it were: its end is found, and mended, like any other.
    pub fn kill(&mut self) {
        if let Worker::Running(running) = &mut self.worker {
            running.0.child.kill();
        }
    }

    /// Kills the worker, and keeps what its successor needs.
    fn stop(&mut self, play_out: bool, script: &Script, round: &mut Round) {
        let Worker::Running(running) = std::mem::replace(&mut self.worker, Worker::Due(round.now))
        else {
            return;
        };
        let (link, watchdog) = *running;
        round.graveyard.bury(link.child);
        let usable = |tick, epoch| tick < round.tick && script.epoch_at(tick) == Some(epoch);
        if let Some(checkpoint) = link.region.checkpoints().latest(usable) {
            self.checkpoint = Some(checkpoint);
        }
        if let Some(last) = watchdog.newest.filter(|_| play_out) {
            self.old_rings.insert(0, (link.region, last));
        }
        self.rings_changed = true;
    }

    pub(super) fn fail(&mut self, fault: &Fault, script: &Script, round: &mut Round) {
        let caught_up = self
            .running()
            .is_some_and(|(_, watchdog)| watchdog.caught_up);
        let cause = fault.describe(self.running().and_then(|(link, _)| link.last_words()));
        self.stop(
            !matches!(
                fault,
                Fault::BadPose(_) | Fault::Scribbled(_) | Fault::Resized
            ),
            script,
            round,
        );
        self.furthest.1 += if fault.blame() == Blame::Outside {
            1
        } else {
            FILM_FAULT_WEIGHT
        };
        let remedy = if self.assignment.exact {
            Remedy::Checkpoint
        } else {
            self.record.escalate(fault.blame(), caught_up, round.now)
        };
        let action = match remedy {
            _ if self.assignment.exact && self.furthest.1 > FILM_ATTEMPTS => {
                self.worker = Worker::GivenUp;
                None
            }
            Remedy::Checkpoint => Some("restarting from a checkpoint".into()),
            Remedy::Reset => Some("restarting from a reset".into()),
            Remedy::PhysicsOff => Some("restarting with physics off".into()),
            Remedy::Quarantine => {
                let delay = self.record.next_quarantine();
                self.worker = Worker::Due(round.now + delay);
                Some(format!(
                    "quarantined; trying again in {} s",
                    delay.as_secs()
                ))
            }
        };
        if let Some(action) = action {
            log::warn(format_args!("{}: {cause}; {action}", self.assignment.name));
        }
        self.last_error = Some(cause);
    }

    /// Hands the worker over to be killed.
    pub fn dismiss(self, graveyard: &mut Graveyard) {
        if let Worker::Running(running) = self.worker {
            graveyard.bury(running.0.child);
        }
    }
}
