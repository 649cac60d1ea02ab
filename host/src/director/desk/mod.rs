//! The director's desk: edits and their undoing, files that come in, and the scene's own file.

mod arrivals;
mod history;
mod saving;
mod snapshot;

use std::sync::mpsc::SyncSender;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};

use self::arrivals::Arrival;
use self::history::History;
use self::saving::Paperwork;
pub use self::snapshot::{Member, Snapshot};
use super::requests::Awaited;
use super::{Director, Phase};
use crate::library::ModelAsset;
use crate::request::{Edit, Reply};
use crate::scene::{self, Nudge, Number, Scene, Vector};

#[derive(Default)]
pub struct Desk {
    history: History,
    /// The scene that a show with no file began as.
    pristine: Scene,
    arrivals: Vec<(Arrival, Reply)>,
    paperwork: Option<(Paperwork, Reply)>,
    /// The scene may have changed since the last look.
    pub stirred: bool,
    pub watcher: Option<SyncSender<Snapshot>>,
    published: Option<Instant>,
}

impl Director {
    pub(super) fn edit(&mut self, edit: Edit, reply: Reply) {
        // A scene is being read or written, and what follows is meant for after that.
        if self.desk.paperwork.is_some() {
            return self.deferred.push_back((edit.into(), reply));
        }
        match self.try_edit(edit, &reply) {
            Ok(Some(tick)) => self.awaited.push((Awaited::Tick(tick), reply)),
            Ok(None) => {}
            Err(error) => drop(reply.send(Err(format!("{error:#}")))),
        }
    }

    /// Returns the tick at which to answer, unless the answer has been left to somebody else.
    fn try_edit(&mut self, edit: Edit, reply: &Reply) -> Result<Option<u64>> {
        match edit {
            Edit::Open { files, to } => return self.open(files, to, reply).map(|()| None),
            Edit::Save { file, copy } => return self.save(file, copy, reply).map(|()| None),
            Edit::Step { frames } => {
                self.retime(|time| time.speed = 0.0);
                let frame = (self.time.frame.floor() + f64::from(frames)).clamp(0.0, self.length);
                return Ok(Some(self.seek(frame)));
            }
            Edit::Kill { name } => {
                let index = self.find(&name)?;
                let actor = self.roles[index].actor.as_mut();
                let supervisor = actor.and_then(|actor| actor.supervisor.as_mut());
                let supervisor = supervisor.with_context(|| format!("{name} has no worker"))?;
                supervisor.kill();
                return Ok(Some(0));
            }
            Edit::New => self.start_over(Scene::default(), None),
            Edit::Undo | Edit::Redo => {
                let (history, scene) = (&mut self.desk.history, &mut self.scene);
                match edit {
                    Edit::Undo => history.undo(scene).context("there is nothing to undo")?,
                    _ => history.redo(scene).context("there is nothing to redo")?,
                }
            }
            Edit::Change {
                key,
                value,
                model,
                continues,
            } => {
                let index = model.map(|name| self.find(&name)).transpose()?;
                self.scene.set(index, &key, value.as_deref())?;
                self.desk.history.note(&self.scene, continues);
            }
            Edit::Bone {
                name,
                bone,
                position,
                rotation,
            } => {
                let nudge = Nudge {
                    position: checked(position)?,
                    rotation: checked(rotation)?,
                };
                let (index, model) = self.loaded(&name)?;
                let found = model.rig.find_bone(&bone);
                found.with_context(|| format!("{name} has no bone \"{bone}\""))?;
                let bones = &mut self.scene.models[index].bones;
                match nudge == Nudge::default() {
                    true => bones.remove(&bone),
                    false => bones.insert(bone, nudge),
                };
            }
            Edit::Morph {
                name,
                morph,
                weight,
            } => {
                let weight = weight.map(Number::try_from).transpose();
                let weight = weight.map_err(|error| anyhow!(error))?;
                let (index, model) = self.loaded(&name)?;
                let found = scene::find_morph(&model.rig, &morph);
                found.with_context(|| format!("{name} has no morph \"{morph}\""))?;
                let morphs = &mut self.scene.models[index].morphs;
                match weight {
                    Some(weight) => morphs.insert(morph, weight),
                    None => morphs.remove(&morph),
                };
            }
        }
        self.scene_changed = true;
        Ok(Some(self.soon))
    }

    fn loaded(&self, name: &str) -> Result<(usize, &ModelAsset)> {
        let index = self.find(name)?;
        let actor = self.roles[index].actor.as_ref();
        let actor = actor.with_context(|| format!("{name} has not loaded"))?;
        Ok((index, &actor.model))
    }

    pub(super) fn start_over(&mut self, scene: Scene, file: Option<super::SceneFile>) {
        self.playlist.clear();
        self.desk.history = History::of(&scene);
        self.desk.pristine = scene.clone();
        (self.scene, self.scene_file, self.scene_changed) = (scene, file, true);
        (self.passage, self.speed) = (None, 1.0);
        self.play();
        self.seek(0.0);
    }

    /// Never waits.
    pub(super) fn tend_desk(&mut self) {
        if self.phase == Phase::Playing {
            self.finish_paperwork();
            self.take_arrivals();
        } else if self.desk.stirred {
            self.desk.history = History::of(&self.scene);
            self.desk.pristine = self.scene.clone();
        }
        let stirred = std::mem::take(&mut self.desk.stirred);
        if stirred {
            // A change that waits for its files may yet be taken back, and is then no step.
            let on_trial = |(awaited, _): &(_, _)| matches!(awaited, Awaited::Files { .. });
            match self.awaited.iter().any(on_trial) {
                true => self.desk.stirred = true,
                false => self.desk.history.note(&self.scene, false),
            }
        }
        self.publish(stirred);
    }
}

fn checked(given: Option<[f32; 3]>) -> Result<Vector> {
    let given = given.unwrap_or_default();
    for value in given {
        Number::try_from(f64::from(value)).map_err(|error| anyhow!(error))?;
    }
    Ok(Vector(given.into()))
}
