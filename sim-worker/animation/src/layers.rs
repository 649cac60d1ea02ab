//! Mixes the layers of a plan into one set of keyed values.

use std::collections::BTreeMap;

use troupe_lanes::{InstructionSet, Real};
use troupe_protocol::pack::{Clip, Rig, SwitchKey};
use troupe_protocol::{FRAMES_PER_SECOND, Layer, Overlay, Plan, TICKS_PER_SECOND, Touch};

use crate::binding::{Binder, Binding, BoundTrack, untouched};
use crate::bone_tracks::{SampleBones, TrackGroup};
use crate::corrections::Correction;
use crate::curve::{Segment, passed};
use crate::human::Human;
use crate::keyed::{Keyed, mix_value};
use crate::laid::Laid;
use crate::math::{lerp, smooth};
use crate::splines::BoundSplines;
use crate::touches;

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

    fn lay_over(
        &mut self,
        human: &Human,
        keyed: &mut Keyed,
        frame: f32,
        weight: f32,
        set: InstructionSet,
    ) {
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
        if !self.clip.solved.is_empty() && !self.bones.is_empty() {
            for chain in &mut keyed.chains {
                mix_value(chain, 0.0, weight);
            }
            keyed.is_solved |= weight >= 0.5;
        }
        if !self.clip.simulated.is_empty() && weight >= 0.5 {
            keyed.physics_off.fill(true);
        }
        if !untouched(&self.clip.visibility_keys) {
            let visible = switch_at(&self.clip.visibility_keys, frame);
            mix_value(&mut keyed.visibility, visible, weight);
        }
        self.splines
            .lay_over(&self.clip, human, keyed, frame, weight);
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

/// Where a layer is in its own clip.
fn own_frame(layer: &Layer, length: f64, frame: f64) -> f32 {
    let mut elapsed = frame - layer.start;
    if layer.repeat && length > 0.0 {
        elapsed %= length;
    }
    (elapsed as f32).at_most(f32::MAX)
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
    overlays: Vec<(Overlay, usize)>,
    /// Each with the length of its clip.
    corrections: Vec<(Layer, f64, Correction)>,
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
        let mut bind = |number: u32| {
            let clip = clips.get(number as usize)?;
            Some(*source_of.entry(number).or_insert_with(|| {
                sources.push(Source::new(rig, clip, binder.bind(clip)));
                sources.len() - 1
            }))
        };
        let [layers, outgoing] = [&plan.layers, &plan.outgoing]
            .map(|all| Stack::from_iter(all.iter().filter_map(|it| Some((*it, bind(it.clip)?)))));
        let overlays = plan
            .overlays
            .iter()
            .filter_map(|it| Some((*it, bind(it.clip)?)))
            .collect();
        let ends = layers.iter().chain(&outgoing);
        let ends = ends.map(|(layer, source)| last_change(layer, sources[*source].length));
        let corrections = Vec::from_iter(plan.corrections.iter().filter_map(|layer| {
            let clip = clips.get(layer.clip as usize)?;
            Some((*layer, clip.length(), Correction::new(rig, clip)))
        }));
        let ends = ends.chain(corrections.iter().map(|it| last_change(&it.0, it.1)));
        Self {
            set,
            human: Human::new(rig),
            last_change: ends.fold(0.0, f64::max),
            corrections,
            layers,
            outgoing,
            overlays,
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

    /// Adds the correction layers and then the touches to a pose that has been mixed.
    pub fn correct(&mut self, frame: f64, touches: &[Touch], keyed: &mut Keyed) {
        for (layer, length, correction) in &mut self.corrections {
            let weight = weight_at(layer, frame);
            if weight > 0.0 {
                correction.add_to(keyed, own_frame(layer, *length, frame), weight, self.set);
            }
        }
        touches::apply(touches, keyed);
    }

    pub fn has_overlays(&self) -> bool {
        !self.overlays.is_empty()
    }

    fn overlay(&mut self, tick: u64, keyed: &mut Keyed) {
        for &(overlay, source) in &self.overlays {
            let faded =
                |since: u64| smooth(ramp(tick as f64 - since as f64, overlay.fade.into()) as f32);
            let weight = faded(overlay.start) * (1.0 - faded(overlay.end));
            if weight > 0.0 {
                let frame = (tick - overlay.start) as f64 * (FRAMES_PER_SECOND / TICKS_PER_SECOND);
                self.sources[source].lay_over(&self.human, keyed, frame as f32, weight, self.set);
            }
        }
    }

    /// From the bottom up: the poses laid under the layers, the layers, those laid over, and the overlays.
    pub fn mix(
        &mut self,
        tick: u64,
        frame: f64,
        fade: f32,
        [under, over]: &[Laid; 2],
        keyed: &mut Keyed,
    ) {
        let mut play = |stack: &Stack, keyed: &mut Keyed| {
            keyed.reset();
            under.apply(&self.human, keyed);
            for (layer, source) in stack {
                let (source, weight) = (&mut self.sources[*source], weight_at(layer, frame));
                if weight > 0.0 {
                    let frame = own_frame(layer, source.length, frame);
                    source.lay_over(&self.human, keyed, frame, weight, self.set);
                }
            }
        };
        play(&self.layers, keyed);
        if fade < 1.0 {
            play(&self.outgoing, &mut self.faded);
            keyed.mix(&self.faded, 1.0 - fade);
        }
        over.apply(&self.human, keyed);
        self.overlay(tick, keyed);
    }
}
