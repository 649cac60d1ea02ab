//! What a scene says of one model, in the terms of a plan.

use std::sync::Arc;

use troupe_document::{BoneOffset, Globals, Keys, Lips, Model, rotation_of};
use troupe_motion::Value;
use troupe_protocol::pack::Rig;
use troupe_protocol::tracking::Tuning;
use troupe_protocol::{FRAMES_PER_SECOND, Input, Layer, Life, Plan, Settings, TimeMap, Touch};
use troupe_write::Performance;

use crate::library::{Key, Library, ModelAsset, MotionAsset, Unavailable};
use crate::schedule::Scheduled;
use crate::settings::settings;

/// In motion frames.
const DEFAULT_FADE: f64 = 15.0;

/// All of a model's part in the scene that a new plan can change.
#[derive(Clone)]
pub struct Animation {
    /// Those of the model's motions in their order, and then any others.
    pub clips: Vec<Arc<MotionAsset>>,
    pub layers: Vec<Layer>,
    pub corrections: Vec<Layer>,
    pub gravities: Vec<(f32, [f32; 3])>,
    /// Some of its motions are being edited.
    pub is_edited: bool,
    pub settings: Settings,
    pub touches: Vec<Touch>,
    pub life: Life,
    pub tunings: Vec<Tuning>,
    /// In motion frames.
    pub fade: f64,
}

impl Animation {
    /// The model's asset and its animation, once all its files are there.
    pub fn of(
        wanted: &Model,
        globals: &Globals,
        library: &Library,
    ) -> Result<(Arc<ModelAsset>, Self), Unavailable> {
        let model = library.model(&wanted.file);
        let clips = Vec::from_iter(wanted.motions().map(|motion| library.motion(motion)));
        let problems = clips.iter().map(|clip| clip.as_ref().err());
        if let Some(problem) =
            Unavailable::first([model.as_ref().err()].into_iter().chain(problems))
        {
            return Err(problem);
        }
        let (model, mut clips): (_, Vec<_>) = (model?, clips.into_iter().flatten().collect());
        let fade = wanted.fade.map_or(DEFAULT_FADE, |fade| fade.0);
        let (mut layers, mut corrections) = (Vec::new(), Vec::new());
        let first_written = clips.len() - wanted.layers.len();
        for layer in layers_of(
            wanted,
            &Vec::from_iter(clips.iter().map(|it| it.length)),
            fade,
        ) {
            let written = (layer.clip as usize)
                .checked_sub(first_written)
                .map(|at| &wanted.layers[at]);
            let (stack, parts) = (
                if written.is_some_and(|it| it.correction) {
                    &mut corrections
                } else {
                    &mut layers
                },
                clips[layer.clip as usize].parts.clone(),
            );
            stack.push(layer);
            stack.extend((clips.len()..clips.len() + parts.len()).map(|clip| Layer {
                clip: clip as u32,
                ..layer
            }));
            clips.extend(parts);
        }
        if let Some(title) = &wanted.clip {
            let clip = model.own_clips.motion(title).map_err(|error| {
                Unavailable::Failed(format!("{}: {error}", wanted.file.path.display()))
            })?;
            let layer = Layer {
                repeat: true,
                ..Layer::of(clips.len() as u32)
            };
            layers.insert(0, layer);
            clips.push(clip);
        }
        if let Some(key) = Key::of_lips(wanted, globals) {
            // A voice is heard from the start of the show, or along with the music that it is a part of.
            let start = globals
                .audio
                .as_ref()
                .map_or(0.0, |it| it.offset.0 * FRAMES_PER_SECOND);
            layers.push(Layer {
                start,
                ..Layer::of(clips.len() as u32)
            });
            clips.push(library.lips(&key.source)?);
        }
        let animation = Self {
            life: Life {
                breathes: wanted.alive == Some(true),
                blinks: wanted.blinks(),
                listens: wanted.lips == Some(Lips::Microphone),
                seed: Input::id(&wanted.name),
            },
            tunings: wanted.trackers.iter().map(|it| it.tuning()).collect(),
            touches: touches(wanted, &model.rig),
            clips,
            layers,
            corrections,
            gravities: gravities(wanted, globals),
            is_edited: wanted.motions().any(|it| it.edited.is_some()),
            settings: settings(wanted, &globals.physics),
            fade,
        };
        Ok((model, animation))
    }

    /// The frame of the show at which it has played out.
    pub fn length(&self) -> f64 {
        let end = |layer: &Layer| {
            let played = layer.start + self.clips[layer.clip as usize].length;
            match layer.end.map(|end| end + layer.fade_out) {
                Some(faded) if layer.repeat => faded,
                faded => played.min(faded.unwrap_or(played)),
            }
        };
        self.layers
            .iter()
            .chain(&self.corrections)
            .map(end)
            .fold(0.0, f64::max)
    }

    pub fn first_plan(&self, first_tick: u64, time: TimeMap) -> Scheduled {
        let plan = Plan {
            first_tick,
            time,
            touches: self.touches.clone(),
            corrections: self.corrections.clone(),
            gravities: self.gravities.clone(),
            life: self.life,
            tunings: self.tunings.clone(),
            ..Plan::new(self.layers.clone(), self.settings)
        };
        Scheduled {
            plan,
            clips: self.clips.clone(),
            overlaid: Vec::new(),
            neighbours: Vec::new(),
        }
    }

    /// As a film has it.
    pub fn performance(&self, rig: &Rig) -> Performance {
        let clips = self.clips.iter().map(|it| it.clip.clone()).collect();
        Performance {
            rig: rig.clone(),
            plan: self.first_plan(0, TimeMap::default()).plan,
            clips,
        }
    }

    /// Without the corrections.
    pub fn dances(&self) -> Vec<Arc<MotionAsset>> {
        let clips = (0..)
            .zip(&self.clips)
            .filter(|(at, _)| self.corrections.iter().all(|it| it.clip != *at));
        clips.map(|it| it.1.clone()).collect()
    }

    pub fn has_motions_of(&self, other: &Self) -> bool {
        (&self.layers, &self.corrections) == (&other.layers, &other.corrections)
            && self
                .clips
                .iter()
                .map(|clip| clip.id)
                .eq(other.clips.iter().map(|clip| clip.id))
    }
}

/// `lengths` are those of the model's motions.
fn layers_of(model: &Model, lengths: &[f64], fade: f64) -> Vec<Layer> {
    let mut layers: Vec<Layer> = (0..lengths.len() as u32).map(Layer::of).collect();
    let (playlist, laid_over) = layers[model.motion.0.len()..].split_at_mut(model.playlist.0.len());
    for next in 1..playlist.len() {
        let previous = &mut playlist[next - 1];
        let played = if next > 1 {
            lengths[previous.clip as usize].max(fade)
        } else {
            lengths[previous.clip as usize]
        };
        let start = previous.start + played;
        // It stays until the next has covered it, or shared tracks would dip towards rest.
        (previous.end, previous.fade_out) = (Some(start + fade), fade);
        (playlist[next].start, playlist[next].fade_in) = (start, fade);
    }
    for (layer, written) in laid_over.iter_mut().zip(&model.layers) {
        layer.weight = written.weight.map_or(1.0, |weight| weight.0 as f32);
        (layer.start, layer.end) = (written.start.0, written.end.map(|end| end.0));
        (layer.fade_in, layer.fade_out) = (written.fade.0, written.fade.0);
        layer.repeat = written.looping;
    }
    for layer in &mut layers {
        layer.start += model.start.0;
        layer.end = layer.end.map(|end| end + model.start.0);
    }
    layers
}

/// In the model's own axes. A model with a gravity of its own has no keys for it.
fn gravities(model: &Model, globals: &Globals) -> Vec<(f32, [f32; 3])> {
    let keyed = globals
        .keys
        .get("physics.gravity")
        .filter(|_| model.physics.gravity.is_none());
    let keys = keyed.into_iter().flat_map(|it| it.0.iter());
    keys.filter_map(|key| match key.value {
        Value::Vector(it) => Some((
            key.frame as f32,
            (rotation_of(model.rotation.0).inverse() * it).into(),
        )),
        _ => None,
    })
    .collect()
}

/// The frame of the last of them.
pub fn length_of_keys(keys: &Keys) -> f64 {
    keys.values()
        .filter_map(|it| it.0.last())
        .map(|it| it.frame)
        .max()
        .unwrap_or(0)
        .into()
}

/// Names that the rig lacks are passed over, as a motion's are.
fn touches(model: &Model, rig: &Rig) -> Vec<Touch> {
    let bones = model.bones.iter();
    let bones = bones.filter_map(|(name, offset)| Some(bone_touch(rig.find_bone(name)?, *offset)));
    let morphs = model.morphs.iter().filter_map(|(name, weight)| {
        Some(Touch::Morph {
            morph: find_morph(rig, name)? as u32,
            weight: weight.0 as f32,
        })
    });
    bones.chain(morphs).collect()
}

pub fn bone_touch(bone: usize, offset: BoneOffset) -> Touch {
    Touch::Bone {
        bone: bone as u32,
        translation: offset.position.0.into(),
        rotation: rotation_of(offset.rotation.0).into(),
    }
}

pub fn find_morph(rig: &Rig, name: &str) -> Option<usize> {
    let mut morphs = rig.morphs.iter();
    morphs.rposition(|morph| rig.name(morph.name) == name)
}
