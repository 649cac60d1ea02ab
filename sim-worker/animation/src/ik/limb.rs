//! Solves a chain whose links hang one from the other, without touching the skeleton meanwhile.

use super::link::{Link, Outcome};
use super::{Budget, Passes, is_close};
use crate::math::{NO_TURN, Quat, Transform, Vec3, into_axes, position};
use crate::skeleton::Skeleton;

struct Joint {
    /// Before IK, and now.
    posed: Quat,
    rotation: Quat,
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
                posed: skeleton.posed[bone].rotation,
                rotation: skeleton.posed[bone].rotation,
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
        let turned = self.descend(links, goal, passes, budget);
        for (link, joint) in links.iter().zip(&self.joints).take(turned) {
            skeleton.turns[link.bone] = Some(joint.rotation * joint.posed.conjugate());
        }
        if let Some(outermost) = links[..turned].last() {
            budget.spend(skeleton.place_with_descendants(outermost.bone));
            if skeleton.appends_backwards_under(outermost.bone) {
                budget.spend(skeleton.place_with_descendants(outermost.bone));
            }
        }
    }

    /// Returns the number of links up to the outermost that turned.
    fn descend(
        &mut self,
        links: &[Link],
        goal: Vec3,
        passes: Passes,
        budget: &mut Budget,
    ) -> usize {
        let (Some((top, joints)), Some((top_link, links))) =
            (self.joints.split_last_mut(), links.split_last())
        else {
            return 0;
        };
        let distance = goal.length();
        // In the top link's own axes.
        let mut own_goal = top.rotation.conjugate().rotate(goal);
        let mut turned = 0;
        for early in passes.each() {
            if !budget.spend(links.len() + 1) {
                break;
            }
            let mut inner_goal = top.inwards(own_goal);
            if let Some((first, others)) = joints.split_first_mut() {
                for joint in others.iter_mut().rev() {
                    joint.goal = inner_goal;
                    inner_goal = joint.inwards(joint.rotation.conjugate().rotate(inner_goal));
                }
                first.goal = inner_goal;
            }

            let (mut effector, mut stepped) = (Vec3::zero(), 0);
            for (index, (link, joint)) in links.iter().zip(&mut *joints).enumerate() {
                let own = joint.outwards(effector);
                let aim = [joint.rotation.rotate(own), joint.goal];
                if link.step(joint.posed, &mut joint.rotation, aim, early) != Outcome::Still {
                    stepped = index + 1;
                }
                effector = joint.rotation.rotate(own);
            }

            let own = top.outwards(effector);
            let aim = [top.rotation.rotate(own), goal];
            let outcome = top_link.step(top.posed, &mut top.rotation, aim, early);
            match outcome {
                Outcome::Still => {}
                Outcome::Turned => own_goal = top.rotation.conjugate().rotate(goal),
                // The usual case. The next pass need not wait for the new rotation.
                Outcome::Aimed => own_goal = own * (distance / own.length()),
            }
            if outcome != Outcome::Still {
                stepped = links.len() + 1;
            }
            turned = turned.max(stepped);
            if stepped == 0 || is_close(own, own_goal) {
                break;
            }
        }
        turned
    }
}

impl Joint {
    /// From the link's own axes to those of the parent of the joint before it.
    #[inline(always)]
    fn inwards(&self, point: Vec3) -> Vec3 {
        let point = point - self.reach;
        self.between
            .map_or(point, |between| between.conjugate().rotate(point))
    }

    /// The way back.
    #[inline(always)]
    fn outwards(&self, point: Vec3) -> Vec3 {
        self.reach + self.between.map_or(point, |between| between.rotate(point))
    }
}
