//! A model that has loaded: its plans, and whoever simulates it.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use troupe_protocol::company::Company;
use troupe_protocol::{FRAMES_PER_SECOND, Layer, Plan, Pose, Settings, TICKS_PER_SECOND};

use crate::animation::Animation;
use crate::frame::{Counters, Cue, InstanceId};
use crate::library::ModelAsset;
use crate::reaper::Reaper;
use crate::schedule::{NeighbourAssets, Overlaid, Schedule, Scheduled};
use crate::status::{ModelStatus, State};
use crate::supervisor::{Program, Round, Supervisor};

/// A model whose worker has shown nothing by now is drawn at rest meanwhile.
const LONGEST_WAIT_FOR_POSES: Duration = Duration::from_secs(1);
/// In a pause no frame is late if a worker is, so an edit of keys is given only these ticks.
const EDIT_NOTICE: u64 = 2;
/// Bodies times steps, for about a quarter of a tick's time.
const CATCH_UP_WORK: usize = 20_000;

/// What a model's plans hold that does not come from its own keys in the scene.
#[derive(Default)]
pub struct Direction {
    pub gaze: Vec<(f32, [f32; 3])>,
    pub overlaid: Vec<Overlaid>,
}

pub struct Instance {
    pub id: InstanceId,
    pub name: Arc<str>,
    pub model: Arc<ModelAsset>,
    pub animation: Animation,
    pub schedule: Schedule,
    /// `None` if the frame thread simulates it.
    pub supervisor: Option<Supervisor>,
    pub counters: Arc<Counters>,
    /// Its stale frames at the last look for overload.
    pub stale_before: u64,
    may_reduce: bool,
    born: Instant,
    cued_epoch: u32,
}

impl Instance {
    pub fn new(
        id: InstanceId,
        name: Arc<str>,
        model: Arc<ModelAsset>,
        animation: Animation,
        first: Scheduled,
        supervisor: Option<Supervisor>,
    ) -> Self {
        let (schedule, counters) = (Schedule::new(first), Arc::default());
        Self {
            id,
            name,
            model,
            animation,
            schedule,
            supervisor,
            counters,
            stale_before: 0,
            may_reduce: true,
            born: Instant::now(),
            cued_epoch: 0,
        }
    }

    /// Whether it can take a new animation, or a new instance is needed.
    pub fn can_play(
        &self,
        model: &Arc<ModelAsset>,
        program: Option<&Program>,
        options: &str,
    ) -> bool {
        let assignment = self
            .supervisor
            .as_ref()
            .map(|supervisor| &supervisor.assignment);
        Arc::ptr_eq(&self.model, model)
            && assignment.map(|assignment| &assignment.program) == program
            && assignment.is_none_or(|assignment| assignment.options == options)
    }

    /// Returns what the frame thread must now be told.
    pub fn set_may_reduce(&mut self, may_reduce: bool) -> Option<Cue> {
        let before = std::mem::replace(&mut self.may_reduce, may_reduce);
        (before != may_reduce).then_some(Cue::MayReduce(self.id, may_reduce))
    }

    /// How many steps a tick it may spend on catching up in a pause, when so many models share a core.
    pub fn catch_up(&self, crowding: Option<usize>) -> u32 {
        let rig = &self.model.rig;
        let work = 1 + rig.bodies.len() + rig.springs.len() + rig.bones.len() / 2;
        let crowding = crowding.filter(|_| self.supervisor.is_some());
        crowding.map_or(0, |it| (CATCH_UP_WORK / work / it).max(4) as u32)
    }

    /// The tick at which an edit of its keys can show, if that is sooner than other changes can.
    pub fn edit_tick(&self, animation: &Animation, now: u64) -> Option<u64> {
        let (plan, tick) = (&self.schedule.latest().plan, now + EDIT_NOTICE);
        let is_edit = animation.is_edited || self.animation.is_edited;
        (is_edit && plan.time.speed == 0.0 && plan.first_tick <= tick).then_some(tick)
    }

    /// Changes over at `tick`, with a cross-fade if the motions differ.
    pub fn set_animation(&mut self, animation: Animation, tick: u64) {
        let old = std::mem::replace(&mut self.animation, animation);
        let new = &self.animation;
        let same_motions = new.has_motions_of(&old);
        if same_motions
            && (
                new.settings,
                &new.touches,
                &new.gravities,
                new.life,
                &new.tunings,
            ) == (
                old.settings,
                &old.touches,
                &old.gravities,
                old.life,
                &old.tunings,
            )
        {
            return;
        }
        let physics = new.settings.physics
            && !self
                .supervisor
                .as_ref()
                .is_some_and(Supervisor::forbids_physics);
        self.schedule.amend(tick, |Scheduled { plan, clips, .. }| {
            plan.reset |= physics && !plan.settings.physics;
            if plan.touches != new.touches {
                // The hair of a paused model follows a new pose only while it is live.
                plan.reset |= plan.time.speed == 0.0 && !plan.is_live();
                plan.touches.clone_from(&new.touches);
            }
            plan.settings = Settings {
                physics,
                ..new.settings
            };
            plan.gravities.clone_from(&new.gravities);
            plan.tunings.clone_from(&new.tunings);
            // Arms that drop in one tick would fling what hangs from them.
            plan.reset |= plan.life.breathes != new.life.breathes;
            plan.life = new.life;
            if !same_motions {
                plan.corrections.clone_from(&new.corrections);
                *clips = new.clips.iter().chain(&old.clips).cloned().collect();
                let renumbered = |layer: &Layer| Layer {
                    clip: layer.clip + new.clips.len() as u32,
                    ..*layer
                };
                (plan.layers, plan.outgoing) = (
                    new.layers.clone(),
                    old.layers.iter().map(renumbered).collect(),
                );
                (plan.fade_start, plan.fade_ticks) = (
                    plan.first_tick,
                    (new.fade * TICKS_PER_SECOND / FRAMES_PER_SECOND) as u32,
                );
                // A paused model stands still, so it changes at once and its hair settles.
                if plan.time.speed == 0.0 {
                    (plan.fade_ticks, plan.reset) = (0, true);
                    plan.outgoing.clear();
                    clips.truncate(new.clips.len());
                }
            }
        });
    }

    pub fn direct(&mut self, direction: &Direction, tick: u64) {
        let (Scheduled { plan, overlaid, .. }, mark) =
            (self.schedule.latest(), |it: &Overlaid| (it.0, it.1.id));
        if plan.gaze != direction.gaze
            || !overlaid
                .iter()
                .map(mark)
                .eq(direction.overlaid.iter().map(mark))
        {
            self.schedule.amend(tick, |it| {
                (it.plan.gaze, it.overlaid) = (direction.gaze.clone(), direction.overlaid.clone())
            });
        }
    }

    /// Tells it of the models around it, from `tick` on.
    pub fn set_company(&mut self, company: Company, assets: Vec<NeighbourAssets>, tick: u64) {
        let old = &self.schedule.latest().plan.company;
        if *old != company
            && self
                .program()
                .is_none_or(|it| matches!(it, Program::Own(_)))
        {
            let changes_space = old.home.is_some() != company.home.is_some();
            // A film that starts late must have the same past as the whole.
            let tick = if self.cued_epoch == 0 { 0 } else { tick };
            self.schedule.amend(tick, |it| {
                it.plan.reset |= changes_space || it.plan.time.speed == 0.0 && !it.plan.is_live();
                (it.plan.company, it.neighbours) = (company, assets);
            });
        }
    }

    /// `None` if the frame thread simulates it.
    fn program(&self) -> Option<&Program> {
        Some(&self.supervisor.as_ref()?.assignment.program)
    }

    /// Whether its plan alone decides its pose, so that others can work that out.
    pub fn is_predictable(&self) -> bool {
        self.program().is_none_or(|it| *it == Program::BUILT_IN)
    }

    /// Returns what the frame thread must now be told.
    pub fn poll(&mut self, held_live: bool, round: &mut Round) -> Option<Cue> {
        let live = held_live
            || self.animation.life.listens
            || self
                .supervisor
                .as_ref()
                .is_some_and(|found| found.asks_live);
        if live != self.schedule.latest().plan.is_live() {
            let lead = if live { Plan::LIVE } else { Plan::RUN_AHEAD };
            self.schedule
                .amend(round.soon, |scheduled| scheduled.plan.lead = lead);
        }
        let mut changed = false;
        if let Some(supervisor) = &mut self.supervisor {
            supervisor.poll(&mut self.schedule, self.animation.settings.physics, round);
            changed = supervisor.take_rings_changed();
        }
        changed |= std::mem::replace(&mut self.cued_epoch, self.schedule.latest().plan.epoch)
            != self.cued_epoch;
        changed.then(|| Cue::Feed {
            instance: self.id,
            schedule: self.schedule.clone(),
            rings: self
                .supervisor
                .as_ref()
                .map(Supervisor::rings)
                .unwrap_or_default(),
        })
    }

    /// Whether the show need not wait for it any longer.
    pub fn is_ready(&self) -> bool {
        let settled = self.supervisor.as_ref().is_none_or(Supervisor::has_settled);
        self.counters.uploaded.load(Relaxed) && (settled || self.is_overdue())
    }

    /// Whether to draw it: it has a pose, or will not have one soon.
    pub fn is_presentable(&self) -> bool {
        self.counters.uploaded.load(Relaxed)
            && (self.counters.began.load(Relaxed) || self.is_overdue())
    }

    fn is_overdue(&self) -> bool {
        let since = (self.supervisor.as_ref()).map_or(Some(self.born), |it| it.admitted);
        since.is_some_and(|since| since.elapsed() > LONGEST_WAIT_FOR_POSES)
    }

    /// Copies a pose that its worker has published. After a false, `pose` may hold anything.
    pub fn take_pose(&self, tick: u64, pose: &mut Pose) -> bool {
        let rings = self.supervisor.iter().flat_map(Supervisor::rings);
        let epoch = self.schedule.epoch_at(tick).unwrap_or(0);
        rings
            .into_iter()
            .any(|ring| ring.poses().take(tick, epoch, pose))
            && pose.check().is_ok()
    }

    pub fn is_admitted(&self) -> bool {
        (self.supervisor.as_ref()).is_none_or(|supervisor| supervisor.admitted.is_some())
    }

    /// Why the machine has no room for it.
    pub fn refusal(&self) -> Option<&String> {
        self.supervisor.as_ref()?.refusal()
    }

    pub fn describe(&self, status: &mut ModelStatus, tick: u64) {
        status.live = self.schedule.is_live_at(tick);
        status.stale_frames += self.counters.stale_frames.load(Relaxed);
        if !self.animation.tunings.is_empty() {
            let ring = self.supervisor.iter().flat_map(Supervisor::rings).next();
            status.trackers = ring
                .map(|it| it.reception())
                .unwrap_or_default()
                .into_iter()
                .take(self.animation.tunings.len())
                .collect();
        }
        match &self.supervisor {
            Some(supervisor) => supervisor.describe(status, tick),
            None => {
                status.state = if self.counters.began.load(Relaxed) {
                    State::Running
                } else {
                    State::Loading
                };
                status.step_us = self.counters.step_nanos.load(Relaxed) as f64 / 1e3;
            }
        }
    }

    pub fn dismiss(self, reaper: &mut Reaper) -> Cue {
        self.supervisor
            .into_iter()
            .for_each(|supervisor| supervisor.dismiss(reaper));
        Cue::Exit(self.id)
    }
}
