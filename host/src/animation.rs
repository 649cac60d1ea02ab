//! What a scene says of one model, in the terms of a plan.

use std::sync::Arc;

use troupe_document::{BoneOffset, Model, Physics, rotation_of};
use troupe_protocol::pack::Rig;
use troupe_protocol::{Layer, Plan, Settings, TimeMap, Touch};

use crate::library::{Library, ModelAsset, MotionAsset, Unavailable};
use crate::schedule::Scheduled;
use crate::settings::settings;

/// In motion frames.
const DEFAULT_FADE: f64 = 15.0;

/// All of a model's part in the scene that a new plan can change.
#[derive(Clone)]
pub struct Animation {
    pub clips: Vec<Arc<MotionAsset>>,
    pub layers: Vec<Layer>,
    pub settings: Settings,
    pub touches: Vec<Touch>,
    /// In motion frames.
    pub fade: f64,
}

impl Animation {
    /// The model's asset and its animation, once all its files are there.
    pub fn of(
        wanted: &Model,
        physics: &Physics,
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
        let mut layers = layers(
            wanted,
            &Vec::from_iter(clips.iter().map(|it| it.length)),
            fade,
        );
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
        let animation = Self {
            touches: touches(wanted, &model.rig),
            clips,
            layers,
            settings: settings(wanted, physics),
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
        self.layers.iter().map(end).fold(0.0, f64::max)
    }

    pub fn first_plan(&self, first_tick: u64, time: TimeMap) -> Scheduled {
        let plan = Plan {
            first_tick,
            time,
            touches: self.touches.clone(),
            ..Plan::new(self.layers.clone(), self.settings)
        };
        Scheduled {
            plan,
            clips: self.clips.clone(),
        }
    }

    pub fn has_motions_of(&self, other: &Self) -> bool {
        self.layers == other.layers
            && self
                .clips
                .iter()
                .map(|clip| clip.id)
                .eq(other.clips.iter().map(|clip| clip.id))
    }
}

/// `lengths` are those of the model's motions.
fn layers(model: &Model, lengths: &[f64], fade: f64) -> Vec<Layer> {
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
    layers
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
