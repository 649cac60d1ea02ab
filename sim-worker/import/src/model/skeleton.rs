//! Repairs of bones and IK chains.

use troupe_protocol::pack::{Bone, Mesh, NONE, Rig, SkinJoint, Span};

use super::cycles::closing_edges;
use super::{Draft, OUT_OF_RANGE};
use crate::numbers::{INVALID, zero_non_finite, zero_wild};
use crate::warnings::{Warnings, item};

const CYCLE: &str = "cycles among bones were broken";
const APPENDS: u32 = Bone::APPEND_ROTATION | Bone::APPEND_TRANSLATION;

impl Draft {
    pub(super) fn pack_skeleton(
        &mut self,
        rig: &mut Rig,
        mesh: &mut Mesh,
        warnings: &mut Warnings,
    ) {
        self.mend_bones(warnings);
        self.break_cycles("parent", |bone| &mut bone.parent, warnings);
        self.break_cycles("append", |bone| &mut bone.append_source, warnings);
        for bone in &mut self.bones {
            if bone.append_source == NONE {
                bone.flags &= !(APPENDS | Bone::APPEND_LOCAL);
            }
        }
        self.pack_iks(rig, warnings);
        let skin_joint = |(bone, &Bone { position, .. }): (u32, &Bone)| SkinJoint {
            bone,
            inverse_bind: [
                [1.0, 0.0, 0.0, -position[0]],
                [0.0, 1.0, 0.0, -position[1]],
                [0.0, 0.0, 1.0, -position[2]],
            ],
        };
        mesh.skin_joints = (0..).zip(&self.bones).map(skin_joint).collect();
    }

    fn bone_label(&self, part: &str, index: usize) -> String {
        let name = self.bones[index].name.text(&self.text);
        format!("the {part} of {}", item("bone", index, name))
    }

    fn mend_bones(&mut self, warnings: &mut Warnings) {
        for index in 0..self.bones.len() {
            let mut bone = self.bones[index];
            if zero_wild(&mut bone.position)
                | zero_wild(&mut bone.append_ratio)
                | zero_wild(&mut bone.fixed_axis)
            {
                warnings.add(INVALID, || item("bone", index, bone.name.text(&self.text)));
            }
            for (part, link) in [
                ("parent", &mut bone.parent),
                ("append", &mut bone.append_source),
            ] {
                if *link != NONE && *link as usize >= self.bones.len() {
                    *link = NONE;
                    warnings.add(OUT_OF_RANGE, || self.bone_label(part, index));
                }
            }
            self.bones[index] = bone;
        }
    }

    fn break_cycles(
        &mut self,
        part: &str,
        link: fn(&mut Bone) -> &mut u32,
        warnings: &mut Warnings,
    ) {
        let links: Vec<u32> = self.bones.iter_mut().map(|bone| *link(bone)).collect();
        let edge = |bone: usize, n| (n == 0 && links[bone] != NONE).then_some(links[bone] as usize);
        for (bone, _) in closing_edges(links.len(), edge) {
            *link(&mut self.bones[bone]) = NONE;
            warnings.add(CYCLE, || self.bone_label(part, bone));
        }
    }

    fn pack_iks(&self, rig: &mut Rig, warnings: &mut Warnings) {
        let (mut iks, mut all_links) = (Vec::new(), Vec::new());
        let known = |bone: u32| (bone as usize) < self.bones.len();
        for mut ik in self.iks.iter().copied() {
            let mut links = ik.links.of(&self.ik_links).to_vec();
            let subject = |part| self.bone_label(part, ik.bone as usize);
            if !known(ik.effector) {
                warnings.add(OUT_OF_RANGE, || subject("IK"));
                continue;
            }
            if links.extract_if(.., |link| !known(link.bone)).count() > 0 {
                warnings.add(OUT_OF_RANGE, || subject("IK links"));
            }
            let mut invalid = zero_non_finite(&mut ik.unit_angle);
            for link in &mut links {
                invalid |= zero_non_finite(&mut link.min) | zero_non_finite(&mut link.max);
                for (min, max) in link.min.iter_mut().zip(&mut link.max) {
                    (*min, *max) = (min.min(*max), min.max(*max));
                }
            }
            if invalid {
                warnings.add(INVALID, || subject("IK"));
            }
            ik.links = Span::append(&mut all_links, links);
            iks.push(ik);
        }
        rig.iks = iks.into();
        rig.ik_links = all_links.into();
    }
}
