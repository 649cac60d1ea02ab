//! Impulse morphs: they push a body, or stop it, in each tick in which they have a weight.

use troupe_lanes::{LANES, Vec3};
use troupe_protocol::pack::{Impulse, Rig};

use crate::bodies::Bodies;
use crate::layout::Layout;
use crate::quad::quad;

/// Each with the slot of its body, and its morph's weight.
pub(crate) struct Impulses(Vec<(Impulse, usize, f32)>);

impl Impulses {
    pub fn new(rig: &Rig, layout: &Layout) -> Self {
        let placed = |it: &Impulse| (*it, layout.slot_of[it.body as usize] as usize, 0.0);
        Self(rig.impulses.iter().map(placed).collect())
    }

    pub fn weigh(&mut self, morphs: &[f32]) {
        for (impulse, _, weight) in &mut self.0 {
            *weight = morphs[impulse.morph as usize];
        }
    }

    pub fn any_acts(&self) -> bool {
        self.0.iter().any(|it| it.2 != 0.0)
    }

    /// For after the bodies have advanced, so that their joints answer in the same tick.
    pub fn apply(&self, bodies: &mut Bodies) {
        for &(impulse, slot, weight) in self.0.iter().filter(|it| it.2 != 0.0) {
            if !bodies.records[slot].is_free() {
                continue;
            }
            let (block, lane) = (&bodies.blocks[slot / LANES], slot % LANES);
            let mut motion = bodies.motion(slot);
            let turn = motion.pose.rotation;
            let [linear, angular] =
                [impulse.linear, impulse.angular].map(|it| match impulse.local {
                    0 => Vec3::from(it) * weight,
                    _ => turn.rotate(it.into()) * weight,
                });
            let (lightness, turning) = (block.lightness[lane], block.turning_lightness.lane(lane));
            motion.velocity = motion.velocity + linear * (lightness * lightness);
            motion.spin = motion.spin
                + turn.rotate(
                    turn.conjugate()
                        .rotate(angular)
                        .scale(turning.scale(turning)),
                );
            if [impulse.linear, impulse.angular] == [[0.0; 3]; 2] {
                (motion.velocity, motion.spin) = (Vec3::zero(), Vec3::zero());
            }
            bodies.set_motion(slot, motion);
            let record = &mut bodies.records[slot];
            record.velocity_and_friction = quad(motion.velocity, record.velocity_and_friction[3]);
            record.spin_and_restitution = quad(motion.spin, record.spin_and_restitution[3]);
        }
    }
}
