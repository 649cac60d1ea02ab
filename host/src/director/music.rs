//! The show's music, as requests change it.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};

use super::Director;
use super::requests::Awaited;
use crate::library::Unavailable;
use crate::scene::{Audio, Number, Source, Volume};
use crate::status::MusicStatus;

impl Director {
    /// What is not given stays as it is.
    pub(super) fn change_music(
        &mut self,
        file: Option<PathBuf>,
        offset: Option<f64>,
        volume: Option<f64>,
    ) -> Result<Awaited> {
        let mut audio = match (file.map(Source::file), self.scene.audio.clone()) {
            (Some(file), Some(audio)) => Audio { file, ..audio },
            (Some(file), None) => Audio::of(file),
            (None, audio) => audio.context("the show has no music. Name a file")?,
        };
        if let Some(offset) = offset {
            audio.offset = Number::try_from(offset).map_err(|error| anyhow!(error))?;
        }
        if let Some(volume) = volume {
            audio.volume = Volume::try_from(volume).map_err(|error| anyhow!(error))?;
        }
        self.scene_changed = true;
        Ok(Awaited::Music(self.scene.audio.replace(audio)))
    }

    pub(super) fn stop_music(&mut self) -> Awaited {
        self.scene.audio = None;
        self.scene_changed = true;
        Awaited::Tick(self.soon)
    }

    /// What a change of music waits for next, or why it was undone.
    pub(super) fn await_music(&mut self, before: Option<Audio>) -> Result<Awaited, String> {
        let audio = self.scene.audio.as_ref();
        match audio.and_then(|audio| self.library.music(&audio.file).err()) {
            None => Ok(Awaited::Tick(self.soon)),
            Some(Unavailable::Loading) => Ok(Awaited::Music(before)),
            Some(Unavailable::Failed(error)) => {
                self.scene.audio = before;
                self.reconcile();
                Err(error)
            }
        }
    }

    pub(super) fn music_status(&self) -> Option<MusicStatus> {
        self.set.music.as_ref().map(|music| MusicStatus {
            file: music.file.display().to_string(),
            offset: music.offset,
            volume: music.volume,
        })
    }
}
