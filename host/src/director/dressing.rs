//! The set: the camera, the light, the background and the music.

use super::{Director, Phase, framing, stance};
use crate::library::Unavailable;
use crate::log;
use crate::stage::{Cue, Set};

impl Director {
    pub(super) fn dress_set(&mut self) -> Result<Set, Unavailable> {
        let music = self.load_music();
        let (scene, library) = (&self.scene, &mut self.library);
        let camera_motion = scene
            .camera
            .motion
            .as_ref()
            .map(|motion| library.motion(motion))
            .transpose();
        let picture = scene
            .background
            .picture
            .as_ref()
            .map(|picture| library.picture(picture))
            .transpose();
        if let Some(problem) = Unavailable::first([
            camera_motion.as_ref().err(),
            picture.as_ref().err(),
            music.as_ref().err(),
        ]) {
            return Err(problem);
        }
        if let (Ok(Some(motion)), Some(source)) = (&camera_motion, &scene.camera.motion)
            && !motion.has_view_keys()
        {
            let path = source.path.display();
            return Err(Unavailable::Failed(format!(
                "{path}: this motion has no camera or light keys. Give it to a model instead"
            )));
        }
        Ok(Set {
            camera: scene.camera.clone(),
            light: scene.light.clone(),
            colour: scene.background.colour.map(|colour| colour.0),
            camera_motion: camera_motion?,
            picture: picture?,
            music: music?,
            crowds: Vec::new(),
            subject: None,
        })
    }

    /// The old one stays while the new one loads, or if it fails.
    pub(super) fn take_set(&mut self, set: Result<Set, Unavailable>) {
        match set {
            Ok(set) => {
                self.play_music(set.music.as_ref());
                (self.set, self.set_error) = (set, None);
            }
            Err(Unavailable::Loading) => {}
            Err(Unavailable::Failed(error)) => {
                if self.set_error.replace(error.clone()).as_ref() != Some(&error)
                    && self.phase != Phase::Loading
                {
                    log::warn(error);
                }
            }
        }
        self.set.crowds = Vec::from_iter(self.crowds.iter().filter_map(|it| it.throng.clone()));
    }

    pub(super) fn cue_set(&mut self) {
        let standing = self
            .scene
            .models
            .iter()
            .zip(&self.roles)
            .filter(|(model, _)| model.attach.is_none());
        self.set.subject = framing::subject(standing.filter_map(|(model, role)| {
            let actor = role.actor.as_ref()?;
            Some((actor, stance::placement(model, &actor.model.rig)))
        }));
        let crowds = self
            .set
            .crowds
            .iter()
            .filter_map(|it| it.crowd.as_ref()?.bounds());
        self.set.subject = crowds.chain(self.set.subject).reduce(crate::library::union);
        self.cue(Cue::Set(Box::new(self.set.clone())));
    }
}
