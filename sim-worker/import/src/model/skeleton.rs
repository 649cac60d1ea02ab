//! Bones and IK chains, and their repairs.

use troupe_protocol::pack::{Bone, Ik, IkLink, Mesh, NONE, ParentKey, Rig, SkinJoint, Span};

use super::OUT_OF_RANGE;
use super::cycles::closing_edges;
use crate::error::Fault;
use crate::limits;
use crate::numbers::{INVALID, zero_non_finite, zero_wild};
use crate::warnings::{Warnings, numbered};

const CYCLE: &str = "cycles among bones were broken";
const APPENDS: u32 = Bone::APPEND_ROTATION | Bone::APPEND_TRANSLATION;

/// A field in which a bone names another, and what messages call that field of a bone.
type Link = (fn(&mut Bone) -> &mut u32, fn(String) -> String);

const LINKS: [Link; 2] = [
    (|it| &mut it.parent, |bone| format!("the parent of {bone}")),
    (
        |it| &mut it.append_source,
        |bone| format!("the append of {bone}"),
    ),
];

#[derive(Default)]
pub(super) struct Skeleton {
    pub bones: Vec<Bone>,
    pub iks: Vec<Ik>,
    pub parent_keys: Vec<ParentKey>,
    ik_links: Vec<IkLink>,
}

impl Skeleton {
    pub fn add_ik(&mut self, ik: Ik, links: Vec<IkLink>) -> Result<(), Fault> {
        let links = Span::append(&mut self.ik_links, links);
        self.iks.push(Ik { links, ..ik });
        limits::IK_LINKS.check(self.ik_links.len() as u64).map(drop)
    }

    /// `text` holds the names of the bones.
    pub fn pack(mut self, text: &[u8], rig: &mut Rig, mesh: &mut Mesh, warnings: &mut Warnings) {
        self.repair_bones(text, warnings);
        for link in LINKS {
            self.break_cycles(link, text, warnings);
        }
        for bone in &mut self.bones {
            if bone.append_source == NONE {
                bone.flags &= !(APPENDS | Bone::APPEND_LOCAL);
            }
        }
        self.pack_iks(text, rig, warnings);
        let skin_joint = |(bone, &Bone { position, .. }): (u32, &Bone)| SkinJoint {
            bone,
            inverse_bind: [
                [1.0, 0.0, 0.0, -position[0]],
                [0.0, 1.0, 0.0, -position[1]],
                [0.0, 0.0, 1.0, -position[2]],
            ],
        };
        mesh.skin_joints = (0..).zip(&self.bones).map(skin_joint).collect();
        (rig.bones, rig.parent_keys) = (self.bones.into(), self.parent_keys.into());
    }

    fn label(&self, bone: usize, text: &[u8]) -> String {
        format!("bone {}", numbered(bone, self.bones[bone].name.text(text)))
    }

    fn repair_bones(&mut self, text: &[u8], warnings: &mut Warnings) {
        for index in 0..self.bones.len() {
            let mut bone = self.bones[index];
            if zero_wild(&mut bone.position)
                | zero_wild(&mut bone.append_ratio)
                | zero_wild(&mut bone.fixed_axis)
            {
                warnings.add(INVALID, || self.label(index, text));
            }
            for (field, called) in LINKS {
                let link = field(&mut bone);
                if *link != NONE && *link as usize >= self.bones.len() {
                    *link = NONE;
                    warnings.add(OUT_OF_RANGE, || called(self.label(index, text)));
                }
            }
            self.bones[index] = bone;
        }
    }

    fn break_cycles(&mut self, (link, called): Link, text: &[u8], warnings: &mut Warnings) {
        let links: Vec<u32> = self.bones.iter_mut().map(|bone| *link(bone)).collect();
        let edge = |bone: usize, n| (n == 0 && links[bone] != NONE).then_some(links[bone] as usize);
        for (bone, _) in closing_edges(links.len(), edge) {
            *link(&mut self.bones[bone]) = NONE;
            warnings.add(CYCLE, || called(self.label(bone, text)));
        }
    }

    fn pack_iks(&self, text: &[u8], rig: &mut Rig, warnings: &mut Warnings) {
        let (mut iks, mut all_links) = (Vec::new(), Vec::new());
        let known = |bone: u32| (bone as usize) < self.bones.len();
        for mut ik in self.iks.iter().copied() {
            let mut links = ik.links.of(&self.ik_links).to_vec();
            let goal = || self.label(ik.bone as usize, text);
            let chain = || format!("the IK of {}", goal());
            if !known(ik.effector) {
                warnings.add(OUT_OF_RANGE, chain);
                continue;
            }
            if links.extract_if(.., |link| !known(link.bone)).count() > 0 {
                warnings.add(OUT_OF_RANGE, || format!("the IK links of {}", goal()));
            }
            let mut invalid = zero_non_finite(&mut ik.unit_angle);
            for link in &mut links {
                invalid |= zero_non_finite(&mut link.min) | zero_non_finite(&mut link.max);
                for (min, max) in link.min.iter_mut().zip(&mut link.max) {
                    (*min, *max) = (min.min(*max), min.max(*max));
                }
            }
            if invalid {
                warnings.add(INVALID, chain);
            }
            ik.links = Span::append(&mut all_links, links);
            iks.push(ik);
        }
        rig.iks = iks.into();
        rig.ik_links = all_links.into();
    }
}
