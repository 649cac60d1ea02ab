//! VMC's messages, gathered into a pose. They are in Unity's axes, which mirror glTF's in X.

use std::collections::{BTreeMap, HashMap};

use glam::{Quat, Vec3, Vec4};
use rosc::{OscPacket, OscType};
use troupe_animation::{HumanPose, find_expression};
use troupe_protocol::METRES_PER_UNIT;
use troupe_protocol::pack::{HumanBone, Rig};

/// Names of blend shapes whose look-up is remembered. Others are ignored.
const MAX_NAMES: usize = 1024;
/// Anything larger, in metres or as a weight, is noise.
const MAX_VALUE: f32 = 1000.0;

pub(super) struct Tracking {
    rig: Rig,
    /// The bones, before the root is folded into the hips.
    bones: HumanPose,
    root: Option<(Vec3, Quat)>,
    morphs: HashMap<String, Option<usize>>,
    /// Weights that wait for `Apply`, and those that have had it.
    pending: BTreeMap<usize, f32>,
    applied: BTreeMap<usize, f32>,
    changed: bool,
}

impl Tracking {
    pub fn new(rig: &Rig) -> Self {
        Self {
            rig: rig.clone(),
            bones: HumanPose::default(),
            root: None,
            morphs: HashMap::new(),
            pending: BTreeMap::new(),
            applied: BTreeMap::new(),
            changed: false,
        }
    }

    /// What it cannot understand, it ignores.
    pub fn read(&mut self, packet: &[u8]) {
        // rosc opens bundles by recursion, which a deep one would take past the stack's end.
        let mut unread = vec![packet];
        while let Some(packet) = unread.pop() {
            if let Some(bundle) = packet.strip_prefix(b"#bundle\0") {
                unread.extend(elements(bundle).into_iter().rev());
            } else if packet.starts_with(b"/")
                // Arrays nest too, and no message of VMC has one.
                && !opens_an_array(packet)
                && let Ok((_, OscPacket::Message(message))) = rosc::decoder::decode_udp(packet)
            {
                self.changed |= self.obey(&message.addr, &message.args).is_some();
            }
        }
    }

    fn obey(&mut self, address: &str, arguments: &[OscType]) -> Option<()> {
        match (address.strip_prefix("/VMC/Ext/")?, arguments) {
            ("Root/Pos", [_, numbers @ ..]) => self.root = Some(transform(numbers)?),
            ("Bone/Pos", [OscType::String(name), numbers @ ..]) => {
                let (bone, (position, rotation)) =
                    (HumanBone::named_in_unity(name)?, transform(numbers)?);
                self.bones.rotations[bone.index()] = Some(rotation.into());
                // Senders of rotations alone put every bone at its parent's origin.
                if bone == HumanBone::HIPS {
                    self.bones.hips = (position != Vec3::ZERO).then_some(position.into());
                }
            }
            ("Blend/Val", [OscType::String(name), weight, ..]) => {
                if !self.morphs.contains_key(name) && self.morphs.len() < MAX_NAMES {
                    let morph = find_expression(&self.rig, name);
                    self.morphs.insert(name.clone(), morph);
                }
                self.pending
                    .insert((*self.morphs.get(name)?)?, number(weight)?);
            }
            ("Blend/Apply", _) => self.applied.append(&mut self.pending),
            _ => return None,
        }
        Some(())
    }

    /// The whole pose, if it has changed.
    pub fn take_news(&mut self) -> Option<HumanPose> {
        if !std::mem::take(&mut self.changed) {
            return None;
        }
        let mut pose = self.bones.clone();
        pose.expressions.extend(self.applied.clone());
        // A root that stands at the origin leaves the body to the motion, as face trackers need.
        let moved = |root: &(Vec3, Quat)| *root != (Vec3::ZERO, Quat::IDENTITY);
        if let Some((position, rotation)) = self.root.filter(moved) {
            let hips = &mut pose.rotations[HumanBone::HIPS.index()];
            *hips = Some((rotation * hips.map_or(Quat::IDENTITY, Quat::from_array)).into());
            let hips = pose.hips.map_or_else(|| self.hips_at_rest(), Vec3::from);
            pose.hips = Some((position + rotation * hips).into());
        }
        Some(pose)
    }

    fn hips_at_rest(&self) -> Vec3 {
        let hips = self.rig.human_bone(HumanBone::HIPS);
        let height = hips.map_or(0.0, |bone| self.rig.bones[bone].position[1]);
        Vec3::Y * height * self.rig.to_stage()[1] * METRES_PER_UNIT
    }
}

fn opens_an_array(message: &[u8]) -> bool {
    let mut strings = message.split(|&byte| byte == 0).filter(|it| !it.is_empty());
    strings.nth(1).is_some_and(|types| types.contains(&b'['))
}

/// A bundle has a time, and then packets, each after its length.
fn elements(bundle: &[u8]) -> Vec<&[u8]> {
    let mut rest = bundle.get(8..).unwrap_or_default();
    let next = || {
        let (length, tail) = rest.split_first_chunk()?;
        let (packet, tail) = tail.split_at_checked(u32::from_be_bytes(*length) as usize)?;
        rest = tail;
        Some(packet)
    };
    std::iter::from_fn(next).collect()
}

fn number(argument: &OscType) -> Option<f32> {
    let number = match *argument {
        OscType::Float(number) => number,
        OscType::Double(number) => number as f32,
        OscType::Int(number) => number as f32,
        _ => return None,
    };
    (number.abs() <= MAX_VALUE).then_some(number)
}

/// In glTF's axes.
fn transform(arguments: &[OscType]) -> Option<(Vec3, Quat)> {
    let numbers: Option<Vec<_>> = arguments.get(..7)?.iter().map(number).collect();
    let numbers = numbers?;
    let position = Vec3::from_slice(&numbers) * Vec3::new(-1.0, 1.0, 1.0);
    let rotation = Vec4::from_slice(&numbers[3..]) * Vec4::new(1.0, -1.0, -1.0, 1.0);
    Some((position, Quat::from_vec4(rotation.try_normalize()?)))
}
