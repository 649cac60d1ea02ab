//! The edit that puts each file that is dropped on a show where its kind belongs.

use anyhow::{Result, bail};
use glam::Vec3;
use troupe_document::{
    Document, Edit, Effect, FileKind, GlobalKey, Model, ModelId, ModelKey, SPACING, Source,
    Sources, Vector, difference, place_in_row,
};
use troupe_protocol::pack::Rig;

use super::command::Recipient;
use crate::animation::find_morph;
use crate::effects::{Arrival, apply_map, arrival};
use crate::library::{Asset, Kind, Library, MotionAsset};
use crate::project;

/// A file that has loaded.
pub(super) struct Opened<'a> {
    pub file: Source,
    pub asset: &'a Asset,
    pub optional: bool,
}

impl Opened<'_> {
    fn motion(&self) -> Option<&MotionAsset> {
        match &self.asset.kind {
            Kind::Motion(motion) => Some(motion),
            _ => None,
        }
    }

    /// Two files of one role would take each other's place.
    fn role(&self) -> (FileKind, bool) {
        let kind = self.asset.file_kind();
        (
            kind,
            kind == FileKind::Motion && self.motion().is_some_and(|it| it.is_for_the_face()),
        )
    }
}

pub(super) struct Outcome {
    pub edit: Edit,
    /// What was left out or replaced.
    pub notes: Vec<String>,
    /// Why the rest of the files could not be used.
    pub error: Option<String>,
}

pub(super) fn open(
    files: &[Opened],
    to: &Recipient,
    document: &Document,
    library: &Library,
) -> Outcome {
    let has_rival = |file: &Opened| files.iter().filter(|it| it.role() == file.role()).count() > 1;
    let (left, used): (Vec<_>, Vec<_>) = files.iter().partition(|it| it.optional && has_rival(it));
    let mut draft = Draft {
        document: document.clone(),
        library,
        scenery: Vec::new(),
        notes: Vec::new(),
    };
    if !left.is_empty() {
        let names = Vec::from_iter(left.iter().map(|it| name_of(&it.file))).join(", ");
        (draft.notes).push(format!(
            "The folder has several of a kind, so open the one you want: {names}"
        ));
    }
    let error = draft.place(&used, to).err();
    Outcome {
        edit: difference(document, &draft.document),
        notes: draft.notes,
        error: error.map(|error| error.to_string()),
    }
}

fn name_of(file: &Source) -> String {
    let name = file.path.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}

/// The document as the files so far would leave it.
struct Draft<'a> {
    document: Document,
    library: &'a Library,
    /// The stages and props among the new models, which the library does not know as models yet.
    scenery: Vec<ModelId>,
    notes: Vec<String>,
}

impl Draft<'_> {
    fn apply(&mut self, edit: impl Into<Edit>) -> Result<()> {
        self.document.apply(&edit.into()).map(drop)
    }

    fn place(&mut self, files: &[&Opened], to: &Recipient) -> Result<()> {
        let (mut motions, mut effects, mut dancers) = (Vec::new(), Vec::new(), Vec::new());
        for &opened in files {
            let file = opened.file.clone();
            match opened.asset.file_kind() {
                FileKind::Character => dancers.push(self.add_model(file, true)?),
                FileKind::Scenery if let Some(place) = &opened.asset.summary.place => {
                    let carrier = match to {
                        Recipient::Model(id)
                        | Recipient::Selected(id)
                        | Recipient::Material(id, _) => Some(*id),
                        _ => self.characters().last(),
                    };
                    let carrier = carrier.and_then(|id| self.document.models().get(id));
                    self.add_prop(project::placed(
                        Model::of(file),
                        place,
                        carrier.map(|it| it.name.as_str()),
                    ))?
                }
                FileKind::Scenery if is_for_an_effect(opened.asset) => {
                    self.add_prop(Model::of(file))?
                }
                FileKind::Scenery => _ = self.add_model(file, false)?,
                FileKind::Effect | FileKind::EffectMap => {
                    match arrival(&file, opened.asset, files.iter().map(|it| &it.file)) {
                        Some(Arrival::Carrier(carrier)) => self.add_prop(Model::of(carrier))?,
                        Some(Arrival::Nothing) => {}
                        Some(Arrival::ForMaterials) | None => effects.push(opened),
                    }
                }
                FileKind::Project => {
                    bail!("{}: a project is opened on its own", file.path.display())
                }
                FileKind::Motion => motions.push(opened),
                FileKind::CameraMotion => self.set_camera_motion(file)?,
                FileKind::LightMotion => self.apply(GlobalKey::LightMotion(Some(file)))?,
                FileKind::Picture => self.apply(GlobalKey::BackgroundPicture(Some(file)))?,
                FileKind::Panorama => self.apply(GlobalKey::Sky(Some(file)))?,
                FileKind::Lut => self.apply(GlobalKey::Lut(Some(file)))?,
                FileKind::Video => self.apply(GlobalKey::VideoFile(Some(file)))?,
                FileKind::Music => self.apply(GlobalKey::AudioFile(file))?,
            }
        }
        (effects.into_iter()).try_for_each(|effect| self.give_effect(effect, &dancers, to))?;
        let Some(first) = motions.first() else {
            return Ok(());
        };
        if dancers.is_empty() {
            dancers = self.recipients(to, first)?;
        }
        (dancers.into_iter()).try_for_each(|dancer| self.give_motions(dancer, &motions))
    }

    /// It goes to the dancers that came with it, or else to what is selected, or else to all dancers.
    fn give_effect(
        &mut self,
        opened: &Opened,
        new_dancers: &[ModelId],
        to: &Recipient,
    ) -> Result<()> {
        let (models, material) = match to {
            _ if !new_dancers.is_empty() => (new_dancers.to_vec(), None),
            Recipient::Model(id) | Recipient::Selected(id) => (vec![*id], None),
            Recipient::Material(id, material) => (vec![*id], Some(material)),
            _ => (self.characters().collect(), None),
        };
        if let Kind::EffectMap(map) = &opened.asset.kind {
            let (edit, note) = apply_map(map, &self.document, &models);
            self.notes.extend(note);
            return self.apply(edit);
        }
        if models.is_empty() {
            bail!(
                "{}: this effect is for a model. Select one first",
                opened.file.path.display()
            );
        }
        let effect = Some(Effect::File(opened.file.clone()));
        let key = material.map_or(ModelKey::Effect(effect.clone()), |it| {
            ModelKey::MaterialEffect(it.clone(), effect)
        });
        self.apply(Edit::from_iter(
            models.into_iter().map(|id| Edit::Model(id, key.clone())),
        ))
    }

    fn add_prop(&mut self, model: Model) -> Result<()> {
        let id = ModelId::unique();
        self.scenery.push(id);
        self.apply(Edit::AddModel(id, usize::MAX, model.into()))
    }

    fn recipients(&self, to: &Recipient, opened: &Opened) -> Result<Vec<ModelId>> {
        let (models, path) = (self.document.models(), opened.file.path.display());
        let is_meant = |id: ModelId| {
            let asset = models
                .get(id)
                .and_then(|it| self.library.model(&it.file).ok());
            let fitting = asset
                .zip(opened.motion())
                .is_some_and(|it| fits(it.1, &it.0.rig));
            models.get(id).is_some() && (self.is_character(id) || fitting)
        };
        match to {
            Recipient::Model(id) => return Ok(vec![*id]),
            Recipient::Selected(id) | Recipient::Material(id, _) if is_meant(*id) => {
                return Ok(vec![*id]);
            }
            Recipient::Nobody => {
                bail!(
                    "{path}: this motion is for a model, not for the camera. Give it to a model instead"
                )
            }
            _ if models.is_empty() => {
                bail!(
                    "{path}: this is a motion, and there is nobody to dance it. Add a model first"
                )
            }
            _ => {}
        }
        let characters = Vec::from_iter(self.characters());
        Ok(if characters.is_empty() {
            models.ids().to_vec()
        } else {
            characters
        })
    }

    /// A dance replaces the dance, and leaves the motions for the face over it.
    fn give_motions(&mut self, id: ModelId, files: &[&Opened]) -> Result<()> {
        let model = self.document.model(id)?.clone();
        let (faces, dances): (Vec<&Opened>, Vec<_>) = files.iter().partition(|it| it.role().1);
        let is_face =
            |file: &Source| (self.library.motion(file)).is_ok_and(|it| it.is_for_the_face());
        let stays = |old: &&Source| {
            files.iter().all(|new| new.file != **old) && (dances.is_empty() || is_face(old))
        };
        let motions = (dances.iter().map(|it| &it.file))
            .chain(model.motion.0.iter().filter(stays))
            .chain(faces.iter().map(|it| &it.file));
        self.apply(Edit::Model(
            id,
            ModelKey::Motion(Sources(motions.cloned().collect())),
        ))?;
        if !dances.is_empty() && !model.playlist.0.is_empty() {
            let name = model.name.as_str();
            (self.notes).push(format!(
                "The playlist of {name} was replaced. Undo brings it back"
            ));
            self.apply(Edit::Model(id, ModelKey::Playlist(Sources::default())))?;
        }
        Ok(())
    }

    /// A motion for the light alone, which stood in the camera's place, goes on as the light's.
    fn set_camera_motion(&mut self, file: Source) -> Result<()> {
        let globals = self.document.globals();
        let is_for_light = |old: &Source| {
            (self.library.motion(old)).is_ok_and(|motion| motion.clip.camera_keys.is_empty())
        };
        let old = globals.camera.motion.clone().filter(is_for_light);
        let light = globals.light.motion.clone().or(old);
        self.apply(Edit::from_iter([
            GlobalKey::CameraMotion(Some(file)),
            GlobalKey::LightMotion(light),
        ]))
    }

    /// A model that has not loaded is taken for one.
    fn is_character(&self, id: ModelId) -> bool {
        let model = self.document.models().get(id);
        let asset = model.and_then(|model| self.library.model(&model.file).ok());
        !self.scenery.contains(&id) && asset.is_none_or(|asset| asset.is_character())
    }

    fn characters(&self) -> impl Iterator<Item = ModelId> {
        let ids = self.document.models().ids().iter().copied();
        ids.filter(|&id| self.is_character(id))
    }

    /// The demo's dancers make way for the user's own, who takes over their dance. Its stage and
    /// the sky behind that make way for a stage.
    fn add_model(&mut self, file: Source, is_character: bool) -> Result<ModelId> {
        let is_replaced = |&(id, model): &(ModelId, &Model)| {
            model.file.built_in && self.is_character(id) == is_character
        };
        let leaving = self.document.models().iter().filter(is_replaced);
        let leaving = Vec::from_iter(leaving.map(|(id, model)| (id, model.motion.clone())));
        for (id, _) in &leaving {
            self.apply(self.document.removal(*id))?;
        }
        let (id, mut model) = (ModelId::unique(), Model::of(file));
        if is_character {
            model.position = Vector(self.free_place());
            model.motion = leaving
                .into_iter()
                .next()
                .map(|it| it.1)
                .unwrap_or_default();
        } else {
            self.scenery.push(id);
            let picture = self.document.globals().background.picture.clone();
            self.apply(GlobalKey::BackgroundPicture(
                picture.filter(|it| !it.built_in),
            ))?;
        }
        self.apply(Edit::AddModel(id, usize::MAX, model.into()))?;
        Ok(id)
    }

    /// The place in the row, nearest its middle, where no character stands.
    fn free_place(&self) -> Vec3 {
        let standing = self
            .characters()
            .filter_map(|id| self.document.models().get(id));
        let taken: Vec<Vec3> = standing.map(|model| model.position.0).collect();
        let steps = (0..).flat_map(|step: i32| [step, -step]);
        let mut places = steps.map(|step| place_in_row(step as f32));
        let is_free = |place: &Vec3| taken.iter().all(|at| at.distance(*place) > SPACING * 0.7);
        places.find(is_free).unwrap_or_default()
    }
}

/// It carries an effect, or is a controller with nothing to see, and so is no stage.
fn is_for_an_effect(asset: &Asset) -> bool {
    asset.summary.companion.is_some() || asset.summary.material_count() == 0
}

/// Whether most of a motion's tracks name a bone or a morph of this rig.
fn fits(motion: &MotionAsset, rig: &Rig) -> bool {
    let clip = &motion.clip;
    let bones = clip
        .bone_tracks
        .iter()
        .map(|it| rig.find_bone(clip.name(it)));
    let morphs = clip
        .morph_tracks
        .iter()
        .map(|it| find_morph(rig, clip.name(it)));
    2 * bones.chain(morphs).flatten().count() > clip.bone_tracks.len() + clip.morph_tracks.len()
}
