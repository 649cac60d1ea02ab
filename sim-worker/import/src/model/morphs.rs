//! Repairs morphs, and splits them between the rig and the mesh.

use troupe_protocol::PoseShape;
use troupe_protocol::pack::{
    BoneOffset, Impulse, MaterialOffset, Mesh, Morph, MorphMember, MorphTarget, NONE, Rig, Span,
    TargetOffset,
};

use super::cycles::closing_edges;
use super::{Draft, OUT_OF_RANGE};
use crate::numbers::{INVALID, mend_rotation, zero_wild};
use crate::warnings::{Warnings, item};

const CYCLE: &str = "cycles among morphs were broken";
const NESTED: &str = "groups inside group morphs were left out, as in MikuMikuDance";

pub(super) struct DraftMorph {
    pub name: Span,
    pub offsets: Offsets,
}

pub(super) enum Offsets {
    Group(Vec<MorphMember>),
    Flip(Vec<MorphMember>),
    /// Of one of [`MorphTarget`]'s attributes.
    Vertex(u32, Vec<TargetOffset>),
    Bone(Vec<BoneOffset>),
    /// `materials.start` is one material, or [`NONE`] for all.
    Material(Vec<MaterialOffset>),
    /// Their `morph` is yet to be set.
    Impulse(Vec<Impulse>),
    /// It changes nothing that is simulated or drawn.
    Inert,
}

impl DraftMorph {
    fn members(&self) -> &[MorphMember] {
        match &self.offsets {
            Offsets::Group(members) | Offsets::Flip(members) => members,
            _ => &[],
        }
    }
}

/// What was wrong with the offsets of one morph.
#[derive(Default)]
struct Damage {
    out_of_range: bool,
    invalid: bool,
}

fn mend<T>(
    offsets: &mut Vec<T>,
    in_range: impl Fn(&T) -> bool,
    mend_floats: impl Fn(&mut T) -> bool,
) -> Damage {
    let mut damage = Damage::default();
    offsets.retain_mut(|offset| {
        damage.invalid |= mend_floats(offset);
        damage.out_of_range |= !in_range(offset);
        in_range(offset)
    });
    damage
}

impl Draft {
    pub(super) fn pack_morphs(&mut self, rig: &mut Rig, mesh: &mut Mesh, warnings: &mut Warnings) {
        self.mend_offsets(warnings);
        self.untangle_members(warnings);
        let slots = self.animate_materials(rig);
        let all_materials = Span {
            start: 0,
            len: rig.animated_materials.len() as u32,
        };
        let vertex_offsets = self.morphs.iter().map(|morph| match &morph.offsets {
            Offsets::Vertex(_, offsets) => offsets.len(),
            _ => 0,
        });
        let mut target_offsets = Vec::with_capacity(vertex_offsets.sum());
        let (mut morphs, mut targets) = (Vec::new(), Vec::new());
        let (mut members, mut bone_offsets) = (Vec::new(), Vec::new());
        let (mut material_offsets, mut impulses) = (Vec::new(), Vec::new());
        for DraftMorph { name, offsets } in std::mem::take(&mut self.morphs) {
            let mut morph = Morph {
                name,
                flip: matches!(offsets, Offsets::Flip(_)).into(),
                ..bytemuck::Zeroable::zeroed()
            };
            match offsets {
                Offsets::Group(own) | Offsets::Flip(own) => {
                    morph.members = Span::append(&mut members, own);
                }
                Offsets::Vertex(attribute, own) if !own.is_empty() => targets.push(MorphTarget {
                    channel: (PoseShape::FIRST_MORPH + morphs.len()) as u32,
                    attribute,
                    offsets: Span::append(&mut target_offsets, own),
                }),
                Offsets::Bone(own) => morph.bone_offsets = Span::append(&mut bone_offsets, own),
                Offsets::Material(mut own) => {
                    for offset in &mut own {
                        let slot = slots.get(offset.materials.start as usize);
                        offset.materials =
                            slot.map_or(all_materials, |&start| Span { start, len: 1 });
                    }
                    morph.material_offsets = Span::append(&mut material_offsets, own);
                }
                Offsets::Impulse(own) => {
                    let morph = morphs.len() as u32;
                    impulses.extend(own.into_iter().map(|it| Impulse { morph, ..it }));
                }
                Offsets::Vertex(..) | Offsets::Inert => {}
            }
            morphs.push(morph);
        }
        rig.morphs = morphs.into();
        rig.impulses = impulses.into();
        rig.morph_members = members.into();
        rig.bone_offsets = bone_offsets.into();
        rig.material_offsets = material_offsets.into();
        mesh.targets = targets.into();
        mesh.target_offsets = target_offsets.into();
    }

    fn mend_offsets(&mut self, warnings: &mut Warnings) {
        let morphs = self.morphs.len();
        for (index, morph) in self.morphs.iter_mut().enumerate() {
            let damage = match &mut morph.offsets {
                Offsets::Group(members) | Offsets::Flip(members) => mend(
                    members,
                    |member| (member.morph as usize) < morphs,
                    |member| zero_wild(&mut member.ratio),
                ),
                Offsets::Vertex(_, offsets) => mend(
                    offsets,
                    |offset| (offset.vertex as usize) < self.vertices.len(),
                    |offset| zero_wild(&mut offset.offset),
                ),
                Offsets::Bone(offsets) => mend(
                    offsets,
                    |offset| (offset.bone as usize) < self.bones.len(),
                    |offset| {
                        zero_wild(&mut offset.translation) | mend_rotation(&mut offset.rotation)
                    },
                ),
                Offsets::Material(offsets) => mend(
                    offsets,
                    |offset| {
                        let material = offset.materials.start;
                        material == NONE || (material as usize) < self.materials.len()
                    },
                    |offset| zero_wild(&mut offset.values),
                ),
                Offsets::Impulse(impulses) => mend(
                    impulses,
                    |impulse| (impulse.body as usize) < self.bodies.len(),
                    |impulse| zero_wild(&mut impulse.linear) | zero_wild(&mut impulse.angular),
                ),
                Offsets::Inert => Damage::default(),
            };
            let label = || item("morph", index, morph.name.text(&self.text));
            if damage.out_of_range {
                warnings.add(OUT_OF_RANGE, || format!("offsets of {}", label()));
            }
            if damage.invalid {
                warnings.add(INVALID, label);
            }
        }
    }

    fn untangle_members(&mut self, warnings: &mut Warnings) {
        let edge =
            |morph: usize, n| Some(self.morphs[morph].members().get::<usize>(n)?.morph as usize);
        for (index, n) in closing_edges(self.morphs.len(), edge) {
            let morph = &mut self.morphs[index];
            if let Offsets::Group(members) | Offsets::Flip(members) = &mut morph.offsets {
                members[n].morph = NONE;
            }
            warnings.add(CYCLE, || item("morph", index, morph.name.text(&self.text)));
        }
        let is_group = |morph: &DraftMorph| matches!(morph.offsets, Offsets::Group(_));
        let groups: Vec<bool> = self.morphs.iter().map(is_group).collect();
        for (index, morph) in self.morphs.iter_mut().enumerate() {
            if let Offsets::Group(members) | Offsets::Flip(members) = &mut morph.offsets {
                members.retain(|member| member.morph != NONE);
                let nested =
                    |member: &mut MorphMember| groups[index] && groups[member.morph as usize];
                if members.extract_if(.., nested).count() > 0 {
                    warnings.add(NESTED, || item("morph", index, morph.name.text(&self.text)));
                }
            }
        }
    }

    /// Gives pose channels to the materials that morphs change. Returns each material's place
    /// among those.
    fn animate_materials(&mut self, rig: &mut Rig) -> Vec<u32> {
        let (mut changed, mut all_change) = (vec![false; self.materials.len()], false);
        for morph in &self.morphs {
            if let Offsets::Material(offsets) = &morph.offsets {
                for offset in offsets {
                    let one = changed.get_mut(offset.materials.start as usize);
                    *one.unwrap_or(&mut all_change) = true;
                }
            }
        }
        let (mut animated, mut slots) = (Vec::new(), Vec::new());
        for (material, changed) in self.materials.iter_mut().zip(changed) {
            slots.push(animated.len() as u32);
            if changed || all_change {
                material.first_channel =
                    PoseShape::material_channel(self.morphs.len(), animated.len()) as u32;
                animated.push(material.values);
            }
        }
        rig.animated_materials = animated.into();
        slots
    }
}
