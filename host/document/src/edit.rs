//! The changes that can be made to a document.

use std::collections::HashSet;
use std::sync::Arc;

use crate::keys::{CrowdKey, GlobalKey, Key, ModelKey};
use crate::list::{CrowdId, ModelId};
use crate::scene::{Crowd, Effect, Model, Source};

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    Global(GlobalKey),
    Model(ModelId, ModelKey),
    Crowd(CrowdId, CrowdKey),
    /// At this index, or at the end. A model with no name gets its file's stem, numbered if that
    /// is taken.
    AddModel(ModelId, usize, Arc<Model>),
    AddCrowd(CrowdId, usize, Arc<Crowd>),
    /// It is refused while something is attached to the model; see `Document::removal`.
    RemoveModel(ModelId),
    RemoveCrowd(CrowdId),
    /// These come first, and the others keep their order.
    OrderModels(Vec<ModelId>),
    OrderCrowds(Vec<CrowdId>),
    /// All of these or none. Only the outcome of the last has to be a valid scene.
    Batch(Vec<Edit>),
}

/// What an edit reports as changed. Whoever follows the document then reads that part again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    Looping,
    Camera,
    Light,
    Background,
    Look,
    Video,
    Audio,
    Physics,
    /// Those in time of the show as a whole.
    Keys,
    Hotkeys,
    /// Which models there are, or their order.
    ModelList,
    CrowdList,
    /// It was added, changed or removed.
    Model(ModelId),
    Crowd(CrowdId),
}

impl Part {
    pub const GLOBAL: [Self; 10] = [
        Self::Looping,
        Self::Camera,
        Self::Light,
        Self::Background,
        Self::Look,
        Self::Video,
        Self::Audio,
        Self::Physics,
        Self::Keys,
        Self::Hotkeys,
    ];

    pub(crate) fn of(key: &GlobalKey) -> Self {
        use GlobalKey::*;
        match key {
            Looping(_) => Self::Looping,
            Keys(..) => Self::Keys,
            Hotkeys(_) => Self::Hotkeys,
            CameraMotion(_)
            | CameraTarget(_)
            | CameraDistance(_)
            | CameraAngles(_)
            | CameraFov(_)
            | CameraScale(_)
            | CameraOffset(_)
            | CameraFollow(_)
            | CameraAttach(_)
            | CameraOrthographic(_) => Self::Camera,
            LightMotion(_) | LightColour(_) | LightDirection(_) | SelfShadow(_)
            | GroundShadow(_) | Lamps(_) => Self::Light,
            BackgroundColour(_) | BackgroundPicture(_) | Sky(_) | SkyStrength(_)
            | SkyRotation(_) => Self::Background,
            VideoFile(_) | VideoOffset(_) | VideoIsBackground(_) => Self::Video,
            Preset(_) | LightingStrength(_) | LightingColour(_) | Bloom(_) | BloomThreshold(_)
            | Glow(_) | Aperture(_) | FocusModel(_) | FocusBone(_) | FocusDistance(_)
            | Occlusion(_) | OcclusionRadius(_) | SoftShadow(_) | ShadowSoftness(_) | Mirror(_)
            | MirrorHeight(_) | Rim(_) | RimColour(_) | Fog(_) | FogStart(_) | FogColour(_)
            | Exposure(_) | Warmth(_) | ToneMapping(_) | Contrast(_) | Saturation(_) | Lut(_)
            | LutStrength(_) | Vignette(_) => Self::Look,
            Physics(_) | Gravity(_) | Wind(_) | Floor(_) | Touch(_) => Self::Physics,
            Audio(_) | AudioFile(_) | AudioOffset(_) | AudioVolume(_) | KeepPitch(_) => Self::Audio,
        }
    }
}

/// One key of one table. Of two edits with the same target, the later replaces the earlier.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target(Part, &'static str, Option<String>);

impl Edit {
    /// Adds a model after the others.
    pub fn add(model: Model) -> Self {
        Self::AddModel(ModelId::unique(), usize::MAX, model.into())
    }

    /// The edits that it is made of, with batches opened.
    pub fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Batch(edits) => edits.iter().flat_map(Self::parts).collect(),
            single => vec![single],
        }
    }

    /// The keys that it sets.
    pub fn targets(&self) -> impl Iterator<Item = Target> {
        self.parts().into_iter().filter_map(Self::target)
    }

    /// The same edit, but leaving these keys alone.
    pub fn without(&self, targets: &HashSet<Target>) -> Self {
        let is_free = |edit: &&Self| edit.target().is_none_or(|own| !targets.contains(&own));
        self.parts().into_iter().filter(is_free).cloned().collect()
    }

    fn target(&self) -> Option<Target> {
        let (part, (label, entry)) = match self {
            Self::Global(key) => (Part::of(key), key.label()),
            Self::Model(id, key) => (Part::Model(*id), key.label()),
            Self::Crowd(id, key) => (Part::Crowd(*id), key.label()),
            _ => return None,
        };
        Some(Target(part, label, entry.map(String::from)))
    }

    /// The effects that it gives to a model which is there already.
    pub fn effect_files(&self) -> Vec<&Source> {
        match self {
            Self::Model(_, ModelKey::Effect(effect) | ModelKey::MaterialEffect(_, effect)) => {
                effect.iter().filter_map(Effect::file).collect()
            }
            Self::Model(_, ModelKey::Target(_, Some(assignments))) => assignments.files().collect(),
            _ => Vec::new(),
        }
    }

    /// The file that it names as a model, and those that it names as motions of one.
    pub fn model_files(&self) -> (Option<&Source>, Vec<&Source>) {
        match self {
            Self::Model(_, ModelKey::File(file)) | Self::Crowd(_, CrowdKey::File(file)) => {
                (Some(file), Vec::new())
            }
            Self::Model(_, ModelKey::Motion(motions) | ModelKey::Playlist(motions))
            | Self::Crowd(_, CrowdKey::Motion(motions)) => (None, motions.0.iter().collect()),
            Self::Model(_, ModelKey::Layers(layers)) => {
                (None, layers.iter().map(|layer| &layer.motion).collect())
            }
            Self::AddModel(.., model) => (Some(&model.file), model.motions().collect()),
            Self::AddCrowd(.., crowd) => (Some(&crowd.file), crowd.motion.0.iter().collect()),
            _ => (None, Vec::new()),
        }
    }
}

impl From<GlobalKey> for Edit {
    fn from(key: GlobalKey) -> Self {
        Self::Global(key)
    }
}

impl<T: Into<Edit>> FromIterator<T> for Edit {
    fn from_iter<I: IntoIterator<Item = T>>(edits: I) -> Self {
        Self::Batch(edits.into_iter().map(Into::into).collect())
    }
}
