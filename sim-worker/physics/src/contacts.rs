//! Contact points, turned into rows each tick.

use troupe_lanes::{Block, LANES, Mask, Real, Vec3, Wide};

use crate::bodies::Record;
use crate::collision::{Manifolds, Point};
use crate::colouring::{Batch, Colouring};
use crate::quad::gather;
use crate::rows::{Change, End, Ends, Row, UNBOUNDED};
use crate::{PASSES, TICKS_PER_SECOND};

/// A contact removes a fifth of its overlap each tick.
const CORRECTION: f32 = 0.2 * TICKS_PER_SECOND;
/// A deeper overlap is pushed apart without giving the bodies any velocity.
const DEEP: f32 = 0.04;
/// The share of last tick's impulse that a contact starts with.
const WARM_START: f32 = 0.85;
/// Nothing bounces at a lower speed.
const SLOWEST_BOUNCE: f32 = 0.2;
const MOST_BOUNCE: f32 = 1.0;
const MOST_FRICTION: f32 = 10.0;
/// Less friction than this is not worth a row.
const LEAST_FRICTION: f32 = 0.001;
/// Pushing stops once a pass changes no contact's speed by more, in units a second.
const PUSH_TOLERANCE: f32 = 0.005;

#[derive(Clone, Default)]
struct NormalRow {
    row: Row,
    /// From the solver's units to an impulse.
    weight: Block,
    /// As the row's target and impulse, for pushing a deep overlap apart.
    push_target: Block,
    push_impulse: Block,
}

#[derive(Clone, Default)]
struct FrictionRow {
    row: Row,
    /// The bound on the impulse, as a share of the normal row's.
    grip: Block,
}

/// Where the rows of a batch are.
#[derive(Clone, Copy)]
struct Span {
    first: usize,
    count: usize,
    rubs: bool,
    deep: bool,
}

pub(crate) struct Contacts {
    colouring: Colouring,
    /// One for each batch whose rows there was room for.
    spans: Vec<Span>,
    /// These two grow within their capacity, since memory that is never touched costs nothing.
    normals: Vec<NormalRow>,
    frictions: Vec<FrictionRow>,
    most_rows: usize,
}

impl Contacts {
    pub fn new(slots: usize, first_dynamic: usize) -> Self {
        let rows = 3 * (slots - first_dynamic) + 128;
        Self {
            colouring: Colouring::new(slots, first_dynamic, rows),
            spans: Vec::with_capacity(rows),
            normals: Vec::with_capacity(rows),
            frictions: Vec::with_capacity(rows),
            most_rows: rows,
        }
    }

    #[inline(always)]
    pub fn prepare<F: Wide>(
        &mut self,
        manifolds: &Manifolds,
        records: &[Record],
        fall: Vec3<f32>,
        changes: &mut [Change],
    ) {
        self.colouring.clear();
        for (index, pair) in (0..).zip(&manifolds.pairs) {
            self.colouring.add(index, pair.a, pair.b);
        }
        self.spans.clear();
        let mut first = 0;
        for batch in &self.colouring.batches {
            let mut points: [&[Point]; LANES] = [&[]; LANES];
            for (points, &member) in points.iter_mut().zip(&batch.members[..batch.count]) {
                *points = manifolds.points_of(&manifolds.pairs[member as usize]);
            }
            let count = points.iter().fold(0, |most, points| most.max(points.len()));
            if first + count > self.most_rows {
                break;
            }
            if first + count > self.normals.len() {
                self.normals.resize(first + count, NormalRow::default());
                self.frictions.resize(first + count, FrictionRow::default());
            }
            let normals = &mut self.normals[first..first + count];
            let frictions = &mut self.frictions[first..first + count];
            let (rubs, deep) = prepare_batch::<F>(batch, points, records, fall, normals, frictions);
            match batch.ends.both_move {
                true => warm_start::<F, true>(&batch.ends, normals, changes),
                false => warm_start::<F, false>(&batch.ends, normals, changes),
            }
            self.spans.push(Span {
                first,
                count,
                rubs,
                deep,
            });
            first += count;
        }
    }

    #[inline(always)]
    pub fn push_apart<F: Wide>(&mut self, pushes: &mut [Change]) {
        for _ in 0..PASSES {
            let mut moved = false;
            for (batch, span) in self.colouring.batches.iter().zip(&self.spans).rev() {
                let rows = &mut self.normals[span.first..][..span.count];
                moved |= match batch.ends.both_move {
                    _ if !span.deep => false,
                    true => push::<F, true>(&batch.ends, rows, pushes),
                    false => push::<F, false>(&batch.ends, rows, pushes),
                };
            }
            if !moved {
                break;
            }
        }
    }

    /// Goes backwards, which gives the kinematic bodies the last word.
    #[inline(always)]
    pub fn pass<F: Wide>(&mut self, changes: &mut [Change]) {
        for (batch, span) in self.colouring.batches.iter().zip(&self.spans).rev() {
            let rows = &mut self.normals[span.first..][..span.count];
            match batch.ends.both_move {
                true => press::<F, true>(&batch.ends, rows, changes),
                false => press::<F, false>(&batch.ends, rows, changes),
            }
        }
        for (batch, span) in self.colouring.batches.iter().zip(&self.spans).rev() {
            if span.rubs {
                let normals = &self.normals[span.first..][..span.count];
                let rows = &mut self.frictions[span.first..][..span.count];
                match batch.ends.both_move {
                    true => rub::<F, true>(&batch.ends, normals, rows, changes),
                    false => rub::<F, false>(&batch.ends, normals, rows, changes),
                }
            }
        }
    }

    /// Notes each point's impulse for the next tick.
    pub fn remember(&self, manifolds: &mut Manifolds) {
        for (batch, span) in self.colouring.batches.iter().zip(&self.spans) {
            for (lane, &member) in batch.members[..batch.count].iter().enumerate() {
                let points = manifolds.pairs[member as usize].points();
                for (point, normal) in manifolds.points[points]
                    .iter_mut()
                    .zip(&self.normals[span.first..])
                {
                    point.on_b_and_impulse[3] =
                        (normal.row.impulse[lane] * normal.weight[lane]).within(0.0, UNBOUNDED);
                }
            }
        }
    }
}

/// Returns whether any pair has friction, and whether any overlaps deeply.
#[inline(always)]
fn prepare_batch<F: Wide>(
    batch: &Batch,
    points: [&[Point]; LANES],
    records: &[Record],
    fall: Vec3<f32>,
    normals: &mut [NormalRow],
    frictions: &mut [FrictionRow],
) -> (bool, bool) {
    let (a, b) = (
        End::<F>::gather(records, &batch.ends.a),
        End::<F>::gather(records, &batch.ends.b),
    );
    let friction = (a.friction * b.friction).at_most(F::splat(MOST_FRICTION));
    let rubs = friction.greater(F::splat(LEAST_FRICTION))
        & b.lightness.at_least(a.lightness).greater(F::zero());
    let bounce = (a.restitution * b.restitution).at_most(F::splat(MOST_BOUNCE));
    let fall = Vec3::splat(fall);
    let fall =
        fall.only(b.lightness.greater(F::zero())) - fall.only(a.lightness.greater(F::zero()));
    let mut any_deep = false;
    for (index, (normal, friction_row)) in normals.iter_mut().zip(frictions).enumerate() {
        // An absent point has no normal, so that its row does nothing.
        let mut present = [&Point::ABSENT; LANES];
        for (present, points) in present.iter_mut().zip(points) {
            *present = points.get(index).unwrap_or(present);
        }
        let (on_a, distance) = gather::<F, _>(present, |point| &point.on_a_and_distance);
        let (on_b, impulse) = gather::<F, _>(present, |point| &point.on_b_and_impulse);
        let (axis, _) = gather::<F, _>(present, |point| &point.normal);
        let arms = [a.axes.apply(on_a), b.axes.apply(on_b)];
        let gauge = normal.row.slide_along(&a, &b, axis, arms);

        let approach = fall.dot(axis) - gauge.rate;
        let rebound = (approach * bounce).only(approach.greater(F::splat(SLOWEST_BOUNCE)));
        let (apart, deep) = (distance.greater(F::zero()), distance.less(F::splat(-DEEP)));
        let closing = distance * F::select(apart, F::splat(TICKS_PER_SECOND), F::splat(CORRECTION));
        normal.row.target = ((rebound - closing.only(!deep) - gauge.rate) * gauge.weight).store();
        normal.row.impulse = (impulse * F::splat(WARM_START) * gauge.lightness)
            .at_most(F::splat(UNBOUNDED))
            .store();
        normal.weight = gauge.weight.store();
        normal.push_target = (-closing * gauge.weight).only(deep).store();
        normal.push_impulse = Block::default();
        any_deep |= deep.any();

        if rubs.any() {
            let relative =
                (b.velocity + b.spin.cross(arms[1])) - (a.velocity + a.spin.cross(arms[0]));
            let slip = relative - axis * relative.dot(axis);
            let slips = slip.dot(slip).greater(F::splat(f32::EPSILON));
            let tangent = Vec3::select(slips, slip, across(axis)).normalize();
            let sideways = friction_row.row.slide_along(&a, &b, tangent, arms);
            friction_row.row.target = (-sideways.rate * sideways.weight).store();
            friction_row.row.impulse = Block::default();
            friction_row.grip = (friction * gauge.weight * sideways.lightness)
                .only(rubs)
                .store();
        }
    }
    (rubs.any(), any_deep)
}

/// Some direction at right angles.
#[inline(always)]
fn across<F: Real>(axis: Vec3<F>) -> Vec3<F> {
    let along_z = (axis.z * axis.z).greater(F::splat(0.5));
    Vec3::select(
        along_z,
        Vec3::new(F::zero(), -axis.z, axis.y),
        Vec3::new(-axis.y, axis.x, F::zero()),
    )
}

#[inline(always)]
fn warm_start<F: Wide, const BOTH: bool>(
    ends: &Ends,
    normals: &[NormalRow],
    changes: &mut [Change],
) {
    let mut coupled = ends.gather::<F, BOTH>(changes);
    for NormalRow { row, .. } in normals {
        row.apply::<F, BOTH, true>(&mut coupled, F::load(&row.impulse));
    }
    ends.scatter::<F, BOTH>(changes, &coupled);
}

#[inline(always)]
fn press<F: Wide, const BOTH: bool>(
    ends: &Ends,
    normals: &mut [NormalRow],
    changes: &mut [Change],
) {
    let mut coupled = ends.gather::<F, BOTH>(changes);
    for NormalRow { row, .. } in normals {
        row.solve::<F, BOTH, true>(&mut coupled, F::zero(), F::splat(UNBOUNDED));
    }
    ends.scatter::<F, BOTH>(changes, &coupled);
}

#[inline(always)]
fn rub<F: Wide, const BOTH: bool>(
    ends: &Ends,
    normals: &[NormalRow],
    frictions: &mut [FrictionRow],
    changes: &mut [Change],
) {
    let mut coupled = ends.gather::<F, BOTH>(changes);
    for (normal, FrictionRow { row, grip }) in normals.iter().zip(frictions) {
        let (pressure, so_far) = (F::load(&normal.row.impulse), F::load(&row.impulse));
        let (pressed, bound) = (pressure.greater(F::zero()), pressure * F::load(grip));
        row.solve::<F, BOTH, true>(
            &mut coupled,
            F::select(pressed, -bound, so_far),
            F::select(pressed, bound, so_far),
        );
    }
    ends.scatter::<F, BOTH>(changes, &coupled);
}

/// Returns whether it made any difference.
#[inline(always)]
fn push<F: Wide, const BOTH: bool>(
    ends: &Ends,
    normals: &mut [NormalRow],
    pushes: &mut [Change],
) -> bool {
    let mut coupled = ends.gather::<F, BOTH>(pushes);
    let mut moved = false;
    for normal in normals {
        let (target, before) = (F::load(&normal.push_target), F::load(&normal.push_impulse));
        let wanted = target - normal.row.measure::<F, BOTH, true>(&coupled);
        let step = wanted.at_least(-before).only(target.greater(F::zero()));
        normal.push_impulse = (before + step).store();
        normal.row.apply::<F, BOTH, true>(&mut coupled, step);
        moved |= step
            .abs()
            .greater(F::load(&normal.weight) * F::splat(PUSH_TOLERANCE))
            .any();
    }
    ends.scatter::<F, BOTH>(pushes, &coupled);
    moved
}
