//! Where each body of a rig lives among the lanes, and what it hangs from.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use troupe_lanes::{LANES, Vec3};
use troupe_protocol::pack::{Body, NONE, Rig};

/// The slot of the floor. Idle lanes point here too, as it never moves.
pub(crate) const FLOOR: u32 = 0;

/// Kinematic bodies come first and dynamic ones after, each kind padded to whole blocks.
pub(crate) struct Layout {
    /// The rig's body in each slot, or [`NONE`].
    pub body_in: Vec<u32>,
    pub slot_of: Vec<u32>,
    pub kinematic_blocks: usize,
}

/// A dynamic body without mass could never move, so it follows its bone instead.
pub(crate) fn is_dynamic(body: &Body) -> bool {
    body.mode != Body::KINEMATIC && body.mass > 0.0
}

impl Layout {
    pub fn of(rig: &Rig) -> Self {
        let mut body_in = vec![NONE];
        let mut append = |dynamic| {
            let start = body_in.len();
            let bodies = (0..).zip(rig.bodies.iter());
            body_in.extend(
                bodies
                    .filter(|(_, body)| is_dynamic(body) == dynamic)
                    .map(|(index, _)| index),
            );
            cluster(&mut body_in[start..], rig);
            body_in.resize(body_in.len().next_multiple_of(LANES), NONE);
            body_in.len() / LANES
        };
        let kinematic_blocks = append(false);
        append(true);
        let mut slot_of = vec![FLOOR; rig.bodies.len()];
        for (slot, &body) in (0..).zip(&body_in).filter(|(_, body)| **body != NONE) {
            slot_of[body as usize] = slot;
        }
        Self {
            body_in,
            slot_of,
            kinematic_blocks,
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

/// The kinematic body that a body hangs from by the shortest run of joints.
#[derive(Clone, Copy)]
pub(crate) struct Tether {
    pub anchor: u32,
    /// How far from the anchor those joints let it go; infinite if one of them slides freely.
    pub reach: f32,
}

pub(crate) fn tethers(rig: &Rig) -> Vec<Option<Tether>> {
    let mut links = vec![Vec::new(); rig.bodies.len()];
    for joint in rig.joints.iter() {
        let arm = |body: u32| {
            (Vec3::from(rig.bodies[body as usize].position) - joint.position.into()).length()
        };
        let slides = joint.linear_min.iter().zip(joint.linear_max);
        let slack: f32 = slides
            .map(|(&min, max)| {
                if min > max {
                    f32::INFINITY
                } else {
                    max.max(-min)
                }
            })
            .sum();
        let [a, b] = joint.bodies;
        let length = arm(a) + arm(b) + slack;
        links[a as usize].push((b, length));
        links[b as usize].push((a, length));
    }
    let mut tethers = vec![None; rig.bodies.len()];
    let anchors = (0..)
        .zip(rig.bodies.iter())
        .filter(|(_, body)| !is_dynamic(body));
    // Lengths are never negative, so their bits sort as they do.
    let mut nearest: BinaryHeap<_> = anchors
        .map(|(anchor, _)| Reverse((0, anchor, anchor)))
        .collect();
    while let Some(Reverse((reach, anchor, body))) = nearest.pop() {
        let (reach, body) = (f32::from_bits(reach), body as usize);
        if tethers[body].is_none() {
            tethers[body] = Some(Tether { anchor, reach });
            let onwards = links[body]
                .iter()
                .filter(|(next, _)| is_dynamic(&rig.bodies[*next as usize]));
            nearest.extend(
                onwards.map(|&(next, length)| Reverse(((reach + length).to_bits(), anchor, next))),
            );
        }
    }
    tethers
}

/// For each body, whether it sets its bone's position as well as its rotation.
///
/// A rotation-only body that hangs from a simulated body on its parent bone does, or the chain
/// would come apart.
pub(crate) fn moves_bone(rig: &Rig) -> Vec<bool> {
    let mut moves: Vec<_> = rig
        .bodies
        .iter()
        .map(|body| body.mode == Body::DYNAMIC)
        .collect();
    for &[a, b] in rig.joints.iter().map(|joint| &joint.bodies) {
        for (upper, lower) in [(a, b), (b, a)] {
            let (upper, lower) = (&rig.bodies[upper as usize], lower as usize);
            let bone = rig.bones.get(rig.bodies[lower].bone as usize);
            moves[lower] |= is_dynamic(upper) && bone.is_some_and(|bone| bone.parent == upper.bone);
        }
    }
    moves
}

/// Every bone, each after its parent.
pub(crate) fn parents_first(rig: &Rig) -> Vec<u32> {
    let mut order = Vec::with_capacity(rig.bones.len());
    let mut listed = vec![false; rig.bones.len()];
    for mut bone in 0..rig.bones.len() as u32 {
        let start = order.len();
        while bone != NONE && !std::mem::replace(&mut listed[bone as usize], true) {
            order.push(bone);
            bone = rig.bones[bone as usize].parent;
        }
        order[start..].reverse();
    }
    order
}
