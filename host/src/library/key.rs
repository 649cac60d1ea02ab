//! What an import is asked for, and which imports each part of a scene needs.

use std::path::PathBuf;

use troupe_document::{Crowd, Document, Globals, Lips, Model, Part, Physics, Source};
use troupe_protocol::import::{CrowdMotions, Wanted};

use crate::settings::settings;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key {
    pub source: Source,
    pub wanted: Wanted,
    /// What is to be baked, if it is for a crowd.
    pub crowd: Option<CrowdMotions>,
}

impl Key {
    pub fn new(source: &Source, wanted: Wanted) -> Self {
        Self {
            source: source.clone(),
            wanted,
            crowd: None,
        }
    }

    /// All members share one bake, so gravity and wind can follow only the layout's rotation.
    pub fn of_crowd(crowd: &Crowd, physics: &Physics) -> Self {
        let member = Model {
            rotation: crowd.rotation,
            ..Model::default()
        };
        let file = |source: &Source| (source.path.clone(), source.built_in);
        let motions = CrowdMotions {
            clips: crowd.titles(),
            motions: crowd.motion.0.iter().map(file).collect(),
            settings: settings(&member, physics),
        };
        Self {
            crowd: Some(motions),
            ..Self::new(&crowd.file, Wanted::Model)
        }
    }

    /// Music is also recognised without being decoded, since ffmpeg may read what the player cannot.
    pub fn of_music(source: &Source) -> [Self; 2] {
        [Wanted::Anything, Wanted::Sound].map(|wanted| Self::new(source, wanted))
    }

    /// The sound that a model's lips follow, if that is a file.
    pub fn of_lips(model: &Model, globals: &Globals) -> Option<Self> {
        let music = globals
            .audio
            .as_ref()
            .filter(|_| model.lips == Some(Lips::Music));
        Some(Self::new(
            model.voice().or(music.map(|it| &it.file))?,
            Wanted::Lips,
        ))
    }

    pub fn of_part(part: Part, document: &Document) -> Vec<Self> {
        let globals = document.globals();
        let all = |files: &Option<Source>, wanted| {
            Vec::from_iter(files.iter().map(|file| Self::new(file, wanted)))
        };
        match part {
            Part::Camera => all(&globals.camera.motion, Wanted::Motion),
            Part::Light => all(&globals.light.motion, Wanted::Motion),
            Part::Background => [
                all(&globals.background.picture, Wanted::Picture),
                all(&globals.background.sky, Wanted::Panorama),
            ]
            .concat(),
            Part::Look => all(&globals.look.grade.lut, Wanted::Lut),
            Part::Video => all(&globals.video.file, Wanted::Video),
            Part::Audio => (globals.audio.iter())
                .flat_map(|audio| Self::of_music(&audio.file))
                .collect(),
            Part::Model(id) => (document.models().get(id).into_iter())
                .flat_map(|model| {
                    let motions = model.motions().map(|it| Self::new(it, Wanted::Motion));
                    std::iter::once(Self::new(&model.file, Wanted::Model))
                        .chain(motions)
                        .chain(Self::of_lips(model, globals))
                        .chain(model.voice().into_iter().flat_map(Self::of_music))
                })
                .collect(),
            Part::Crowd(id) => (document.crowds().get(id).into_iter())
                .map(|crowd| Self::of_crowd(crowd, &globals.physics))
                .collect(),
            Part::Hotkeys => (globals.hotkeys.iter())
                .flat_map(|it| {
                    it.gesture
                        .iter()
                        .chain(it.camera.iter().flat_map(|it| &it.motion))
                })
                .map(|file| Self::new(file, Wanted::Motion))
                .collect(),
            Part::Looping | Part::Physics | Part::Keys | Part::ModelList | Part::CrowdList => {
                Vec::new()
            }
        }
    }

    /// The files on disk that it names.
    pub(super) fn paths(&self) -> Vec<PathBuf> {
        let own = (self.source.path.clone(), self.source.built_in);
        let motions = self.crowd.iter().flat_map(|crowd| crowd.motions.clone());
        let files = std::iter::once(own).chain(motions);
        files.filter(|file| !file.1).map(|file| file.0).collect()
    }
}
