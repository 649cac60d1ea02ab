//! Scenes that play one after another, and round again.

use std::collections::VecDeque;

use troupe_protocol::import::Wanted;

use super::{Director, SceneFile};

/// How long a scene with no motion stays, in motion frames.
const STILL_SCENE: f64 = 300.0;

/// The scenes that follow the present one.
pub type Playlist = VecDeque<SceneFile>;

impl Director {
    /// Has the next scene's files read while this one plays.
    pub(super) fn read_ahead(&mut self) {
        let Some(next) = self.playlist.front() else {
            return;
        };
        let (scene, library) = (&next.saved, &mut self.library);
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
        for file in &mut self.playlist {
            self.scene_changed |= file.poll().is_some();
        }
        let length = Some(self.length).filter(|&length| length > 0.0);
        let is_over = self.passage.is_none()
            && self.time.speed > 0.0
            && self.time.unlooped_frame_at(self.soon as f64) >= length.unwrap_or(STILL_SCENE);
        let is_ready = !self.scene_changed && self.library.loading().next().is_none();
        if let Some(next) = self.playlist.pop_front_if(|_| is_over && is_ready) {
            let mut playlist = std::mem::take(&mut self.playlist);
            playlist.extend(self.scene_file.take());
            self.start_over(next.saved.clone(), Some(next));
            self.playlist = playlist;
        }
    }
}
