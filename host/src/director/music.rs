//! The show's music, from the scene and from requests to the speaker.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use troupe_audio::Track;
use troupe_protocol::import::Wanted;

use super::requests::Awaited;
use super::{Director, Mode, POLL_INTERVAL, Phase};
use crate::library::Unavailable;
use crate::log;
use crate::scene::{Audio, Number, Source, Volume};
use crate::stage::Music;
use crate::status::MusicStatus;

impl Director {
    pub(super) fn load_music(&mut self) -> Result<Option<Music>, Unavailable> {
        let Some(audio) = &self.scene.audio else {
            return Ok(None);
        };
        let mut get = |wanted| self.library.music(&audio.file, wanted);
        let is_heard = self.speaker.is_some() || self.options.mode == Mode::Film;
        let ((file, sound), decoding_error) = match is_heard.then(|| get(Wanted::Sound)) {
            None => (get(Wanted::Anything)?, None),
            // If it is music at all, ffmpeg may yet read it for an export.
            Some(Err(Unavailable::Failed(error))) => (get(Wanted::Anything)?, Some(error)),
            Some(decoded) => (decoded?, None),
        };
        Ok(Some(Music {
            file,
            offset: audio.offset.0,
            volume: audio.volume.0,
            sound,
            decoding_error,
        }))
    }

    /// Before it becomes the set's.
    pub(super) fn play_music(&self, music: Option<&Music>) {
        let [before, error] =
            [self.set.music.as_ref(), music].map(|music| music?.decoding_error.as_ref());
        if let Some(error) = error.filter(|_| error != before && self.speaker.is_some()) {
            log::warn(format_args!("{error}\nThe show goes on silently."));
        }
        if let Some(speaker) = &self.speaker {
            speaker.play(music.and_then(|music| {
                Some(Track {
                    sound: music.sound.clone()?,
                    offset: music.offset,
                    volume: music.volume,
                    keep_pitch: true,
                })
            }));
        }
    }

    /// Returns whether the clock is to start, which it does on the next poll.
    pub(super) fn count_in(&mut self) -> bool {
        let has_sound = (self.set.music.as_ref()).is_some_and(|music| music.sound.is_some());
        let speaker = self.speaker.as_mut().filter(|_| has_sound);
        speaker.is_none_or(|speaker| speaker.count_in(self.time) <= Instant::now() + POLL_INTERVAL)
    }

    pub(super) fn retime_music(&self) {
        if let (Some(speaker), Phase::Playing) = (&self.speaker, self.phase) {
            speaker.retime(self.time);
        }
    }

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
        match self.load_music().err() {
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
        let trouble = self.speaker.as_ref().and_then(|speaker| speaker.trouble());
        self.set.music.as_ref().map(|music| MusicStatus {
            silent: music.decoding_error.as_ref().or(trouble).cloned(),
            file: music.file.display().to_string(),
            offset: music.offset,
            volume: music.volume,
        })
    }
}
