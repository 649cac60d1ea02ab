//! What the keys say at one moment, before morphs, append and IK.

use troupe_protocol::pack::{Node, Rig};

use crate::math::{Transform, lerp, mix_rotations};

pub(crate) struct Keyed {
    rig: Rig,
    /// From rest. A rig of nodes has `nodes` and `materials` instead.
    pub bones: Vec<Transform>,
    pub nodes: Vec<Node>,
    pub materials: Vec<f32>,
    pub physics_off: Vec<bool>,
    pub morphs: Vec<f32>,
    /// How much of each chain's solution counts. Only a fade or a weight makes it a fraction.
    pub chains: Vec<f32>,
    pub visibility: f32,
    /// The bones need no IK, append or bone morphs any more.
    pub is_solved: bool,
}

/// What one key for each track would have to say to give a pose.
#[derive(Clone, Debug, Default)]
pub struct KeyedPose {
    /// Translations and rotations from rest. A rig of nodes has none.
    pub bones: Vec<(glam::Vec3, glam::Quat)>,
    pub physics_off: Vec<bool>,
    pub morphs: Vec<f32>,
    /// How much each IK chain counts.
    pub chains: Vec<f32>,
    pub is_visible: bool,
}

impl Keyed {
    pub fn rest(rig: &Rig) -> Self {
        let mut morphs = rig.rest_weights.to_vec();
        morphs.resize(rig.morphs.len(), 0.0);
        Self {
            rig: rig.clone(),
            bones: vec![Transform::REST; rig.bones.len() - rig.nodes.len()],
            nodes: rig.nodes.to_vec(),
            materials: match rig.nodes.is_empty() {
                true => Vec::new(),
                false => bytemuck::pod_collect_to_vec(&rig.animated_materials),
            },
            physics_off: vec![false; rig.bones.len()],
            morphs,
            chains: vec![1.0; rig.iks.len()],
            visibility: 1.0,
            is_solved: false,
        }
    }

    pub fn to_pose(&self) -> KeyedPose {
        let bone = |it: &Transform| {
            (
                it.translation.to_array().into(),
                glam::Quat::from_array(it.rotation.to_array()),
            )
        };
        KeyedPose {
            bones: self.bones.iter().map(bone).collect(),
            physics_off: self.physics_off.clone(),
            morphs: self.morphs.clone(),
            chains: self.chains.clone(),
            is_visible: self.visibility > 0.5,
        }
    }

    pub fn reset(&mut self) {
        self.bones.fill(Transform::REST);
        self.physics_off.fill(false);
        self.morphs.fill(0.0);
        self.chains.fill(1.0);
        (self.visibility, self.is_solved) = (1.0, false);
        if !self.nodes.is_empty() {
            let rig = &self.rig;
            self.nodes.copy_from_slice(&rig.nodes);
            self.materials
                .copy_from_slice(bytemuck::cast_slice(&rig.animated_materials));
            self.morphs[..rig.rest_weights.len()].copy_from_slice(&rig.rest_weights);
        }
    }

    #[inline(always)]
    pub fn mix_bone(&mut self, bone: usize, transform: Transform, physics_off: bool, weight: f32) {
        if weight == 1.0 {
            self.bones[bone] = transform;
        } else {
            self.bones[bone] = self.bones[bone].mix(transform, weight);
        }
        if weight >= 0.5 {
            self.physics_off[bone] = physics_off;
        }
    }

    pub fn mix(&mut self, other: &Self, weight: f32) {
        for (bone, &transform) in other.bones.iter().enumerate() {
            self.mix_bone(bone, transform, other.physics_off[bone], weight);
        }
        for (node, other) in self.nodes.iter_mut().zip(&other.nodes) {
            let rotation = mix_rotations(node.rotation.into(), other.rotation.into(), weight);
            node.rotation = rotation.to_array();
            mix_values(&mut node.translation, &other.translation, weight);
            mix_values(&mut node.scale, &other.scale, weight);
        }
        mix_values(&mut self.materials, &other.materials, weight);
        mix_values(&mut self.morphs, &other.morphs, weight);
        mix_values(&mut self.chains, &other.chains, weight);
        mix_value(&mut self.visibility, other.visibility, weight);
        if weight >= 0.5 {
            self.is_solved = other.is_solved;
        }
    }
}

pub(crate) fn mix_values(values: &mut [f32], others: &[f32], weight: f32) {
    for (value, &other) in values.iter_mut().zip(others) {
        mix_value(value, other, weight);
    }
}

#[inline]
pub(crate) fn mix_value(value: &mut f32, other: f32, weight: f32) {
    *value = if weight == 1.0 {
        other
    } else {
        lerp(*value, other, weight)
    };
}
