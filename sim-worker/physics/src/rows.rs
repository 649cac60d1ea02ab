//! Constraint rows, eight at a time.
//!
//! The solver works on each body's change of velocity, scaled by √mass, and its change of spin, in
//! its own axes and scaled by √inertia. In those coordinates a row is a single unit vector: it both
//! measures the row's rate and is the direction of its impulse. A pass then needs no masses.

use troupe_lanes::{Block, LANES, Mat3, Real, Vec3, Wide};

use crate::bodies::Record;
use crate::quad::{Quad, gather, pick, quads};
use crate::transform::Transform;

pub(crate) const UNBOUNDED: f32 = 1e30;

/// What the solver has done to one body so far.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct Change {
    linear: Quad,
    angular: Quad,
}

impl Change {
    #[inline(always)]
    pub fn gather<F: Wide>(changes: [&Self; LANES]) -> (Vec3<F>, Vec3<F>) {
        (
            gather(changes, |change| &change.linear).0,
            gather(changes, |change| &change.angular).0,
        )
    }

    #[inline(always)]
    fn scatter<F: Wide>(
        changes: &mut [Self],
        slots: &[u32; LANES],
        linear: Vec3<F>,
        angular: Vec3<F>,
    ) {
        let (linear, angular) = (quads(linear, linear.z), quads(angular, angular.z));
        for lane in 0..LANES {
            changes[slots[lane] as usize] = Self {
                linear: linear[lane],
                angular: angular[lane],
            };
        }
    }
}

/// The two bodies of each of eight constraints.
#[derive(Clone, Copy)]
pub(crate) struct Ends {
    pub a: [u32; LANES],
    pub b: [u32; LANES],
    /// False if every `a` is kinematic, which halves the work.
    pub both_move: bool,
}

impl Ends {
    #[inline(always)]
    pub fn gather<F: Wide, const BOTH: bool>(&self, changes: &[Change]) -> Coupled<F> {
        let (a_linear, a_angular) = match BOTH {
            true => Change::gather(pick(changes, &self.a)),
            false => (Vec3::zero(), Vec3::zero()),
        };
        let (b_linear, b_angular) = Change::gather(pick(changes, &self.b));
        Coupled {
            a_angular,
            b_angular,
            a_linear,
            b_linear,
        }
    }

    #[inline(always)]
    pub fn scatter<F: Wide, const BOTH: bool>(&self, changes: &mut [Change], new: &Coupled<F>) {
        if BOTH {
            Change::scatter(changes, &self.a, new.a_linear, new.a_angular);
        }
        Change::scatter(changes, &self.b, new.b_linear, new.b_angular);
    }
}

/// A vector in the solver's coordinates of two bodies.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Coupled<T> {
    a_angular: Vec3<T>,
    b_angular: Vec3<T>,
    a_linear: Vec3<T>,
    b_linear: Vec3<T>,
}

/// One end of eight constraints, as their rows are built.
pub(crate) struct End<F> {
    pub pose: Transform<F>,
    pub axes: Mat3<F>,
    pub velocity: Vec3<F>,
    pub spin: Vec3<F>,
    pub lightness: F,
    pub friction: F,
    pub restitution: F,
    /// Transposed, it takes a torque to the solver's coordinates.
    turning: Mat3<F>,
}

impl<F: Wide> End<F> {
    #[inline(always)]
    pub fn gather(records: &[Record], slots: &[u32; LANES]) -> Self {
        let records = pick(records, slots);
        let (pose, lightness) = Record::gather_poses::<F>(records);
        let (velocity, friction) = gather(records, |record| &record.velocity_and_friction);
        let (spin, restitution) = gather(records, |record| &record.spin_and_restitution);
        let turning = gather::<F, _>(records, |record| &record.turning_lightness_and_margin).0;
        let (axes, turning) = (
            pose.rotation.to_matrix(),
            turning.only(lightness.greater(F::zero())),
        );
        let turning = Mat3 {
            x: axes.x * turning.x,
            y: axes.y * turning.y,
            z: axes.z * turning.z,
        };
        Self {
            pose,
            axes,
            velocity,
            spin,
            lightness,
            friction,
            restitution,
            turning,
        }
    }
}

/// How a newly built row relates to ordinary units.
#[derive(Clone, Copy)]
pub(crate) struct Gauge<F> {
    /// The row's rate before solving.
    pub rate: F,
    /// Takes an impulse to the solver's units: 1/√(effective mass), or zero if nothing can move.
    pub lightness: F,
    /// Its inverse, or zero. Takes a rate to the solver's units.
    pub weight: F,
}

impl<F: Real> Gauge<F> {
    #[inline(always)]
    fn new(rate: F, square: F) -> Self {
        let moves = square.greater(F::splat(1e-30)) & square.less(F::splat(f32::MAX));
        let lightness = square.sqrt();
        Self {
            rate,
            lightness: lightness.only(moves),
            weight: (F::one() / lightness).only(moves),
        }
    }
}

#[derive(Clone, Default)]
#[repr(C)]
pub(crate) struct Row {
    /// The change of rate that is wanted.
    pub target: Block,
    /// Summed over the passes so far.
    pub impulse: Block,
    direction: Coupled<Block>,
}

impl Row {
    /// Makes this a row for the rate at which `b` turns about `axis`, seen from `a`.
    #[inline(always)]
    pub fn turn_about<F: Wide>(&mut self, a: &End<F>, b: &End<F>, axis: Vec3<F>) -> Gauge<F> {
        let (on_a, on_b) = (
            a.turning.apply_transposed(axis),
            b.turning.apply_transposed(axis),
        );
        let gauge = Gauge::new((b.spin - a.spin).dot(axis), on_a.dot(on_a) + on_b.dot(on_b));
        self.direction.a_angular = (on_a * -gauge.weight).store();
        self.direction.b_angular = (on_b * gauge.weight).store();
        gauge
    }

    /// Makes this a row for the speed along `axis` of a point on `b`, seen from a point on `a`.
    /// The arms lead from each body's centre to its point.
    #[inline(always)]
    pub fn slide_along<F: Wide>(
        &mut self,
        a: &End<F>,
        b: &End<F>,
        axis: Vec3<F>,
        arms: [Vec3<F>; 2],
    ) -> Gauge<F> {
        let (torque_a, torque_b) = (arms[0].cross(axis), arms[1].cross(axis));
        let (on_a, on_b) = (
            a.turning.apply_transposed(torque_a),
            b.turning.apply_transposed(torque_b),
        );
        let gauge = Gauge::new(
            (b.velocity - a.velocity).dot(axis) + (b.spin.dot(torque_b) - a.spin.dot(torque_a)),
            (a.lightness * a.lightness + b.lightness * b.lightness)
                + (on_a.dot(on_a) + on_b.dot(on_b)),
        );
        self.direction = Coupled {
            a_angular: (on_a * -gauge.weight).store(),
            b_angular: (on_b * gauge.weight).store(),
            a_linear: (axis * -(a.lightness * gauge.weight)).store(),
            b_linear: (axis * (b.lightness * gauge.weight)).store(),
        };
        gauge
    }

    /// The change of the row's rate so far. `SLIDES` is false for a row from `turn_about`.
    #[inline(always)]
    pub fn measure<F: Wide, const BOTH: bool, const SLIDES: bool>(
        &self,
        changes: &Coupled<F>,
    ) -> F {
        let direction = &self.direction;
        let mut rate = changes.b_angular.dot(direction.b_angular.load());
        if SLIDES {
            rate = rate + changes.b_linear.dot(direction.b_linear.load());
        }
        if BOTH {
            let mut of_a = changes.a_angular.dot(direction.a_angular.load());
            if SLIDES {
                of_a = of_a + changes.a_linear.dot(direction.a_linear.load());
            }
            rate = rate + of_a;
        }
        rate
    }

    #[inline(always)]
    pub fn apply<F: Wide, const BOTH: bool, const SLIDES: bool>(
        &self,
        changes: &mut Coupled<F>,
        impulse: F,
    ) {
        let direction = &self.direction;
        changes.b_angular = changes.b_angular + direction.b_angular.load() * impulse;
        if SLIDES {
            changes.b_linear = changes.b_linear + direction.b_linear.load() * impulse;
        }
        if BOTH {
            changes.a_angular = changes.a_angular + direction.a_angular.load() * impulse;
        }
        if BOTH && SLIDES {
            changes.a_linear = changes.a_linear + direction.a_linear.load() * impulse;
        }
    }

    /// Meets the target as nearly as it can while the summed impulse stays within bounds.
    #[inline(always)]
    pub fn solve<F: Wide, const BOTH: bool, const SLIDES: bool>(
        &mut self,
        changes: &mut Coupled<F>,
        low: F,
        high: F,
    ) {
        let before = F::load(&self.impulse);
        let wanted = F::load(&self.target) - self.measure::<F, BOTH, SLIDES>(changes);
        let step = wanted.within(low - before, high - before);
        self.impulse = (before + step).store();
        self.apply::<F, BOTH, SLIDES>(changes, step);
    }
}
