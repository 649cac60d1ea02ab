//! Adds the keyed offsets of correction layers to what the other layers do.

use troupe_lanes::InstructionSet;
use troupe_protocol::Touch;
use troupe_protocol::pack::{Clip, Rig, SwitchKey};

use crate::binding::{Binder, Binding};
use crate::bone_tracks::{SampleBones, TrackGroup};
use crate::curve::{Segment, passed};
use crate::keyed::{Keyed, mix_value};
use crate::math::{Transform, lerp};

pub(crate) struct Correction {
    clip: Clip,
    binding: Binding,
    groups: Vec<TrackGroup>,
    /// Only its bones are used, of which it has one for each node too.
    offsets: Keyed,
}

impl Correction {
    pub fn new(rig: &Rig, clip: &Clip) -> Self {
        let (binding, mut offsets) = (
            Binder::new(rig).with_nodes(rig).bind(clip),
            Keyed::rest(rig),
        );
        offsets.bones.resize(rig.bones.len(), Transform::REST);
        Self {
            groups: TrackGroup::all(&binding.bones, &clip.bone_keys),
            clip: clip.clone(),
            binding,
            offsets,
        }
    }

    pub fn add_to(&mut self, keyed: &mut Keyed, frame: f32, weight: f32, set: InstructionSet) {
        let Self {
            clip,
            binding,
            groups,
            offsets,
        } = self;
        set.run(SampleBones {
            groups,
            keys: &clip.bone_keys,
            frame,
            weight,
            keyed: offsets,
        });
        for bone in binding.bones.iter().map(|track| track.target) {
            let Transform {
                rotation,
                translation,
            } = std::mem::replace(&mut offsets.bones[bone as usize], Transform::REST);
            let touch = Touch::Bone {
                bone,
                translation: translation.to_array(),
                rotation: rotation.to_array(),
            };
            crate::touches::apply(&[touch], keyed);
            keyed.physics_off[bone as usize] |=
                std::mem::take(&mut offsets.physics_off[bone as usize]);
        }
        for track in &binding.morphs {
            if let Some(segment @ Segment { from, to }) =
                Segment::around(track.keys.of(&clip.morph_keys), frame)
            {
                keyed.morphs[track.target as usize] +=
                    weight * lerp(from.weight, to.weight, segment.progress(frame));
            }
        }
        // A switch is left to the other layers until its first key.
        let switch = |value: &mut f32, keys: &[SwitchKey]| {
            if let Some(key) = keys[..passed(keys, frame, 0)].last() {
                mix_value(value, key.on as f32, weight);
            }
        };
        for track in &binding.chains {
            switch(
                &mut keyed.chains[track.target as usize],
                track.keys.of(&clip.ik_keys),
            );
        }
        switch(&mut keyed.visibility, &clip.visibility_keys);
    }
}
