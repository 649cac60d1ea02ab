//! Scenes that play one after another, and round again.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use anyhow::Result;
use troupe_protocol::TimeMap;
use troupe_protocol::import::Wanted;

use super::{Director, SceneFile};
use crate::library::Stamps;
use crate::log;
use crate::scene::{self, Scene};

/// How long a scene with no motion stays, in motion frames.
const STILL_SCENE: f64 = 300.0;

/// A scene, and the state of its file just before it was read.
#[derive(Clone)]
pub struct Item {
    pub scene: Scene,
    path: PathBuf,
    stamps: Stamps,
}

impl Item {
    pub fn read(path: &Path) -> Result<Self> {
        let mut stamps = Stamps::default();
        stamps.include([path.to_owned()]);
        Ok(Self {
            scene: scene::read(path)?,
            path: path.to_owned(),
            stamps,
        })
    }

    /// A save since the reading counts as a new one.
    pub fn watch(&self) -> std::io::Result<SceneFile> {
        SceneFile::watch(self.path.clone(), self.stamps.clone(), self.scene.clone())
    }
}

/// The first is on. With fewer than two, nothing follows.
pub type Playlist = VecDeque<Item>;

impl Director {
    /// Has the next scene's files read while this one plays.
    pub(super) fn read_ahead(&mut self) {
        let (Some(Item { scene, .. }), library) = (self.playlist.get(1), &mut self.library) else {
            return;
        };
        let models = scene.models.iter();
        let motions = models.clone().flat_map(|model| model.motions());
        let files = (models.map(|model| (&model.file, Wanted::Model)))
            .chain(motions.map(|motion| (motion, Wanted::Motion)))
            .chain(scene.camera.motion.iter().map(|it| (it, Wanted::Motion)))
            .chain(
                scene
                    .background
                    .picture
                    .iter()
                    .map(|it| (it, Wanted::Picture)),
            )
            .chain(scene.audio.iter().map(|it| (&it.file, Wanted::Sound)));
        files.for_each(|(file, wanted)| drop(library.get(file, wanted)));
        for crowd in &scene.crowds {
            drop(library.crowd(crowd, &scene.physics));
        }
    }

    pub(super) fn follow_playlist(&mut self) {
        if self.playlist.len() < 2 || self.passage.is_some() || self.time.speed == 0.0 {
            return;
        }
        let unlooped = TimeMap {
            range: None,
            ..self.time
        };
        let length = Some(self.length).filter(|&length| length > 0.0);
        let is_over = unlooped.frame_at(self.soon as f64) >= length.unwrap_or(STILL_SCENE);
        if is_over && !self.scene_changed && self.library.loading().next().is_none() {
            let mut playlist = std::mem::take(&mut self.playlist);
            playlist.rotate_left(1);
            let file = playlist[0].watch().map_err(log::warn).ok();
            self.start_over(playlist[0].scene.clone(), file);
            self.playlist = playlist;
        }
    }
}
