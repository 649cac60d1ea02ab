//! What the frame thread reports, and the status that is made of it.

use super::actor::Actor;
use super::crowds::CrowdRole;
use super::role::Role;
use super::{Director, Phase, SceneFile};
use crate::stage::Report;
use crate::status::Status;

impl Director {
    pub(super) fn hear(&mut self, report: Report) {
        match report {
            Report::Rehearsed => self.phase = Phase::CountingIn,
            Report::Frame(times) => self.frames.record(&times),
            Report::Gpu { pass_ms, bytes } => {
                (self.frames.gpu_ms, self.frames.gpu_bytes) = (pass_ms, bytes)
            }
            Report::Taken { model, tick, hash } => self
                .trace
                .iter()
                .for_each(|trace| trace.record(model.clone(), tick, hash)),
            Report::BadPose { actor, ring, fault } => {
                let (roles, mut round) = self.round();
                if let Some(Actor {
                    supervisor: Some(supervisor),
                    script,
                    ..
                }) = roles
                    .iter_mut()
                    .flat_map(Role::actors)
                    .find(|found| found.id == actor)
                {
                    supervisor.reject(&ring, fault, script, &mut round);
                }
            }
            Report::Spent(spent) => drop(spent),
        }
    }

    pub(super) fn status(&self) -> Status {
        let models: Vec<_> = self
            .roles
            .iter()
            .map(|role| role.status(self.tick))
            .collect();
        let slowest = models
            .iter()
            .filter(|model| model.step_us > 0.0)
            .max_by(|a, b| a.step_us.total_cmp(&b.step_us));
        let scenes = self.scene_file.iter().chain(&self.playlist);
        Status {
            motion_frame: self.time.frame_at(self.tick.max(self.time.tick) as f64),
            paused: self.time.speed == 0.0,
            speed: self.speed,
            length: self.length,
            loop_range: self.passage.map(|range| [range.start, range.end]),
            music: self.music_status(),
            frames: self.frames.figures(),
            slowest_worker: slowest.map(|model| model.name.clone()),
            errors: scenes
                .filter_map(SceneFile::error)
                .chain(&self.set_error)
                .chain(&self.strain.complaint)
                .chain(self.library.refusals())
                .cloned()
                .collect(),
            models,
            crowds: self.crowds.iter().map(CrowdRole::status).collect(),
        }
    }
}
