//! A notation for choreography, in beats, that writes VMD keys.

use std::collections::BTreeMap;

use glam::{EulerRot, Quat, Vec3, vec3};

use super::arms::Arm;
use crate::figure::skeleton::{STANCE, Side};
use crate::vmd::{BoneKey, Curve, LINEAR, MorphKey, Motion};

/// About 129 beats a minute.
const FRAMES_PER_BEAT: f32 = 14.0;
const BEATS: f32 = 48.0;

const SMOOTH: Curve = [50, 0, 70, 127];
const SPEEDING: Curve = [45, 0, 100, 75];
const SLOWING: Curve = [27, 52, 82, 127];
/// For feet in a jump, which leave and meet the floor no faster than the hips move.
const LEAVING: Curve = [40, 42, 70, 127];
const ARRIVING: Curve = [57, 0, 87, 85];

/// The set of the trunk, in units and degrees. Positive is towards the figure's left, or forwards.
#[derive(Clone, Copy, Default)]
pub(super) struct Carriage {
    pub(super) shift: f32,
    pub(super) advance: f32,
    pub(super) lean: f32,
    pub(super) turn: f32,
    pub(super) bow: f32,
    /// Of the head, on top of the lean.
    pub(super) tilt: f32,
    /// Turns the face, which otherwise stays towards the audience.
    pub(super) look: f32,
}

/// Keys for one dancer. Each call says where something arrives, and on which beat.
#[derive(Default)]
pub(super) struct Score {
    bones: BTreeMap<String, BTreeMap<u32, BoneKey>>,
    morphs: BTreeMap<(&'static str, u32), f32>,
    feet: [(Vec3, Quat); 2],
}

fn frame(beat: f32) -> u32 {
    (beat * FRAMES_PER_BEAT).round() as u32
}

fn attitude(turn: f32, bow: f32, lean: f32) -> Quat {
    let [turn, bow, lean] = [turn, bow, lean].map(|degrees| -degrees.to_radians());
    Quat::from_euler(EulerRot::YXZ, turn, bow, lean)
}

impl Score {
    fn key(
        &mut self,
        bone: &str,
        frame: u32,
        translation: Vec3,
        rotation: Quat,
        curves: [Curve; 4],
    ) {
        let key = BoneKey {
            curves,
            ..BoneKey::new(bone, frame, translation.into(), rotation.into())
        };
        self.bones
            .entry(bone.into())
            .or_default()
            .insert(frame, key);
    }

    /// Turns a bone `lag` frames after the beat, so that a movement travels out along the body.
    fn turn(&mut self, bone: &str, beat: f32, lag: u32, rotation: Quat) {
        let frame = if beat == 0.0 { 0 } else { frame(beat) + lag };
        self.key(bone, frame, Vec3::ZERO, rotation, [SMOOTH; 4]);
    }

    pub(super) fn carry(&mut self, beat: f32, carriage: Carriage) {
        let Carriage {
            shift,
            advance,
            lean,
            turn,
            bow,
            tilt,
            look,
        } = carriage;
        let glance = 0.5 * look - 0.3 * turn;
        self.key(
            "センター",
            frame(beat),
            vec3(shift, 0.0, -advance),
            attitude(0.5 * turn, 0.0, 0.0),
            [SMOOTH; 4],
        );
        self.turn("下半身", beat, 0, attitude(0.0, 0.2 * bow, -0.55 * lean));
        self.turn(
            "上半身",
            beat,
            1,
            attitude(0.25 * turn, 0.6 * bow, 0.55 * lean),
        );
        self.turn(
            "上半身2",
            beat,
            2,
            attitude(0.25 * turn, 0.4 * bow, 0.45 * lean),
        );
        self.turn("首", beat, 2, attitude(glance, -0.2 * bow, 0.4 * tilt));
        self.turn(
            "頭",
            beat,
            3,
            attitude(glance, -0.2 * bow - 2.0, 0.6 * tilt),
        );
    }

    fn arm(&mut self, beat: f32, side: Side, arm: Arm) {
        for (lag, (bone, rotation)) in
            (0..).zip(["腕", "ひじ", "手首"].into_iter().zip(arm.rotations(side)))
        {
            self.turn(&side.name(bone), beat, lag, rotation);
        }
        for (bone, rotation) in arm.finger_rotations(side) {
            self.turn(&side.name(&bone), beat, 0, rotation);
        }
    }

    /// `near` on `side`, `far` on the other.
    pub(super) fn arms(&mut self, beat: f32, side: Side, near: Arm, far: Arm) {
        self.arm(beat, side, near);
        self.arm(beat, side.other(), far);
    }

    pub(super) fn both_arms(&mut self, beat: f32, arm: Arm) {
        self.arms(beat, Side::Left, arm, arm);
    }

    /// Starts IK from bent knees; from straight ones it stops short and the feet sink.
    pub(super) fn soften_knees(&mut self) {
        for side in Side::BOTH {
            self.turn(&side.name("足"), 0.0, 0, attitude(0.0, -14.0, 0.0));
            self.turn(&side.name("ひざ"), 0.0, 0, attitude(0.0, 28.0, 0.0));
        }
    }

    /// The hips' height, from that of straight legs.
    pub(super) fn level(&mut self, beat: f32, height: f32) {
        self.rise(beat, height, SMOOTH);
    }

    fn rise(&mut self, beat: f32, height: f32, curve: Curve) {
        self.key(
            "グルーブ",
            frame(beat),
            height * Vec3::Y,
            Quat::IDENTITY,
            [curve; 4],
        );
    }

    /// Sinks on this beat and comes up before the next.
    pub(super) fn bounce(&mut self, beat: f32, depth: f32) {
        self.level(beat, -depth);
        self.level(beat + 0.5, -0.14);
    }

    fn foot(&mut self, beat: f32, side: Side, place: (Vec3, Quat), level: Curve, rise: Curve) {
        self.feet[side as usize] = place;
        self.key(
            &side.name("足ＩＫ"),
            frame(beat),
            place.0,
            place.1,
            [level, rise, level, level],
        );
    }

    /// Keeps a foot where it is until `beat`.
    fn plant(&mut self, beat: f32, side: Side) {
        self.foot(beat, side, self.feet[side as usize], LINEAR, LINEAR);
    }

    /// Carries a foot in an arc to `x` and `advance` on the floor, its toes turned a little out.
    pub(super) fn step(
        &mut self,
        [from, to]: [f32; 2],
        side: Side,
        [x, advance]: [f32; 2],
        lift: f32,
    ) {
        let end = vec3(x - side.sign() * STANCE, 0.0, -advance);
        let top = self.feet[side as usize].0.midpoint(end).with_y(lift);
        self.plant(from, side);
        self.foot(
            from.midpoint(to),
            side,
            (top, attitude(0.0, 22.0 * lift.min(1.5), 0.0)),
            SPEEDING,
            SMOOTH,
        );
        self.foot(
            to,
            side,
            (end, attitude(6.0 * side.sign(), 0.0, 0.0)),
            SLOWING,
            SMOOTH,
        );
    }

    /// Takes a foot to a place off the floor; `point` lowers its toes, in degrees.
    pub(super) fn raise(
        &mut self,
        [from, to]: [f32; 2],
        side: Side,
        [x, height, advance]: [f32; 3],
        point: f32,
    ) {
        self.plant(from, side);
        let place = vec3(x - side.sign() * STANCE, height, -advance);
        self.foot(to, side, (place, attitude(0.0, point, 0.0)), SMOOTH, SMOOTH);
    }

    /// Crouches on `beat`, flies, and lands a beat and a quarter later where the feet were.
    pub(super) fn hop(&mut self, beat: f32, height: f32, spread: f32) {
        self.level(beat, -1.25);
        self.rise(beat + 0.25, -0.25, SPEEDING);
        self.rise(beat + 0.75, height, SLOWING);
        self.rise(beat + 1.25, -0.25, SPEEDING);
        self.rise(beat + 1.55, -1.1, SLOWING);
        for side in Side::BOTH {
            let ground = self.feet[side as usize];
            let tucked = ground.0 + side.of(vec3(spread, height + 1.3, 1.5));
            self.plant(beat + 0.25, side);
            self.foot(
                beat + 0.75,
                side,
                (tucked, attitude(0.0, 55.0, 0.0)),
                SMOOTH,
                LEAVING,
            );
            self.foot(beat + 1.25, side, ground, SMOOTH, ARRIVING);
        }
    }

    /// One whole turn towards `side` about the dancer's spot, where the standing foot should be.
    pub(super) fn spin(&mut self, [from, to]: [f32; 2], side: Side) {
        // Keys are joined the short way round, so a turn takes several.
        let keys = [
            (0.0, 0.0, LINEAR),
            (0.33, 90.0, SPEEDING),
            (0.5, 180.0, LINEAR),
            (0.67, 270.0, LINEAR),
            (1.0, 360.0, SLOWING),
        ];
        for (share, degrees, curve) in keys {
            let rotation = attitude(degrees * side.sign(), 0.0, 0.0);
            self.key(
                "全ての親",
                frame(from + (to - from) * share),
                Vec3::ZERO,
                rotation,
                [curve; 4],
            );
        }
    }

    /// Holds a morph between two beats, with three frames to come and to go.
    pub(super) fn show(&mut self, morph: &'static str, [from, to]: [f32; 2], weight: f32) {
        let keys = [
            (frame(from) - 3, 0.0),
            (frame(from), weight),
            (frame(to), weight),
            (frame(to) + 3, 0.0),
        ];
        self.morphs
            .extend(keys.map(|(frame, weight)| ((morph, frame), weight)));
    }

    /// Ends every track as it began, so that the dance loops without a seam.
    pub(super) fn into_motion(self, model_name: &str) -> Motion {
        let end = frame(BEATS);
        let mut bones = Vec::new();
        for track in self.bones.into_values() {
            let mut keys: Vec<BoneKey> =
                track.into_values().filter(|key| key.frame < end).collect();
            keys.push(BoneKey {
                frame: end,
                curves: [SMOOTH; 4],
                ..keys[0].clone()
            });
            // A key that matches both its neighbours says nothing.
            let same = |a: &BoneKey, b: &BoneKey| {
                (a.translation, a.rotation) == (b.translation, b.rotation)
            };
            for run in keys.chunk_by(same) {
                bones.push(run[0].clone());
                bones.extend(run[1..].last().cloned());
            }
        }
        let morphs = self
            .morphs
            .into_iter()
            .map(|((name, frame), weight)| MorphKey::new(name, frame, weight))
            .collect();
        Motion {
            model_name: model_name.into(),
            bones,
            morphs,
            ..Motion::default()
        }
    }
}
