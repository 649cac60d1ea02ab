//! A rig and its curves as one array of quads, which `animate.wgsl` reads.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use troupe_protocol::BoneMatrix;
use troupe_protocol::pack::{Array, Clip, NONE, Span, Spline};

use super::cpu_animator::CpuAnimator;
use crate::assets::prepared::PreparedModel;
use crate::assets::surface::OutlineUnits;

type Quad = [u32; 4];

/// `TILE` in `animate.wgsl`.
const TILE: u32 = 85;

/// Where the parts of the table start, in quads, and how long they are. The clips' lengths and
/// their keys come before all these.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct TableLayout {
    nodes_at: u32,
    nodes: u32,
    joints_at: u32,
    joints: u32,
    /// The floats of a record that come from channels.
    values_at: u32,
    values: u32,
    surfaces_at: u32,
    surfaces: u32,
    tracks_at: u32,
    tracks_per_clip: u32,
    record: u32,
}

impl TableLayout {
    /// The scratch memory that one member needs. A rig that fits one tile needs none.
    pub fn scratch_bytes(&self) -> u64 {
        u64::from(self.nodes > TILE) * u64::from(self.nodes) * size_of::<BoneMatrix>() as u64
    }
}

#[derive(Debug)]
pub(super) struct Table {
    pub table_layout: TableLayout,
    pub quads: Array<Quad>,
}

impl Table {
    pub fn new(model: &PreparedModel, animator: &CpuAnimator, lengths: &[f32]) -> Self {
        let bones = needed_bones(model, animator);
        let (nodes, joints) = skeleton(model, animator, &bones);
        // Which of the animator's slots each track of a clip plays.
        let mut slots = Vec::from_iter(bones.iter().flat_map(|bone| 3 * bone..3 * bone + 3));
        let values = Vec::from_iter(
            model
                .sent_channels
                .iter()
                .cloned()
                .flatten()
                .map(|channel| {
                    let rest = animator.rest.channels().get(channel);
                    let slot = 3 * animator.nodes.len() + channel;
                    let mut track = NONE;
                    if rest.is_some() && animator.splines.iter().any(|clip| clip[slot].is_some()) {
                        track = slots.len() as u32;
                        slots.push(slot);
                    }
                    [rest.map_or(0, |rest| rest.to_bits()), track, 0, 0]
                }),
        );
        let surfaces = Vec::from_iter(model.surfaces.iter().map(|surface| {
            [
                surface.animated.unwrap_or(0),
                surface.uses_alpha().into(),
                (surface.outline_units() == OutlineUnits::World).into(),
                surface.material.values.edge_size.to_bits(),
            ]
        }));

        let mut words = Vec::from_iter(lengths.iter().map(|length| length.to_bits()));
        let (mut tracks, mut timings) = (Vec::new(), HashMap::new());
        for (clip, splines) in animator.clips.iter().zip(&animator.splines) {
            let mut add = |spline| add_track(&mut words, &mut timings, clip, spline);
            tracks.extend((slots.iter()).map(|&slot| splines[slot].map_or([0; 4], &mut add)));
        }
        words.resize(words.len().next_multiple_of(4), 0);
        let mut quads: Vec<Quad> = words.as_chunks().0.to_vec();
        let mut add = |part: &[Quad]| {
            quads.extend_from_slice(part);
            (quads.len() - part.len()) as u32
        };
        let table_layout = TableLayout {
            nodes_at: add(&nodes),
            nodes: bones.len() as u32,
            joints_at: add(&joints),
            joints: model.joints.len() as u32,
            values_at: add(&values),
            values: values.len() as u32,
            surfaces_at: add(&surfaces),
            surfaces: surfaces.len() as u32,
            tracks_at: add(&tracks),
            tracks_per_clip: slots.len() as u32,
            record: model.record.len,
        };
        Self {
            table_layout,
            quads: quads.into(),
        }
    }
}

/// The bones that carry a joint, and their ancestors, parents first.
fn needed_bones(model: &PreparedModel, animator: &CpuAnimator) -> Vec<usize> {
    let mut needed = vec![false; animator.nodes.len()];
    for joint in model.joints.iter() {
        let mut bone = joint.bone;
        while bone != NONE && !std::mem::replace(&mut needed[bone as usize], true) {
            bone = animator.rig.bones[bone as usize].parent;
        }
    }
    let descent = animator.descent.iter().map(|&bone| bone as usize);
    descent.filter(|&bone| needed[bone]).collect()
}

/// Four quads for each node, and four for each joint, in the order of their nodes.
fn skeleton(
    model: &PreparedModel,
    animator: &CpuAnimator,
    bones: &[usize],
) -> (Vec<Quad>, Vec<Quad>) {
    let mut places = vec![NONE; animator.nodes.len()];
    (0..).zip(bones).for_each(|(at, &bone)| places[bone] = at);
    let mut carried = vec![Vec::new(); animator.nodes.len()];
    for (index, joint) in (0..).zip(model.joints.iter()) {
        carried[joint.bone as usize].push((index, joint.inverse_bind));
    }
    let (mut nodes, mut joints) = (Vec::new(), Vec::<Quad>::new());
    for &bone in bones {
        let first = joints.len() as u32 / 4;
        for &(index, inverse_bind) in &carried[bone] {
            joints.extend(inverse_bind.map(|row| row.map(f32::to_bits)));
            joints.push([index, 0, 0, 0]);
        }
        let parent = places.get(animator.rig.bones[bone].parent as usize);
        nodes.push([*parent.unwrap_or(&NONE), first, joints.len() as u32 / 4, 0]);
        let (rest, padded) = (&animator.nodes[bone], |[x, y, z]: [f32; 3]| [x, y, z, 0.0]);
        let parts = [padded(rest.translation), rest.rotation, padded(rest.scale)];
        nodes.extend(parts.map(|part| part.map(f32::to_bits)));
    }
    (nodes, joints)
}

/// A component that never leaves its usual value gets no curve: most of a hinge's, for one.
/// Tracks with the same frames share them, so that their searches read the same memory.
fn add_track<'a>(
    words: &mut Vec<u32>,
    timings: &mut HashMap<&'a [u32], u32>,
    clip: &'a Clip,
    spline: &Spline,
) -> Quad {
    let usual = match spline.property {
        Spline::ROTATION => [0.0, 0.0, 0.0, 1.0],
        Spline::SCALE => [1.0; 4],
        _ => [0.0; 4],
    };
    let width = spline.width();
    let rows = || spline.values.of(&clip.spline_values).chunks_exact(width);
    let is_slope = |row: usize| spline.interpolation == Spline::CUBIC && row % 3 != 1;
    let curves = Vec::from_iter((0..width).filter(|&part| {
        let usual = |row| if is_slope(row) { 0.0 } else { usual[part] };
        (rows().enumerate()).any(|(at, row)| row[part] != usual(at))
    }));
    let frames = bytemuck::cast_slice(spline.frames.of(&clip.spline_frames));
    let frames_at = *timings
        .entry(frames)
        .or_insert_with(|| Span::append(words, frames.iter().copied()).start);
    // A row of several curves fills a quad. One read then fetches it, which is quicker than four.
    let stored = if curves.len() > 1 {
        &[0, 1, 2, 3]
    } else {
        &curves[..]
    };
    words.resize(words.len().next_multiple_of(stored.len().max(1)), 0);
    let values_at = words.len() as u32;
    let bits = |row: &[f32], part: usize| row.get(part).map_or(0, |value| value.to_bits());
    words.extend(rows().flat_map(|row| stored.iter().map(move |&part| bits(row, part))));
    let mask: u32 = curves.iter().map(|part| 1 << part).sum();
    let form = mask | spline.interpolation << 4;
    [frames_at, spline.frames.len, values_at, form]
}
