//! Reads the human figure out of any rig's pose: the reverse of what plays a figure on it.

use glam::{Affine3A, Mat4, Quat, Vec3};
use troupe_protocol::pack::{HumanBone, Rig};
use troupe_protocol::{BoneMatrix, METRES_PER_UNIT, Pose};

use crate::human::Human;
use crate::nodes::stand_in::Proportions;

pub fn affine(&[x, y, z]: &BoneMatrix) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols_array_2d(&[x, y, z, [0.0, 0.0, 0.0, 1.0]]).transpose())
}

pub struct Limb {
    pub part: HumanBone,
    /// The place among the limbs of the nearest one above it.
    pub parent: Option<usize>,
    /// From that, in a T, in glTF's axes and in metres.
    pub offset: Vec3,
    bone: usize,
    /// Its rotation in model space when the figure stands in a T.
    in_t: Quat,
}

/// A rig's human bones, parents first. The first is the hips.
pub struct Humanoid {
    pub limbs: Vec<Limb>,
    /// From model space to glTF's axes and metres.
    to_gltf: Vec3,
    /// In the space of the hips' bone.
    hips: Vec3,
}

impl Humanoid {
    /// `None` unless it has hips on two legs.
    pub fn of(rig: &Rig) -> Option<Self> {
        HumanBone::UPPER_LEGS
            .into_iter()
            .try_for_each(|leg| rig.human_bone(leg).map(drop))?;
        let rest = Vec::from_iter(rig.rest_matrices().iter().map(affine));
        let (human, hips_bone) = (
            rig.nodes.is_empty().then(|| Human::new(rig)),
            rig.human_bone(HumanBone::HIPS)?,
        );
        let lift = |part: HumanBone| {
            human.as_ref().map_or(Quat::IDENTITY, |it| {
                Quat::from_array(it.lifts[part.index()].to_array())
            })
        };
        let hips = human
            .as_ref()
            .map_or(rest[hips_bone].translation.into(), |it| {
                Vec3::from(it.hips.to_array())
            });
        let place = |part, bone: usize| {
            if part == HumanBone::HIPS {
                hips
            } else {
                rest[bone].translation.into()
            }
        };
        let to_gltf = Vec3::from(rig.to_stage()) * Vec3::new(1.0, 1.0, -1.0) * METRES_PER_UNIT;
        let mut limbs = Vec::<Limb>::new();
        for (part, bone) in HumanBone::all().filter_map(|part| Some((part, rig.human_bone(part)?)))
        {
            let parent = part
                .ancestors()
                .find_map(|up| limbs.iter().position(|it| it.part == up));
            let offset = parent.map(|at| &limbs[at]).map_or(hips, |up| {
                lift(up.part) * (place(part, bone) - place(up.part, up.bone))
            });
            let in_t = lift(part) * rest[bone].to_scale_rotation_translation().1;
            limbs.push(Limb {
                part,
                parent,
                offset: offset * to_gltf,
                bone,
                in_t,
            });
        }
        Some(Self {
            limbs,
            to_gltf,
            hips: rest[hips_bone].inverse().transform_point3(hips),
        })
    }

    /// Where the hips are, and the turn of each limb on its parent.
    pub fn figure(&self, pose: &Pose) -> (Vec3, Vec<Quat>) {
        let bone = |limb: &Limb| affine(&pose.bones()[limb.bone]);
        let [x, y, z] = self.to_gltf.signum().to_array();
        let whole = Vec::from_iter(
            self.limbs
                .iter()
                .map(|limb| {
                    let turn = bone(limb).to_scale_rotation_translation().1 * limb.in_t.conjugate();
                    glam::Vec4::from(turn) * glam::vec4(y * z, x * z, x * y, 1.0)
                })
                .map(|it| Quat::from_vec4(it.normalize_or(glam::Vec4::W))),
        );
        let turns = (self.limbs.iter().zip(&whole))
            .map(|(limb, &own)| limb.parent.map_or(own, |up| whole[up].conjugate() * own));
        (
            bone(&self.limbs[0]).transform_point3(self.hips) * self.to_gltf,
            turns.collect(),
        )
    }
}

/// The skeleton of MMD's kind that dances in place of a rig of nodes.
pub fn stand_in(rig: &Rig) -> Option<Rig> {
    Some(Proportions::of(rig)?.stand_in(true))
}
