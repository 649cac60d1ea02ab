//! What each body hangs from, and how far it can get from that.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use troupe_lanes::Vec3;
use troupe_protocol::pack::Rig;

use crate::layout::is_dynamic;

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
