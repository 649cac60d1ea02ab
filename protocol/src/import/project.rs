//! A MikuMikuDance project. Its text is untrusted.

use std::ffi::OsString;

use serde::{Deserialize, Serialize};

use crate::effect::EffectMap;
use crate::pack::Clip;

/// A path leads to its file if that was found, and otherwise to where it should be.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Project {
    /// In the order in which they are drawn.
    pub objects: Vec<Object>,
    /// The keys of the camera, the light and the shadow.
    #[serde(skip)]
    pub view: Clip,
    pub camera_parents: Vec<(u32, Option<Parent>)>,
    /// In units a second squared.
    pub gravities: Vec<(u32, [f32; 3])>,
    pub options: ProjectOptions,
    pub music: Option<OsString>,
    pub picture: Option<OsString>,
    pub video: Option<OsString>,
    pub effects: Option<EffectMap>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ProjectOptions {
    pub looping: bool,
    pub physics: bool,
    pub floor: bool,
    pub ground_shadow: bool,
    pub self_shadow: bool,
    pub black_background: bool,
    /// Whether the video is behind the models, and not only on their screens.
    pub video_behind: bool,
}

impl Default for ProjectOptions {
    fn default() -> Self {
        Self {
            looping: false,
            physics: true,
            floor: true,
            ground_shadow: true,
            self_shadow: true,
            black_background: false,
            video_behind: true,
        }
    }
}

/// A model or an accessory.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Object {
    pub name: String,
    pub path: OsString,
    pub additive: bool,
    /// By rising frames.
    pub places: Vec<(u32, Place)>,
    /// Bones that carry only a part of the model, while they lie on another.
    pub riding_bones: Vec<RidingBone>,
    #[serde(skip)]
    pub motion: Clip,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RidingBone {
    pub bone: String,
    pub parent: Parent,
    pub start: u32,
    pub end: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub parent: Option<Parent>,
    pub position: [f32; 3],
    /// In degrees.
    pub rotation: [f32; 3],
    pub scale: f32,
    pub opacity: f32,
    pub visible: bool,
    pub shadow: bool,
}

impl Default for Place {
    fn default() -> Self {
        Self {
            parent: None,
            position: [0.0; 3],
            rotation: [0.0; 3],
            scale: 1.0,
            opacity: 1.0,
            visible: true,
            shadow: true,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parent {
    /// Among the project's objects.
    pub object: usize,
    pub bone: String,
}
