//! Shows ARKit's shapes on a model: one by one if it has them, and otherwise on its usual expressions.

use glam::{Quat, Vec3};
use troupe_animation::{HumanPose, find_expression};
use troupe_protocol::pack::{Expression, HumanBone, Rig};

use crate::reading::turn_of;
use crate::shapes::{self, Shapes};

/// With fewer of the shapes a model is no perfect-sync one, and merely shares some names.
const PERFECT_SYNC: usize = 20;
/// Radians of gaze for a whole glance: across, and up or down.
const GLANCE: [f32; 2] = [1.3, 0.9];
const NECK_SHARE: f32 = 0.4;

type Rule = fn(&Shapes) -> f32;

/// Trackers seldom report a fully shut eye, or a fully open one.
fn lids(shapes: &Shapes) -> [f32; 2] {
    shapes
        .pair("eyeBlink")
        .map(|it| ((it - 0.1) / 0.7).clamp(0.0, 1.0))
}

fn both_lids(shapes: &Shapes) -> f32 {
    let [left, right] = lids(shapes);
    left.min(right)
}

fn vowels(shapes: &Shapes) -> [f32; 5] {
    let open = (shapes.get("jawOpen") - shapes.get("mouthClose")).max(0.0);
    let all = [
        1.4 * open,
        (shapes.mean("mouthStretch") - open).max(0.0),
        (1.25 * (shapes.get("mouthPucker") - 0.2)).max(0.0),
        (shapes.mean("mouthLowerDown") - open).max(0.0),
        shapes.get("mouthFunnel"),
    ];
    all.map(|it| it / all.iter().sum::<f32>().max(1.0))
}

const SHARED: [(&str, Rule); 8] = [
    ("blink", both_lids),
    ("blinkLeft", |it| lids(it)[0] - both_lids(it)),
    ("blinkRight", |it| lids(it)[1] - both_lids(it)),
    ("aa", |it| vowels(it)[0]),
    ("ih", |it| vowels(it)[1]),
    ("ou", |it| vowels(it)[2]),
    ("ee", |it| vowels(it)[3]),
    ("oh", |it| vowels(it)[4]),
];
/// An avatar's moods take the whole face, so they are only hinted at.
const OF_VRM: [(&str, Rule); 4] = [
    ("happy", |it| 0.5 * (it.mean("mouthSmile") - 0.3).max(0.0)),
    ("angry", |it| 0.7 * (it.mean("browDown") - 0.3).max(0.0)),
    ("sad", |it| {
        0.6 * (it.get("browInnerUp") - it.mean("browOuterUp") - 0.3).max(0.0)
    }),
    ("surprised", |it| {
        0.6 * it.mean("browOuterUp").min(it.mean("eyeWide"))
    }),
];
const OF_MMD: [(&str, Rule); 5] = [
    ("にやり", |it| it.mean("mouthSmile")),
    ("怒り", |it| it.mean("browDown")),
    ("困る", |it| {
        (it.get("browInnerUp") - it.mean("browOuterUp")).max(0.0)
    }),
    ("上", |it| it.mean("browOuterUp")),
    ("びっくり", |it| it.mean("eyeWide")),
];

pub(crate) struct FaceMap {
    /// Each shape that the model has, with its morph.
    shapes: Vec<(usize, usize)>,
    rules: Vec<(usize, Rule)>,
}

impl FaceMap {
    pub fn new(rig: &Rig) -> Self {
        let find = |name: &str| find_expression(rig, name);
        let own = |name: &str| {
            find(name).or_else(|| find(&name.replace("Left", "_L").replace("Right", "_R")))
        };
        let shapes =
            Vec::from_iter((0..shapes::COUNT).filter_map(|at| Some((at, own(shapes::NAMES[at])?))));
        if shapes.len() >= PERFECT_SYNC {
            // The usual ones would double the shapes, also where a motion or a blink beneath drives them.
            let doubles = Expression::VOWELS
                .into_iter()
                .chain(["blink"])
                .filter_map(find);
            return Self {
                shapes,
                rules: doubles.map(|morph| (morph, (|_| 0.0) as Rule)).collect(),
            };
        }
        let moods = if rig.expressions.is_empty() {
            &OF_MMD[..]
        } else {
            &OF_VRM
        };
        let rules = SHARED
            .iter()
            .chain(moods)
            .filter_map(|&(name, rule)| Some((find(name)?, rule)));
        Self {
            shapes: Vec::new(),
            rules: rules.collect(),
        }
    }

    pub fn pose(&self, shapes: &Shapes, head: Quat) -> HumanPose {
        let ([out, inward], mut pose) = (
            ["eyeLookOut", "eyeLookIn"].map(|it| shapes.pair(it)),
            HumanPose::default(),
        );
        let across = (out[0] - inward[0] + inward[1] - out[1]) / 2.0;
        let down = shapes.mean("eyeLookDown") - shapes.mean("eyeLookUp");
        pose.gaze = Some(turn_of(Vec3::new(down * GLANCE[1], across * GLANCE[0], 0.0)).into());
        let neck = Quat::IDENTITY.slerp(head, NECK_SHARE);
        pose.rotations[HumanBone::NECK.index()] = Some(neck.into());
        pose.rotations[HumanBone::HEAD.index()] = Some((neck.inverse() * head).into());
        pose.expressions.extend(
            self.rules
                .iter()
                .map(|(morph, rule)| (*morph, rule(shapes))),
        );
        pose.expressions.extend(
            self.shapes
                .iter()
                .map(|&(shape, morph)| (morph, shapes.0[shape])),
        );
        pose
    }
}
