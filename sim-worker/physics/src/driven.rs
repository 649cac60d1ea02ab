//! Which bones the bodies drive.

use troupe_protocol::pack::{Body, NONE, Rig};

use crate::layout::{Layout, is_dynamic};

/// A bone that has a dynamic body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DrivenBone {
    pub bone: usize,
    /// False if it turns with its body, but stays where its parent puts it.
    pub moves: bool,
    pub(crate) slot: usize,
}

/// Of several dynamic bodies on one bone, the last drives it.
pub(crate) fn driven_bones(rig: &Rig, layout: &Layout) -> Vec<DrivenBone> {
    let mut driven = vec![None; rig.bones.len()];
    for ((body, &slot), moves) in rig.bodies.iter().zip(&layout.slot_of).zip(moves_bone(rig)) {
        if is_dynamic(body) && body.bone != NONE {
            let bone = body.bone as usize;
            driven[bone] = Some(DrivenBone {
                bone,
                moves,
                slot: slot as usize,
            });
        }
    }
    driven.into_iter().flatten().collect()
}

/// For each body, whether it sets its bone's position as well as its rotation.
///
/// A rotation-only body that hangs from a simulated body on its parent bone does, or the chain
/// would come apart.
fn moves_bone(rig: &Rig) -> Vec<bool> {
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
