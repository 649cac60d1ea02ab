//! Steps a simulation through a history of plans, in a worker or on the frame thread.

use crate::pack::{Clip, Rig};
use crate::region::Checkpoint;
use crate::{Entry, Input, Plan, Pose, Simulation};

/// How long an input is kept, in case its tick is stepped again: longer than checkpoints span.
const INPUT_MEMORY: u64 = 128;

/// The plan that decides `tick`, among plans in order of age.
pub fn governing<T>(plans: &[T], tick: u64, plan: impl Fn(&T) -> &Plan) -> Option<&T> {
    plans.iter().rfind(|entry| plan(entry).first_tick <= tick)
}

pub struct Runner<S: ?Sized = dyn Simulation> {
    simulation: Box<S>,
    plans: Vec<(Plan, Vec<Clip>)>,
    prepared_epoch: Option<u32>,
    pose: Pose,
    next_tick: u64,
    has_state: bool,
    /// Recent inputs, each labelled with the tick that sees it.
    inputs: Vec<Input>,
    /// How many of them the simulation's state has seen.
    seen: usize,
}

impl<S: Simulation + ?Sized> Runner<S> {
    pub fn new(simulation: Box<S>, rig: &Rig) -> Self {
        let pose = Pose::rest(rig);
        Self {
            simulation,
            plans: Vec::new(),
            prepared_epoch: None,
            pose,
            next_tick: 0,
            has_state: false,
            inputs: Vec::new(),
            seen: 0,
        }
    }

    /// Takes a newer history, and returns the first tick that it changes.
    pub fn follow(&mut self, plans: Vec<(Plan, Vec<Clip>)>) -> Option<u64> {
        let known = self.plans.last().map(|(plan, _)| plan.epoch);
        self.plans = plans;
        self.next_tick = self.next_tick.max(self.plans.first()?.0.first_tick);
        let is_new = |(plan, _): &&(Plan, _)| Some(plan.epoch) > known;
        let changed = self.plans.iter().find(is_new)?.0.first_tick;
        // What only the old future saw is seen as soon as the new one begins.
        for input in &mut self.inputs {
            input.tick = input.tick.min(changed);
        }
        Some(changed)
    }

    /// Takes an input for the next step.
    pub fn hear(&mut self, input: Input) {
        let is_old = |input: &Input| input.tick + INPUT_MEMORY < self.next_tick;
        let old = self.inputs[..self.seen].partition_point(is_old);
        self.inputs.drain(..old);
        self.seen -= old;
        let tick = self.inputs.last().map_or(0, |last| last.tick);
        self.inputs.push(Input {
            tick: tick.max(self.next_tick),
            ..input
        });
    }

    /// The first tick, from `tick` on, that a live plan decides.
    pub(crate) fn next_live(&self, tick: u64) -> Option<u64> {
        let from = self.plan_at(tick)?.epoch;
        let mut plans = self.plans.iter().map(|(plan, _)| plan);
        let live = plans.find(|plan| plan.epoch >= from && plan.is_live())?;
        Some(live.first_tick.max(tick))
    }

    pub fn plan_at(&self, tick: u64) -> Option<&Plan> {
        governing(&self.plans, tick, |(plan, _)| plan).map(|(plan, _)| plan)
    }

    /// The latest tick, up to `tick`, that needs no past.
    pub(crate) fn last_reset(&self, tick: u64) -> Option<u64> {
        let resets = self.plans.iter().filter(|(plan, _)| plan.reset);
        resets
            .map(|(plan, _)| plan.first_tick)
            .rfind(|&first| first <= tick)
    }

    /// The pose of the last step.
    pub(crate) fn pose(&self) -> &Pose {
        &self.pose
    }

    pub fn next_tick(&self) -> u64 {
        self.next_tick
    }

    /// Goes on from `tick` with the state that there is.
    pub(crate) fn jump_to(&mut self, tick: u64) {
        self.next_tick = tick.max(self.plans.first().map_or(0, |(plan, _)| plan.first_tick));
    }

    pub(crate) fn restore(&mut self, checkpoint: &Checkpoint) -> bool {
        self.prepare(checkpoint.tick);
        self.has_state = self.simulation.restore(&checkpoint.state);
        self.next_tick = checkpoint.tick + 1;
        self.seen = self.inputs_until(checkpoint.tick).min(self.seen);
        self.has_state
    }

    /// Whether the plan of `tick`, which was just stepped, will give the same pose for as long as it lasts.
    pub(crate) fn is_at_rest(&self, tick: u64) -> bool {
        let stands = |plan: &Plan| plan.time.speed == 0.0 && !plan.is_live();
        self.plan_at(tick).is_some_and(stands) && self.simulation.is_at_rest(tick)
    }

    /// The first tick of the plan after that of `tick`.
    pub(crate) fn next_change(&self, tick: u64) -> Option<u64> {
        let mut firsts = self.plans.iter().map(|(plan, _)| plan.first_tick);
        firsts.find(|&first| first > tick)
    }

    pub(crate) fn save(&self, state: &mut Vec<u8>) -> bool {
        state.clear();
        self.simulation.save(state)
    }

    /// Steps the next tick, and returns its epoch and its pose. `None` before any plan.
    pub fn step(&mut self) -> Option<(u32, &Pose)> {
        let tick = self.next_tick;
        self.prepare(tick);
        let (plan, _) = governing(&self.plans, tick, |(plan, _)| plan)?;
        let due = self.seen..self.inputs_until(tick).max(self.seen);
        self.seen = due.end;
        let mut step = plan.step(tick, &self.inputs[due]);
        if !self.has_state {
            step.entry = Entry::Reset;
        }
        self.pose.cut = step.entry != Entry::Continue;
        self.simulation.step(&step, &mut self.pose);
        self.has_state = true;
        self.next_tick += 1;
        Some((plan.epoch, &self.pose))
    }

    fn inputs_until(&self, tick: u64) -> usize {
        self.inputs.partition_point(|input| input.tick <= tick)
    }

    fn prepare(&mut self, tick: u64) {
        if let Some((plan, clips)) = governing(&self.plans, tick, |(plan, _)| plan)
            && self.prepared_epoch.replace(plan.epoch) != Some(plan.epoch)
        {
            self.simulation.prepare(plan, clips);
        }
    }
}
