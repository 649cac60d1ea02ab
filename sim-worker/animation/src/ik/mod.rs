//! Inverse kinematics, by cyclic coordinate descent.
//!
//! Dances are authored against where this method stops, often short of the goal, so an exact
//! solver would look wrong. The passes are kept, and each is made cheap.

mod limb;
mod limits;
mod link;

use troupe_protocol::pack::{Ik, Rig};

use crate::math::{Vec3, into_axes, position, power};
use crate::skeleton::{Drive, Skeleton};
use limb::Limb;
use link::{Link, Outcome};

const MAX_PASSES: u32 = 256;

fn is_close(effector: Vec3, goal: Vec3) -> bool {
    (effector - goal).dot(effector - goal) < 1e-8
}

/// The link steps and bone updates that are left to IK in this tick.
struct Budget(usize);

impl Budget {
    /// A dancer uses a few hundred.
    const TICK: Self = Self(250_000);

    /// Returns whether there was any left.
    #[inline]
    fn spend(&mut self, work: usize) -> bool {
        let had = self.0;
        self.0 = had.saturating_sub(work);
        had > 0
    }
}

#[derive(Clone, Copy)]
struct Passes(u32);

impl Passes {
    /// Whether each pass is early, as the first half are.
    fn each(self) -> impl Iterator<Item = bool> {
        (0..self.0).map(move |pass| pass < self.0 / 2)
    }
}

struct Chain {
    goal: usize,
    effector: usize,
    passes: Passes,
    /// From the effector outwards.
    links: Vec<Link>,
}

pub(crate) struct Solver {
    chains: Vec<Chain>,
    limb: Limb,
    budget: Budget,
}

impl Solver {
    pub fn new(rig: &Rig) -> Self {
        let chain = |ik: &Ik| {
            let links = ik.links.of(&rig.ik_links).iter().zip(1..);
            Chain {
                goal: ik.bone as usize,
                effector: ik.effector as usize,
                passes: Passes(ik.loops.min(MAX_PASSES)),
                links: links
                    .map(|(link, nth)| Link::new(link, ik.unit_angle * nth as f32))
                    .collect(),
            }
        };
        let longest = rig.iks.iter().map(|ik| ik.links.len as usize).max();
        Self {
            chains: rig.iks.iter().map(chain).collect(),
            limb: Limb::with_room_for(longest.unwrap_or(0)),
            budget: Budget::TICK,
        }
    }

    pub fn start_tick(&mut self) {
        self.budget = Budget::TICK;
    }

    /// `weight` is how much of the solution counts, above 0 and up to 1.
    pub fn solve(&mut self, chain: usize, weight: f32, skeleton: &mut Skeleton) {
        let (chain, budget) = (&self.chains[chain], &mut self.budget);
        let (effector, links) = (chain.effector, &chain.links[..]);
        let simulated = |link: &Link| skeleton.drives[link.bone] != Drive::Nothing;
        if links.iter().all(simulated) || !budget.spend(links.len()) {
            return;
        }

        let goal = position(&skeleton.world[chain.goal]);
        for link in links {
            skeleton.turns[link.bone] = None;
        }
        if chain.reaches(goal, skeleton) {
            return;
        }
        for link in links.iter().rev() {
            skeleton.update(link.bone);
        }
        if chain.reaches(goal, skeleton) {
            return;
        }
        match self.limb.gather(skeleton, effector, links, budget) {
            Some(()) => self.limb.solve(skeleton, links, goal, chain.passes, budget),
            None => chain.solve_in_place(goal, skeleton, budget),
        }

        if weight < 1.0 {
            for link in links {
                let turn = &mut skeleton.turns[link.bone];
                *turn = turn.map(|turn| power(turn, weight));
            }
            place_links(links, skeleton, budget);
        }
    }
}

impl Chain {
    /// Updates the effector first.
    fn reaches(&self, goal: Vec3, skeleton: &mut Skeleton) -> bool {
        skeleton.update(self.effector);
        is_close(position(&skeleton.world[self.effector]), goal)
    }

    /// Serves any chain, however its bones depend on each other, by updating them at every step.
    fn solve_in_place(&self, goal: Vec3, skeleton: &mut Skeleton, budget: &mut Budget) {
        for early in self.passes.each() {
            for (index, link) in self.links.iter().enumerate() {
                if !budget.spend(1) {
                    return;
                }
                let origin = position(&skeleton.world[link.bone]);
                let axes = skeleton.parent_matrix(link.bone);
                let aim = [position(&skeleton.world[self.effector]), goal]
                    .map(|point| into_axes(axes, point - origin));
                let posed = skeleton.posed[link.bone].rotation;
                let mut rotation = skeleton.relative(link.bone).rotation;
                if link.step(posed, &mut rotation, aim, early) != Outcome::Still {
                    skeleton.turns[link.bone] = Some((rotation * posed.conjugate()).normalize());
                    place_links(&self.links[..=index], skeleton, budget);
                    skeleton.update(self.effector);
                }
            }
            if is_close(position(&skeleton.world[self.effector]), goal) {
                return;
            }
        }
    }
}

/// Outermost first, each with its descendants.
fn place_links(links: &[Link], skeleton: &mut Skeleton, budget: &mut Budget) {
    let mut placed = None;
    for link in links.iter().rev() {
        if !budget.spend(1) {
            return;
        }
        if !placed.is_some_and(|top| skeleton.hangs_from(link.bone, top)) {
            budget.spend(skeleton.place_with_descendants(link.bone));
            placed = Some(link.bone);
        }
    }
}
