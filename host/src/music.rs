//! The show's sound, from the scene to the speaker and the streams.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use troupe_audio::{Order, Speech, Track};
use troupe_document::{Audio, Document, Part};
use troupe_protocol::TimeMap;
use troupe_protocol::import::Wanted;
use troupe_protocol::pack::Sound;

use crate::library::{Library, Unavailable};
use crate::log;
use crate::speaker::Speaker;
use crate::status::MusicStatus;

/// The music of a scene, once its file has been read.
#[derive(Clone)]
pub struct Song {
    pub file: PathBuf,
    /// Seconds into the show at which it starts.
    pub offset: f64,
    pub volume: f64,
    /// `None` if it could not be decoded.
    pub sound: Option<Sound>,
    pub decoding_error: Option<String>,
}

pub struct Music {
    /// `None` in a film.
    speaker: Option<Speaker>,
    /// The old one stays while a new one loads, or if that fails.
    song: Option<Song>,
    error: Option<String>,
    /// The clock runs. Until then the speaker is told no time, so that it stays silent.
    started: bool,
    /// The scene has no music, and a voice that lips follow is heard in its place.
    is_voice: bool,
    listeners: Vec<Sender<Order>>,
    /// The last order of each kind, for a new listener.
    standing: Vec<Order>,
}

impl Music {
    pub fn new(speaker: Option<Speaker>) -> Self {
        Self {
            speaker,
            song: None,
            error: None,
            started: false,
            is_voice: false,
            listeners: Vec::new(),
            standing: Vec::new(),
        }
    }

    pub fn song(&self) -> Option<&Song> {
        self.song.as_ref()
    }

    /// Why the scene's file cannot be used.
    pub fn error(&self) -> Option<&String> {
        self.error.as_ref()
    }

    /// Returns the error, if it is new.
    pub fn follow(
        &mut self,
        document: &Document,
        library: &Library,
        changed: &[Part],
    ) -> Option<String> {
        let is_voiced = |part: &Part| matches!(part, Part::Model(id) if self.is_voice || document.models().get(*id).is_some_and(|it| it.voice().is_some()));
        if !changed.contains(&Part::Audio) && !changed.iter().any(is_voiced) {
            return None;
        }
        let music = document.globals().audio.as_ref();
        let voice = document
            .models()
            .values()
            .take_while(|_| music.is_none())
            .find_map(|it| it.voice().cloned().map(Audio::of));
        let audio = music.or(voice.as_ref());
        self.is_voice = voice.is_some();
        let before = self.error.take();
        match audio.map(|audio| load(audio, library)).transpose() {
            Ok(song) => self.play(song, audio.and_then(|audio| audio.keep_pitch)),
            // A model tells of its own voice.
            Err(problem) => self.error = problem.failure().filter(|_| !self.is_voice),
        }
        self.error.clone().filter(|_| self.error != before)
    }

    fn play(&mut self, song: Option<Song>, keep_pitch: Option<bool>) {
        if self.speaker.is_some() {
            let [before, error] =
                [&self.song, &song].map(|it| it.as_ref()?.decoding_error.as_ref());
            if let Some(error) = error.filter(|_| error != before) {
                log::warn(format_args!("{error}\nThe show goes on silently."));
            }
            self.tell(Order::Track(song.as_ref().and_then(|song| {
                Some(Track {
                    sound: song.sound.clone()?,
                    offset: song.offset,
                    volume: song.volume,
                    keep_pitch: keep_pitch.unwrap_or(true),
                })
            })));
        }
        self.song = song;
    }

    /// Sends the first of the music ahead of the clock. Returns whether that is heard within `soon`,
    /// and so whether the clock is to start.
    pub fn count_in(&mut self, time: TimeMap, soon: Duration) -> bool {
        let has_sound = self.song.as_ref().is_some_and(|song| song.sound.is_some());
        let speaker = self.speaker.as_mut().filter(|_| has_sound);
        self.started =
            speaker.is_none_or(|speaker| speaker.count_in(time) <= Instant::now() + soon);
        self.retime(time);
        self.started
    }

    pub fn retime(&mut self, time: TimeMap) {
        if self.started {
            self.tell(Order::Time(time));
        }
    }

    pub fn set_speeches(&mut self, speeches: Vec<Speech>) {
        self.tell(Order::Speeches(speeches));
    }

    /// What another mixer needs to play the same.
    pub fn listen(&mut self) -> Receiver<Order> {
        let (listener, orders) = mpsc::channel();
        self.standing
            .iter()
            .for_each(|it| _ = listener.send(it.clone()));
        self.listeners.push(listener);
        orders
    }

    fn tell(&mut self, order: Order) {
        self.speaker.iter().for_each(|it| it.tell(order.clone()));
        self.listeners.retain(|it| it.send(order.clone()).is_ok());
        self.standing
            .retain(|it| std::mem::discriminant(it) != std::mem::discriminant(&order));
        self.standing.push(order);
    }

    /// Never waits.
    pub fn poll(&mut self) {
        self.speaker.iter_mut().for_each(Speaker::poll);
    }

    pub fn status(&self) -> Option<MusicStatus> {
        let trouble = self.speaker.as_ref().and_then(Speaker::trouble);
        self.song.as_ref().map(|song| MusicStatus {
            silent: song.decoding_error.as_ref().or(trouble).cloned(),
            file: song.file.display().to_string(),
            offset: song.offset,
            volume: song.volume,
        })
    }
}

fn load(audio: &Audio, library: &Library) -> Result<Song, Unavailable> {
    let ((file, sound), decoding_error) = match library.music(&audio.file, Wanted::Sound) {
        // If it is music at all, ffmpeg may yet read it for an export.
        Err(Unavailable::Failed(error)) => {
            (library.music(&audio.file, Wanted::Anything)?, Some(error))
        }
        decoded => (decoded?, None),
    };
    Ok(Song {
        file,
        offset: audio.offset.0,
        volume: audio.volume.0,
        sound,
        decoding_error,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Fixture;

    #[test]
    fn it_follows_the_scene_and_keeps_the_old_song_when_a_new_one_fails() {
        let mut fixture = Fixture::new("model = []\n[audio]\nfile = 'song.wav'");
        let mut music = Music::new(None);
        let mut follow = |changed: Vec<Part>, fixture: &Fixture| {
            let error = music.follow(&fixture.document, &fixture.library, &changed);
            (
                music.song().map(|song| (song.sound.is_some(), song.volume)),
                error.is_some(),
            )
        };
        assert_eq!(follow(fixture.load(), &fixture), (Some((true, 1.0)), false));
        let changed = fixture.change("", "audio.volume", "0.5");
        assert_eq!(follow(changed, &fixture), (Some((true, 0.5)), false));
        let changed = fixture.change_file("", "audio.file", "a.pmx");
        assert_eq!(follow(changed, &fixture), (Some((true, 0.5)), true));
        assert_eq!(
            follow(vec![Part::Audio], &fixture),
            (Some((true, 0.5)), false)
        );
        assert_eq!(
            follow(fixture.change("", "audio", ""), &fixture),
            (None, false)
        );
    }
}
