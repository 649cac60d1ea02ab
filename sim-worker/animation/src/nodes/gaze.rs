//! Turns a humanoid's eyes after a gaze, or weighs the expressions that stand for them.

use troupe_lanes::Real;
use troupe_protocol::pack::{LookCurve, Rig};

use crate::faces::Faces;
use crate::human::looking;
use crate::math::{NO_TURN, Quat, lerp};

/// What an angle of gaze in one direction becomes.
struct Map {
    widest: f32,
    range: f32,
    curve: Option<LookCurve>,
}

impl Map {
    fn at(&self, degrees: f32) -> f32 {
        let mut share = (degrees / self.widest.at_least(1.0)).at_most(1.0);
        if let Some(curve) = &self.curve {
            let place = share.at_least(0.0) * (curve.len() - 1) as f32;
            let step = (place as usize).min(curve.len() - 2);
            share = lerp(curve[step], curve[step + 1], place - step as f32);
        }
        // Below a hundredth of a degree, it is rounding.
        share * self.range * f32::from(degrees > 0.01)
    }
}

pub(super) struct Gaze {
    turns_bones: bool,
    /// Inner, outer, down and up.
    maps: [Map; 4],
    /// The morphs that look left, right, down and up.
    glances: [Option<usize>; 4],
}

impl Gaze {
    pub fn of(rig: &Rig) -> Option<Self> {
        let (look, faces) = (rig.look_at.first()?, Faces::new(rig));
        let mut curves = rig.look_curves.iter().copied();
        Some(Self {
            turns_bones: look.turns_bones != 0,
            maps: [look.inner, look.outer, look.down, look.up].map(|[widest, range]| Map {
                widest,
                range,
                curve: curves.next(),
            }),
            glances: ["lookLeft", "lookRight", "lookDown", "lookUp"].map(|name| faces.find(name)),
        })
    }

    /// Takes degrees. Adds to the weights of morphs, or returns the turns of the two eyes.
    pub fn follow(&self, [yaw, pitch]: [f32; 2], weights: &mut [f32]) -> [Quat; 2] {
        let [inner, outer, down, up] = &self.maps;
        let (down, up) = (down.at(pitch), up.at(-pitch));
        if self.turns_bones {
            return [[outer, inner], [inner, outer]].map(|[left, right]| {
                looking([left.at(yaw) - right.at(-yaw), down - up].map(f32::to_radians))
            });
        }
        let amounts = [outer.at(yaw), outer.at(-yaw), down, up];
        for (glance, amount) in self.glances.into_iter().zip(amounts) {
            if let Some(morph) = glance {
                weights[morph] += amount;
            }
        }
        [NO_TURN; 2]
    }
}
