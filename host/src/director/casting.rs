//! Brings the running show into line with the scene, changing only what differs.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use troupe_protocol::Layer;

use super::actor::{Actor, Routine};
use super::role::Role;
use super::{Director, Mode, Phase};
use crate::library::{Library, ModelAsset, Unavailable};
use crate::log;
use crate::scene::{Model, Physics};
use crate::stage::{ActorId, Cue};
use crate::supervisor::{Assignment, Program, Supervisor};

/// What one model of the scene needs, once all its files are there.
struct Casting {
    model: Arc<ModelAsset>,
    routine: Routine,
}

fn cast(wanted: &Model, physics: &Physics, library: &mut Library) -> Result<Casting, Unavailable> {
    let model = library.model(&wanted.file);
    let clips: Vec<_> = wanted
        .motions()
        .map(|motion| library.motion(motion))
        .collect();
    if let Some(problem) = Unavailable::first(
        [model.as_ref().err()]
            .into_iter()
            .chain(clips.iter().map(|clip| clip.as_ref().err())),
    ) {
        return Err(problem);
    }
    let (model, mut clips): (_, Vec<_>) = (model?, clips.into_iter().flatten().collect());
    let mut layers = wanted.plan_layers(&clips.iter().map(|clip| clip.length).collect::<Vec<_>>());
    if let Some(title) = &wanted.clip {
        let clip = model.own_clips.motion(title).map_err(|error| {
            Unavailable::Failed(format!("{}: {error}", wanted.file.path.display()))
        })?;
        let layer = Layer {
            repeat: true,
            ..Layer::of(clips.len() as u32)
        };
        layers.insert(0, layer);
        clips.push(clip);
    }
    let touches = wanted.touches(&model.rig);
    Ok(Casting {
        model,
        routine: Routine {
            touches,
            clips,
            layers,
            settings: wanted.settings(physics),
            fade: wanted.fade(),
        },
    })
}

impl Director {
    pub(super) fn reconcile(&mut self) {
        self.desk.stirred = true;
        let scene = self.scene.clone();
        let castings: Vec<_> = scene
            .models
            .iter()
            .map(|model| cast(model, &scene.physics, &mut self.library))
            .collect();
        let set = self.dress_set();
        self.read_ahead();
        self.gather_crowds();
        self.library.sweep();
        self.match_roles();
        // The first plans wait for every file, because the length of the loop is part of them.
        if self.phase == Phase::Loading {
            let loading = |problem: Option<&Unavailable>| problem == Some(&Unavailable::Loading);
            if loading(set.as_ref().err())
                || self.crowds.iter().any(|it| loading(it.problem.as_ref()))
                || castings
                    .iter()
                    .any(|casting| loading(casting.as_ref().err()))
            {
                return;
            }
        }
        self.take_set(set);
        let kept = |role: &Role| {
            role.actor
                .as_ref()
                .map_or(0.0, |actor| actor.routine.length())
        };
        let lengths = castings.iter().zip(&self.roles).map(|(casting, role)| {
            casting
                .as_ref()
                .map_or(kept(role), |new| new.routine.length())
        });
        self.set_length(
            lengths
                .chain(self.set.crowds.iter().map(|crowd| crowd.asset.length))
                .fold(
                    self.set
                        .camera_motion
                        .as_ref()
                        .map_or(0.0, |motion| motion.length),
                    f64::max,
                ),
        );
        let mut errors = Vec::new();
        for (index, (wanted, casting)) in scene.models.iter().zip(castings).enumerate() {
            let outcome = casting.and_then(|casting| {
                self.fill(index, wanted, casting)
                    .map_err(Unavailable::Failed)
            });
            self.roles[index].loading = outcome == Err(Unavailable::Loading);
            errors.push(match outcome {
                Err(Unavailable::Failed(error)) => Some(error),
                _ => None,
            });
        }
        self.note_errors(errors);
        self.cue_set();
        self.cast_changed = true;
        if self.phase == Phase::Loading {
            self.finish_loading();
        }
    }

    /// Makes `roles` the scene's models, in its order.
    fn match_roles(&mut self) {
        let mut old: HashMap<Arc<str>, Role> = self
            .roles
            .drain(..)
            .map(|role| (role.name.clone(), role))
            .collect();
        let role_of = |model: &Model| {
            old.remove(model.name.as_str())
                .unwrap_or_else(|| Role::new(&model.name))
        };
        self.roles = self.scene.models.iter().map(role_of).collect();
        for actor in old
            .into_values()
            .flat_map(|role| [role.actor, role.outgoing])
            .flatten()
        {
            self.departures.push(actor);
        }
    }

    fn fill(
        &mut self,
        index: usize,
        wanted: &Model,
        Casting { model, routine }: Casting,
    ) -> Result<(), String> {
        let in_process = self.options.in_process || !self.library.has_processes();
        let program = match (
            &wanted.plugin,
            self.options.programs.get(wanted.name.as_str()),
        ) {
            (Some(plugin), _) => Some(
                self.plugins
                    .find(&plugin.0)
                    .map_err(|error| format!("{}: {error}", *wanted.name))?,
            ),
            (None, Some(program)) => Some(program.clone()),
            (None, None) => (!in_process).then_some(Program::BUILT_IN),
        };
        let options = serde_json::Value::from(wanted.options.clone()).to_string();
        let first_tick = if self.phase == Phase::Loading {
            self.options.first_tick
        } else {
            self.soon
        };
        if let Some(actor) = &mut self.roles[index].actor
            && actor.can_play(&model, program.as_ref(), &options)
        {
            actor.take_routine(routine, first_tick);
            return Ok(());
        }
        self.actors_made += 1;
        let (id, name) = (ActorId(self.actors_made), self.roles[index].name.clone());
        let supervisor = program.map(|program| {
            let (name, model, exact) = (
                name.to_string(),
                model.clone(),
                self.options.mode == Mode::Film,
            );
            // An odd stride visits every phase, and spreads a small cast widely.
            let mut supervisor = Supervisor::new(
                Assignment {
                    name,
                    program,
                    model,
                    options,
                    phase: id.0 * 7,
                    exact,
                    debugged: self.options.debugged,
                },
                first_tick,
            );
            supervisor.has_a_place = self.roles[index].shown().is_some();
            supervisor
        });
        let act = routine.opening_act(first_tick, self.time);
        let actor = Actor::new(id, model.clone(), routine, act, supervisor);
        actor
            .gauges
            .uploaded
            .store(model.prepared.is_none(), Relaxed);
        self.cue(Cue::Enter {
            actor: id,
            name,
            model,
            gauges: actor.gauges.clone(),
            in_process: actor.supervisor.is_none(),
        });
        for &value in self.roles[index].values.values() {
            self.cue(Cue::Input(Some(id), value));
        }
        let role = &mut self.roles[index];
        let replaced = role.actor.replace(actor);
        if std::mem::take(&mut role.on_stage) {
            role.outgoing = replaced;
        } else {
            self.departures.extend(replaced);
        }
        Ok(())
    }

    /// Takes each role's error, adds those of attachments, and reports the new ones.
    fn note_errors(&mut self, errors: Vec<Option<String>>) {
        for (index, error) in errors.into_iter().enumerate() {
            let error = error.or_else(|| {
                self.attachment(&self.scene.models[index], |role| role.actor.as_ref())
                    .err()
            });
            if let Some(error) = error.as_ref().filter(|&error| {
                self.roles[index].error.as_ref() != Some(error) && self.phase != Phase::Loading
            }) {
                log::warn(error);
            }
            self.roles[index].error = error;
        }
    }
}
