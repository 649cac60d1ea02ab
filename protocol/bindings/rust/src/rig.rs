//! The model, as a plugin sees it.

use std::sync::Arc;

use troupe_protocol::pack::{self, HumanBone, NONE};

use crate::BoneMatrix;

/// A model's bones and morphs, in its file's own order, axes and units. Clones share their memory.
///
/// A bone or a morph is an index. One that is out of range is a panic.
#[derive(Clone, Debug)]
pub struct Rig {
    pub(crate) pack: pack::Rig,
    /// Every bone, each after its parent.
    pub(crate) descent: Arc<[u32]>,
}

impl Rig {
    pub(crate) fn new(pack: &pack::Rig) -> Self {
        Self {
            pack: pack.clone(),
            descent: pack.descent().into(),
        }
    }

    pub fn bone_count(&self) -> usize {
        self.pack.bones.len()
    }

    pub fn bone_name(&self, bone: usize) -> &str {
        self.pack.name(self.pack.bones[bone].name)
    }

    /// A parent may come after its child.
    pub fn parent(&self, bone: usize) -> Option<usize> {
        let parent = self.pack.bones[bone].parent;
        (parent != NONE).then_some(parent as usize)
    }

    /// A bone by its own name, or by VRM's for that part of a body: `head`, `leftHand`.
    pub fn find_bone(&self, name: &str) -> Option<usize> {
        let human = || self.pack.human_bone(HumanBone::named(name)?);
        self.pack.find_bone(name).or_else(human)
    }

    /// As the bones of a pose.
    pub fn rest_matrices(&self) -> Vec<BoneMatrix> {
        self.pack.rest_matrices()
    }

    pub fn morph_count(&self) -> usize {
        self.pack.morphs.len()
    }

    pub fn morph_name(&self, morph: usize) -> &str {
        self.pack.name(self.pack.morphs[morph].name)
    }

    /// A morph by its own name, or by VRM's for that expression: `blink`, `aa`.
    pub fn find_morph(&self, name: &str) -> Option<usize> {
        troupe_worker::find_expression(&self.pack, name)
    }

    /// The factors that take model space to the stage, where Y is up and a unit is about 8 cm.
    pub fn to_stage(&self) -> [f32; 3] {
        self.pack.to_stage()
    }
}
