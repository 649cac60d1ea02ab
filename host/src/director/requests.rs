//! Carries out what `troupe ctl` asks, and answers once it has taken effect.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use glam::Vec3;

use super::{Director, Phase};
use crate::request::{Answer, Reply, Request};
use crate::scene::{self, Audio, MAX_MODELS, Model, Number, Source, Sources, Vector};
use crate::stage::Cue;
use crate::{overwrite, partial};

/// What an answer is waiting for.
pub enum Awaited {
    Tick(u64),
    /// The music's file. If it fails, the music goes back to this.
    Music(Option<Audio>),
    /// A model's files. If they fail, it goes back to how it was, or leaves if it is new.
    Files {
        name: String,
        before: Option<Box<Model>>,
    },
}

impl Director {
    pub(super) fn handle(&mut self, request: Request, reply: Reply) {
        // A request must find the show as the answer to the one before it said.
        if self.phase != Phase::Loading && std::mem::take(&mut self.scene_changed) {
            self.reconcile();
        }
        self.desk.stirred |= !matches!(request, Request::Status);
        match request {
            Request::Status => drop(reply.send(Ok(Answer::Status(self.status().into())))),
            Request::Quit => {
                self.cue(Cue::End);
                let _ = reply.send(Ok(Answer::Done));
            }
            _ if self.phase != Phase::Playing => self.deferred.push_back((request, reply)),
            Request::Edit(edit) => self.edit(edit, reply),
            Request::Screenshot { file } => match partial::check_png_name(&file)
                .and_then(|()| overwrite::spare_inputs([file], self.library.files()))
            {
                Ok(()) => self.cue(Cue::Screenshot(reply)),
                Err(error) => drop(reply.send(Err(format!("{error:#}")))),
            },
            _ => match self.carry_out(request) {
                Ok(awaited) => self.awaited.push((awaited, reply)),
                Err(error) => drop(reply.send(Err(format!("{error:#}")))),
            },
        }
    }

    fn carry_out(&mut self, request: Request) -> Result<Awaited> {
        let sources = |paths: Vec<PathBuf>| Sources(paths.into_iter().map(Source::file).collect());
        Ok(match request {
            Request::Pause => Awaited::Tick(self.retime(|time| time.speed = 0.0)),
            Request::Play => Awaited::Tick(self.play()),
            Request::Speed { factor } => Awaited::Tick(self.set_speed(factor)?),
            Request::Loop { start, end } => Awaited::Tick(self.set_passage(start, end)?),
            Request::Music { off: true, .. } => self.stop_music(),
            Request::Music {
                file,
                offset,
                volume,
                ..
            } => self.change_music(file, offset, volume)?,
            Request::Seek { frame } => {
                ensure!(frame >= 0.0, "frame {frame} is before the start");
                Awaited::Tick(self.seek(Number::try_from(frame).map_err(|error| anyhow!(error))?.0))
            }
            Request::Restart { name } => {
                let index = self.find(&name)?;
                let (roles, mut round) = self.round();
                let actor = roles[index]
                    .actor
                    .as_mut()
                    .ok_or_else(|| anyhow!("{name} has not loaded, so it has no worker"))?;
                let supervisor = actor.supervisor.as_mut().ok_or_else(|| {
                    anyhow!("{name} is simulated in the host, so it has no worker")
                })?;
                supervisor.restart(&actor.script, &mut round);
                Awaited::Tick(0)
            }
            Request::Add {
                file,
                motions,
                name,
                position,
            } => {
                ensure!(
                    self.scene.models.len() < MAX_MODELS,
                    "a show may have at most {MAX_MODELS} models"
                );
                let name = name.unwrap_or_default();
                ensure!(
                    self.scene.model(&name).is_none(),
                    "a model is already named \"{name}\". Choose another --name"
                );
                let position = position
                    .into_iter()
                    .map(Number::try_from)
                    .collect::<Result<Vec<_>, _>>()
                    .map_err(|error| anyhow!(error))?;
                let position = if position.is_empty() {
                    Vector(Vec3::ZERO)
                } else {
                    position.try_into().map_err(|error: &str| anyhow!(error))?
                };
                let name = self.scene.add(Model {
                    name: name.into(),
                    file: Source::file(file),
                    motion: sources(motions),
                    position,
                    ..Model::default()
                });
                self.scene_changed = true;
                Awaited::Files { name, before: None }
            }
            Request::Remove { name } => {
                let index = self.find(&name)?;
                self.scene.models.remove(index);
                self.scene.release_riders();
                self.scene_changed = true;
                Awaited::Tick(0)
            }
            Request::Motion { name, motions } => {
                let index = self.find(&name)?;
                let model = &mut self.scene.models[index];
                let before = Some(model.clone().into());
                (model.motion, model.playlist) = (sources(motions), Sources::default());
                self.scene_changed = true;
                Awaited::Files { name, before }
            }
            Request::Live { name, off } => Awaited::Tick(self.hold_live(self.find(&name)?, !off)),
            Request::SetValue { name, key, numbers } => {
                Awaited::Tick(self.set_value(self.find(&name)?, &key, &numbers)?)
            }
            Request::Rehearse { mishap } => {
                self.cue(Cue::Mishap(mishap));
                Awaited::Tick(self.soon)
            }
            Request::Status | Request::Quit | Request::Screenshot { .. } | Request::Edit(_) => {
                Awaited::Tick(0)
            }
        })
    }

    pub(super) fn find(&self, name: &str) -> Result<usize> {
        let names = || self.scene.models.iter().map(|model| model.name.as_str());
        names()
            .position(|found| found == name)
            .ok_or_else(|| anyhow!("no model is named \"{name}\"{}", scene::hint(name, names())))
    }

    pub(super) fn answer_the_waiting(&mut self) {
        for (awaited, reply) in std::mem::take(&mut self.awaited) {
            match awaited {
                Awaited::Tick(tick) if tick <= self.tick => drop(reply.send(Ok(Answer::Done))),
                Awaited::Files { name, before }
                    if self.role(&name).is_none_or(|role| role.failure().is_some()) =>
                {
                    let error = self.role(&name).and_then(|role| role.failure());
                    if let Ok(index) = self.find(&name) {
                        self.scene
                            .models
                            .splice(index..=index, before.map(|model| *model));
                        self.reconcile();
                    }
                    let _ =
                        reply.send(Err(error.unwrap_or(format!("{name} was removed meanwhile"))));
                }
                Awaited::Files { name, .. }
                    if self
                        .role(&name)
                        .is_some_and(|role| !role.loading && role.on_stage) =>
                {
                    self.awaited.push((Awaited::Tick(self.soon), reply));
                }
                Awaited::Music(before) => match self.await_music(before) {
                    Ok(awaited) => self.awaited.push((awaited, reply)),
                    Err(error) => drop(reply.send(Err(error))),
                },
                _ => self.awaited.push((awaited, reply)),
            }
        }
    }
}
