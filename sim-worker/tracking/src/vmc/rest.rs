//! Normalises the bones of a sender whose model has rotations at rest, as VRM 1.0 allows.
//!
//! The protocol does not say which kind is sent. The positions do, since each is in its parent's axes.

use glam::{Affine3A, Quat, Vec3};
use troupe_animation::affine;
use troupe_protocol::pack::{HumanBone, Rig};

/// The position and the rotation of each bone on its parent.
pub(super) type Sent = [Option<(Vec3, Quat)>; HumanBone::COUNT];

/// The cosine of the widest angle between two ways that count as the same.
const ALIKE: f32 = 0.995;

#[derive(Clone, Copy)]
struct Bone {
    /// Its parent's rotation in the model, and its own on that.
    parent: Quat,
    own: Quat,
    /// The way to it from its parent: in that one's axes, and in the model's.
    ways: [Vec3; 2],
}

pub(super) struct RestPose {
    bones: [Bone; HumanBone::COUNT],
    above_hips: Affine3A,
}

/// Whether limbs do not point, in their parents' axes, as they do in a T.
pub(super) fn is_foreign(sent: &Sent) -> bool {
    let limbs = [
        (HumanBone::LOWER_ARMS, Vec3::X),
        (HumanBone::HANDS, Vec3::X),
        (HumanBone::LOWER_LEGS, Vec3::NEG_Y),
        (HumanBone::FEET, Vec3::NEG_Y),
    ];
    let sides =
        |([left, right], way): ([HumanBone; 2], Vec3)| [(left, way), (right, way.with_x(-way.x))];
    limbs.into_iter().flat_map(sides).any(|(part, way)| {
        sent[part.index()]
            .and_then(|it| it.0.try_normalize())
            .is_some_and(|it| it.dot(way) < 0.5)
    })
}

impl RestPose {
    const PLAIN: Self = Self {
        bones: [Bone {
            parent: Quat::IDENTITY,
            own: Quat::IDENTITY,
            ways: [Vec3::ZERO; 2],
        }; HumanBone::COUNT],
        above_hips: Affine3A::IDENTITY,
    };

    /// `None` unless it is an avatar with the axes of VRM 1.0. Older ones are normalised as they are.
    pub fn of_rig(rig: &Rig) -> Option<Self> {
        if rig.human_bones.is_empty() || rig.to_stage()[0] < 0.0 {
            return None;
        }
        let (world, mut rest) = (rig.rest_matrices(), Self::PLAIN);
        for (part, bone) in HumanBone::all().filter_map(|it| Some((it, rig.human_bone(it)?))) {
            let (node, above) = (
                rig.nodes.get(bone)?,
                world
                    .get(rig.bones[bone].parent as usize)
                    .map_or(Affine3A::IDENTITY, affine),
            );
            let (parent, way) = (
                above.to_scale_rotation_translation().1.normalize(),
                Vec3::from(node.translation).normalize_or_zero(),
            );
            rest.bones[part.index()] = Bone {
                parent,
                own: Quat::from_array(node.rotation),
                ways: [way, parent * way],
            };
            if part == HumanBone::HIPS {
                rest.above_hips = above;
            }
        }
        Some(rest)
    }

    /// From what a sender sent while it stood in a T.
    pub fn of_rotations(rotations: [[f32; 4]; HumanBone::COUNT]) -> Self {
        let mut rest = Self::PLAIN;
        for part in HumanBone::all() {
            let above = part.parent().map(|it| rest.bones[it.index()]);
            rest.bones[part.index()].parent = above.map_or(Quat::IDENTITY, |it| it.parent * it.own);
            rest.bones[part.index()].own = Quat::from_array(rotations[part.index()]);
        }
        rest
    }

    /// Whether the positions are this model's own, rather than normalised ones or another model's.
    pub fn is_sent(&self, sent: &Sent) -> bool {
        let (mut count, mut own, mut errors) = (0, 0, [0.0; 2]);
        // The hips move about.
        for (bone, sent) in self
            .bones
            .iter()
            .zip(sent)
            .skip(1)
            .filter(|it| it.0.ways[0] != Vec3::ZERO)
        {
            if let Some(way) = sent.and_then(|it| it.0.try_normalize()) {
                (count, own) = (count + 1, own + u32::from(way.dot(bone.ways[0]) > ALIKE));
                errors = [0, 1].map(|kind| errors[kind] + way.distance(bone.ways[kind]));
            }
        }
        own * 10 > count * 9 && errors[0] < errors[1]
    }

    pub fn normalised(&self, part: HumanBone, rotation: Quat) -> Quat {
        let Bone { parent, own, .. } = self.bones[part.index()];
        parent * rotation * (parent * own).conjugate()
    }

    pub fn hips(&self, position: Vec3) -> Vec3 {
        self.above_hips.transform_point3(position)
    }
}
