//! Inverse kinematics, by cyclic coordinate descent.
//!
//! Dances are authored against where this method stops, often short of the goal, so an exact
//! solver would look wrong. The passes are kept, and each is made cheap.

mod limbs;
mod limits;
mod link;

use troupe_lanes::{InstructionSet, LANES, Real, Vec3};
use troupe_protocol::pack::{Ik, Rig};

use crate::math::{into_axes, position, power};
use crate::skeleton::{Drive, Skeleton};
use limbs::{Descend, Limbs};
use link::{Aim, Link};

const MAX_PASSES: u32 = 256;

#[inline(always)]
fn is_close<F: Real>(effector: Vec3<F>, goal: Vec3<F>) -> F::Mask {
    (effector - goal).dot(effector - goal).less(F::splat(1e-8))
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

pub(crate) struct Solver {
    set: InstructionSet,
    chains: Vec<Chain>,
    limbs: Limbs,
    budget: Budget,
}

impl Solver {
    pub fn new(rig: &Rig, set: InstructionSet) -> Self {
        let longest = rig.iks.iter().map(|ik| ik.links.len as usize).max();
        Self {
            set,
            chains: rig.iks.iter().map(|ik| Chain::new(ik, rig)).collect(),
            limbs: Limbs::with_room_for(longest.unwrap_or(0)),
            budget: Budget::TICK,
        }
    }

    pub fn start_tick(&mut self) {
        self.budget = Budget::TICK;
    }

    /// Solves a batch of a [`Stage`](crate::schedule::Stage). `weights` says how much of each
    /// chain's solution counts.
    pub fn solve(&mut self, batch: &[usize], weights: &[f32], skeleton: &mut Skeleton) {
        let (limbs, budget) = (&mut self.limbs, &mut self.budget);
        let (mut gathered, mut lanes) = ([0; LANES], 0);
        for &index in batch.iter().filter(|&&index| weights[index] > 0.0) {
            let chain = &self.chains[index];
            let Some(goal) = chain.begin(skeleton, budget) else {
                continue;
            };
            if lanes == 0 {
                limbs.clear(chain.links.len());
            }
            if limbs.gather(lanes, chain, goal, skeleton, budget).is_some() {
                gathered[lanes] = index;
                lanes += 1;
            } else {
                chain.solve_in_place(goal, skeleton, budget);
                chain.weaken(weights[index], skeleton, budget);
            }
        }
        if lanes > 0 {
            self.set.run(Descend {
                limbs,
                lanes,
                chain: &self.chains[gathered[0]],
                budget,
            });
        }
        for (lane, &index) in gathered[..lanes].iter().enumerate() {
            limbs.scatter(lane, &self.chains[index], skeleton, budget);
            self.chains[index].weaken(weights[index], skeleton, budget);
        }
    }
}

struct Chain {
    goal: usize,
    effector: usize,
    passes: u32,
    /// From the effector outwards.
    links: Vec<Link>,
}

impl Chain {
    fn new(ik: &Ik, rig: &Rig) -> Self {
        let links = ik.links.of(&rig.ik_links).iter().zip(1..);
        Self {
            goal: ik.bone as usize,
            effector: ik.effector as usize,
            passes: ik.loops.min(MAX_PASSES),
            links: links
                .map(|(link, nth)| Link::new(link, ik.unit_angle * nth as f32))
                .collect(),
        }
    }

    /// In an early pass, a hinge turns about its own axis alone and bounces off its limits.
    #[inline]
    fn is_early(&self, pass: u32) -> bool {
        pass < self.passes / 2
    }

    /// Undoes earlier IK on the links. Returns the goal, if there is anything to solve.
    fn begin(&self, skeleton: &mut Skeleton, budget: &mut Budget) -> Option<Vec3<f32>> {
        let simulated = |link: &Link| skeleton.drives[link.bone] != Drive::Nothing;
        if self.links.iter().all(simulated) || !budget.spend(self.links.len()) {
            return None;
        }
        let goal = position(&skeleton.world[self.goal]);
        for link in &self.links {
            skeleton.turns[link.bone] = None;
        }
        skeleton.update(self.effector);
        if self.reaches(goal, skeleton) {
            return None;
        }
        for link in self.links.iter().rev() {
            skeleton.update(link.bone);
        }
        skeleton.update(self.effector);
        (!self.reaches(goal, skeleton)).then_some(goal)
    }

    fn reaches(&self, goal: Vec3<f32>, skeleton: &Skeleton) -> bool {
        is_close(position(&skeleton.world[self.effector]), goal)
    }

    /// Serves any chain, however its bones depend on each other, by updating them at every step.
    fn solve_in_place(&self, goal: Vec3<f32>, skeleton: &mut Skeleton, budget: &mut Budget) {
        for pass in 0..self.passes {
            for (index, link) in self.links.iter().enumerate() {
                if !budget.spend(1) {
                    return;
                }
                let origin = position(&skeleton.world[link.bone]);
                let axes = skeleton.parent_matrix(link.bone);
                let aim = Aim {
                    effector: into_axes(axes, position(&skeleton.world[self.effector]) - origin),
                    goal: into_axes(axes, goal - origin),
                };
                let posed = skeleton.posed[link.bone].rotation;
                let mut rotation = skeleton.relative(link.bone).rotation;
                let outcome = link.step(posed, &mut rotation, aim, self.is_early(pass), true);
                if outcome.turned {
                    skeleton.turns[link.bone] = Some((rotation * posed.conjugate()).normalize());
                    place_links(&self.links[..=index], skeleton, budget);
                    skeleton.update(self.effector);
                }
            }
            if self.reaches(goal, skeleton) {
                return;
            }
        }
    }

    /// Keeps only a part of the solution.
    fn weaken(&self, weight: f32, skeleton: &mut Skeleton, budget: &mut Budget) {
        if weight < 1.0 {
            for link in &self.links {
                let turn = &mut skeleton.turns[link.bone];
                *turn = turn.map(|turn| power(turn, weight));
            }
            place_links(&self.links, skeleton, budget);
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
