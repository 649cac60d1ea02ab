//! What the frame thread is told of the scene: who is drawn where, the camera, the light and the
//! background.

mod anchors;
mod attachment;

mod crowds;
mod framing;
mod placements;
mod reach;
#[cfg(test)]
mod tests;
mod work_queue;

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use troupe_document::{Document, ModelId, Part, Source};

pub use self::attachment::{bone_axes, bone_hint, find_bone, to_stage, transform};
use self::crowds::Crowds;
use self::framing::Framing;
use self::placements::Placements;
use self::work_queue::WorkQueue;
use crate::bounds::union;
use crate::frame::{Cue, Environment};
use crate::library::{Library, Unavailable};
use crate::status::CrowdStatus;
use crate::workers::Playing;

pub struct Cues {
    queue: WorkQueue,
    placements: Placements,
    framing: Framing,
    crowds: Crowds,
    environment: Environment,
    environment_changed: bool,
    order_changed: bool,
    /// Why the camera, the focus or a lamp is not tied to the bone that it names.
    anchor_errors: Vec<String>,
    /// Why a file of a part that is no model or crowd cannot be used.
    file_errors: BTreeMap<Part, String>,
    outbox: Vec<Cue>,
    /// They are new since the last poll.
    errors: Vec<String>,
}

impl Cues {
    pub fn new() -> io::Result<Self> {
        Ok(Self {
            queue: WorkQueue::start()?,
            placements: Placements::default(),
            framing: Framing::default(),
            crowds: Crowds::default(),
            environment: Environment::default(),
            environment_changed: false,
            order_changed: false,
            anchor_errors: Vec::new(),
            file_errors: BTreeMap::new(),
            outbox: Vec::new(),
            errors: Vec::new(),
        })
    }

    /// Models are left to `follow_models`, since their places depend on what has loaded.
    pub fn follow(&mut self, document: &Document, library: &Library, changed: &[Part]) {
        let globals = document.globals();
        for &part in changed {
            let environment = &mut self.environment;
            let problem = match part {
                Part::Camera => {
                    environment.camera = globals.camera.clone();
                    let motion = |file: &_| library.view_motion(file);
                    load(
                        &mut environment.camera_motion,
                        &globals.camera.motion,
                        motion,
                    )
                }
                Part::Light => {
                    environment.light = globals.light.clone();
                    let motion = |file: &_| library.view_motion(file);
                    load(&mut environment.light_motion, &globals.light.motion, motion)
                }
                Part::Background => {
                    environment.background = globals.background.clone();
                    let picture = load(
                        &mut environment.picture,
                        &globals.background.picture,
                        |it| library.picture(it),
                    );
                    let sky = load(&mut environment.sky, &globals.background.sky, |it| {
                        library.panorama(it)
                    });
                    Unavailable::first([picture.as_ref(), sky.as_ref()])
                }
                Part::Look => {
                    environment.look = globals.look.clone();
                    load(&mut environment.lut, &globals.look.grade.lut, |it| {
                        library.lut(it)
                    })
                }
                Part::Video => {
                    environment.video = globals.video.clone();
                    load(&mut environment.video_file, &globals.video.file, |it| {
                        library.video(it)
                    })
                }
                Part::Crowd(id) => {
                    let error = self.crowds.follow(id, document, library, &self.queue);
                    self.errors.extend(error);
                    None
                }
                Part::Keys => {
                    environment.look = globals.look.clone();
                    None
                }
                Part::CrowdList => None,
                _ => {
                    self.order_changed |= part == Part::ModelList;
                    continue;
                }
            };
            self.environment.keyed = (!globals.keys.is_empty()).then(|| globals.clone().into());
            self.environment_changed = true;
            let before = self.file_errors.remove(&part);
            if let Some(error) = problem.and_then(Unavailable::failure) {
                (self.errors).extend((before.as_ref() != Some(&error)).then(|| error.clone()));
                self.file_errors.insert(part, error);
            }
        }
    }

    /// For models that have been edited, or that another instance now plays.
    pub fn follow_models(&mut self, document: &Document, playing: &[(ModelId, Playing)]) {
        let mut replaced = false;
        for (id, playing) in playing {
            replaced |= self.placements.set(*id, playing.clone());
            let model = document.models().get(*id).filter(|it| it.attach.is_none());
            match model.zip(playing.latest.as_ref()) {
                Some((model, latest)) => {
                    let transform = transform(model, &latest.0.rig);
                    self.framing.set(*id, latest, transform, &self.queue);
                }
                None => self.framing.remove(*id),
            }
        }
        self.order_changed |= replaced;
        let all = document.models().iter().take_while(|_| replaced);
        let riders = all.filter(|(_, it)| it.attach.is_some() || it.keys.contains_key("attach"));
        for id in (playing.iter().map(|(id, _)| *id)).chain(riders.map(|(id, _)| id)) {
            let (cue, error) = self.placements.place(id, document);
            self.outbox.extend(cue);
            self.errors.extend(error);
        }
    }

    /// Never waits. Returns the cues to send, and the errors that are new.
    pub fn poll(&mut self, document: &Document) -> (Vec<Cue>, Vec<String>) {
        self.framing.poll();
        if self.environment_changed || self.order_changed {
            self.find_anchors(document);
        }
        if self.crowds.poll(&mut self.errors) || self.environment_changed {
            self.environment.crowds = self.crowds.placed(document);
            self.environment_changed = true;
        }
        let crowds = self.environment.crowds.iter();
        let crowds = crowds.filter_map(|placed| placed.crowd.as_ref()?.bounds());
        let subject = crowds.chain(self.framing.subject()).reduce(union);
        let reframed = std::mem::replace(&mut self.environment.subject, subject) != subject;
        if std::mem::take(&mut self.environment_changed) || reframed {
            (self.outbox).push(Cue::Environment(self.environment.clone().into()));
        }
        if std::mem::take(&mut self.order_changed) {
            self.outbox.push(self.placements.order(document));
        }
        (
            std::mem::take(&mut self.outbox),
            std::mem::take(&mut self.errors),
        )
    }

    fn find_anchors(&mut self, document: &Document) {
        let (anchors, errors) = anchors::find(document, &self.placements);
        self.environment_changed |= self.environment.anchors != anchors;
        (self.errors).extend(
            errors
                .iter()
                .filter(|it| !self.anchor_errors.contains(it))
                .cloned(),
        );
        (self.environment.anchors, self.anchor_errors) = (anchors, errors);
    }

    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    pub fn anchor_errors(&self) -> &[String] {
        &self.anchor_errors
    }

    /// Whether nothing is still being worked out in the background.
    pub fn are_settled(&self) -> bool {
        self.framing.is_settled() && self.crowds.is_settled()
    }

    pub fn has_crowds(&self) -> bool {
        !self.environment.crowds.is_empty()
    }

    pub fn crowds_are_uploaded(&self) -> bool {
        (self.environment.crowds.iter()).all(|crowd| crowd.uploaded.load(Relaxed))
    }

    pub fn file_errors(&self) -> impl Iterator<Item = &String> {
        self.file_errors.values()
    }

    /// Why a model cannot ride on the bone that it names.
    pub fn attachment_error(&self, id: ModelId) -> Option<&String> {
        self.placements.error(id)
    }

    pub fn crowd_status(&self, document: &Document) -> Vec<CrowdStatus> {
        let crowds = document.crowds().iter();
        crowds
            .map(|(id, crowd)| self.crowds.status(id, crowd))
            .collect()
    }
}

/// The old asset stays while the new one loads, or if it fails.
fn load<T>(
    asset: &mut Option<Arc<T>>,
    file: &Option<Source>,
    get: impl FnOnce(&Source) -> Result<Arc<T>, Unavailable>,
) -> Option<Unavailable> {
    let loaded = file.as_ref().map(get).transpose();
    loaded.map(|loaded| *asset = loaded).err()
}
