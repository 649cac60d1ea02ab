//! Mixes the layers of a plan into one set of keyed values.

use std::collections::BTreeMap;

use troupe_lanes::{InstructionSet, Real};
use troupe_protocol::pack::{Clip, Node, Rig, SwitchKey};
use troupe_protocol::{Layer, Plan};

use crate::binding::{Binder, Binding, BoundTrack, untouched};
use crate::bone_tracks::{SampleBones, TrackGroup};
use crate::curve::{Segment, passed};
use crate::human::Human;
use crate::math::{Transform, lerp, mix_rotations};
use crate::splines::BoundSplines;

/// What the keys say at one moment, before morphs, append and IK.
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
        }
    }

    fn reset(&mut self) {
        self.bones.fill(Transform::REST);
        self.physics_off.fill(false);
        self.morphs.fill(0.0);
        self.chains.fill(1.0);
        self.visibility = 1.0;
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

    fn mix(&mut self, other: &Self, weight: f32) {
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

/// A clip, bound to the rig. The layers that play it share it.
struct Source {
    clip: Clip,
    length: f64,
    bones: Vec<TrackGroup>,
    /// Each with the number of keys that it had passed when last sampled.
    morphs: Vec<(BoundTrack, usize)>,
    chains: Vec<BoundTrack>,
    splines: BoundSplines,
}

impl Source {
    fn new(rig: &Rig, clip: &Clip, binding: Binding) -> Self {
        Self {
            clip: clip.clone(),
            length: clip.length(),
            bones: TrackGroup::all(&binding.bones, &clip.bone_keys),
            morphs: binding.morphs.iter().map(|&track| (track, 0)).collect(),
            chains: binding.chains,
            splines: BoundSplines::new(rig, clip),
        }
    }

    fn lay_over(&mut self, keyed: &mut Keyed, frame: f32, weight: f32, set: InstructionSet) {
        set.run(SampleBones {
            groups: &mut self.bones,
            keys: &self.clip.bone_keys,
            frame,
            weight,
            keyed,
        });
        let sample = |(track, cursor): &mut (BoundTrack, usize)| {
            let keys = track.keys.of(&self.clip.morph_keys);
            *cursor = passed(keys, frame, *cursor);
            let segment @ Segment { from, to } = Segment::after(keys, *cursor);
            lerp(from.weight, to.weight, segment.progress(frame))
        };
        // Several of MMD's morphs may stand for one expression.
        for tracks in self.morphs.chunk_by_mut(|a, b| a.0.target == b.0.target) {
            let morph = &mut keyed.morphs[tracks[0].0.target as usize];
            mix_value(morph, tracks.iter_mut().map(sample).sum(), weight);
        }
        for track in &self.chains {
            let on = switch_at(track.keys.of(&self.clip.ik_keys), frame);
            mix_value(&mut keyed.chains[track.target as usize], on, weight);
        }
        if !untouched(&self.clip.visibility_keys) {
            let visible = switch_at(&self.clip.visibility_keys, frame);
            mix_value(&mut keyed.visibility, visible, weight);
        }
    }
}

/// 1 or 0. A switch is on until its first key.
fn switch_at(keys: &[SwitchKey], frame: f32) -> f32 {
    let last = keys[..passed(keys, frame, 0)].last();
    f32::from(last.is_none_or(|key| key.on != 0))
}

/// From 0 to 1 over `length`, or at once if it has none.
fn ramp(elapsed: f64, length: f64) -> f64 {
    if elapsed >= length.max(0.0) {
        1.0
    } else if elapsed > 0.0 {
        elapsed / length
    } else {
        0.0
    }
}

fn weight_at(layer: &Layer, frame: f64) -> f32 {
    let risen = ramp(frame - layer.start, layer.fade_in);
    let fallen = layer
        .end
        .map_or(0.0, |end| ramp(frame - end, layer.fade_out));
    layer.weight.within(0.0, 1.0) * (risen * (1.0 - fallen)) as f32
}

/// A frame by which a layer is sure to have stopped changing.
fn last_change(layer: &Layer, length: f64) -> f64 {
    let frame = match layer.end {
        Some(end) => end + layer.fade_out.max(0.0),
        None if layer.repeat && length > 0.0 => f64::INFINITY,
        None => layer.start + length.max(layer.fade_in).max(0.0),
    };
    // A frame more, so that rounding cannot leave it just short of its end.
    frame + 1.0
}

/// Layers, bottom first, each with the index of its source.
type Stack = Vec<(Layer, usize)>;

pub(crate) struct Mixer {
    set: InstructionSet,
    pub human: Human,
    sources: Vec<Source>,
    layers: Stack,
    outgoing: Stack,
    fade_start: u64,
    fade_ticks: u32,
    faded: Keyed,
    last_change: f64,
}

impl Mixer {
    /// A layer whose clip is missing plays nothing.
    pub fn new(rig: &Rig, plan: &Plan, clips: &[Clip], set: InstructionSet) -> Self {
        let binder = Binder::new(rig);
        let (mut sources, mut source_of) = (Vec::new(), BTreeMap::new());
        let mut bind = |layer: &Layer| {
            let clip = clips.get(layer.clip as usize)?;
            let source = source_of.entry(layer.clip).or_insert_with(|| {
                sources.push(Source::new(rig, clip, binder.bind(clip)));
                sources.len() - 1
            });
            Some((*layer, *source))
        };
        let layers: Stack = plan.layers.iter().filter_map(&mut bind).collect();
        let outgoing: Stack = plan.outgoing.iter().filter_map(&mut bind).collect();
        let ends = layers.iter().chain(&outgoing);
        let ends = ends.map(|(layer, source)| last_change(layer, sources[*source].length));
        Self {
            set,
            human: Human::new(rig),
            last_change: ends.fold(0.0, f64::max),
            layers,
            outgoing,
            sources,
            fade_start: plan.fade_start,
            fade_ticks: plan.fade_ticks,
            faded: Keyed::rest(rig),
        }
    }

    /// Every later frame is mixed as this one is.
    pub fn last_change(&self) -> f64 {
        self.last_change
    }

    /// How far the outgoing layers have given way, from 0 to 1.
    pub fn fade_at(&self, tick: u64) -> f32 {
        ramp(tick as f64 - self.fade_start as f64, self.fade_ticks.into()) as f32
    }

    pub fn mix(&mut self, frame: f64, fade: f32, keyed: &mut Keyed) {
        let mut play = |stack: &Stack, keyed: &mut Keyed| {
            keyed.reset();
            for (layer, source) in stack {
                let (source, weight) = (&mut self.sources[*source], weight_at(layer, frame));
                let mut elapsed = frame - layer.start;
                if layer.repeat && source.length > 0.0 {
                    elapsed %= source.length;
                }
                if weight > 0.0 {
                    let frame = (elapsed as f32).at_most(f32::MAX);
                    source.lay_over(keyed, frame, weight, self.set);
                    let Source { clip, splines, .. } = source;
                    splines.lay_over(clip, &self.human, keyed, frame, weight);
                }
            }
        };
        play(&self.layers, keyed);
        if fade < 1.0 {
            play(&self.outgoing, &mut self.faded);
            keyed.mix(&self.faded, 1.0 - fade);
        }
    }
}
