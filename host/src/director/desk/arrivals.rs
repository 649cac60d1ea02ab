//! Files that are dropped on a running show: each goes where its kind belongs.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use glam::Vec3;
use troupe_protocol::import::Wanted;

use crate::director::Director;
use crate::director::opening::kind_of;
use crate::director::requests::Awaited;
use crate::library::{Asset, Kind, Library, Unavailable};
use crate::request::Reply;
use crate::scene::{self, FileKind, MAX_MODELS, Model, SPACING, Source, Sources, Vector};

pub struct Arrival {
    files: Vec<Source>,
    to: Option<String>,
}

/// Music is waited for until it is decoded, or the dance would begin without it.
fn ready_to_play(file: &Source, library: &mut Library) -> Result<Asset, Unavailable> {
    let asset = library.get(file, Wanted::Anything)?;
    match matches!(asset.kind, Kind::Music).then(|| library.get(file, Wanted::Sound)) {
        Some(Err(Unavailable::Loading)) => Err(Unavailable::Loading),
        _ => Ok(asset),
    }
}

impl Director {
    pub(super) fn open(
        &mut self,
        files: Vec<PathBuf>,
        to: Option<String>,
        reply: &Reply,
    ) -> Result<()> {
        if let Some(scene) = files.iter().find(|file| scene::is_scene(file)) {
            let shown = scene.display();
            ensure!(files.len() == 1, "{shown}: a scene is opened on its own");
            return self.open_scene(scene.clone(), reply);
        }
        to.as_deref().map(|name| self.find(name)).transpose()?;
        let files = files.into_iter().map(Source::file).collect();
        let arrival = Arrival { files, to };
        self.desk.arrivals.push((arrival, reply.clone()));
        self.desk.stirred = true;
        Ok(())
    }

    /// In the order in which they came, so that a dance finds the model that was dropped before it.
    pub(super) fn take_arrivals(&mut self) {
        let mut assets_of = |(arrival, _): &(Arrival, _)| -> Vec<_> {
            let files = arrival.files.iter();
            Vec::from_iter(files.map(|file| ready_to_play(file, &mut self.library)))
        };
        let all: Vec<_> = self.desk.arrivals.iter().map(&mut assets_of).collect();
        let Some(assets) = all.into_iter().next() else {
            return;
        };
        if (assets.iter()).any(|asset| matches!(asset, Err(Unavailable::Loading))) {
            return;
        }
        let (Arrival { files, to }, reply) = self.desk.arrivals.remove(0);
        let (mut sound, mut errors) = (Vec::new(), Vec::new());
        for (file, asset) in files.into_iter().zip(assets) {
            match asset {
                Ok(asset) => sound.push((file, asset)),
                Err(Unavailable::Failed(error)) => errors.push(error),
                Err(Unavailable::Loading) => {}
            }
        }
        let was_still = self.length == 0.0;
        errors.extend(self.place(sound, to).err().map(|error| error.to_string()));
        self.reconcile();
        if was_still {
            self.seek(0.0);
        }
        match errors.is_empty() {
            true => self.awaited.push((Awaited::Tick(self.soon), reply)),
            false => drop(reply.send(Err(errors.join("\n")))),
        }
    }

    fn place(&mut self, files: Vec<(Source, Asset)>, to: Option<String>) -> Result<()> {
        let (mut motions, mut dancers, mut moves_bones) = (Vec::new(), Vec::new(), false);
        for (file, asset) in files {
            let (kind, wanted) = kind_of(&asset);
            self.library.refile(&file, wanted);
            match kind {
                FileKind::Character => dancers.push(self.bring_on(file, true)?),
                FileKind::Scenery => drop(self.bring_on(file, false)?),
                FileKind::Motion => {
                    moves_bones |= !matches!(&asset.kind, Kind::Motion(motion)
                        if motion.clip.bone_tracks.is_empty() && motion.clip.splines.is_empty());
                    motions.push(file);
                }
                FileKind::CameraMotion => self.scene.camera.motion = Some(file),
                FileKind::Picture => self.scene.background.picture = Some(file),
                FileKind::Music => self.scene.audio = Some(scene::Audio::of(file)),
            }
        }
        let Some(first) = motions.first() else {
            return Ok(());
        };
        if dancers.is_empty() {
            dancers = to.map_or_else(|| self.dancers(), |name| vec![name]);
        }
        if dancers.is_empty() {
            let path = first.path.display();
            bail!("{path}: this is a motion, and there is nobody to dance it. Add a model first");
        }
        for model in &mut self.scene.models {
            if dancers.contains(&model.name) {
                // Lips and faces come in files of their own, which go with the dance.
                if moves_bones {
                    (model.motion, model.playlist) = (Sources::default(), Sources::default());
                }
                model.motion.0.retain(|old| !motions.contains(old));
                model.motion.0.extend(motions.iter().cloned());
            }
        }
        Ok(())
    }

    fn is_character(&self, model: &Model) -> bool {
        let actor = self.role(&model.name).and_then(|role| role.actor.as_ref());
        actor.is_none_or(|actor| actor.model.is_character())
    }

    /// The characters; failing those, all models.
    fn dancers(&self) -> Vec<String> {
        let models = || self.scene.models.iter();
        let any = models().any(|model| self.is_character(model));
        let dancers = models().filter(|model| !any || self.is_character(model));
        dancers.map(|model| model.name.to_string()).collect()
    }

    /// The demo's models make way for the user's own, who takes over their dance.
    fn bring_on(&mut self, file: Source, is_character: bool) -> Result<String> {
        ensure!(
            self.scene.models.len() < MAX_MODELS,
            "a show may have at most {MAX_MODELS} models"
        );
        let (leaving, staying): (Vec<_>, _) = (self.scene.models.iter().cloned())
            .partition(|model| model.file.built_in && self.is_character(model) == is_character);
        self.scene.models = staying;
        let mut model = Model {
            file,
            ..Model::default()
        };
        if is_character {
            model.position = Vector(self.free_place());
            let stand_in = leaving.into_iter().next();
            model.motion = stand_in.map(|model| model.motion).unwrap_or_default();
        }
        Ok(self.scene.add(model))
    }

    /// The place in the row, nearest its middle, where no character stands.
    fn free_place(&self) -> Vec3 {
        let models = self.scene.models.iter();
        let standing = models.filter(|model| self.is_character(model));
        let taken: Vec<Vec3> = standing.map(|model| model.position.0).collect();
        let steps = (0..).flat_map(|step: i32| [step, -step]);
        let mut places = steps.map(|step| scene::place_in_row(step as f32));
        let is_free = |place: &Vec3| taken.iter().all(|at| at.distance(*place) > SPACING * 0.7);
        places.find(is_free).unwrap_or_default()
    }
}
