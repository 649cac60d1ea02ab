//! Takes the animation in: each body's goal, the physics switches, and jumps.

use troupe_lanes::{LANES, Mask, Quat, Real, Vec3, Wide};
use troupe_protocol::pack::{NONE, Rig};
use troupe_protocol::{BoneMatrix, IDENTITY};

use crate::TICKS_PER_SECOND;
use crate::bodies::{Bodies, Motion};
use crate::layout::{FLOOR, Layout, is_dynamic};
use crate::tether::Tether;
use crate::transform::Transform;

/// No dancer's limb goes this far, or turns this much, in one tick.
const JUMP_DISTANCE: f32 = 3.0;
const JUMP_ANGLE: f32 = 0.7;

/// Whether moving at these rates for a tick is a jump in the motion rather than a movement.
#[inline(always)]
pub(crate) fn is_jump<F: Real>(velocity: Vec3<F>, spin: Vec3<F>) -> F::Mask {
    let (speed, turning) = (
        JUMP_DISTANCE * TICKS_PER_SECOND,
        JUMP_ANGLE * TICKS_PER_SECOND,
    );
    velocity.dot(velocity).greater(F::splat(speed * speed))
        | spin.dot(spin).greater(F::splat(turning * turning))
}

/// A dynamic body's switch, and the nearest dynamic body on the bone above it.
struct Switch {
    slot: u32,
    bone: u32,
    above: u32,
}

pub(crate) struct Follower {
    /// Parents first.
    switches: Vec<Switch>,
    any_switched_off: bool,
    /// For each slot, the kinematic slot that it jumps with.
    anchors: Vec<u32>,
    /// For each kinematic block, the lanes that something hangs from.
    anchor_lanes: Vec<u8>,
    /// For each kinematic slot, its last jump.
    jumps: Vec<Transform<f32>>,
}

impl Follower {
    pub fn new(rig: &Rig, layout: &Layout, tethers: &[Option<Tether>], bone_order: &[u32]) -> Self {
        let mut anchors = vec![FLOOR; layout.body_in.len()];
        let mut anchor_lanes = vec![0; layout.kinematic_blocks];
        let mut slots_on = vec![Vec::new(); rig.bones.len()];
        for ((body, &slot), tether) in rig.bodies.iter().zip(&layout.slot_of).zip(tethers) {
            let anchor = tether.map_or(FLOOR, |tether| layout.slot_of[tether.anchor as usize]);
            anchors[slot as usize] = anchor;
            if is_dynamic(body) {
                anchor_lanes[anchor as usize / LANES] |= 1 << (anchor as usize % LANES);
                if body.bone != NONE {
                    slots_on[body.bone as usize].push(slot);
                }
            }
        }
        let mut switches = Vec::new();
        for &bone in bone_order {
            let parent = slots_on.get(rig.bones[bone as usize].parent as usize);
            let above = parent
                .and_then(|slots| slots.first().copied())
                .unwrap_or(FLOOR);
            switches.extend(slots_on[bone as usize].iter().map(|&slot| Switch {
                slot,
                bone,
                above,
            }));
        }
        Self {
            switches,
            any_switched_off: true,
            anchors,
            anchor_lanes,
            jumps: vec![Transform::IDENTITY; layout.kinematic_blocks * LANES],
        }
    }

    /// A body that is switched off is held at its goal, or steered there if it hangs from one
    /// that is still simulated.
    pub fn read_switches(&mut self, bodies: &mut Bodies, off: &[bool]) {
        let is_on = |switch: &Switch| !off[switch.bone as usize];
        let any_off = !self.switches.iter().all(is_on);
        if !std::mem::replace(&mut self.any_switched_off, any_off) && !any_off {
            return;
        }
        for block in &mut bodies.blocks {
            block.free.0 = block
                .lightness
                .0
                .map(|lightness| f32::from(lightness > 0.0));
        }
        for switch in &self.switches {
            let (slot, above) = (switch.slot as usize, switch.above as usize);
            let hangs = bodies.blocks[above / LANES].free[above % LANES] > 0.0;
            let block = &mut bodies.blocks[slot / LANES];
            block.free[slot % LANES] = f32::from(is_on(switch) || hangs);
            block.steered[slot % LANES] = f32::from(!is_on(switch) && hangs);
        }
    }

    /// Sets the goals from the bones. An index past the last bone is that of an obstacle.
    /// Returns whether any anchor jumps to get there.
    #[inline(always)]
    pub fn aim<F: Wide>(
        &self,
        bodies: &mut Bodies,
        bones: &[BoneMatrix],
        obstacles: &[BoneMatrix],
    ) -> bool {
        let mut jumped = false;
        let blocks = bodies
            .blocks
            .iter_mut()
            .zip(bodies.bones.as_chunks::<LANES>().0);
        for (index, (block, indices)) in blocks.enumerate() {
            let mut rows = [[&IDENTITY[0]; LANES]; 3];
            for (lane, &index) in indices.iter().enumerate() {
                let obstacle = || obstacles.get(index as usize - bones.len());
                let [x, y, z] = bones
                    .get(index as usize)
                    .or_else(obstacle)
                    .unwrap_or(&IDENTITY);
                (rows[0][lane], rows[1][lane], rows[2][lane]) = (x, y, z);
            }
            let rows = [
                F::from_rows(rows[0]),
                F::from_rows(rows[1]),
                F::from_rows(rows[2]),
            ];
            let mut goal = Transform::from_rows(rows) * block.offset.load();
            let (sound, pose) = (goal.is_sound(), block.motion.pose.load::<F>());

            if sound.bits() != u8::MAX {
                let origin = Transform {
                    position: Vec3::zero(),
                    rotation: Quat::identity(),
                };
                goal = Transform::select(
                    sound,
                    goal,
                    Transform::select(pose.is_sound(), pose, origin),
                );
            }
            block.goal = goal.store();
            if let Some(&anchors @ 1..) = self.anchor_lanes.get(index) {
                let (velocity, spin) = pose.rates_to(goal);
                jumped |= is_jump(velocity, spin).bits() & anchors != 0;
            }
        }
        jumped
    }

    /// Moves every body with its anchor, so that this tick the anchors seem to go on as before.
    pub fn carry(&mut self, bodies: &mut Bodies) {
        for (slot, jump) in self.jumps.iter_mut().enumerate() {
            let Motion {
                pose,
                velocity,
                spin,
            } = bodies.motion(slot);
            *jump = bodies.blocks[slot / LANES].goal.lane(slot % LANES)
                * pose.advanced(velocity, spin).inverse();
        }
        for slot in 0..self.anchors.len() {
            let (
                jump,
                Motion {
                    pose,
                    velocity,
                    spin,
                },
            ) = (self.jump_of(slot as u32), bodies.motion(slot));
            let (velocity, spin) = (jump.rotation.rotate(velocity), jump.rotation.rotate(spin));
            bodies.set_motion(
                slot,
                Motion {
                    pose: jump * pose,
                    velocity,
                    spin,
                },
            );
        }
    }

    /// How the last [`carry`](Self::carry) moved a body.
    pub fn jump_of(&self, slot: u32) -> Transform<f32> {
        self.jumps[self.anchors[slot as usize] as usize]
    }
}
