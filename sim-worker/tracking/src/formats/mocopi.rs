//! mocopi: nested little-endian chunks, each a length, a tag and its content.

use glam::{Quat, Vec3, Vec4};
use troupe_animation::{HumanPose, Humanoid};
use troupe_protocol::pack::{HumanBone, Rig};

use crate::reading::Reading;

/// The part that each of its bones belongs to. Its spine and neck have more bones than a figure's.
const PARTS: [&str; 27] = [
    "hips",
    "spine",
    "spine",
    "spine",
    "chest",
    "chest",
    "upperChest",
    "upperChest",
    "neck",
    "neck",
    "head",
    "leftShoulder",
    "leftUpperArm",
    "leftLowerArm",
    "leftHand",
    "rightShoulder",
    "rightUpperArm",
    "rightLowerArm",
    "rightHand",
    "leftUpperLeg",
    "leftLowerLeg",
    "leftFoot",
    "leftToes",
    "rightUpperLeg",
    "rightLowerLeg",
    "rightFoot",
    "rightToes",
];
/// In metres, until a skeleton has come.
const USUAL_HIPS: f32 = 0.93;

pub(crate) struct Mocopi {
    /// The height of the hips at rest, in metres.
    model_hips: f32,
    performer_hips: f32,
}

/// The content of each chunk of this tag.
fn chunks<'a>(mut rest: &'a [u8], tag: &'static [u8; 4]) -> impl Iterator<Item = &'a [u8]> {
    let next = move || {
        let (length, tail) = rest.split_first_chunk()?;
        let (own, tail) = tail.split_first_chunk()?;
        let (content, tail) = tail.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        rest = tail;
        Some((own == tag).then_some(content))
    };
    std::iter::from_fn(next).flatten()
}

/// Its number, its rotation and its position.
fn bone(chunk: &[u8]) -> Option<(usize, Quat, Vec3)> {
    let number = u16::from_le_bytes(*chunks(chunk, b"bnid").next()?.first_chunk()?);
    let numbers = chunks(chunk, b"tran")
        .next()?
        .as_chunks()
        .0
        .first_chunk::<7>()?
        .map(f32::from_le_bytes);
    let rotation = Vec4::from_slice(&numbers)
        .try_normalize()
        .filter(|_| numbers.iter().all(|it| it.abs() < 1e3))?;
    Some((
        number.into(),
        Quat::from_vec4(rotation),
        Vec3::from_slice(&numbers[4..]),
    ))
}

impl Mocopi {
    pub fn new(rig: &Rig) -> Self {
        Self {
            model_hips: Humanoid::of(rig).map_or(USUAL_HIPS, |it| it.limbs[0].offset.y),
            performer_hips: USUAL_HIPS,
        }
    }

    pub fn read(&mut self, packet: &[u8]) -> Option<Reading> {
        if let Some(skeleton) = chunks(packet, b"skdf").next() {
            let mut bones = chunks(chunks(skeleton, b"bons").next()?, b"bndt").filter_map(bone);
            self.performer_hips = Some(bones.find(|it| it.0 == 0)?.2.y).filter(|&it| it > 0.1)?;
            return Some(Reading::Other);
        }
        let mut turns = [None; PARTS.len()];
        let mut pose = HumanPose::default();
        for chunk in chunks(
            chunks(chunks(packet, b"fram").next()?, b"btrs").next()?,
            b"btdt",
        ) {
            let (number, rotation, position) = bone(chunk)?;
            if let Some(turn) = turns.get_mut(number) {
                *turn = Some(rotation);
            }
            if number == 0 {
                pose.hips
                    .get_or_insert((position * self.model_hips / self.performer_hips).into());
            }
        }
        for (part, turn) in PARTS
            .into_iter()
            .zip(turns)
            .filter_map(|it| HumanBone::named(it.0).zip(it.1))
        {
            let own = &mut pose.rotations[part.index()];
            *own = Some((own.map_or(Quat::IDENTITY, Quat::from_array) * turn).into());
        }
        Some(Reading::Body(pose.into()))
    }
}
