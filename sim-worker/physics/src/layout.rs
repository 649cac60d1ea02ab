//! Where each body of a rig lives among the lanes.

use troupe_lanes::LANES;
use troupe_protocol::pack::{Body, NONE, Rig};

/// The slot of the floor. Idle lanes point here too, as it never moves.
pub(crate) const FLOOR: u32 = 0;

/// Kinematic bodies come first, then obstacles, then dynamic ones, each kind padded to whole blocks.
pub(crate) struct Layout {
    /// The rig's body in each slot, or [`NONE`].
    pub body_in: Vec<u32>,
    pub slot_of: Vec<u32>,
    /// This counts the blocks of the obstacles too, which come last among them.
    pub kinematic_blocks: usize,
    pub first_obstacle_block: usize,
}

/// A dynamic body without mass could never move, so it follows its bone instead.
pub(crate) fn is_dynamic(body: &Body) -> bool {
    body.mode != Body::KINEMATIC && body.mass > 0.0
}

impl Layout {
    /// The rig's bodies from `first_obstacle` on are obstacles.
    pub fn of(rig: &Rig, first_obstacle: usize) -> Self {
        let mut body_in = vec![NONE];
        let mut append = |kind| {
            let start = body_in.len();
            let bodies = (0..).zip(rig.bodies.iter());
            body_in.extend(
                bodies
                    .filter(|&(index, body)| {
                        (is_dynamic(body), index as usize >= first_obstacle) == kind
                    })
                    .map(|(index, _)| index),
            );
            cluster(&mut body_in[start..], rig);
            body_in.resize(body_in.len().next_multiple_of(LANES), NONE);
            body_in.len() / LANES
        };
        let first_obstacle_block = append((false, false));
        let kinematic_blocks = append((false, true));
        append((true, false));
        let mut slot_of = vec![FLOOR; rig.bodies.len()];
        for (slot, &body) in (0..).zip(&body_in).filter(|(_, body)| **body != NONE) {
            slot_of[body as usize] = slot;
        }
        Self {
            body_in,
            slot_of,
            kinematic_blocks,
            first_obstacle_block,
        }
    }
}

/// Halves the bodies along their longest axis until each block holds close neighbours, so that
/// the broad phase can dismiss whole blocks.
fn cluster(bodies: &mut [u32], rig: &Rig) {
    if bodies.len() <= LANES {
        return;
    }
    let along = |body: u32, axis: usize| rig.bodies[body as usize].position[axis];
    let [x, y, z] = [0, 1, 2].map(|axis| {
        let values = bodies.iter().map(|&body| along(body, axis));
        values.clone().fold(f32::MIN, f32::max) - values.fold(f32::MAX, f32::min)
    });
    let axis = if x > y && x > z {
        0
    } else if z > y {
        2
    } else {
        1
    };
    bodies.sort_by(|&a, &b| along(a, axis).total_cmp(&along(b, axis)));
    let (low, high) = bodies.split_at_mut((bodies.len() / 2).next_multiple_of(LANES));
    cluster(low, rig);
    cluster(high, rig);
}
