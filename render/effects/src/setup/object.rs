//! What a setup is made from.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use glam::Mat4;
use troupe_protocol::effect::Choice;
use wildmatch::WildMatch;

use crate::program::Program;

/// A model or an accessory.
#[derive(Clone, Default)]
pub struct Object {
    /// It stays the same from one setup to the next.
    pub id: u64,
    pub file_name: String,
    pub is_accessory: bool,
    /// Its effects may be switched off when they are too slow.
    pub may_reduce: bool,
    /// The effects that files beside its own file give it.
    pub companion: Assigned,
    pub main: Assigned,
    /// By the names of offscreen targets.
    pub targets: BTreeMap<String, Assigned>,
    /// Values for the parameters of its effects.
    pub parameters: BTreeMap<String, Vec<f32>>,
}

/// What is left open keeps its default.
#[derive(Clone, Default)]
pub struct Assigned {
    pub whole: Option<Choice>,
    pub materials: BTreeMap<usize, Choice>,
}

/// A part of a model that a `CONTROLOBJECT` can name.
#[derive(Clone, Copy)]
pub enum Item {
    /// With the axes that make it look like one of MMD's.
    Bone(usize, Mat4),
    /// A channel of the pose.
    Morph(usize),
}

/// Objects are told by their places in the list that the setup is made from.
pub trait Sources {
    /// `None` if the file is not loaded. Its error is then reported for `object`.
    fn program(&mut self, path: &Path, object: usize) -> Option<Arc<Program>>;

    fn bone(&self, object: usize, name: &str) -> Option<Item>;

    fn morph(&self, object: usize, name: &str) -> Option<Item>;
}

impl Object {
    /// Its name in lower case, and the name that MMD would know it by. Effects pick objects by MMD's
    /// own extensions, so a VRM has to pass for a PMX.
    pub(super) fn names(&self) -> [String; 2] {
        let name = self.file_name.to_lowercase();
        let usual = match name.rsplit_once('.') {
            Some((stem, "fx")) => format!("{stem}.x"),
            Some((stem, "vrm" | "glb" | "gltf")) => format!("{stem}.pmx"),
            _ => name.clone(),
        };
        [name, usual]
    }
}

/// One pattern of a `DefaultEffect`.
pub(super) enum Pattern {
    Owner,
    Names(WildMatch),
}

impl Pattern {
    pub fn new(text: &str) -> Self {
        match &*text.to_lowercase() {
            "self" => Self::Owner,
            lower => Self::Names(WildMatch::new(lower)),
        }
    }

    pub fn matches(&self, names: &[String; 2], is_owner: bool) -> bool {
        match self {
            Self::Owner => is_owner,
            Self::Names(pattern) => names.iter().any(|name| pattern.matches(name)),
        }
    }
}
