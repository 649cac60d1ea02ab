//! A model that has loaded: its script, and whoever simulates it.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use glam::Vec3;
use troupe_protocol::{FRAMES_PER_SECOND, Layer, Plan, Settings, TICKS_PER_SECOND, TimeMap, Touch};

use super::framing;
use crate::graveyard::Graveyard;
use crate::library::{ModelAsset, MotionAsset};
use crate::script::{Act, Script};
use crate::stage::{ActorId, Cue, Gauges};
use crate::status::{ModelStatus, State};
use crate::supervisor::{Program, Round, Supervisor};

/// A model whose worker has shown nothing by now is drawn at rest meanwhile.
const LONGEST_WAIT_FOR_POSES: Duration = Duration::from_secs(1);

/// All of a model's part in the scene that a new plan can change.
#[derive(Clone)]
pub struct Routine {
    pub clips: Vec<Arc<MotionAsset>>,
    pub layers: Vec<Layer>,
    pub settings: Settings,
    pub touches: Vec<Touch>,
    /// In motion frames.
    pub fade: f64,
}

impl Routine {
    /// The frame of the show at which it has played out.
    pub fn length(&self) -> f64 {
        let end = |layer: &Layer| {
            let played = layer.start + self.clips[layer.clip as usize].length;
            match layer.end.map(|end| end + layer.fade_out) {
                Some(faded) if layer.repeat => faded,
                faded => played.min(faded.unwrap_or(played)),
            }
        };
        self.layers.iter().map(end).fold(0.0, f64::max)
    }

    pub fn opening_act(&self, first_tick: u64, time: TimeMap) -> Act {
        let plan = Plan {
            first_tick,
            time,
            touches: self.touches.clone(),
            ..Plan::new(self.layers.clone(), self.settings)
        };
        Act {
            plan,
            clips: self.clips.clone(),
        }
    }

    fn has_motions_of(&self, other: &Self) -> bool {
        self.layers == other.layers
            && self
                .clips
                .iter()
                .map(|clip| clip.id)
                .eq(other.clips.iter().map(|clip| clip.id))
    }
}

pub struct Actor {
    pub id: ActorId,
    pub model: Arc<ModelAsset>,
    pub routine: Routine,
    pub script: Script,
    /// `None` if the frame thread simulates it.
    pub supervisor: Option<Supervisor>,
    pub gauges: Arc<Gauges>,
    /// The space that it fills over its whole routine, in model space.
    pub reach: Option<[Vec3; 2]>,
    /// Its stale frames when the director last looked.
    pub stale_before: u64,
    born: Instant,
    cued_epoch: u32,
}

impl Actor {
    pub fn new(
        id: ActorId,
        model: Arc<ModelAsset>,
        routine: Routine,
        first: Act,
        supervisor: Option<Supervisor>,
    ) -> Self {
        let reach = model
            .bounds
            .map(|bounds| framing::reach(&model.rig, bounds, &routine.clips));
        let (script, gauges) = (Script::new(first), Arc::default());
        Self {
            id,
            model,
            routine,
            script,
            supervisor,
            gauges,
            reach,
            stale_before: 0,
            born: Instant::now(),
            cued_epoch: 0,
        }
    }

    /// Whether it can take a new routine, or a new actor is needed.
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

    /// Changes over at `tick`, with a cross-fade if the motions differ.
    pub fn take_routine(&mut self, routine: Routine, tick: u64) {
        let old = std::mem::replace(&mut self.routine, routine);
        let new = &self.routine;
        let same_motions = new.has_motions_of(&old);
        if same_motions && new.settings == old.settings && new.touches == old.touches {
            return;
        }
        let physics = new.settings.physics
            && !self
                .supervisor
                .as_ref()
                .is_some_and(Supervisor::forbids_physics);
        self.script.amend(tick, |Act { plan, clips }| {
            plan.reset |= physics && !plan.settings.physics;
            if plan.touches != new.touches {
                // The hair of a paused model follows only a hand.
                plan.reset |= plan.time.speed == 0.0 && !plan.is_live();
                plan.touches.clone_from(&new.touches);
            }
            plan.settings = Settings {
                physics,
                ..new.settings
            };
            if !same_motions {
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
                }
            }
        });
        if !same_motions {
            self.reach = self
                .model
                .bounds
                .map(|bounds| framing::reach(&self.model.rig, bounds, &self.routine.clips));
        }
    }

    /// Returns what the stage must now be told.
    pub fn poll(&mut self, held_live: bool, round: &mut Round) -> Option<Cue> {
        let live = held_live
            || self
                .supervisor
                .as_ref()
                .is_some_and(|found| found.asks_live);
        if live != self.script.latest().plan.is_live() {
            let lead = if live { Plan::LIVE } else { Plan::RUN_AHEAD };
            self.script.amend(round.soon, |act| act.plan.lead = lead);
        }
        let mut changed = false;
        if let Some(supervisor) = &mut self.supervisor {
            supervisor.poll(&mut self.script, self.routine.settings.physics, round);
            changed = supervisor.take_rings_changed();
        }
        changed |= std::mem::replace(&mut self.cued_epoch, self.script.latest().plan.epoch)
            != self.cued_epoch;
        changed.then(|| Cue::Feed {
            actor: self.id,
            script: self.script.clone(),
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
        self.gauges.uploaded.load(Relaxed) && (settled || self.is_overdue())
    }

    /// Whether to draw it: it has a pose, or will not have one soon.
    pub fn is_presentable(&self) -> bool {
        self.gauges.uploaded.load(Relaxed) && (self.gauges.began.load(Relaxed) || self.is_overdue())
    }

    fn is_overdue(&self) -> bool {
        let since = (self.supervisor.as_ref()).map_or(Some(self.born), |it| it.admitted);
        since.is_some_and(|since| since.elapsed() > LONGEST_WAIT_FOR_POSES)
    }

    pub fn is_admitted(&self) -> bool {
        (self.supervisor.as_ref()).is_none_or(|supervisor| supervisor.admitted.is_some())
    }

    /// Why the machine has no room for it.
    pub fn refusal(&self) -> Option<&String> {
        self.supervisor.as_ref()?.refusal()
    }

    pub fn describe(&self, status: &mut ModelStatus, tick: u64) {
        status.live = self.script.is_live_at(tick);
        status.stale_frames += self.gauges.stale_frames.load(Relaxed);
        match &self.supervisor {
            Some(supervisor) => supervisor.describe(status, tick),
            None => {
                status.state = if self.gauges.began.load(Relaxed) {
                    State::Running
                } else {
                    State::Loading
                };
                status.step_us = self.gauges.step_nanos.load(Relaxed) as f64 / 1e3;
            }
        }
    }

    pub fn dismiss(self, graveyard: &mut Graveyard) -> Cue {
        self.supervisor
            .into_iter()
            .for_each(|supervisor| supervisor.dismiss(graveyard));
        Cue::Exit(self.id)
    }
}
