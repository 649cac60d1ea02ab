//! Writes any model's pose as VMC, with normalised bones and VRM 0.x's names, which all receivers take.

use glam::{Quat, Vec3};
use rosc::{OscBundle, OscMessage, OscPacket, OscType};
use troupe_animation::{Humanoid, find_expression};
use troupe_protocol::pack::{Expression, Rig};
use troupe_protocol::{Pose, PoseShape};

use super::osc::placing;

/// So many stay within the 1,500 bytes that a network carries in one piece.
const MESSAGES_A_PACKET: usize = 16;
/// OSC's time for "at once".
const NOW: (u32, u32) = (0, 1);

struct Blend {
    morph: usize,
    name: String,
    /// A model may have hundreds of morphs, so those that are no expression wait until they first move.
    is_sent: bool,
}

pub struct VmcWriter {
    rig: Rig,
    humanoid: Option<Humanoid>,
    blends: Vec<Blend>,
}

impl VmcWriter {
    pub fn new(rig: &Rig) -> Self {
        let presets = Expression::PRESETS.map(|(name, _)| (find_expression(rig, name), name));
        let blend = |morph: usize| {
            let preset = presets.iter().find(|it| it.0 == Some(morph)).map(|it| it.1);
            let name = preset
                .unwrap_or(rig.name(rig.morphs[morph].name))
                .replace('\0', "");
            Blend {
                morph,
                name,
                is_sent: preset.is_some()
                    || rig.expressions.iter().any(|it| it.morph as usize == morph),
            }
        };
        Self {
            rig: rig.clone(),
            humanoid: Humanoid::of(rig),
            blends: (0..rig.morphs.len()).map(blend).collect(),
        }
    }

    /// The weights before groups passed theirs on, since the receiver's groups will do so again.
    fn own_weights(&self, pose: &Pose) -> Vec<f32> {
        let shown = &pose.channels()[PoseShape::FIRST_MORPH..][..self.rig.morphs.len()];
        let mut own = shown.to_vec();
        for (group, weight) in self
            .rig
            .morphs
            .iter()
            .zip(shown)
            .filter(|it| it.0.flip == 0)
        {
            let members = group.members.of(&self.rig.morph_members).iter();
            for member in members.filter(|it| self.rig.morphs[it.morph as usize].members.len == 0) {
                own[member.morph as usize] -= weight * member.ratio;
            }
        }
        own
    }

    /// `seconds` counts from any start.
    pub fn packets(&mut self, pose: &Pose, seconds: f32) -> Vec<Vec<u8>> {
        let mut messages = Vec::new();
        let mut say = |address: &str, args: Vec<OscType>| {
            messages.push(OscPacket::Message(OscMessage {
                addr: format!("/VMC/Ext/{address}"),
                args,
            }))
        };
        say("OK", vec![1.into()]);
        say("T", vec![seconds.into()]);
        say("Root/Pos", placing("root", Vec3::ZERO, Quat::IDENTITY));
        if let Some(humanoid) = &self.humanoid {
            let (hips, turns) = humanoid.figure(pose);
            for (limb, turn) in humanoid.limbs.iter().zip(turns) {
                say(
                    "Bone/Pos",
                    placing(
                        &limb.part.unity_name(),
                        limb.parent.map_or(hips, |_| limb.offset),
                        turn,
                    ),
                );
            }
        }
        let weights = self.own_weights(pose);
        for blend in &mut self.blends {
            blend.is_sent |= weights[blend.morph].abs() > 1e-4;
            if blend.is_sent {
                say(
                    "Blend/Val",
                    vec![blend.name.as_str().into(), weights[blend.morph].into()],
                );
            }
        }
        say("Blend/Apply", Vec::new());
        let bundle = |content: &[OscPacket]| {
            OscPacket::Bundle(OscBundle {
                timetag: NOW.into(),
                content: content.into(),
            })
        };
        messages
            .chunks(MESSAGES_A_PACKET)
            .filter_map(|it| rosc::encoder::encode(&bundle(it)).ok())
            .collect()
    }
}
