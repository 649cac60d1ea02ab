//! From a command line to the first frame.

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, anyhow, bail};
use troupe_protocol::import::Wanted;

use super::{Director, Edition, Mode, Phase};
use crate::library::{Asset, Kind, Unavailable};
use crate::log;
use crate::scene::{self, FileKind, Scene, Source, has_extension};
use crate::stage::{Cue, Music};

/// What a show is made from.
pub enum Programme {
    Scene(Box<Scene>),
    /// One or more.
    SceneFiles(Vec<Edition>),
    /// Of kinds yet to be told.
    Files(Vec<Source>),
}

/// What is known once the files have loaded.
pub struct Billing {
    /// In motion frames.
    pub length: f64,
    pub music: Option<Music>,
    /// Every file that the show was made from, but for the scene file.
    pub inputs: Vec<PathBuf>,
}

impl Programme {
    /// No files mean the demo.
    pub fn of(files: &[PathBuf], demo: &str) -> Result<Self> {
        match files {
            [] => Ok(Self::Scene(
                scene::parse(demo, |source| source.built_in = true)?.into(),
            )),
            _ if files.iter().all(|file| scene::is_scene(file)) => {
                let editions = files.iter().map(|file| Edition::read(file));
                Ok(Self::SceneFiles(editions.collect::<Result<_>>()?))
            }
            _ => match files.iter().find(|file| scene::is_scene(file)) {
                Some(scene) => bail!(
                    "{}: only other scenes can be named beside a scene. Add the other files to it",
                    scene.display()
                ),
                None => Ok(Self::Files(
                    files.iter().cloned().map(Source::file).collect(),
                )),
            },
        }
    }
}

pub(super) fn kind_of(asset: &Asset) -> (FileKind, Wanted) {
    match &asset.kind {
        Kind::Model(model) if model.is_character() => (FileKind::Character, Wanted::Model),
        Kind::Model(_) | Kind::Crowd(_) => (FileKind::Scenery, Wanted::Model),
        Kind::Motion(motion) if motion.has_view_keys() && motion.clip.bone_tracks.is_empty() => {
            (FileKind::CameraMotion, Wanted::Motion)
        }
        Kind::Motion(_) => (FileKind::Motion, Wanted::Motion),
        Kind::Picture(_) => (FileKind::Picture, Wanted::Picture),
        Kind::Music | Kind::Sound(_) => (FileKind::Music, Wanted::Anything),
    }
}

impl Director {
    /// Makes a scene of loose files, once each has been imported.
    pub(super) fn sort_files(&mut self) {
        let assets: Vec<_> = self
            .loose_files
            .iter()
            .map(|file| self.library.get(file, Wanted::Anything))
            .collect();
        if assets
            .iter()
            .any(|asset| matches!(asset, Err(Unavailable::Loading)))
        {
            return;
        }
        let sort = |(file, asset): (Source, Result<Asset, Unavailable>)| {
            let (kind, wanted) = match asset {
                Ok(asset) => kind_of(&asset),
                // With no content to go by, the name decides whether the others can play without it.
                Err(Unavailable::Failed(error))
                    if !has_extension(
                        &file.path,
                        &["pmx", "pmd", "x", "zip", "vrm", "glb", "gltf"],
                    ) =>
                {
                    bail!(error)
                }
                Err(_) => (FileKind::Scenery, Wanted::Model),
            };
            self.library.refile(&file, wanted);
            Ok((file, kind))
        };
        let files: Result<Vec<_>> = std::mem::take(&mut self.loose_files)
            .into_iter()
            .zip(assets)
            .map(sort)
            .collect();
        match files.and_then(scene::arrange) {
            Ok(scene) => {
                self.scene = scene;
                self.hand_out_clip();
            }
            Err(error) => self.abort(error),
        }
    }

    /// `--clip` goes to the models that have it. If none does, those most likely meant report that.
    fn hand_out_clip(&mut self) {
        let Some(title) = &self.options.clip else {
            return;
        };
        let fit = |model: &scene::Model| match self.library.model(&model.file) {
            Ok(asset) => (
                asset.own_clips.has(title),
                !asset.own_clips.clips.is_empty(),
            ),
            Err(_) => (false, false),
        };
        let fits: Vec<_> = self.scene.models.iter().map(fit).collect();
        for (model, fit) in self.scene.models.iter_mut().zip(&fits) {
            model.clip = (Some(fit) == fits.iter().max()).then(|| title.clone().into());
        }
    }

    /// Every file has loaded or failed: decides whether there is a show.
    pub(super) fn finish_loading(&mut self) {
        let mut errors: Vec<String> = Vec::new();
        for error in self
            .set_error
            .iter()
            .chain(self.roles.iter().filter_map(|role| role.error.as_ref()))
            .chain(self.crowds.iter().filter_map(|crowd| crowd.error()))
        {
            if !errors.contains(error) {
                errors.push(error.clone());
            }
        }
        // A film with a dancer missing is of no use, and takes long to find that out.
        let fatal = self.set_error.is_some()
            || self.options.mode == Mode::Film
            || (self.set.crowds.is_empty() && self.roles.iter().all(|role| role.actor.is_none()));
        if fatal && let Some(last) = errors.pop() {
            errors.iter().for_each(log::note);
            return self.abort(anyhow!(last));
        }
        errors.iter().for_each(log::warn);
        self.phase = Phase::Opening;
        let _ = self.billing.send(Billing {
            length: self.length,
            music: self.set.music.clone(),
            inputs: self.library.files().cloned().collect(),
        });
    }

    /// Has the first frame drawn once every model has its first poses and is on the GPU.
    pub(super) fn open_when_ready(&mut self) {
        if self
            .roles
            .iter()
            .filter_map(|role| role.actor.as_ref())
            .all(|actor| actor.is_ready())
            && (self.set.crowds.iter()).all(|crowd| crowd.uploaded.load(Relaxed))
        {
            self.phase = match self.options.mode {
                Mode::Live => Phase::Rehearsing,
                Mode::Film => Phase::CountingIn,
            };
            self.cue(Cue::Begin);
        }
    }

    /// Starts the clock once the music is due.
    pub(super) fn raise_curtain(&mut self) {
        if self.count_in() {
            self.phase = Phase::Playing;
            self.retime_music();
        }
    }
}
