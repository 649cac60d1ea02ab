//! OpenSeeFace: little-endian numbers. It measures features, from which ARKit's shapes are guessed.

use glam::Vec3;

use crate::reading::{Face, Reading, radians};
use crate::shapes::Shapes;

const FACE_BYTES: usize = 1785;
/// Where these lie in a face's bytes.
const EYES_OPEN: usize = 20;
const FITTED: usize = 28;
const EULER: usize = 49;
const POINTS: usize = 889;
const FEATURES: usize = 1729;
/// The pupil and the eyeball's centre of each eye, among the points.
const EYEBALLS: [[usize; 2]; 2] = [[66, 68], [67, 69]];
/// The sine of the angle of a whole glance.
const GLANCE: f32 = 0.5;

pub(super) fn read(packet: &[u8]) -> Option<Reading> {
    let (faces, []) = packet.as_chunks::<FACE_BYTES>() else {
        return None;
    };
    let face = faces.first()?;
    if face[FITTED] == 0 {
        return Some(Reading::Lost);
    }
    let number = |at: usize| f32::from_le_bytes([0, 1, 2, 3].map(|byte| face[at + byte]));
    let vector = |at: usize| Vec3::from([0, 4, 8].map(|offset| number(at + offset)));
    let feature = |at: usize| number(FEATURES + 4 * at);
    let sight = EYEBALLS.map(|[pupil, centre]| {
        (vector(POINTS + 12 * centre) - vector(POINTS + 12 * pupil)).normalize_or_zero()
    });
    let glance = (sight[0] + sight[1]) / (2.0 * GLANCE);

    let mut shapes = Shapes::REST;
    for (side, sign, open, eye, brow, corner) in [
        ("Left", 1.0, EYES_OPEN + 4, 0, 2, 8),
        ("Right", -1.0, EYES_OPEN, 1, 5, 10),
    ] {
        for (stem, weight) in [
            ("eyeBlink", (0.9 - number(open)) / 0.7),
            ("eyeWide", feature(eye) - 0.3),
            ("eyeLookOut", sign * glance.x),
            ("eyeLookIn", -sign * glance.x),
            ("eyeLookUp", glance.y),
            ("eyeLookDown", -glance.y),
            ("browOuterUp", feature(brow + 1) - 0.1),
            ("browDown", -feature(brow + 1) - 0.2),
            ("mouthSmile", feature(corner)),
            ("mouthFrown", -feature(corner) - 0.2),
            ("mouthStretch", feature(13) - 0.2),
        ] {
            shapes.set(&format!("{stem}{side}"), weight.clamp(0.0, 1.0));
        }
    }
    shapes.set("jawOpen", (0.7 * feature(12)).clamp(0.0, 1.0));
    shapes.set("mouthPucker", (-feature(13)).clamp(0.0, 1.0));
    let euler = vector(EULER);
    Face {
        shapes,
        head: radians(Vec3::new(-(euler.x + 180.0), -euler.y, 90.0 - euler.z)),
    }
    .into_reading()
}
