//! Solves a chain whose links hang one from the other, without touching the skeleton meanwhile.

use super::link::{Bend, Link};
use super::{Budget, Passes, is_close};
use crate::math::{NO_TURN, Quat, Transform, Vec3, into_axes, position};
use crate::skeleton::Skeleton;

struct Joint {
    bend: Bend,
    /// The joint before it, or the effector, in this link's own axes.
    reach: Vec3,
    /// How the bones between turn the axes of the joint before it, if there are any.
    between: Option<Quat>,
    /// Seen from the link, in its parent's axes.
    goal: Vec3,
}

/// A copy of a chain, from the effector outwards.
pub(super) struct Limb {
    joints: Vec<Joint>,
}

impl Limb {
    pub fn with_room_for(links: usize) -> Self {
        Self {
            joints: Vec::with_capacity(links),
        }
    }

    /// `None` unless the turns of the links are all that moves the effector.
    pub fn gather(
        &mut self,
        skeleton: &Skeleton,
        effector: usize,
        links: &[Link],
        budget: &mut Budget,
    ) -> Option<()> {
        let top = links.last()?.bone;
        let mut below = effector;
        self.joints.clear();
        for link in links {
            let hangs = below != link.bone && skeleton.hangs_from(below, link.bone);
            if !hangs || !skeleton.is_rigid_under(below, top) || !skeleton.is_current(below) {
                return None;
            }
            let mut reach = Transform {
                rotation: NO_TURN,
                ..skeleton.relative(below)
            };
            let mut bone = skeleton.nodes[below].parent as usize;
            let direct = bone == link.bone;
            while bone != link.bone {
                let rigid = skeleton.is_rigid_under(bone, top) && skeleton.is_current(bone);
                if !rigid || !budget.spend(1) {
                    return None;
                }
                reach = reach.within(skeleton.relative(bone));
                bone = skeleton.nodes[bone].parent as usize;
            }
            self.joints.push(Joint {
                bend: Bend::new(skeleton.locals[bone].posed.rotation, NO_TURN),
                reach: reach.translation,
                between: (!direct).then_some(reach.rotation),
                goal: Vec3::zero(),
            });
            below = bone;
        }
        skeleton.is_rigid_under(top, top).then_some(())
    }

    /// Follows a [`gather`](Self::gather) that succeeded.
    pub fn solve(
        &mut self,
        skeleton: &mut Skeleton,
        links: &[Link],
        goal: Vec3,
        passes: Passes,
        budget: &mut Budget,
    ) {
        let top = links[links.len() - 1].bone;
        let from_top = goal - position(&skeleton.world[top]);
        let goal = into_axes(skeleton.parent_matrix(top), from_top);
        let mut turned = 0;
        for early in passes.each() {
            if !budget.spend(links.len()) {
                break;
            }
            let (stepped, effector) = self.pass(links, goal, early);
            turned = turned.max(stepped);
            if stepped == 0 || is_close(effector, goal) {
                break;
            }
        }
        for (link, joint) in links.iter().zip(&self.joints) {
            skeleton.locals[link.bone].turn = joint.bend.turn;
        }
        if let Some(outermost) = links[..turned].last() {
            budget.spend(skeleton.place_with_descendants(outermost.bone));
        }
    }

    /// Returns the number of links up to the last that stepped, and the effector seen from the top.
    #[inline(always)]
    fn pass(&mut self, links: &[Link], mut goal: Vec3, early: bool) -> (usize, Vec3) {
        for joint in self.joints[1..].iter_mut().rev() {
            joint.goal = goal;
            goal = joint.bend.total.conjugate().rotate(goal) - joint.reach;
            if let Some(between) = joint.between {
                goal = between.conjugate().rotate(goal);
            }
        }
        self.joints[0].goal = goal;

        let (mut stepped, mut effector) = (0, Vec3::zero());
        for (index, (link, joint)) in links.iter().zip(&mut self.joints).enumerate() {
            if let Some(between) = joint.between {
                effector = between.rotate(effector);
            }
            let own = joint.reach + effector;
            effector = joint.bend.total.rotate(own);
            if link.step(&mut joint.bend, effector, joint.goal, early) {
                effector = joint.bend.total.rotate(own);
                stepped = index + 1;
            }
        }
        (stepped, effector)
    }
}
