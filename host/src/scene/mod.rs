//! A scene: who is on stage, what they dance, and how it is shot.
//!
//! The doc comments here are also the descriptions in the JSON Schema.

mod arrange;
mod change;
mod crowd;
mod layers;
mod read;
mod touches;
mod values;
mod write;

use std::collections::BTreeMap;
use std::path::Path;

use schemars::JsonSchema;
use schemars::transform::{RecursiveTransform, Transform};
use serde::{Deserialize, Serialize};

pub use self::arrange::{FileKind, SPACING, arrange, place_in_row};
pub use self::crowd::{Crowd, Layout, MAX_MEMBERS, Titles};
pub use self::read::{parse, read};
pub use self::touches::{Nudge, degrees_of, find_morph, turn_of};
use self::values::{Amount, Name};
pub use self::values::{Colour, Number, PluginName, Source, Sources, Vector, Volume};
pub use self::write::text;

pub const VERSION: u32 = 1;
pub const MAX_MODELS: usize = 2048;

/// A Troupe scene. Paths are relative to the scene file; lengths are MMD units (about 8 cm).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Scene {
    /// The version of this format: 1.
    #[schemars(extend("const" = 1))]
    pub version: Number,
    /// Start over when the longest motion ends.
    #[serde(rename = "loop")]
    pub looping: bool,
    pub camera: Camera,
    pub light: Light,
    pub background: Background,
    pub audio: Option<Audio>,
    /// For every model that does not say otherwise.
    #[serde(deserialize_with = "values::physics")]
    #[schemars(with = "values::PhysicsSchema")]
    pub physics: Physics,
    #[serde(rename = "model")]
    pub models: Vec<Model>,
    #[serde(rename = "crowd")]
    pub crowds: Vec<Crowd>,
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            version: Number(VERSION.into()),
            looping: true,
            camera: Camera::default(),
            light: Light::default(),
            background: Background::default(),
            audio: None,
            physics: Physics::default(),
            models: Vec::new(),
            crowds: Vec::new(),
        }
    }
}

/// A camera motion, or a fixed camera. What is left out is chosen to frame the models.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Camera {
    /// A VMD with camera, light or shadow keys. Its keys win over the fixed values.
    pub motion: Option<Source>,
    /// The point that the camera looks at.
    pub target: Option<Vector>,
    /// From the target.
    pub distance: Option<Amount>,
    /// Degrees, with the signs of a VMD: a negative X looks down from above.
    pub angles: Option<Vector>,
    /// Vertical field of view in degrees; 30 unless given.
    pub fov: Option<Amount>,
    pub orthographic: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Light {
    /// "#9a9a9a" unless given.
    #[serde(alias = "color")]
    pub colour: Option<Colour>,
    /// The way the light travels; [-0.5, -1, 0.5] unless given.
    pub direction: Option<Vector>,
    /// Models shade themselves and each other; true unless given.
    pub self_shadow: Option<bool>,
    /// Models cast a flat shadow on the ground; true unless given.
    pub ground_shadow: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Background {
    /// White unless given.
    #[serde(alias = "color")]
    pub colour: Option<Colour>,
    /// An image that covers the frame.
    pub picture: Option<Source>,
}

/// The music, in the player and in an exported video.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Audio {
    pub file: Source,
    /// Seconds into the show at which the music starts. A negative offset skips its beginning.
    #[serde(default)]
    pub offset: Number,
    /// From 0 to 4; 1, as recorded, unless given.
    #[serde(default)]
    pub volume: Volume,
}

impl Audio {
    pub fn of(file: Source) -> Self {
        Self {
            file,
            offset: Number::default(),
            volume: Volume::default(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Physics {
    /// False holds hair and cloth rigid.
    pub enabled: Option<bool>,
    /// Units a second squared; [0, -98, 0] unless given.
    pub gravity: Option<Vector>,
    /// The air's velocity, in units a second.
    pub wind: Option<Vector>,
    /// Hair and cloth land on the plane that the model stands on; true unless given or attached.
    pub floor: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Model {
    /// The file's stem unless given.
    #[serde(default)]
    pub name: Name,
    /// A PMX, PMD, .x, glTF or VRM file, a zip with one in it, or a path through a zip.
    pub file: Source,
    /// One of a glTF file's own clips. It repeats, beneath any motions.
    pub clip: Option<Name>,
    /// A motion or a pose, or several that are merged; later ones win.
    #[serde(default)]
    pub motion: Sources,
    /// Motions that play one after another, over `motion`.
    #[serde(default)]
    pub playlist: Sources,
    /// Motion frames of cross-fade in the playlist, and when the motion is changed live; 15 unless given.
    pub fade: Option<Amount>,
    /// Motions laid over all the above, bottom first.
    #[serde(default, rename = "layer")]
    pub layers: Vec<Layer>,
    #[serde(default)]
    pub position: Vector,
    /// Degrees about X, Y and Z.
    #[serde(default)]
    pub rotation: Vector,
    /// 1 unless given.
    pub scale: Option<Amount>,
    /// Ride on another model's bone. Position, rotation and scale are then relative to it.
    pub attach: Option<Attach>,
    /// False forces IK off, for motions that key the knees themselves.
    pub ik: Option<bool>,
    #[serde(default, deserialize_with = "values::physics")]
    #[schemars(with = "values::PhysicsSchema")]
    pub physics: Physics,
    /// Morphs that are held at a weight, by name, whatever the motions say.
    #[serde(default)]
    pub morphs: BTreeMap<String, Number>,
    /// Bones that are moved and turned by hand, by name.
    #[serde(default)]
    pub bones: BTreeMap<String, Nudge>,
    /// Runs the installed program troupe-plugin-NAME in place of the built-in simulation.
    pub plugin: Option<PluginName>,
    /// Handed to the plugin.
    #[serde(default)]
    pub options: serde_json::Map<String, serde_json::Value>,
}

/// A motion over those beneath it. Times are motion frames, 30 to a second.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Layer {
    pub motion: Source,
    /// From 0 to 1; 1 unless given.
    pub weight: Option<Amount>,
    /// The frame of the show at which the motion begins.
    #[serde(default)]
    pub start: Number,
    /// The frame of the show at which it begins to fade out. With none, its last pose holds.
    pub end: Option<Number>,
    /// How long it takes to fade in, and out.
    #[serde(default)]
    pub fade: Amount,
    /// Repeat the motion, whatever the show does.
    #[serde(default, rename = "loop")]
    pub looping: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Attach {
    /// The other model's name.
    pub model: Name,
    pub bone: Name,
}

impl Scene {
    pub fn is_empty(&self) -> bool {
        self.models.is_empty() && self.crowds.is_empty()
    }

    pub fn model(&self, name: &str) -> Option<&Model> {
        self.models.iter().find(|model| *model.name == name)
    }

    /// Adds a model. One with no name gets its file's stem, numbered if that is taken.
    pub fn add(&mut self, mut model: Model) -> String {
        if model.name.is_empty() {
            model.name = self.free_name(&model.file).into();
        }
        let name = model.name.to_string();
        self.models.push(model);
        name
    }

    /// Detaches what rides on a model that has gone, or the scene could not be read again.
    pub fn release_riders(&mut self) {
        for index in 0..self.models.len() {
            let attach = self.models[index].attach.take();
            self.models[index].attach = attach.filter(|it| self.model(&it.model).is_some());
        }
    }

    fn free_name(&self, file: &Source) -> String {
        let stem = file
            .path
            .file_stem()
            .unwrap_or(file.path.as_os_str())
            .to_string_lossy();
        let taken: std::collections::HashSet<&str> = self
            .models
            .iter()
            .map(|model| model.name.as_str())
            .collect();
        let numbered = (2..).map(|number| format!("{stem}-{number}"));
        let mut names = std::iter::once(stem.to_string()).chain(numbered);
        names
            .find(|name| !taken.contains(name.as_str()))
            .unwrap_or_default()
    }

    /// Takes the edit from `before` to `after`, and keeps what was changed live where it says nothing.
    pub fn merge_edit(&mut self, before: &Self, after: &Self) {
        let live = std::mem::replace(self, after.clone());
        if before.audio == after.audio {
            self.audio.clone_from(&live.audio);
        }
        self.models = (after.models.iter())
            .filter_map(|model| match before.model(&model.name) {
                Some(old) if old == model => live.model(&model.name).cloned(),
                _ => Some(model.clone()),
            })
            .collect();
        let added_live = |model: &Model| {
            before
                .model(&model.name)
                .or(after.model(&model.name))
                .is_none()
        };
        self.models
            .extend(live.models.into_iter().filter(added_live));
        self.release_riders();
    }
}

pub fn schema() -> schemars::Schema {
    // TOML has no null, so a default that holds one is no use to an editor.
    let drop_nulls = |schema: &mut schemars::Schema| {
        let is_unwritable = |default| toml::Value::try_from(default).is_err();
        if schema.get("default").is_some_and(is_unwritable) {
            schema.remove("default");
        }
    };
    let mut schema = schemars::schema_for!(Scene);
    RecursiveTransform(drop_nulls).transform(&mut schema);
    schema
}

pub fn is_scene(path: &Path) -> bool {
    has_extension(path, &["toml"])
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| {
        extensions
            .iter()
            .any(|extension| found.eq_ignore_ascii_case(extension))
    })
}

/// The end of a message that a name is unknown.
pub fn hint<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    nearest(word, candidates).map_or(String::new(), |name| format!(". Did you mean \"{name}\"?"))
}

/// The candidate that `word` is most likely a slip for.
fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let likeness = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        strsim::jaro_winkler(&word, &candidate)
            + strsim::normalized_damerau_levenshtein(&word, &candidate)
    };
    candidates
        .into_iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}
