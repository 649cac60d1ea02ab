//! Turns keyed morph weights into pose channels and bone offsets.

use troupe_protocol::pack::{MaterialValues, Morph, Rig};

use crate::math::{Transform, Vec3, power, unit};

type Values = [f32; MaterialValues::CHANNELS];

/// What the morphs make of some rest values: rest·`factors` + `terms`.
#[derive(Clone, Copy)]
struct Change {
    factors: Values,
    terms: Values,
}

impl Change {
    const NONE: Self = Self {
        factors: [1.0; MaterialValues::CHANNELS],
        terms: [0.0; MaterialValues::CHANNELS],
    };
}

/// The morphs of a rig that do more than move vertices.
pub(crate) struct Morphs {
    groups: Vec<usize>,
    flips: Vec<usize>,
    of_bones: Vec<usize>,
    of_materials: Vec<usize>,
    /// The bones that some morph moves, and room for the offset of every bone.
    morphed_bones: Vec<usize>,
    offsets: Vec<Transform>,
    changes: Vec<Change>,
}

fn is_flip(morph: &Morph) -> bool {
    morph.flip != 0 && morph.members.len > 0
}

fn is_group(morph: &Morph) -> bool {
    morph.flip == 0 && morph.members.len > 0
}

impl Morphs {
    pub fn new(rig: &Rig) -> Self {
        let those = |holds: fn(&Morph) -> bool| {
            let all = 0..rig.morphs.len();
            all.filter(|&morph| holds(&rig.morphs[morph])).collect()
        };
        let mut morphed_bones: Vec<_> = rig.bone_offsets.iter().map(|o| o.bone as usize).collect();
        morphed_bones.sort_unstable();
        morphed_bones.dedup();
        Self {
            groups: those(is_group),
            flips: those(is_flip),
            of_bones: those(|morph| morph.bone_offsets.len > 0),
            of_materials: those(|morph| morph.material_offsets.len > 0),
            morphed_bones,
            offsets: vec![Transform::REST; rig.bones.len()],
            changes: vec![Change::NONE; rig.animated_materials.len()],
        }
    }

    /// Passes the weights of groups and flips on to their members.
    ///
    /// A group may drive a flip and a flip a group, but neither one of its own kind.
    pub fn spread(&self, rig: &Rig, weights: &mut [f32]) {
        if !self.flips.is_empty() {
            self.spread_groups(rig, weights, is_flip);
        }
        for &flip in &self.flips {
            let members = rig.morphs[flip].members.of(&rig.morph_members);
            if weights[flip] > 0.0 {
                let place = ((members.len() + 1) as f32 * weights[flip]) as usize;
                let member = members[place.clamp(1, members.len()) - 1];
                if !is_flip(&rig.morphs[member.morph as usize]) {
                    weights[member.morph as usize] = member.ratio;
                }
            }
        }
        self.spread_groups(rig, weights, |member| member.members.len == 0);
    }

    fn spread_groups(&self, rig: &Rig, weights: &mut [f32], onto: impl Fn(&Morph) -> bool) {
        for &group in &self.groups {
            let weight = weights[group];
            if weight == 0.0 {
                continue;
            }
            for member in rig.morphs[group].members.of(&rig.morph_members) {
                if onto(&rig.morphs[member.morph as usize]) {
                    weights[member.morph as usize] += weight * member.ratio;
                }
            }
        }
    }

    pub fn move_bones(&mut self, rig: &Rig, weights: &[f32], bones: &mut [Transform]) {
        let mut moved = false;
        for (morph, weight) in active(&self.of_bones, rig, weights) {
            moved = true;
            for offset in morph.bone_offsets.of(&rig.bone_offsets) {
                let sum = &mut self.offsets[offset.bone as usize];
                sum.translation = sum.translation + Vec3::from(offset.translation) * weight;
                let remaining = sum.rotation.conjugate() * unit(offset.rotation);
                sum.rotation = (sum.rotation * power(remaining, weight)).normalize();
            }
        }
        if !moved {
            return;
        }
        for &bone in &self.morphed_bones {
            let offset = std::mem::replace(&mut self.offsets[bone], Transform::REST);
            bones[bone].rotation = offset.rotation * bones[bone].rotation;
            bones[bone].translation = bones[bone].translation + offset.translation;
        }
    }

    /// `channels` come with the values that the morphs start from.
    pub fn tint_materials(&mut self, rig: &Rig, weights: &[f32], channels: &mut [f32]) {
        if active(&self.of_materials, rig, weights).next().is_none() {
            return;
        }
        // Offsets of every material are gathered once, or the work would grow as their product.
        let mut of_all = Change::NONE;
        self.changes.fill(Change::NONE);
        for (morph, weight) in active(&self.of_materials, rig, weights) {
            for offset in morph.material_offsets.of(&rig.material_offsets) {
                let values: &Values = bytemuck::cast_ref(&offset.values);
                let changes = if offset.materials.len as usize == self.changes.len() {
                    std::slice::from_mut(&mut of_all)
                } else {
                    &mut self.changes[offset.materials.range()]
                };
                for change in changes {
                    if offset.multiply != 0 {
                        for (factor, value) in change.factors.iter_mut().zip(values) {
                            *factor *= 1.0 + (value - 1.0) * weight;
                        }
                    } else {
                        for (term, value) in change.terms.iter_mut().zip(values) {
                            *term += value * weight;
                        }
                    }
                }
            }
        }
        let materials: &mut [Values] = channels.as_chunks_mut().0;
        for (values, own) in materials.iter_mut().zip(&self.changes) {
            for (at, value) in values.iter_mut().enumerate() {
                let factor = own.factors[at] * of_all.factors[at];
                *value = *value * factor + (own.terms[at] + of_all.terms[at]);
            }
        }
    }
}

fn active<'a>(
    morphs: &'a [usize],
    rig: &'a Rig,
    weights: &'a [f32],
) -> impl Iterator<Item = (&'a Morph, f32)> {
    let used = morphs.iter().filter(|&&morph| weights[morph] != 0.0);
    used.map(|&morph| (&rig.morphs[morph], weights[morph]))
}
