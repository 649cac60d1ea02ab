//! What `animate.wgsl` does, on the CPU and straight from the packs.

use glam::{DVec4, Vec3, Vec4};
use troupe_protocol::pack::{Clip, Node, Rig, Spline, compose};
use troupe_protocol::{Pose, PoseShape};

/// A clip, its weight and its frame. The weights of a pose sum to at most 1.
pub(crate) type Sample = (usize, f32, f32);

/// Plays clips on slots: three for each bone, and then one for each of the pose's channels.
pub(crate) struct CpuAnimator<'a> {
    pub rig: &'a Rig,
    pub clips: &'a [Clip],
    pub nodes: Vec<Node>,
    pub descent: Vec<u32>,
    pub rest: Pose,
    /// The spline, if any, that each clip has for each slot.
    pub splines: Vec<Vec<Option<&'a Spline>>>,
}

impl<'a> CpuAnimator<'a> {
    pub fn new(rig: &'a Rig, clips: &'a [Clip]) -> Self {
        let shape = PoseShape::of(rig);
        let channels = 3 * shape.bones;
        let materials = channels + PoseShape::material_channel(rig.morphs.len(), 0);
        let bind = |clip: &'a Clip| {
            let mut slots = vec![None; channels + shape.channels];
            for spline in clip.splines.iter() {
                let target = spline.target as usize;
                let (slot, end) = match spline.property {
                    part @ ..=Spline::SCALE => (3 * target + part as usize, channels),
                    Spline::MORPH => (channels + PoseShape::FIRST_MORPH + target, materials),
                    Spline::MATERIAL => (materials + target, slots.len()),
                    _ => continue,
                };
                if slot < end {
                    slots[slot] = Some(spline);
                }
            }
            slots
        };
        Self {
            rig,
            clips,
            nodes: rest_nodes(rig),
            descent: rig.descent(),
            rest: Pose::rest(rig),
            splines: clips.iter().map(bind).collect(),
        }
    }

    pub fn pose(&self, samples: &[Sample]) -> Pose {
        let mut pose = self.rest.clone();
        let (bones, channels) = pose.parts_mut();
        for bone in self.descent.iter().map(|&bone| bone as usize) {
            let rest = &self.nodes[bone];
            let vector = |part: usize, rest: [f32; 3]| {
                let blended = self.blend(samples, 3 * bone + part, Vec3::from(rest).extend(0.0));
                blended.as_vec4().truncate().into()
            };
            let turn = self.blend(samples, 3 * bone + 1, rest.rotation.into());
            let local = Node {
                translation: vector(0, rest.translation),
                rotation: unit(turn).as_vec4().into(),
                scale: vector(2, rest.scale),
            };
            bones[bone] = match bones.get(self.rig.bones[bone].parent as usize) {
                Some(parent) => compose(parent, &local.matrix()),
                None => local.matrix(),
            };
        }
        for (slot, value) in (3 * self.nodes.len()..).zip(channels) {
            *value = self.blend(samples, slot, Vec4::splat(*value)).x as f32;
        }
        pose
    }

    fn blend(&self, samples: &[Sample], slot: usize, rest: Vec4) -> DVec4 {
        let turns = slot < 3 * self.nodes.len() && slot % 3 == Spline::ROTATION as usize;
        let total: f32 = samples.iter().map(|&(_, weight, _)| weight).sum();
        let rest = rest.as_dvec4();
        let mut sum = rest * f64::from(1.0 - total).max(0.0);
        for &(clip, weight, frame) in samples {
            let keyed = |spline| value_at(&self.clips[clip], spline, frame);
            let mut value = self.splines[clip][slot].map_or(rest, keyed);
            if turns {
                value = on_side_of(sum, unit(value));
            }
            sum += value * f64::from(weight);
        }
        sum
    }
}

/// Bones that are not nodes rest in the model's axes.
fn rest_nodes(rig: &Rig) -> Vec<Node> {
    if !rig.nodes.is_empty() {
        return rig.nodes.to_vec();
    }
    let position = |bone: u32| (rig.bones.get(bone as usize)).map_or([0.0; 3], |it| it.position);
    Vec::from_iter(rig.bones.iter().map(|bone| Node {
        translation: (Vec3::from(bone.position) - Vec3::from(position(bone.parent))).into(),
        rotation: [0.0, 0.0, 0.0, 1.0],
        scale: [1.0; 3],
    }))
}

fn unit(turn: DVec4) -> DVec4 {
    match turn.length_squared() > 1e-20 {
        true => turn.normalize(),
        false => DVec4::W,
    }
}

fn on_side_of(other: DVec4, turn: DVec4) -> DVec4 {
    if turn.dot(other) < 0.0 { -turn } else { turn }
}

fn value_at(clip: &Clip, spline: &Spline, frame: f32) -> DVec4 {
    let frames = spline.frames.of(&clip.spline_frames);
    let (values, width) = (spline.values.of(&clip.spline_values), spline.width());
    let row = |row: usize| {
        let mut all = [0.0; 4];
        all[..width].copy_from_slice(&values[row * width..][..width]);
        Vec4::from(all).as_dvec4()
    };
    let cubic = spline.interpolation == Spline::CUBIC;
    let value = |key: usize| row(if cubic { 3 * key + 1 } else { key });

    let next = frames.partition_point(|&key| key <= frame);
    if next == 0 || next == frames.len() || spline.interpolation == Spline::STEP {
        return value(next.saturating_sub(1));
    }
    let (a, b) = (value(next - 1), value(next));
    let span = f64::from(frames[next]) - f64::from(frames[next - 1]);
    let t = (f64::from(frame) - f64::from(frames[next - 1])) / span;
    if cubic {
        let (leaving, arriving) = (row(3 * next - 1) * span, row(3 * next) * span);
        let (square, cube) = (t * t, t * t * t);
        return a * (2.0 * cube - 3.0 * square + 1.0)
            + leaving * (cube - 2.0 * square + t)
            + b * (3.0 * square - 2.0 * cube)
            + arriving * (cube - square);
    }
    if spline.property != Spline::ROTATION {
        return a.lerp(b, t);
    }
    let (a, b) = (unit(a), on_side_of(a, unit(b)));
    match a.dot(b).min(1.0).acos() {
        ..1e-6 => a.lerp(b, t),
        angle => (a * ((1.0 - t) * angle).sin() + b * (t * angle).sin()) / angle.sin(),
    }
}
