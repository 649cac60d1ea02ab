//! Keeps the pose ring filled ahead of the clock, and rewinds when the future changes.

use std::time::{Duration, Instant};

use crate::pack::Clip;
use crate::region::{Checkpoints, InputRing, PoseRing, Region};
use crate::runner::Runner;
use crate::{Input, Plan, Pose, TICKS_PER_SECOND, os};

/// A live show skips ticks where catching up on them would take longer than this.
const LONGEST_CATCH_UP: Duration = Duration::from_millis(500);
/// The same, for a model that answers input.
const LONGEST_LIVE_CATCH_UP: Duration = Duration::from_millis(50);
/// With no checkpoint, a live show replays at most this many ticks from a reset.
const LONGEST_REPLAY: u64 = 600;
/// How long a slow simulation may step before commands are read again.
const LONGEST_BURST: Duration = Duration::from_millis(20);
/// The frame thread makes no system call to wake a live worker, which looks this often instead.
const LIVE_POLL: Duration = Duration::from_millis(3);
/// Nothing is due until a command comes.
const SLEEP: Duration = Duration::from_secs(3600);

pub(super) struct Producer<'a> {
    runner: Runner,
    region: &'a Region,
    phase: u64,
    exact: bool,
    started: bool,
    has_stepped: bool,
    /// Earlier ticks are being stepped again; their poses are in the ring already.
    publish_from: u64,
    quickest_of_burst: Duration,
    quickest_step: Duration,
    next_input: u64,
    inputs: Vec<Input>,
    state: Vec<u8>,
    rest: Option<Rest>,
    /// The last tick that was stepped has a lasting pose and a checkpoint, so later ones can be left out.
    is_asleep: bool,
}

/// The pose that was last published in a pause.
struct Rest {
    tick: u64,
    epoch: u32,
    pose: Pose,
    repeats: u8,
}

impl<'a> Producer<'a> {
    pub fn new(runner: Runner, region: &'a Region, phase: u64, exact: bool) -> Self {
        Self {
            runner,
            region,
            phase: phase % Checkpoints::INTERVAL,
            exact,
            started: false,
            has_stepped: false,
            publish_from: 0,
            quickest_of_burst: Duration::ZERO,
            quickest_step: Duration::ZERO,
            next_input: 0,
            inputs: Vec::with_capacity(InputRing::SLOTS),
            state: Vec::with_capacity(region.checkpoints().capacity()),
            rest: None,
            is_asleep: false,
        }
    }

    pub fn follow(&mut self, plans: Vec<(Plan, Vec<Clip>)>) {
        let Some(changed) = self.runner.follow(plans) else {
            return;
        };
        if !std::mem::replace(&mut self.started, true) {
            self.rewind(self.region.clock().max(changed));
        } else if changed < self.runner.next_tick() {
            self.publish_from = changed;
            self.rewind(changed);
        } else {
            self.publish_from = self.publish_from.min(changed);
        }
    }

    /// Finds a state from which `tick` comes out as it would have in an unbroken run.
    fn rewind(&mut self, tick: u64) {
        self.is_asleep = false;
        let reset = self.runner.last_reset(tick);
        let checkpoint = self.region.checkpoints().latest(|at, epoch| {
            (reset.unwrap_or(0)..tick).contains(&at)
                && self
                    .runner
                    .plan_at(at)
                    .is_some_and(|plan| plan.epoch == epoch)
        });
        if !checkpoint.is_some_and(|checkpoint| self.runner.restore(&checkpoint)) {
            let reset = reset.filter(|&reset| self.exact || tick - reset <= LONGEST_REPLAY);
            self.runner.jump_to(reset.unwrap_or(tick));
        }
    }

    /// Steps what is due, and returns how long there will be nothing to do.
    pub fn produce(&mut self) -> Duration {
        let clock = self.region.clock();
        if self.is_asleep {
            let next = self.runner.next_tick();
            let Some(change) = self.runner.next_change(next - 1) else {
                return SLEEP;
            };
            // The host may still ask for a tick a little behind the clock.
            self.runner
                .jump_to(clock.saturating_sub(2).min(change).max(next));
            self.is_asleep = false;
        }
        let next = self.runner.next_tick();
        let Some(plan) = self.runner.plan_at(next) else {
            return Duration::from_secs(1);
        };
        let horizon = clock + u64::from(plan.lead).min(PoseRing::SLOTS as u64 - 1);
        let batch = if u64::from(plan.lead) > Checkpoints::INTERVAL {
            Checkpoints::INTERVAL
        } else {
            1
        };
        // One past the last tick of the last whole batch within the lead.
        let end = (horizon + 1).saturating_sub((horizon + self.phase) % batch);
        // Running ahead stops where a live plan begins.
        let live_end = self.runner.next_live(next).map(|live| live.max(clock + 2));
        let stop = live_end.map_or(end, |live_end| live_end.min(end));
        if next < stop {
            self.skip_if_hopeless(clock);
            if !self.step_until(stop) || self.is_asleep {
                return Duration::ZERO;
            }
        }
        if live_end.is_some() {
            return LIVE_POLL;
        }
        let due = (end + batch - 1).saturating_sub(self.region.clock() + (horizon - clock));
        // Half a tick more for a batch: the host writes the clock a little after it turns.
        let ticks = if batch > 1 && due > 0 {
            due as f64 + 0.5
        } else {
            due as f64 / 4.0
        };
        Duration::from_secs_f64(ticks / TICKS_PER_SECOND)
    }

    fn skip_if_hopeless(&mut self, clock: u64) {
        let behind = clock.saturating_sub(self.runner.next_tick());
        let longest = match self.runner.plan_at(clock) {
            Some(plan) if plan.is_live() => LONGEST_LIVE_CATCH_UP,
            _ => LONGEST_CATCH_UP,
        };
        if !self.exact && self.quickest_step.as_secs_f64() * behind as f64 > longest.as_secs_f64() {
            self.runner.jump_to(clock);
        }
    }

    /// False if it broke off to let commands in.
    fn step_until(&mut self, end: u64) -> bool {
        let (began, mut cpu_before) = (Instant::now(), os::thread_time());
        let (mut steps, mut quickest) = (0, Duration::MAX);
        let mut now = began;
        while self.runner.next_tick() < end && now - began < LONGEST_BURST && !self.is_asleep {
            self.step();
            let step_began = std::mem::replace(&mut now, Instant::now());
            quickest = quickest.min(now - step_began);
            steps += 1;
            // The first step settles, and says nothing of what the others will cost.
            if !std::mem::replace(&mut self.has_stepped, true) {
                (steps, cpu_before) = (0, os::thread_time());
            }
        }
        // One slow step may be a wait for the CPU, or a seek settling; two bursts in a row are not.
        self.quickest_step = quickest.min(std::mem::replace(&mut self.quickest_of_burst, quickest));
        self.region
            .count_steps(steps, os::thread_time().saturating_sub(cpu_before));
        self.runner.next_tick() >= end
    }

    fn step(&mut self) {
        let tick = self.runner.next_tick();
        if tick >= self.publish_from {
            let ring = self.region.inputs();
            ring.receive(&mut self.next_input, tick, &mut self.inputs);
            let inputs = self.inputs.drain(..);
            inputs.for_each(|input| self.runner.hear(input));
        }
        let paused = (self.runner.plan_at(tick)).is_some_and(|plan| plan.time.speed == 0.0);
        let Some((epoch, _)) = self.runner.step() else {
            return;
        };
        let pose = self.runner.pose();
        let is_lasting = paused && !pose.cut && self.runner.is_at_rest(tick);
        if tick >= self.publish_from {
            let repeats = match &mut self.rest {
                Some(rest) if (rest.tick + 1, rest.epoch, &rest.pose) == (tick, epoch, pose) => {
                    (rest.tick, rest.repeats) = (tick, rest.repeats.saturating_add(1));
                    rest.repeats
                }
                rest => {
                    *rest = paused.then(|| Rest {
                        tick,
                        epoch,
                        pose: pose.clone(),
                        repeats: 0,
                    });
                    0
                }
            };
            self.region
                .poses()
                .repeat(tick, epoch, pose, repeats, is_lasting);
            self.region.set_newest(tick);
        }
        if (tick + self.phase).is_multiple_of(Checkpoints::INTERVAL)
            && self.runner.save(&mut self.state)
        {
            self.region.checkpoints().keep(tick, epoch, &self.state);
            self.is_asleep = is_lasting && tick >= self.publish_from;
        }
    }
}
