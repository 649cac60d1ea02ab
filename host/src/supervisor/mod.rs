//! Keeps one model's worker running: starts it, watches it, and replaces it when it fails.

mod assignment;
mod dispatch;
mod escalation;
mod fault;
mod gate;
mod link;
mod output;
mod starters;
mod test_run;
mod watchdog;

use std::sync::Arc;
use std::time::{Duration, Instant};

use troupe_protocol::region::{Checkpoint, Region};
use troupe_protocol::{Plan, PoseFault};

pub use self::assignment::{Assignment, Program};
use self::dispatch::Order;
use self::escalation::Record;
use self::fault::{Blame, Fault};
use self::gate::Admission;
pub use self::gate::Gate;
use self::link::Link;
pub use self::test_run::TestRun;
use self::watchdog::{MAX_PATIENCE, Watchdog};
use crate::log;
use crate::reaper::Reaper;
use crate::schedule::{Schedule, Scheduled};
use crate::status::{ModelStatus, Remedy, State};

/// A hang is noticed with about 20 ticks left in the ring, which is ample for a restart.
const PATIENCE: Duration = Duration::from_millis(120);
/// A seek settles in one step, which may cost as much as this many.
const STEPS_IN_A_SEEK: u32 = 200;
const STEPS_FOR_A_MEAN: u64 = 32;
/// A model that is slower to start keeps no others waiting.
const LONGEST_WARMING: Duration = Duration::from_millis(200);
/// A fault of the worker's own counts as this many kills from outside.
const FILM_FAULT_WEIGHT: u32 = 10;
/// A film gives up after this many faults with no new pose between them.
const FILM_ATTEMPTS: u32 = 30;

/// The moment of one round of polling.
pub struct Round<'a> {
    pub now: Instant,
    pub tick: u64,
    /// The first tick that a new plan can still reach in time.
    pub soon: u64,
    pub reaper: &'a mut Reaper,
    pub gate: &'a mut Gate,
}

enum Worker {
    /// It has yet to be let in, and may have been told why not.
    Queued(Option<String>),
    /// Another thread is starting its first.
    Starting(starters::Started),
    Running(Box<(Link, Watchdog)>),
    /// It is started at this time.
    Due(Instant),
    GivenUp,
}

pub struct Supervisor {
    pub assignment: Arc<Assignment>,
    worker: Worker,
    /// It takes over from a model that has a worker.
    pub replaces_another: bool,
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
    /// The furthest tick that any of its workers reached.
    furthest: Option<u64>,
    /// Since then, each by its weight.
    faults: u32,
    rings_changed: bool,
    /// Its last worker to finish the handshake asked to be live.
    pub asks_live: bool,
}

impl Supervisor {
    pub fn new(assignment: Assignment, first_tick: u64) -> Self {
        Self {
            assignment: Arc::new(assignment),
            worker: Worker::Queued(None),
            replaces_another: false,
            admitted: None,
            old_rings: Vec::new(),
            checkpoint: None,
            first_tick,
            told_epoch: 0,
            record: Record::default(),
            starts: 0,
            last_error: None,
            costliest_step: None,
            furthest: None,
            faults: 0,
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
    pub fn poll(&mut self, schedule: &mut Schedule, physics: bool, round: &mut Round) {
        if let Err(fault) = self.watch(schedule, round) {
            self.fail(&fault, schedule, round);
        }
        if self.is_due(round) {
            self.start(schedule, physics, round);
        }
        if let Worker::Starting(started) = &self.worker
            && let Ok(link) = started.try_recv()
        {
            self.adopt(link, schedule, round);
        }
        if let Some(admitted) = self.admitted {
            (round.gate).count(!self.has_settled() && round.now - admitted < LONGEST_WARMING);
        }
        if let Some((link, _)) = self.running()
            && self.record.forgive(round.now - link.began)
        {
            schedule.amend(round.soon, |scheduled| {
                (scheduled.plan.settings.physics, scheduled.plan.reset) = (physics, true)
            });
        }
        if let Worker::Running(running) = &mut self.worker
            && std::mem::replace(&mut self.told_epoch, schedule.latest().plan.epoch)
                != self.told_epoch
        {
            let own = |scheduled: &&Scheduled| scheduled.plan.first_tick >= self.first_tick;
            running.0.send(Order::Follow(
                schedule.plans().iter().filter(own).cloned().collect(),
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
                match round.gate.admit(rig, self.replaces_another, round.now) {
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

    fn watch(&mut self, schedule: &Schedule, round: &Round) -> Result<(), Fault> {
        let patience = self.patience();
        let Worker::Running(running) = &mut self.worker else {
            return Ok(());
        };
        let (link, watchdog) = &mut **running;
        // The frame thread prompts a live worker, so that it steps once between two frames.
        let lag = schedule.is_live_at(round.tick).into();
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
        watchdog.check(link, schedule, round.tick, patience, round.now)?;
        watchdog.survey(link, round.gate.admitted(), round.now)?;
        // An older plugin counts its first step, which settles, so others must have diluted that.
        if link.region.steps().0 >= STEPS_FOR_A_MEAN {
            self.costliest_step = self.costliest_step.max(mean_step(&link.region));
        }
        if watchdog.newest > self.furthest {
            (self.furthest, self.faults) = (watchdog.newest, 0);
        }
        Ok(())
    }

    /// Short while a quick restart can still be invisible; longer once it may have been too short.
    fn patience(&self) -> Duration {
        let film_is_stuck = self.assignment.exact && self.faults >= FILM_FAULT_WEIGHT;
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

    fn start(&mut self, schedule: &mut Schedule, physics: bool, round: &mut Round) {
        if self.record.remedy() == Some(Remedy::Quarantine) {
            self.record.leave_quarantine();
        }
        if self.record.remedy() > Some(Remedy::Checkpoint) {
            let physics = physics && !self.forbids_physics();
            schedule.amend(round.soon, |scheduled| {
                (scheduled.plan.settings.physics, scheduled.plan.reset) = (physics, true)
            });
            (self.first_tick, self.checkpoint) = (schedule.latest().plan.first_tick, None);
        }
        self.starts += 1;
        self.admitted.get_or_insert(round.now);
        let is_one_of_many = self.starts == 1 && round.gate.has_a_long_queue();
        if let Some(started) = is_one_of_many
            .then(|| starters::start(&self.assignment, round.tick))
            .flatten()
        {
            self.worker = Worker::Starting(started);
            return;
        }
        let link = Link::start(&self.assignment, round.tick, self.checkpoint.as_ref());
        self.adopt(link, schedule, round);
    }

    fn adopt(&mut self, link: std::io::Result<Link>, schedule: &Schedule, round: &mut Round) {
        match link {
            Ok(link) => {
                self.worker =
                    Worker::Running(Box::new((link, Watchdog::new(self.first_tick, round.now))));
                (self.told_epoch, self.rings_changed) = (0, true);
            }
            Err(error) => self.fail(&Fault::NotStarted(error), schedule, round),
        }
    }

    /// The frame thread found a bad pose in `ring`.
    pub fn reject(
        &mut self,
        ring: &Arc<Region>,
        fault: PoseFault,
        schedule: &Schedule,
        round: &mut Round,
    ) {
        self.old_rings.retain(|(old, _)| !Arc::ptr_eq(old, ring));
        if self
            .running()
            .is_some_and(|(link, _)| Arc::ptr_eq(&link.region, ring))
        {
            self.fail(&Fault::BadPose(fault), schedule, round);
        }
    }

    /// Replaces the worker on request, with a clean record.
    pub fn restart(&mut self, schedule: &Schedule, round: &mut Round) {
        let was_degraded = self.record.remedy() >= Some(Remedy::PhysicsOff);
        self.stop(true, schedule, round);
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
    fn stop(&mut self, play_out: bool, schedule: &Schedule, round: &mut Round) {
        let Worker::Running(running) = std::mem::replace(&mut self.worker, Worker::Due(round.now))
        else {
            return;
        };
        let (link, watchdog) = *running;
        round.reaper.kill(link.child);
        let usable = |tick, epoch| tick < round.tick && schedule.epoch_at(tick) == Some(epoch);
        if let Some(checkpoint) = link.region.checkpoints().latest(usable) {
            self.checkpoint = Some(checkpoint);
        }
        if let Some(newest) = watchdog.newest.filter(|_| play_out) {
            // A lasting pose serves for as long as a full ring would.
            let is_lasting = link.region.poses().is_lasting(schedule.latest().plan.epoch);
            let last = if is_lasting {
                round.tick + u64::from(Plan::RUN_AHEAD)
            } else {
                newest
            };
            self.old_rings.insert(0, (link.region, last));
        }
        self.rings_changed = true;
    }

    fn fail(&mut self, fault: &Fault, schedule: &Schedule, round: &mut Round) {
        let caught_up = self
            .running()
            .is_some_and(|(_, watchdog)| watchdog.caught_up);
        let cause = fault.describe(self.running().and_then(|(link, _)| link.last_words()));
        self.stop(
            !matches!(
                fault,
                Fault::BadPose(_) | Fault::Scribbled(_) | Fault::Resized
            ),
            schedule,
            round,
        );
        self.faults += if fault.blame() == Blame::Outside {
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
            _ if self.assignment.exact && self.faults > FILM_ATTEMPTS => {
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
    pub fn dismiss(self, reaper: &mut Reaper) {
        if let Worker::Running(running) = self.worker {
            reaper.kill(running.0.child);
        }
    }

    pub fn restarts(&self) -> u64 {
        self.starts.saturating_sub(1)
    }

    /// Why it has no worker, and will have none soon.
    pub fn failure(&self) -> Option<&String> {
        match &self.worker {
            Worker::Queued(why) => why.as_ref(),
            Worker::Due(_) if self.record.remedy() == Some(Remedy::Quarantine) => {
                self.last_error.as_ref()
            }
            Worker::GivenUp => self.last_error.as_ref(),
            _ => None,
        }
    }

    pub fn describe(&self, status: &mut ModelStatus, tick: u64) {
        status.restarts += self.restarts();
        status.recovery = self.record.remedy();
        status.last_error.clone_from(&self.last_error);
        status.state = match &self.worker {
            Worker::Running(running) => describe_running(running, self.starts > 1, status, tick),
            Worker::Due(_) if self.record.remedy() == Some(Remedy::Quarantine) => {
                State::Quarantined
            }
            Worker::Due(_) if self.starts > 0 => State::Restarting,
            Worker::Due(_) | Worker::Queued(None) | Worker::Starting(_) => State::Loading,
            Worker::Queued(Some(why)) => {
                status.last_error = Some(why.clone());
                State::Failed
            }
            Worker::GivenUp => State::Failed,
        };
    }
}

fn describe_running(
    (link, watchdog): &(Link, Watchdog),
    restarted: bool,
    status: &mut ModelStatus,
    tick: u64,
) -> State {
    status.pid = Some(link.child.id());
    status.step_us = mean_step(&link.region).unwrap_or_default().as_secs_f64() * 1e6;
    let behind = !watchdog.is_asleep && watchdog.newest.is_none_or(|newest| newest < tick);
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
        _ if restarted => State::Restarting,
        _ => State::Loading,
    }
}

fn mean_step(region: &Region) -> Option<Duration> {
    let (steps, cost) = region.steps();
    (steps > 0).then(|| cost.div_f64(steps as f64))
}
