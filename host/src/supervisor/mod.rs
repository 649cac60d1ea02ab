//! Keeps one model's worker running: starts it, watches it, and replaces it when it fails.

mod audition;
mod describe;
mod dispatch;
mod escalation;
mod fault;
mod gate;
mod link;
mod output;
mod succession;
mod watchdog;

use std::sync::Arc;
use std::time::{Duration, Instant};

use troupe_protocol::region::{Checkpoint, Region};

pub use self::audition::Audition;
use self::dispatch::Order;
use self::escalation::Record;
use self::fault::Fault;
use self::gate::Admission;
pub use self::gate::Gate;
use self::link::Link;
pub use self::link::Program;
use self::watchdog::Watchdog;
use crate::graveyard::Graveyard;
use crate::library::ModelAsset;
use crate::script::{Act, Script};
use crate::status::Remedy;

/// A hang is noticed with about 20 ticks left in the ring, which is ample for a restart.
const PATIENCE: Duration = Duration::from_millis(120);
const MAX_PATIENCE: Duration = Duration::from_secs(5);
/// A seek settles in one step, which may cost as much as this many.
const STEPS_IN_A_SEEK: u32 = 200;
const STEPS_FOR_A_MEAN: u64 = 32;
/// A model that is slower to start keeps no others waiting.
const LONGEST_WARMING: Duration = Duration::from_millis(200);
/// A fault of the worker's own counts as this many kills from outside.
const FILM_FAULT_WEIGHT: u32 = 10;

/// What stays the same from one worker of a model to the next.
pub struct Assignment {
    pub name: String,
    pub program: Program,
    pub model: Arc<ModelAsset>,
    pub options: String,
    pub phase: u64,
    /// For a film: no remedy may change a pose.
    pub exact: bool,
    /// A worker that stops or hangs is waited for.
    pub debugged: bool,
}

/// The moment of one round of polling.
pub struct Round<'a> {
    pub now: Instant,
    pub tick: u64,
    /// The first tick that a new plan can still reach in time.
    pub soon: u64,
    pub graveyard: &'a mut Graveyard,
    pub gate: &'a mut Gate,
}

enum Worker {
    /// It has yet to be let in, and may have been told why not.
    Queued(Option<String>),
    Running(Box<(Link, Watchdog)>),
    /// It is started at this time.
    Due(Instant),
    GivenUp,
}

pub struct Supervisor {
    pub assignment: Arc<Assignment>,
    worker: Worker,
    /// It takes over from a model that has a worker.
    pub has_a_place: bool,
    /// When its first worker was started.
    pub admitted: Option<Instant>,
    /// The rings of dead workers, newest first, each with its last tick. They are played out.
    old_rings: Vec<(Arc<Region>, u64)>,
    checkpoint: Option<Checkpoint>,
    /// Workers are told of no plan that starts before this tick.
    first_tick: u64,
    told_epoch: u32,
    record: Record,
    starts: u64,
    last_error: Option<String>,
    /// The highest mean cost of a tick that any of its workers has had.
    costliest_step: Option<Duration>,
    /// The furthest tick that any of its workers reached, and the faults since.
    furthest: (Option<u64>, u32),
    rings_changed: bool,
    /// Its last worker to finish the handshake asked to be live.
    pub asks_live: bool,
}

impl Supervisor {
    pub fn new(assignment: Assignment, first_tick: u64) -> Self {
        Self {
            assignment: Arc::new(assignment),
            worker: Worker::Queued(None),
            has_a_place: false,
            admitted: None,
            old_rings: Vec::new(),
            checkpoint: None,
            first_tick,
            told_epoch: 0,
            record: Record::default(),
            starts: 0,
            last_error: None,
            costliest_step: None,
            furthest: (None, 0),
            rings_changed: false,
            asks_live: false,
        }
    }

    /// Where poses are to be found, best first.
    pub fn rings(&self) -> Vec<Arc<Region>> {
        let current = self.running().map(|(link, _)| &link.region);
        current
            .into_iter()
            .chain(self.old_rings.iter().map(|(ring, _)| ring))
            .cloned()
            .collect()
    }

    pub fn take_rings_changed(&mut self) -> bool {
        std::mem::take(&mut self.rings_changed)
    }

    /// Whether physics is off as a remedy, whatever the scene says.
    pub fn forbids_physics(&self) -> bool {
        self.record.remedy() == Some(Remedy::PhysicsOff)
    }

    /// Whether waiting longer for its first poses is pointless.
    pub fn has_settled(&self) -> bool {
        self.last_error.is_some()
            || self.refusal().is_some()
            || self
                .running()
                .is_some_and(|(_, watchdog)| watchdog.caught_up)
    }

    /// Why the machine has no room for it.
    pub fn refusal(&self) -> Option<&String> {
        match &self.worker {
            Worker::Queued(refusal) => refusal.as_ref(),
            _ => None,
        }
    }

    /// The mean cost of a tick, unless its worker only gets what the others leave.
    pub fn demand(&self) -> Option<Duration> {
        let (link, watchdog) = self.running()?;
        mean_step(&link.region).filter(|_| watchdog.greedy.is_none())
    }

    pub fn given_up(&self) -> Option<&String> {
        self.last_error
            .as_ref()
            .filter(|_| matches!(self.worker, Worker::GivenUp))
    }

    fn running(&self) -> Option<&(Link, Watchdog)> {
        match &self.worker {
            Worker::Running(running) => Some(running),
            _ => None,
        }
    }

    /// Never waits. `physics` is what the scene asks for.
    pub fn poll(&mut self, script: &mut Script, physics: bool, round: &mut Round) {
        if let Err(fault) = self.watch(script, round) {
            self.fail(&fault, script, round);
        }
        if self.is_due(round) {
            self.start(script, physics, round);
        }
        if let Some(admitted) = self.admitted {
            (round.gate).count(!self.has_settled() && round.now - admitted < LONGEST_WARMING);
        }
        if let Some((link, _)) = self.running()
            && self.record.forgive(round.now - link.began)
        {
            script.amend(round.soon, |act| {
                (act.plan.settings.physics, act.plan.reset) = (physics, true)
            });
        }
        if let Worker::Running(running) = &mut self.worker
            && std::mem::replace(&mut self.told_epoch, script.latest().plan.epoch)
                != self.told_epoch
        {
            let own = |act: &&Act| act.plan.first_tick >= self.first_tick;
            running.0.send(Order::Follow(
                script.acts().iter().filter(own).cloned().collect(),
            ));
        }
        let rings = self.old_rings.len();
        self.old_rings.retain(|&(_, last)| last + 2 >= round.tick);
        self.rings_changed |= self.old_rings.len() != rings;
    }

    fn is_due(&mut self, round: &mut Round) -> bool {
        match &mut self.worker {
            Worker::Queued(refusal) => {
                let rig = &self.assignment.model.rig;
                match round.gate.admit(rig, self.has_a_place, round.now) {
                    Admission::Granted => return true,
                    Admission::Refused(why)
                        if refusal.as_ref().is_none_or(|it| !it.ends_with(why)) =>
                    {
                        *refusal = Some(format!("there is no room for it: {why}"))
                    }
                    _ => {}
                }
                false
            }
            Worker::Due(due) => *due <= round.now && round.gate.allows_restart(),
            _ => false,
        }
    }

    fn watch(&mut self, script: &Script, round: &Round) -> Result<(), Fault> {
        let patience = self.patience();
        let Worker::Running(running) = &mut self.worker else {
            return Ok(());
        };
        let (link, watchdog) = &mut **running;
        // The frame thread prompts a live worker, so that it steps once between two frames.
        let lag = script.is_live_at(round.tick).into();
        link.region.raise_clock(round.tick.saturating_sub(lag));
        link.check(
            round.now,
            self.assignment.debugged || watchdog.is_uneasy(round.now),
        )?;
        if link.ready && !self.assignment.exact {
            self.asks_live = link.region.needs().live;
        }
        if self.assignment.debugged {
            watchdog.newest = link.region.newest();
            watchdog.caught_up |= watchdog.newest > Some(round.tick);
            return Ok(());
        }
        watchdog.check(link, script, round.tick, patience, round.now)?;
        watchdog.survey(link, round.now)?;
        // The first step settles, so it is no guide until others have diluted it.
        if link.region.steps().0 >= STEPS_FOR_A_MEAN {
            self.costliest_step = self.costliest_step.max(mean_step(&link.region));
        }
        if watchdog.newest > self.furthest.0 {
            self.furthest = (watchdog.newest, 0);
        }
        Ok(())
    }

    /// Short while a quick restart can still be invisible; longer once it may have been too short.
    fn patience(&self) -> Duration {
        let film_is_stuck = self.assignment.exact && self.furthest.1 >= FILM_FAULT_WEIGHT;
        let Some(step) = self.costliest_step.filter(|_| !film_is_stuck) else {
            return MAX_PATIENCE;
        };
        let usual = PATIENCE + step.saturating_mul(STEPS_IN_A_SEEK).min(MAX_PATIENCE);
        let factor = if self.record.remedy() > Some(Remedy::Checkpoint) {
            4
        } else {
            1
        };
        (usual * factor).min(MAX_PATIENCE)
    }
}

fn mean_step(region: &Region) -> Option<Duration> {
    let (steps, cost) = region.steps();
    (steps > 0).then(|| cost.div_f64(steps as f64))
}
