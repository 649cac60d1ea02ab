//! VMC's messages, gathered into a pose.

use std::collections::{BTreeMap, HashMap};

use glam::{Quat, Vec3};
use rosc::OscType;
use troupe_animation::{HumanPose, find_expression};
use troupe_protocol::METRES_PER_UNIT;
use troupe_protocol::pack::{HumanBone, Rig};

use super::osc::{messages, number, transform};
use super::rest::{RestPose, Sent, is_foreign};
use crate::reading::Reading;

/// Names of blend shapes whose look-up is remembered. Others are ignored.
const MAX_NAMES: usize = 1024;

pub(crate) struct VmcReader {
    rig: Rig,
    bones: Sent,
    root: Option<(Vec3, Quat)>,
    /// This model's own rest pose, and the one that the sender has been seen in.
    own: Option<RestPose>,
    taught: Option<RestPose>,
    morphs: HashMap<String, Option<usize>>,
    /// Weights that wait for `Apply`, and those that have had it.
    pending: BTreeMap<usize, f32>,
    applied: BTreeMap<usize, f32>,
}

impl VmcReader {
    pub fn new(rig: &Rig) -> Self {
        Self {
            rig: rig.clone(),
            bones: [None; HumanBone::COUNT],
            root: None,
            own: RestPose::of_rig(rig),
            taught: None,
            morphs: HashMap::new(),
            pending: BTreeMap::new(),
            applied: BTreeMap::new(),
        }
    }

    pub fn read(&mut self, packet: &[u8]) -> Option<Reading> {
        let (mut is_vmc, mut changed) = (false, false);
        for message in messages(packet) {
            is_vmc |= message.addr.starts_with("/VMC/");
            changed |= self.obey(&message.addr, &message.args).is_some();
        }
        is_vmc.then(|| {
            if changed {
                Reading::Body(self.pose().into())
            } else {
                Reading::Other
            }
        })
    }

    fn obey(&mut self, address: &str, arguments: &[OscType]) -> Option<()> {
        match (address.strip_prefix("/VMC/Ext/")?, arguments) {
            ("Root/Pos", [_, numbers @ ..]) => self.root = Some(transform(numbers)?),
            ("Bone/Pos", [OscType::String(name), numbers @ ..]) => {
                self.bones[HumanBone::named_in_unity(name)?.index()] = Some(transform(numbers)?);
            }
            ("Blend/Val", [OscType::String(name), weight, ..]) => {
                if !self.morphs.contains_key(name) && self.morphs.len() < MAX_NAMES {
                    self.morphs
                        .insert(name.clone(), find_expression(&self.rig, name));
                    // A sender that closes each lid by ARKit's shapes does the blinking.
                    if self.morphs[name].is_some()
                        && name.eq_ignore_ascii_case("eyeBlinkLeft")
                        && let Some(blink) = find_expression(&self.rig, "blink")
                    {
                        self.applied.entry(blink).or_default();
                    }
                }
                self.pending
                    .insert((*self.morphs.get(name)?)?, number(weight)?);
            }
            ("Blend/Apply", _) => self.applied.append(&mut self.pending),
            _ => return None,
        }
        Some(())
    }

    fn own_rest(&self) -> Option<&RestPose> {
        self.own.as_ref().filter(|it| it.is_sent(&self.bones))
    }

    /// The rotations as they are sent, if they are neither normalised nor this model's.
    pub fn foreign_rotations(&self) -> Option<Vec<[f32; 4]>> {
        let all = self
            .bones
            .iter()
            .map(|it| it.map_or(Quat::IDENTITY, |it| it.1).into());
        (self.own_rest().is_none() && is_foreign(&self.bones)).then(|| all.collect())
    }

    pub fn needs_rest(&self) -> bool {
        self.taught.is_none() && self.own_rest().is_none() && is_foreign(&self.bones)
    }

    pub fn set_rest(&mut self, rotations: &[[f32; 4]]) {
        self.taught = rotations.try_into().ok().map(RestPose::of_rotations);
    }

    fn pose(&self) -> HumanPose {
        let rest = self.own_rest().or(self.taught.as_ref());
        let mut pose = HumanPose {
            expressions: self.applied.clone().into_iter().collect(),
            ..HumanPose::default()
        };
        for (part, (position, rotation)) in
            HumanBone::all().filter_map(|it| Some((it, self.bones[it.index()]?)))
        {
            pose.rotations[part.index()] = Some(
                rest.map_or(rotation, |it| it.normalised(part, rotation))
                    .into(),
            );
            // Senders of rotations alone put every bone at its parent's origin.
            if part == HumanBone::HIPS && position != Vec3::ZERO {
                pose.hips = Some(rest.map_or(position, |it| it.hips(position)).into());
            }
        }
        // A root that stands at the origin leaves the body to the motion, as face trackers need.
        let moved = |root: &(Vec3, Quat)| *root != (Vec3::ZERO, Quat::IDENTITY);
        if let Some((position, rotation)) = self.root.filter(moved) {
            let hips = &mut pose.rotations[HumanBone::HIPS.index()];
            *hips = Some((rotation * hips.map_or(Quat::IDENTITY, Quat::from_array)).into());
            let hips = pose.hips.map_or_else(|| self.hips_at_rest(), Vec3::from);
            pose.hips = Some((position + rotation * hips).into());
        }
        pose
    }

    fn hips_at_rest(&self) -> Vec3 {
        let hips = self.rig.human_bone(HumanBone::HIPS);
        let height = hips.map_or(0.0, |bone| self.rig.bones[bone].position[1]);
        Vec3::Y * height * self.rig.to_stage()[1] * METRES_PER_UNIT
    }
}
