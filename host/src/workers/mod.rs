//! The scene's models as they run: each with its plans, and a worker that is kept alive.

mod instance;
mod launcher;
mod overload;
mod slot;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use troupe_document::{Document, ModelId, Part};
use troupe_protocol::region::Region;
use troupe_protocol::{Input, InputKind, Pose, PoseFault, TimeMap};

use self::instance::Direction;
pub use self::instance::Instance;
use self::launcher::Launcher;
pub use self::launcher::WorkerOptions;
use self::overload::{Excess, Overload};
use self::slot::Slot;
pub use self::slot::Vitals;
use crate::animation::Animation;
use crate::frame::{Cue, InstanceId};
use crate::library::{Library, ModelAsset, MotionAsset, Unavailable};
use crate::log;
use crate::reaper::Reaper;
use crate::status::ModelStatus;
use crate::supervisor::{Gate, Round};
use crate::transport::Retiming;

/// A model that is given a value stays live this many ticks, in case more follow.
const LINGER: u64 = 60;
const MOST_CATCHING_UP: usize = 32;

/// Where the clock stands.
#[derive(Clone, Copy)]
pub struct Ticks {
    pub now: u64,
    /// The first tick that a new plan can still reach in time.
    pub soon: u64,
}

/// What plays one model of the scene. Both are `None` once it has been removed.
#[derive(Clone, Default)]
pub struct Playing {
    /// Its newest asset and motions, which may not be drawn yet.
    pub latest: Option<(Arc<ModelAsset>, Vec<Arc<MotionAsset>>)>,
    pub shown: Option<(InstanceId, Arc<ModelAsset>)>,
}

/// What the workers have to tell since they were last asked.
#[derive(Default)]
pub struct WorkerNews {
    pub cues: Vec<Cue>,
    pub playing: Vec<(ModelId, Playing)>,
}

pub struct Workers {
    /// In the document's order, which is the order in which they are let in.
    slots: Vec<Slot>,
    indices: HashMap<ModelId, usize>,
    launcher: Launcher,
    reaper: Reaper,
    gate: Gate,
    overload: Overload,
    cues: Vec<Cue>,
    changed: BTreeSet<ModelId>,
    is_film: bool,
    /// The tick that the clock is at.
    pub now: u64,
    /// A plan has been made that cannot wait for the next round.
    pub is_urgent: bool,
    /// The first tick at which some model has been given another pose, since that was last taken.
    pub replanned: Option<u64>,
}

impl Workers {
    pub fn new(options: WorkerOptions, is_film: bool) -> io::Result<Self> {
        Ok(Self {
            slots: Vec::new(),
            indices: HashMap::new(),
            launcher: Launcher::new(options, is_film)?,
            reaper: Reaper::default(),
            gate: Gate::new(),
            overload: Overload::default(),
            cues: Vec::new(),
            changed: BTreeSet::new(),
            is_film,
            now: 0,
            is_urgent: false,
            replanned: None,
        })
    }

    /// New plans start at `start`, a tick and the map that holds from it. Returns the errors that are new.
    pub fn follow(
        &mut self,
        document: &Document,
        library: &Library,
        changed: &[Part],
        start: (u64, TimeMap),
    ) -> Vec<String> {
        if changed.contains(&Part::ModelList) {
            self.match_slots(document);
            self.replan(start.0);
        }
        let mut errors = Vec::new();
        for part in changed {
            if let Part::Model(id) = part
                && let Some(&index) = self.indices.get(id)
            {
                let problem = self.fill(index, document, library, start).err();
                let slot = &mut self.slots[index];
                slot.loading = problem == Some(Unavailable::Loading);
                let error = problem.and_then(Unavailable::failure);
                errors.extend(error.clone().filter(|_| error != slot.error));
                slot.error = error;
                self.changed.insert(*id);
                self.replan(start.0);
            }
        }
        errors
    }

    fn replan(&mut self, tick: u64) {
        self.replanned = Some(self.replanned.map_or(tick, |it| it.min(tick)));
    }

    fn match_slots(&mut self, document: &Document) {
        let (kept, gone): (Vec<_>, Vec<_>) =
            (self.slots.drain(..)).partition(|slot| document.models().get(slot.id).is_some());
        self.changed.extend(gone.iter().map(|slot| slot.id));
        let mut kept = HashMap::<_, _>::from_iter(kept.into_iter().map(|slot| (slot.id, slot)));
        let mut gone = HashMap::<_, _>::from_iter(gone.into_iter().map(|it| (it.name.clone(), it)));
        for (id, model) in document.models().iter() {
            // A model of the next scene takes over from its namesake, so that nothing blinks.
            let slot = kept
                .remove(&id)
                .or_else(|| gone.remove(model.name.as_str()));
            let slot = slot.unwrap_or_else(|| Slot::new(id, &model.name));
            self.slots.push(Slot { id, ..slot });
        }
        self.indices = self.slots.iter().map(|slot| slot.id).zip(0..).collect();
        for slot in gone.into_values() {
            self.dismiss(slot.instance);
            self.dismiss(slot.outgoing);
        }
    }

    fn fill(
        &mut self,
        index: usize,
        document: &Document,
        library: &Library,
        start: (u64, TimeMap),
    ) -> Result<(), Unavailable> {
        let (crowding, slot) = (self.crowding(), &mut self.slots[index]);
        let wanted = document.models().get(slot.id).ok_or(Unavailable::Loading)?;
        slot.name = wanted.name.as_str().into();
        let (model, mut animation) = Animation::of(wanted, document.globals(), library)?;
        animation.life.listens &= !self.is_film;
        let simulator = self.launcher.simulator(wanted, library.has_processes());
        let simulator = simulator.map_err(Unavailable::Failed)?;
        let may_reduce = wanted.reduce.unwrap_or(true);
        if let Some(instance) = &mut slot.instance
            && instance.name == slot.name
            && instance.can_play(&model, simulator.program.as_ref(), &simulator.options)
        {
            let early = instance.edit_tick(&animation, self.now);
            self.is_urgent |= early.is_some();
            instance.set_animation(animation, early.unwrap_or(start.0));
            self.cues.extend(instance.set_may_reduce(may_reduce));
            return Ok(());
        }
        let mut new =
            (self.launcher).launch(slot.name.clone(), (model, animation), simulator, start);
        if let (catch_up @ 1.., 0.0) = (new.catch_up(crowding), start.1.speed) {
            new.schedule
                .amend(start.0, |it| it.plan.catch_up = catch_up);
        }
        new.direct(&slot.direction, 0);
        if let Some(supervisor) = &mut new.supervisor {
            supervisor.replaces_another = slot.shown().is_some();
        }
        self.cues.push(Cue::Enter {
            instance: new.id,
            name: new.name.clone(),
            model: new.model.clone(),
            counters: new.counters.clone(),
            in_process: new.supervisor.is_none(),
        });
        self.cues.extend(new.set_may_reduce(may_reduce));
        let values = slot.values.values();
        (self.cues).extend(values.map(|&value| Cue::Input(Some(new.id), value)));
        let replaced = slot.instance.replace(new);
        match std::mem::take(&mut slot.is_shown) {
            true => slot.outgoing = replaced,
            false => self.dismiss(replaced),
        }
        Ok(())
    }

    fn dismiss(&mut self, instance: Option<Instance>) {
        (self.cues).extend(instance.map(|instance| instance.dismiss(&mut self.reaper)));
    }

    /// How many models share a core. `None` if they are too many to catch up in a pause.
    fn crowding(&self) -> Option<usize> {
        let crowding = (self.slots.len() as f64 / self.gate.cores as f64).ceil() as usize;
        (!self.is_film && self.slots.len() <= MOST_CATCHING_UP).then_some(crowding.max(1))
    }

    pub fn retime(&mut self, Retiming { tick, time, reset }: Retiming) {
        let crowding = self.crowding();
        for instance in self.slots.iter_mut().flat_map(Slot::instances) {
            let catch_up = instance.catch_up(crowding);
            instance.schedule.amend(tick, |scheduled| {
                scheduled.plan.catch_up = catch_up;
                (scheduled.plan.time, scheduled.plan.reset) = (time, scheduled.plan.reset || reset)
            });
        }
    }

    /// Tells every worker the time, watches it, and starts a few. Before the show has `begun`, all
    /// that are let in are drawn at once. Returns a warning if the machine has just run out of room.
    pub fn poll(&mut self, ticks: Ticks, begun: bool) -> Option<String> {
        let mut round = round(ticks, &mut self.reaper, &mut self.gate);
        let feeds = self.slots.iter_mut().flat_map(|slot| slot.poll(&mut round));
        self.cues.extend(feeds.flatten());
        let is_due = |it: &Instance| !begun && it.is_admitted() || it.is_presentable();
        for index in 0..self.slots.len() {
            let slot = &mut self.slots[index];
            if !slot.is_shown && slot.instance.as_ref().is_some_and(is_due) {
                self.changed.insert(slot.id);
                let outgoing = slot.show();
                self.dismiss(outgoing);
            }
        }
        self.reaper.reap();
        self.gate.end_round(Instant::now())
    }

    /// Returns the models that must follow the document again: those whose plugin has been rebuilt.
    pub fn poll_plugins(&mut self) -> Vec<Part> {
        let rebuilt = self.launcher.plugins.poll();
        let slots = self.slots.iter().take_while(|_| rebuilt);
        slots.map(|slot| Part::Model(slot.id)).collect()
    }

    /// Ends the workers that the cores cannot carry. Their models are returned, and queue at the gate
    /// again once they follow the document.
    pub fn shed_overload(&mut self, tick: u64, late_frames: u64) -> Vec<Part> {
        let excess = (self.overload).look(&mut self.slots, tick, late_frames, self.gate.cores);
        let Some(Excess { slots, kept, why }) = excess else {
            return Vec::new();
        };
        log::warn(format_args!("only {kept} models go on playing: {why}"));
        self.gate.limit_to(kept, why);
        let shed = |index: usize| {
            let slot = &mut self.slots[index];
            let (id, instance, outgoing) = (slot.id, slot.instance.take(), slot.outgoing.take());
            instance.iter().for_each(|instance| slot.remember(instance));
            slot.is_shown = false;
            self.dismiss(instance);
            self.dismiss(outgoing);
            Part::Model(id)
        };
        slots.into_iter().map(shed).collect()
    }

    /// Has the next news tell of every model, for somebody who has only now begun to listen.
    pub fn report_all(&mut self) {
        self.changed.extend(self.indices.keys());
    }

    pub fn take_news(&mut self) -> WorkerNews {
        let playing = |id: ModelId| {
            let playing = self.slot(id).map(|slot| Playing {
                latest: (slot.instance.as_ref())
                    .map(|it| (it.model.clone(), it.animation.dances())),
                shown: slot.shown().map(|it| (it.id, it.model.clone())),
            });
            (id, playing.unwrap_or_default())
        };
        let playing = self.changed.iter().copied().map(playing).collect();
        self.changed.clear();
        let cues = std::mem::take(&mut self.cues);
        WorkerNews { cues, playing }
    }

    /// Copies a pose of this model, if that is still the one that plays. After a false, `pose` may hold
    /// anything.
    pub fn take_pose(
        &self,
        (id, model): (ModelId, &Arc<ModelAsset>),
        tick: u64,
        pose: &mut Pose,
    ) -> bool {
        let shown = self.slot(id).ok().and_then(Slot::shown);
        shown.is_some_and(|it| Arc::ptr_eq(&it.model, model) && it.take_pose(tick, pose))
    }

    /// The instance that is drawn for a model, or is about to be.
    pub fn instance_of(&self, id: ModelId) -> Option<InstanceId> {
        let slot = self.slot(id).ok()?;
        Some(slot.shown().or(slot.instance.as_ref())?.id)
    }

    fn slot(&self, id: ModelId) -> Result<&Slot> {
        Ok(&self.slots[self.index(id)?])
    }

    fn index(&self, id: ModelId) -> Result<usize> {
        self.indices
            .get(&id)
            .copied()
            .context("that model has not loaded")
    }

    /// The frame thread found a bad pose in this ring.
    pub fn reject(&mut self, id: InstanceId, ring: &Arc<Region>, fault: PoseFault, ticks: Ticks) {
        let mut instances = self.slots.iter_mut().flat_map(Slot::instances);
        if let Some(instance) = instances.find(|instance| instance.id == id)
            && let Some(supervisor) = &mut instance.supervisor
        {
            let mut round = round(ticks, &mut self.reaper, &mut self.gate);
            supervisor.reject(ring, fault, &instance.schedule, &mut round);
        }
    }

    /// Replaces a model's worker, and clears its record.
    pub fn restart(&mut self, id: ModelId, ticks: Ticks) -> Result<()> {
        let index = self.index(id)?;
        let (supervisor, schedule) = self.slots[index].supervised()?;
        supervisor.restart(
            schedule,
            &mut round(ticks, &mut self.reaper, &mut self.gate),
        );
        Ok(())
    }

    /// Kills a model's worker, as a crash would.
    pub fn kill(&mut self, id: ModelId) -> Result<()> {
        let index = self.index(id)?;
        self.slots[index].supervised()?.0.kill();
        Ok(())
    }

    /// Changes a model's gaze or its overlays, from `tick` on.
    pub fn direct(&mut self, id: ModelId, tick: u64, change: impl FnOnce(&mut Direction)) {
        self.replan(tick);
        if let Some(slot) = self.indices.get(&id).map(|&index| &mut self.slots[index]) {
            change(&mut slot.direction);
            slot.instance
                .iter_mut()
                .chain(&mut slot.outgoing)
                .for_each(|it| it.direct(&slot.direction, tick));
        }
    }

    /// The newest of a model, which may not be drawn yet.
    pub fn instance(&self, id: ModelId) -> Option<&Instance> {
        self.slot(id).ok()?.instance.as_ref()
    }

    pub fn instance_mut(&mut self, id: ModelId) -> Option<&mut Instance> {
        self.slots[*self.indices.get(&id)?].instance.as_mut()
    }

    pub fn vitals(&self) -> impl Iterator<Item = Vitals<'_>> {
        self.slots.iter().map(Slot::vitals)
    }

    /// For a live model.
    pub fn send(&mut self, id: ModelId, input: Input) {
        self.cues
            .extend(self.instance_of(id).map(|it| Cue::Input(Some(it), input)));
    }

    pub fn hold_live(&mut self, id: ModelId, live: bool) -> Result<()> {
        let index = self.index(id)?;
        self.slots[index].live_until = if live { u64::MAX } else { 0 };
        Ok(())
    }

    /// Gives a model's plugin a named value. Returns the tick by which it has taken effect.
    pub fn set_value(
        &mut self,
        id: ModelId,
        key: &str,
        numbers: &[f32],
        ticks: Ticks,
    ) -> Result<u64> {
        ensure!(
            (1..=8).contains(&numbers.len()) && numbers.iter().all(|number| number.is_finite()),
            "a value is one to eight finite numbers"
        );
        let (input, index) = (
            Input::new(InputKind::VALUE, Input::id(key), numbers),
            self.index(id)?,
        );
        let slot = &mut self.slots[index];
        slot.values.insert(input.target, input);
        slot.live_until = slot.live_until.max(ticks.soon + LINGER);
        let Some(instance) = &slot.instance else {
            return Ok(0);
        };
        self.cues.push(Cue::Input(Some(instance.id), input));
        let live = instance.schedule.is_live_at(ticks.now);
        Ok(if live { ticks.now + 2 } else { ticks.soon })
    }

    /// `None` until a model is drawn as the document has it, or will not be. The error says that
    /// the machine has no room for it.
    pub fn arrival(&self, id: ModelId) -> Option<Result<(), String>> {
        let Ok(slot) = self.slot(id) else {
            return Some(Ok(()));
        };
        let is_over = !slot.loading && (slot.is_shown || slot.error.is_some());
        slot.refusal().map(Err).or(is_over.then_some(Ok(())))
    }

    fn instances(&self) -> impl Iterator<Item = &Instance> {
        self.slots.iter().flat_map(|slot| &slot.instance)
    }

    pub fn has_any(&self) -> bool {
        self.instances().next().is_some()
    }

    /// Whether every model has its first poses and is on the GPU, or is not worth waiting for.
    pub fn are_ready(&self) -> bool {
        self.instances().all(Instance::is_ready)
    }

    pub fn any_live_at(&self, tick: u64) -> bool {
        self.instances().any(|it| it.schedule.is_live_at(tick))
    }

    /// Whether workers are starting, or waiting to.
    pub fn are_busy(&self) -> bool {
        self.gate.is_busy()
    }

    /// Why some model will have no more poses.
    pub fn fatal_error(&self) -> Option<anyhow::Error> {
        self.slots.iter().find_map(Slot::fatal_error)
    }

    /// Why the workers are short of CPU time, if they are.
    pub fn complaint(&self) -> Option<&String> {
        self.overload.complaint.as_ref()
    }

    pub fn status(&self, tick: u64) -> impl Iterator<Item = (ModelId, ModelStatus)> {
        (self.slots.iter()).map(move |slot| (slot.id, slot.status(tick)))
    }
}

impl Drop for Workers {
    /// All are killed before any is waited for.
    fn drop(&mut self) {
        for slot in std::mem::take(&mut self.slots) {
            self.dismiss(slot.instance);
            self.dismiss(slot.outgoing);
        }
    }
}

fn round<'a>(ticks: Ticks, reaper: &'a mut Reaper, gate: &'a mut Gate) -> Round<'a> {
    Round {
        now: Instant::now(),
        tick: ticks.now,
        soon: ticks.soon,
        reaper,
        gate,
    }
}
