//! Nodes that turn after other nodes.

use troupe_lanes::Real;
use troupe_protocol::pack::{Constraint, Node, Rig};

use crate::math::{NO_TURN, Quat, Vec3, mix_rotations};

/// A node, and then all that it hangs from.
fn lineage<'a>(rig: &'a Rig, nodes: &'a [Node], bone: u32) -> impl Iterator<Item = &'a Node> {
    let parent = |&bone: &u32| Some(rig.bones.get(bone as usize)?.parent);
    std::iter::successors(Some(bone), parent).map_while(|bone| nodes.get(bone as usize))
}

/// `bone` may be none.
pub(super) fn rotation_in_model(rig: &Rig, nodes: &[Node], bone: u32) -> Quat {
    let within = |inner, node: &Node| Quat::from(node.rotation) * inner;
    lineage(rig, nodes, bone).fold(NO_TURN, within)
}

fn position_in_model(rig: &Rig, nodes: &[Node], bone: u32) -> Vec3 {
    lineage(rig, nodes, bone).fold(Vec3::zero(), |point, node| {
        let turned = Quat::from(node.rotation).rotate(point.scale(node.scale.into()));
        turned + node.translation.into()
    })
}

pub(super) fn apply(rig: &Rig, nodes: &mut [Node]) {
    for constraint in rig.constraints.iter() {
        let (bone, source) = (constraint.bone as usize, constraint.source as usize);
        let [rest, source_rest] = [bone, source].map(|bone| Quat::from(rig.nodes[bone].rotation));
        let (posed_source, axis) = (Quat::from(nodes[source].rotation), constraint.axis.into());
        let goal = match constraint.kind {
            Constraint::ROTATION => rest * (source_rest.conjugate() * posed_source),
            Constraint::ROLL => {
                let turn = rest.conjugate() * (posed_source * source_rest.conjugate()) * rest;
                let swing = Quat::between(axis, turn.rotate(axis));
                rest * swing.conjugate() * turn
            }
            _ => {
                let parent = rotation_in_model(rig, nodes, rig.bones[bone].parent);
                let line = position_in_model(rig, nodes, constraint.source)
                    - position_in_model(rig, nodes, constraint.bone);
                Quat::between(rest.rotate(axis), parent.conjugate().rotate(line)) * rest
            }
        };
        let weight = constraint.weight.within(0.0, 1.0);
        nodes[bone].rotation = mix_rotations(rest, goal.normalize(), weight).to_array();
    }
}
