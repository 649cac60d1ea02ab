//! A scene as its file has it: the models, their motions, and how they are shot.
//!
//! The doc comments on the keys are also the descriptions in the JSON Schema.

mod camera;
mod crowd;
mod effect;
mod globals;
mod hotkey;
mod keys;
mod lamp;
mod live;
mod look;
mod model;
mod outside_parent;
mod physics;
mod source;
mod values;

use schemars::JsonSchema;
use schemars::transform::{RecursiveTransform, Transform};
use serde::{Deserialize, Serialize};

pub use self::camera::Camera;
pub(crate) use self::crowd::check_all as check_crowds;
pub use self::crowd::{Crowd, Layout, MAX_BLENDED, MAX_MEMBERS, Spread, Titles};
pub use self::effect::{Assignments, Effect, Parameter};
pub use self::globals::{Audio, Background, Globals, Light, Video};
pub use self::hotkey::{Hotkey, MAX_HOTKEYS};
pub use self::keys::{Animated, Keyed, Keys, attach};
pub use self::lamp::{Lamp, MAX_LAMPS};
pub use self::live::{Address, Axis, CAMERA, Gaze, Lips, Tracker, TrackerKind, VMC_PORT};
pub use self::look::{Look, Preset, ToneMapping};
pub use self::model::{BoneOffset, Layer, Model, PluginOptions, degrees_of, rotation_of};
pub use self::outside_parent::{MAX_PARENTS, OutsideParent};
pub use self::physics::Physics;
pub(crate) use self::source::{BACKSLASH_ADVICE, ESCAPED};
pub use self::source::{Source, Sources, has_extension, is_scene};
pub use self::values::{Amount, Attach, Colour, Name, Number, PluginName, Vector, Volume};

pub(crate) const VERSION: u32 = 1;
pub const MAX_MODELS: usize = 8192;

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
    pub look: Look,
    pub video: Video,
    pub audio: Option<Audio>,
    /// For every model that does not say otherwise.
    #[serde(deserialize_with = "physics::switch_or_table")]
    #[schemars(with = "physics::PhysicsSchema")]
    pub physics: Physics,
    /// Keys in time for the look's numbers, "physics.gravity" and "camera.attach". They win over the fixed
    /// values.
    pub keys: Keys,
    #[serde(rename = "hotkey")]
    pub hotkeys: Vec<Hotkey>,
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
            look: Look::default(),
            video: Video::default(),
            audio: None,
            physics: Physics::default(),
            keys: Keys::new(),
            hotkeys: Vec::new(),
            models: Vec::new(),
            crowds: Vec::new(),
        }
    }
}

impl Scene {
    pub(crate) fn from_parts(globals: Globals, models: Vec<Model>, crowds: Vec<Crowd>) -> Self {
        Self {
            version: Number(VERSION.into()),
            looping: globals.looping,
            camera: globals.camera,
            light: globals.light,
            background: globals.background,
            look: globals.look,
            video: globals.video,
            audio: globals.audio,
            physics: globals.physics,
            keys: globals.keys,
            hotkeys: globals.hotkeys,
            models,
            crowds,
        }
    }

    pub(crate) fn into_parts(self) -> (Globals, Vec<Model>, Vec<Crowd>) {
        let globals = Globals {
            looping: self.looping,
            camera: self.camera,
            light: self.light,
            background: self.background,
            look: self.look,
            video: self.video,
            audio: self.audio,
            physics: self.physics,
            keys: self.keys,
            hotkeys: self.hotkeys,
        };
        (globals, self.models, self.crowds)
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
