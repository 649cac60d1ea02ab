//! Repairs morphs, and splits them between the rig and the mesh.

use troupe_protocol::PoseShape;
use troupe_protocol::pack::{
    BoneOffset, Impulse, Material, MaterialOffset, Mesh, Morph, MorphMember, MorphTarget, NONE,
    Rig, Span, TargetOffset,
};

use super::OUT_OF_RANGE;
use super::cycles::closing_edges;
use crate::numbers::{INVALID, repair_rotation, zero_wild};
use crate::warnings::{Warnings, numbered};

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
    fn label(&self, index: usize, text: &[u8]) -> String {
        format!("morph {}", numbered(index, self.name.text(text)))
    }

    fn members(&self) -> &[MorphMember] {
        match &self.offsets {
            Offsets::Group(members) | Offsets::Flip(members) => members,
            _ => &[],
        }
    }
}

/// How many a model has of each thing that a morph may change.
#[derive(Clone, Copy)]
pub(super) struct Counts {
    pub vertices: usize,
    pub materials: usize,
    pub bones: usize,
    pub bodies: usize,
}

/// What was wrong with the offsets of one morph.
#[derive(Default)]
struct Damage {
    out_of_range: bool,
    invalid: bool,
}

fn keep_in_range<T>(
    offsets: &mut Vec<T>,
    in_range: impl Fn(&T) -> bool,
    repair_floats: impl Fn(&mut T) -> bool,
) -> Damage {
    let mut damage = Damage::default();
    offsets.retain_mut(|offset| {
        damage.invalid |= repair_floats(offset);
        damage.out_of_range |= !in_range(offset);
        in_range(offset)
    });
    damage
}

/// `text` holds the names of the morphs.
pub(super) fn repair(
    morphs: &mut [DraftMorph],
    counts: Counts,
    text: &[u8],
    warnings: &mut Warnings,
) {
    repair_offsets(morphs, counts, text, warnings);
    untangle_members(morphs, text, warnings);
}

/// The morphs must have been repaired.
pub(super) fn pack(
    drafts: Vec<DraftMorph>,
    materials: &mut [Material],
    rig: &mut Rig,
    mesh: &mut Mesh,
) {
    let slots = animate_materials(&drafts, materials, rig);
    let all_materials = Span {
        start: 0,
        len: rig.animated_materials.len() as u32,
    };
    let vertex_offsets = drafts.iter().map(|morph| match &morph.offsets {
        Offsets::Vertex(_, offsets) => offsets.len(),
        _ => 0,
    });
    let mut target_offsets = Vec::with_capacity(vertex_offsets.sum());
    let (mut morphs, mut targets) = (Vec::new(), Vec::new());
    let (mut members, mut bone_offsets) = (Vec::new(), Vec::new());
    let (mut material_offsets, mut impulses) = (Vec::new(), Vec::new());
    for DraftMorph { name, offsets } in drafts {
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
                    offset.materials = slot.map_or(all_materials, |&start| Span { start, len: 1 });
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

fn repair_offsets(morphs: &mut [DraftMorph], counts: Counts, text: &[u8], warnings: &mut Warnings) {
    let count = morphs.len();
    for (index, morph) in morphs.iter_mut().enumerate() {
        let damage = match &mut morph.offsets {
            Offsets::Group(members) | Offsets::Flip(members) => keep_in_range(
                members,
                |member| (member.morph as usize) < count,
                |member| zero_wild(&mut member.ratio),
            ),
            Offsets::Vertex(_, offsets) => keep_in_range(
                offsets,
                |offset| (offset.vertex as usize) < counts.vertices,
                |offset| zero_wild(&mut offset.offset),
            ),
            Offsets::Bone(offsets) => keep_in_range(
                offsets,
                |offset| (offset.bone as usize) < counts.bones,
                |offset| zero_wild(&mut offset.translation) | repair_rotation(&mut offset.rotation),
            ),
            Offsets::Material(offsets) => keep_in_range(
                offsets,
                |offset| {
                    let material = offset.materials.start;
                    material == NONE || (material as usize) < counts.materials
                },
                |offset| zero_wild(&mut offset.values),
            ),
            Offsets::Impulse(impulses) => keep_in_range(
                impulses,
                |impulse| (impulse.body as usize) < counts.bodies,
                |impulse| zero_wild(&mut impulse.linear) | zero_wild(&mut impulse.angular),
            ),
            Offsets::Inert => Damage::default(),
        };
        let label = || morph.label(index, text);
        if damage.out_of_range {
            warnings.add(OUT_OF_RANGE, || format!("offsets of {}", label()));
        }
        if damage.invalid {
            warnings.add(INVALID, label);
        }
    }
}

fn untangle_members(morphs: &mut [DraftMorph], text: &[u8], warnings: &mut Warnings) {
    let edge = |morph: usize, n| Some(morphs[morph].members().get::<usize>(n)?.morph as usize);
    for (index, n) in closing_edges(morphs.len(), edge) {
        let morph = &mut morphs[index];
        if let Offsets::Group(members) | Offsets::Flip(members) = &mut morph.offsets {
            members[n].morph = NONE;
        }
        warnings.add(CYCLE, || morph.label(index, text));
    }
    let is_group = |morph: &DraftMorph| matches!(morph.offsets, Offsets::Group(_));
    let groups: Vec<bool> = morphs.iter().map(is_group).collect();
    for (index, morph) in morphs.iter_mut().enumerate() {
        if let Offsets::Group(members) | Offsets::Flip(members) = &mut morph.offsets {
            members.retain(|member| member.morph != NONE);
            let nested = |member: &mut MorphMember| groups[index] && groups[member.morph as usize];
            if members.extract_if(.., nested).count() > 0 {
                warnings.add(NESTED, || morph.label(index, text));
            }
        }
    }
}

/// Gives pose channels to the materials that morphs change. Returns each material's place
/// among those.
fn animate_materials(morphs: &[DraftMorph], materials: &mut [Material], rig: &mut Rig) -> Vec<u32> {
    let (mut changed, mut all_change) = (vec![false; materials.len()], false);
    for morph in morphs {
        if let Offsets::Material(offsets) = &morph.offsets {
            for offset in offsets {
                let one = changed.get_mut(offset.materials.start as usize);
                *one.unwrap_or(&mut all_change) = true;
            }
        }
    }
    let (mut animated, mut slots) = (Vec::new(), Vec::new());
    for (material, changed) in materials.iter_mut().zip(changed) {
        slots.push(animated.len() as u32);
        if changed || all_change {
            material.first_channel =
                PoseShape::material_channel(morphs.len(), animated.len()) as u32;
            animated.push(material.values);
        }
    }
    rig.animated_materials = animated.into();
    slots
}
