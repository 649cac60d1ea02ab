//! Solves chains whose links hang one from the other, eight at a time, away from the skeleton.

use troupe_lanes::{Block, Kernel, LANES, Mask, Quat, Vec3, Wide};

use super::link::Aim;
use super::{Budget, Chain, is_close};
use crate::math::{NO_TURN, Transform, into_axes, position};
use crate::skeleton::Skeleton;

#[derive(Clone, Default)]
struct Joint {
    /// Before IK, and now.
    posed: Quat<Block>,
    rotation: Quat<Block>,
    /// The joint before it, or the effector, in this link's own axes.
    reach: Vec3<Block>,
    /// How the bones between them turn the axes, and whether any lane has such bones.
    between: Quat<Block>,
    indirect: bool,
    /// Seen from the link, in its parent's axes.
    goal: Vec3<Block>,
    /// A bit for each lane in which it has turned.
    turned: u8,
}

impl Joint {
    /// From the link's own axes to those of the parent of the joint before it.
    #[inline(always)]
    fn inwards<F: Wide>(&self, point: Vec3<F>) -> Vec3<F> {
        let point = point - self.reach.load();
        if self.indirect {
            self.between.load().conjugate().rotate(point)
        } else {
            point
        }
    }

    /// The way back.
    #[inline(always)]
    fn outwards<F: Wide>(&self, point: Vec3<F>) -> Vec3<F> {
        if self.indirect {
            self.reach.load() + self.between.load().rotate(point)
        } else {
            self.reach.load() + point
        }
    }
}

/// Copies of like chains, one to a lane, from the effector outwards.
pub(super) struct Limbs {
    joints: Vec<Joint>,
}

impl Limbs {
    pub fn with_room_for(links: usize) -> Self {
        Self {
            joints: Vec::with_capacity(links),
        }
    }

    pub fn clear(&mut self, links: usize) {
        self.joints.clear();
        self.joints.resize(links, Joint::default());
    }

    /// `None` unless the turns of the links are all that moves the effector.
    pub fn gather(
        &mut self,
        lane: usize,
        chain: &Chain,
        goal: Vec3<f32>,
        skeleton: &Skeleton,
        budget: &mut Budget,
    ) -> Option<()> {
        let top = chain.links.last()?.bone;
        let is_firm = |bone| skeleton.is_rigid_under(bone, top) && skeleton.is_current(bone);
        let mut below = chain.effector;
        for (link, joint) in chain.links.iter().zip(&mut self.joints) {
            if below == link.bone || !skeleton.hangs_from(below, link.bone) || !is_firm(below) {
                return None;
            }
            let mut reach = Transform {
                rotation: NO_TURN,
                ..skeleton.relative(below)
            };
            below = skeleton.parent(below);
            while below != link.bone {
                if !is_firm(below) || !budget.spend(1) {
                    return None;
                }
                reach = reach.within(skeleton.relative(below));
                joint.indirect = true;
                below = skeleton.parent(below);
            }
            joint.posed.set_lane(lane, skeleton.posed[below].rotation);
            joint
                .rotation
                .set_lane(lane, skeleton.posed[below].rotation);
            joint.reach.set_lane(lane, reach.translation);
            joint.between.set_lane(lane, reach.rotation);
        }
        let from_top = goal - position(&skeleton.world[top]);
        let goal = into_axes(skeleton.parent_matrix(top), from_top);
        self.joints.last_mut()?.goal.set_lane(lane, goal);
        skeleton.is_rigid_under(top, top).then_some(())
    }

    /// Hands the solution in a lane back to the skeleton.
    pub fn scatter(
        &self,
        lane: usize,
        chain: &Chain,
        skeleton: &mut Skeleton,
        budget: &mut Budget,
    ) {
        let mut outermost = None;
        for (link, joint) in chain.links.iter().zip(&self.joints) {
            if joint.turned & 1 << lane != 0 {
                let turn = joint.rotation.lane(lane) * joint.posed.lane(lane).conjugate();
                skeleton.turns[link.bone] = Some(turn);
                outermost = Some(link.bone);
            }
        }
        if let Some(bone) = outermost {
            budget.spend(skeleton.place_with_descendants(bone));
            if skeleton.appends_backwards_under(bone) {
                budget.spend(skeleton.place_with_descendants(bone));
            }
        }
    }
}

/// The passes over the first `lanes` limbs, which are all like `chain`.
pub(super) struct Descend<'a> {
    pub limbs: &'a mut Limbs,
    pub lanes: usize,
    pub chain: &'a Chain,
    pub budget: &'a mut Budget,
}

impl Kernel for Descend<'_> {
    type Output = ();

    #[inline(always)]
    fn run<F: Wide>(self) {
        let joints = self.limbs.joints.split_last_mut();
        let Some(((top, joints), (top_link, links))) = joints.zip(self.chain.links.split_last())
        else {
            return;
        };
        let lane_numbers = Block(std::array::from_fn::<_, LANES, _>(|lane| lane as f32));
        let mut active = F::load(&lane_numbers).less(F::splat(self.lanes as f32));
        let (goal, mut top_rotation) = (top.goal.load::<F>(), top.rotation.load());
        let distance = goal.length();
        // In the top link's own axes.
        let mut own_goal = top_rotation.conjugate().rotate(goal);

        for pass in 0..self.chain.passes {
            if !active.any() || !self.budget.spend(links.len() + 1) {
                break;
            }
            let early = self.chain.is_early(pass);
            hand_inwards(joints, top.inwards(own_goal));

            let (mut effector, mut turned) = (Vec3::zero(), active & !active);
            for (link, joint) in links.iter().zip(&mut *joints) {
                let (own, mut rotation) = (joint.outwards(effector), joint.rotation.load());
                let aim = Aim {
                    effector: rotation.rotate(own),
                    goal: joint.goal.load(),
                };
                let outcome = link.step::<F>(joint.posed.load(), &mut rotation, aim, early, active);
                effector = rotation.rotate(own);
                joint.rotation = rotation.store();
                joint.turned |= outcome.turned.bits();
                turned = turned | outcome.turned;
            }

            let own = top.outwards(effector);
            let aim = Aim {
                effector: top_rotation.rotate(own),
                goal,
            };
            let outcome = top_link.step(top.posed.load(), &mut top_rotation, aim, early, active);
            top.turned |= outcome.turned.bits();
            // After a whole step the goal lies along the effector, so the next pass need not wait
            // for the new rotation.
            own_goal = Vec3::select(outcome.turned, own * (distance / own.length()), own_goal);
            if outcome.short.any() {
                let turned_back = top_rotation.conjugate().rotate(goal);
                own_goal = Vec3::select(outcome.short, turned_back, own_goal);
            }
            active = (turned | outcome.turned) & !is_close(own, own_goal);
        }
        top.rotation = top_rotation.store();
    }
}

/// Gives each joint its view of the goal, from that of the last.
#[inline(always)]
fn hand_inwards<F: Wide>(joints: &mut [Joint], mut goal: Vec3<F>) {
    if let Some((first, others)) = joints.split_first_mut() {
        for joint in others.iter_mut().rev() {
            joint.goal = goal.store();
            goal = joint.inwards(joint.rotation.load().conjugate().rotate(goal));
        }
        first.goal = goal.store();
    }
}
