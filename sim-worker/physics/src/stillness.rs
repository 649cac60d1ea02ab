//! Brings the bodies under a still pose to rest.
//!
//! Under Bullet a limit acts only once it is passed, and throws the body back inside. So a chain that
//! leans on its limits trembles for ever, and so does a body that is jammed between others. Under a calm
//! pose limits are therefore foreseen. Under a still one, hair and cloth are shown at the running mean of
//! their poses, which lets them sink to where they hang without the tremble. A chain that rattles hard is
//! also damped, and one that goes nowhere is stopped. All wake as soon as anything changes.

use bytemuck::{Pod, Zeroable};
use troupe_lanes::{Block, LANES, Vec3, Wide};
use troupe_protocol::pack::Rig;

use crate::bodies::Bodies;
use crate::collision::Manifolds;
use crate::drift::Drift;
use crate::layout::{Layout, is_dynamic};
use crate::motion::{Pace, Surroundings};
use crate::tether::Tether;
use crate::transform::Transform;

/// Limits are foreseen after so many ticks without a brisk one.
const CALMING: u32 = 20;
/// After so many still ticks the bodies' drift is measured, and after so many it counts.
const MEASURING: u32 = 30;
const PATIENCE: u32 = 60;
/// The share of its liveliness that a chain loses in a tick without drift, and regains in one with it.
const SLOWING: f32 = 1.0 / 32.0;
/// Between these two ticks hair and cloth go over to their mean, and the most liveliness that a rattling
/// chain has falls to nothing.
const CALMING_DOWN: [f32; 2] = [50.0, 115.0];
/// The least share of its liveliness that a chain keeps in a tick in which it rattles.
const QUIETENING: f32 = 0.85;
/// Whatever hair or cloth still creeps after so many ticks is stopped.
const LONGEST_CREEP: f32 = 300.0;
/// What a body gains in a tick under nearly the usual gravity. Under less, hair sinks more slowly.
const FULL_FALL: f32 = 1.5;
const LEAST_WEIGHT: f32 = 0.1;
/// Damped hair creeps the last few degrees to where it hangs, so a much slower drift counts in it.
const CLOTH_FINENESS: f32 = 0.1;
/// A chain with less damping is made to swing on, as a pendulum is.
const LEAST_DAMPING: f32 = 0.3;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Quiet {
    /// The ticks since the animation last moved a body, or `forces` changed.
    ticks: u32,
    /// The ticks since it last moved one briskly.
    calm_ticks: u32,
    forces: [f32; 7],
}

/// What a chain does in one tick.
#[derive(Clone, Copy, Default)]
struct Activity {
    drifts: bool,
    rattles: bool,
    /// It touches a chain that drifts.
    is_pushed: bool,
}

pub(crate) struct Stillness {
    pub quiet: Quiet,
    /// For each dynamic block. These two count only once `quiet` has lasted.
    pub drifts: Vec<Drift>,
    shown: Vec<Transform<Block>>,
    /// For each slot, the lowest one that joints between dynamic bodies lead to.
    chains: Vec<u32>,
    /// These two are for each chain. Hair and cloth hang from the model, and are damped.
    activities: Vec<Activity>,
    is_cloth: Vec<bool>,
    first_dynamic: usize,
}

impl Stillness {
    pub fn new(rig: &Rig, layout: &Layout, tethers: &[Option<Tether>]) -> Self {
        let mut chains = Vec::from_iter(0..layout.body_in.len() as u32);
        let root = |chains: &mut [u32], mut slot: u32| {
            while chains[slot as usize] != slot {
                chains[slot as usize] = chains[chains[slot as usize] as usize];
                slot = chains[slot as usize];
            }
            slot
        };
        for bodies in rig
            .joints
            .iter()
            .map(|joint| joint.bodies.map(|it| it as usize))
        {
            if bodies.iter().all(|&it| is_dynamic(&rig.bodies[it])) {
                let [a, b] = bodies.map(|it| root(&mut chains, layout.slot_of[it]));
                chains[a.max(b) as usize] = a.min(b);
            }
        }
        for slot in 0..chains.len() {
            chains[slot] = root(&mut chains, slot as u32);
        }
        // A slot without a body goes with the floor, which never drifts.
        let idle = chains
            .iter_mut()
            .zip(&layout.body_in)
            .filter(|it| *it.1 as usize >= rig.bodies.len());
        idle.for_each(|(chain, _)| *chain = 0);
        let mut is_cloth = vec![false; chains.len()];
        for ((body, &slot), tether) in rig.bodies.iter().zip(&layout.slot_of).zip(tethers) {
            is_cloth[chains[slot as usize] as usize] |=
                tether.is_some() && body.linear_damping.max(body.angular_damping) >= LEAST_DAMPING;
        }
        let blocks = chains.len() / LANES - layout.kinematic_blocks;
        Self {
            is_cloth,
            quiet: Quiet::default(),
            drifts: vec![Drift::zeroed(); blocks],
            shown: vec![Transform::default(); blocks],
            activities: vec![Activity::default(); chains.len()],
            chains,
            first_dynamic: layout.kinematic_blocks * LANES,
        }
    }

    pub fn wake(&mut self, bodies: &mut Bodies) {
        self.stir(bodies);
        self.quiet.calm_ticks = 0;
    }

    pub fn is_calm(&self) -> bool {
        self.quiet.calm_ticks >= CALMING
    }

    /// The bodies go on from where they were shown.
    fn stir(&mut self, bodies: &mut Bodies) {
        let blocks = bodies.blocks[bodies.kinematic_blocks..].iter_mut();
        blocks
            .zip(self.shown().unwrap_or_default())
            .for_each(|(block, shown)| block.motion.pose = *shown);
        self.quiet.ticks = 0;
    }

    /// The share of its movement that each body of each dynamic block keeps.
    pub fn liveliness(&self) -> impl Iterator<Item = Block> {
        let is_slowed = self.has_drifts();
        self.drifts.iter().map(move |it| {
            if is_slowed {
                it.liveliness
            } else {
                Block([1.0; LANES])
            }
        })
    }

    /// The poses of the dynamic blocks, as [`Self::smooth`] last found them, if they differ from the bodies' own.
    pub fn shown(&self) -> Option<&[Transform<Block>]> {
        (self.quiet.depth() > 0.0).then_some(&self.shown)
    }

    #[inline(always)]
    pub fn smooth<F: Wide>(&mut self, bodies: &Bodies) {
        let depth @ 0.001.. = self.quiet.depth() else {
            return;
        };
        let blocks = bodies.blocks[bodies.kinematic_blocks..]
            .iter()
            .zip(&self.drifts);
        let chains = self.chains[self.first_dynamic..].as_chunks::<LANES>().0;
        for ((shown, (block, drift)), chains) in self.shown.iter_mut().zip(blocks).zip(chains) {
            let shares = Block(chains.map(|it| depth * f32::from(self.is_cloth[it as usize])));
            *shown = drift
                .smoothed::<F>(block.motion.pose.load(), F::load(&shares))
                .store();
        }
    }

    /// Whether `drifts` are a part of the state.
    pub fn has_drifts(&self) -> bool {
        self.quiet.has_lasted()
    }

    pub fn count(&mut self, pace: Pace, surroundings: &Surroundings, bodies: &mut Bodies) {
        let Surroundings {
            fall, wind, floor, ..
        } = *surroundings;
        let forces = [fall.x, fall.y, fall.z, wind.x, wind.y, wind.z, floor.into()];
        self.quiet.calm_ticks = self.quiet.calm_ticks.saturating_add(1);
        match pace {
            _ if std::mem::replace(&mut self.quiet.forces, forces) != forces => self.wake(bodies),
            Pace::Brisk => self.wake(bodies),
            Pace::Gentle => self.stir(bodies),
            Pace::Still => self.quiet.ticks = self.quiet.ticks.saturating_add(1),
        }
        if self.quiet.ticks == MEASURING {
            let blocks = &bodies.blocks[bodies.kinematic_blocks..];
            self.drifts
                .iter_mut()
                .zip(blocks)
                .for_each(|(drift, block)| *drift = Drift::starting_at(&block.motion));
        }
    }

    pub fn is_asleep(&self) -> bool {
        self.quiet.ticks as f32 > CALMING_DOWN[1]
            && self
                .drifts
                .iter()
                .all(|it| it.liveliness == Block::default())
    }

    /// Takes in the speeds that a tick has left.
    #[inline(always)]
    pub fn measure<F: Wide>(&mut self, bodies: &Bodies, manifolds: &Manifolds) {
        self.activities.fill(Activity::default());
        let [x, y, z, ..] = self.quiet.forces;
        let weight = (Vec3::new(x, y, z).length() / FULL_FALL).clamp(LEAST_WEIGHT, 1.0);
        let blocks = bodies.blocks[bodies.kinematic_blocks..].iter();
        let chains = self.chains[self.first_dynamic..].as_chunks::<LANES>().0;
        for ((drift, block), chains) in self.drifts.iter_mut().zip(blocks).zip(chains) {
            let fineness = chains
                .map(|it| weight * [1.0, CLOTH_FINENESS][usize::from(self.is_cloth[it as usize])]);
            let [drifting, rattling] = drift.take_in(&block.motion, F::load(&Block(fineness)));
            for (lane, &chain) in chains.iter().enumerate().filter(|it| *it.1 != 0) {
                let activity = &mut self.activities[chain as usize];
                activity.drifts |= drifting >> lane & 1 != 0;
                activity.rattles |= rattling >> lane & 1 != 0;
            }
        }
        for pair in manifolds
            .pairs
            .iter()
            .filter(|it| it.a as usize >= self.first_dynamic)
        {
            let [a, b] = [pair.a, pair.b].map(|slot| self.chains[slot as usize] as usize);
            self.activities[a].is_pushed |= self.activities[b].drifts;
            self.activities[b].is_pushed |= self.activities[a].drifts;
        }
        self.slow_down(self.quiet.ticks as f32 * weight > LONGEST_CREEP);
    }

    fn slow_down(&mut self, is_overdue: bool) {
        let (ceiling, ticks) = (1.0 - self.quiet.depth(), self.quiet.ticks);
        let all = self.drifts.iter_mut().flat_map(|it| &mut it.liveliness.0);
        for (liveliness, &chain) in all.zip(&self.chains[self.first_dynamic..]) {
            let Activity {
                drifts,
                rattles,
                is_pushed,
            } = self.activities[chain as usize];
            let (slowed, goes_on) = ((*liveliness - SLOWING).max(0.0), drifts || ticks < PATIENCE);
            *liveliness = match self.is_cloth[chain as usize] {
                true if !goes_on || is_overdue => slowed,
                true if rattles => liveliness.min(ceiling.max(QUIETENING * *liveliness)),
                true => *liveliness,
                false if goes_on || is_pushed => (*liveliness + SLOWING).min(1.0),
                false => slowed,
            };
        }
    }
}

impl Quiet {
    /// From 0 to 1.
    fn depth(self) -> f32 {
        let [start, end] = CALMING_DOWN;
        ((self.ticks as f32 - start) / (end - start)).clamp(0.0, 1.0)
    }

    pub fn has_lasted(self) -> bool {
        self.ticks >= MEASURING
    }
}
