//! Six-degree-of-freedom spring joints, turned into rows each tick.

use std::f32::consts::{PI, TAU};

use troupe_lanes::{Block, LANES, Mask, Mat3, Real, Vec3, Wide, asin, atan2};
use troupe_protocol::pack::{Joint, Rig};

use crate::bodies::Record;
use crate::colouring::Colouring;
use crate::layout::{Layout, is_dynamic};
use crate::motor::Motors;
use crate::rows::{Change, End, Ends, Gauge, Row, UNBOUNDED};
use crate::transform::Transform;
use crate::{PASSES, TICK, TICKS_PER_SECOND};

/// A limit removes 47.5% of its error each tick.
const CORRECTION: f32 = 0.475 * TICKS_PER_SECOND;
/// A spring asks for a speed of this many times its force.
const SPRING_SPEED: f32 = TICKS_PER_SECOND / PASSES as f32;
const STIFFEST: f32 = 1e20;
/// A spring whose stiffness × tick² / mass is higher overshoots further each tick.
const TOO_STIFF: f32 = 4.0;
/// Limits keep it in bounds, and real rigs rely on that, until it does nothing but rattle.
const TOO_STIFF_WITHIN_LIMITS: f32 = 100.0;

#[derive(Clone, Default)]
struct Axis {
    min: Block,
    max: Block,
    stiffness: Block,
    motors: Option<Box<Motors>>,
}

/// How eight joints stand on one axis.
struct Standing<F: Real> {
    position: F,
    /// How far beyond the nearer limit, or zero.
    error: F,
    /// Lanes whose limit acts: locked ones, and those beyond it.
    stopped: F::Mask,
    /// Lanes whose limit or spring acts.
    active: F::Mask,
    /// Lanes that have nothing to do but to stop at a limit ahead.
    wary: Option<F::Mask>,
}

#[derive(Clone, Default)]
struct JointRow {
    low: Block,
    high: Block,
    row: Row,
}

struct JointBatch {
    ends: Ends,
    /// The joint's frame on each body.
    frames: [Transform<Block>; 2],
    angular: [Axis; 3],
    linear: [Axis; 3],
    /// How many rows of each kind act this tick.
    turning_rows: usize,
    sliding_rows: usize,
}

pub(crate) struct Joints {
    batches: Vec<JointBatch>,
    /// Those of each batch in turn, with no gaps.
    rows: Vec<JointRow>,
}

impl Joints {
    pub fn new(rig: &Rig, layout: &Layout) -> Self {
        let moves = |body: u32| is_dynamic(&rig.bodies[body as usize]);
        let mut motors_of = vec![Vec::new(); rig.joints.len()];
        for motor in rig.motors.iter() {
            motors_of[motor.joint as usize].push(motor);
        }
        let mut joints: Vec<_> = (rig.joints.iter().enumerate())
            .filter(|(_, joint)| joint.bodies.into_iter().any(moves) && kind(joint) != [0; 6])
            .collect();
        // Like joints share a batch, so that it can skip the rows that none of them needs.
        joints.sort_by_cached_key(|(_, joint)| {
            (moves(joint.bodies[0]), std::cmp::Reverse(kind(joint)))
        });

        let mut colouring = Colouring::new(
            layout.body_in.len(),
            layout.kinematic_blocks * LANES,
            joints.len(),
        );
        for (index, (_, joint)) in (0..).zip(&joints) {
            let [a, b] = joint.bodies.map(|body| layout.slot_of[body as usize]);
            colouring.add(index, a, b);
        }
        // What is solved last holds best, so that is the joints to kinematic bodies.
        let batches: Vec<_> = colouring
            .batches
            .iter()
            .rev()
            .map(|batch| {
                let mut packed = JointBatch::idle(batch.ends);
                for (lane, &index) in batch.members[..batch.count].iter().enumerate() {
                    let (number, joint) = joints[index as usize];
                    packed.set_lane(lane, joint, rig);
                    for motor in &motors_of[number] {
                        let mut axes = packed.linear.iter_mut().chain(&mut packed.angular);
                        if let Some(axis) = axes.nth(motor.axis as usize) {
                            axis.motors.get_or_insert_default().set_lane(lane, motor);
                        }
                    }
                }
                packed
            })
            .collect();
        Self {
            rows: vec![JointRow::default(); 6 * batches.len()],
            batches,
        }
    }

    /// A limit that it `foresees` stops a body on it. Any other acts only once it is passed.
    #[inline(always)]
    pub fn prepare<F: Wide>(&mut self, records: &[Record], foresees: bool) {
        let mut used = 0;
        for batch in &mut self.batches {
            batch.prepare::<F>(records, foresees, &mut self.rows[used..used + 6]);
            used += batch.turning_rows + batch.sliding_rows;
        }
    }

    #[inline(always)]
    pub fn pass<F: Wide>(&mut self, changes: &mut [Change]) {
        let mut rows = &mut self.rows[..];
        for batch in &self.batches {
            let own;
            (own, rows) = rows.split_at_mut(batch.turning_rows + batch.sliding_rows);
            match batch.ends.both_move {
                _ if own.is_empty() => {}
                true => batch.pass::<F, true>(own, changes),
                false => batch.pass::<F, false>(own, changes),
            }
        }
    }
}

/// For each axis, linear ones first: 2 if it always needs a row, 1 if it may, 0 if it never does.
fn kind(joint: &Joint) -> [u8; 6] {
    std::array::from_fn(|axis| {
        let (min, max, stiffness) = match axis.checked_sub(3) {
            None => (
                joint.linear_min[axis],
                joint.linear_max[axis],
                joint.linear_spring[axis],
            ),
            Some(axis) => (
                wrap_limit(joint.angular_min[axis]),
                wrap_limit(joint.angular_max[axis]),
                joint.angular_spring[axis],
            ),
        };
        if min == max || stiffness != 0.0 {
            2
        } else {
            u8::from(min < max)
        }
    })
}

fn wrap_limit(angle: f32) -> f32 {
    let angle = angle % TAU;
    if angle.abs() > PI {
        angle - TAU.copysign(angle)
    } else {
        angle
    }
}

#[inline(always)]
fn wrap<F: Real>(angle: F) -> F {
    angle - (angle * F::splat(1.0 / TAU)).nearest_whole() * F::splat(TAU)
}

impl JointBatch {
    fn idle(ends: Ends) -> Self {
        let free = Axis {
            min: Block([1.0; LANES]),
            ..Axis::default()
        };
        let axes = [free.clone(), free.clone(), free];
        Self {
            ends,
            frames: Default::default(),
            angular: axes.clone(),
            linear: axes,
            turning_rows: 0,
            sliding_rows: 0,
        }
    }

    fn set_lane(&mut self, lane: usize, joint: &Joint, rig: &Rig) {
        for (frame, body) in self.frames.iter_mut().zip(joint.bodies) {
            let body = &rig.bodies[body as usize];
            let body = Transform::placed(body.position, body.rotation);
            frame.set_lane(
                lane,
                body.inverse() * Transform::placed(joint.position, joint.rotation),
            );
        }
        let near = |limit: f32| limit.clamp(-Transform::FARTHEST, Transform::FARTHEST);
        for (axis, (linear, angular)) in self.linear.iter_mut().zip(&mut self.angular).enumerate() {
            linear.min[lane] = near(joint.linear_min[axis]);
            linear.max[lane] = near(joint.linear_max[axis]);
            linear.stiffness[lane] = joint.linear_spring[axis].clamp(-STIFFEST, STIFFEST);
            angular.min[lane] = wrap_limit(joint.angular_min[axis]);
            angular.max[lane] = wrap_limit(joint.angular_max[axis]);
            angular.stiffness[lane] = joint.angular_spring[axis].clamp(-STIFFEST, STIFFEST);
        }
    }

    #[inline(always)]
    fn prepare<F: Wide>(&mut self, records: &[Record], foresees: bool, rows: &mut [JointRow]) {
        let (a, b) = (
            End::<F>::gather(records, &self.ends.a),
            End::<F>::gather(records, &self.ends.b),
        );
        let (on_a, on_b) = (self.frames[0].load::<F>(), self.frames[1].load::<F>());
        let frame_a = (a.pose.rotation * on_a.rotation).to_matrix();
        let frame_b = (b.pose.rotation * on_b.rotation).to_matrix();

        let (angles, hinges) = euler_angles(&frame_a, &frame_b);
        let mut beyond = [F::zero().less(F::zero()); 3];
        let mut used = 0;
        for (index, axis) in self.angular.iter().enumerate() {
            let standing = axis.standing::<F, true>(angles[index], foresees);
            beyond[index] = standing.error.abs().greater(F::zero());
            if standing.active.any() {
                let gauge = rows[used].row.turn_about(&a, &b, hinges[index]);
                axis.drive(&standing, gauge, &mut rows[used]);
                used += 1;
            }
        }
        self.turning_rows = used;

        let (arm_a, arm_b) = (a.axes.apply(on_a.position), b.axes.apply(on_b.position));
        let gap = (b.pose.position - a.pose.position) + (arm_b - arm_a);
        // Where one body is immovable and the joint can turn no further, Bullet lets a sliding row
        // push without turning.
        let (mobility_a, mobility_b) = (a.lightness * a.lightness, b.lightness * b.lightness);
        let anchored = mobility_a.at_most(mobility_b).less(F::splat(f32::EPSILON));
        let share_a = mobility_b / (mobility_a + mobility_b).at_least(F::splat(f32::MIN_POSITIVE));
        let directions = [frame_a.x, frame_a.y, frame_a.z];
        for (index, axis) in self.linear.iter().enumerate() {
            let standing = axis.standing::<F, false>(gap.dot(directions[index]), foresees);
            if standing.active.any() {
                let rigid = anchored & beyond[(index + 1) % 3] & beyond[(index + 2) % 3];
                let arms = [
                    arm_a * F::select(rigid, share_a, F::one()),
                    arm_b * F::select(rigid, F::one() - share_a, F::one()),
                ];
                let gauge = rows[used].row.slide_along(&a, &b, directions[index], arms);
                axis.drive(&standing, gauge, &mut rows[used]);
                used += 1;
            }
        }
        self.sliding_rows = used - self.turning_rows;
    }

    #[inline(always)]
    fn pass<F: Wide, const BOTH: bool>(&self, rows: &mut [JointRow], changes: &mut [Change]) {
        let mut coupled = self.ends.gather::<F, BOTH>(changes);
        let (turning, sliding) = rows.split_at_mut(self.turning_rows);
        for JointRow { low, high, row } in turning {
            row.solve::<F, BOTH, false>(&mut coupled, F::load(low), F::load(high));
        }
        for JointRow { low, high, row } in sliding {
            row.solve::<F, BOTH, true>(&mut coupled, F::load(low), F::load(high));
        }
        self.ends.scatter::<F, BOTH>(changes, &coupled);
    }
}

/// The joint's three angles, and for each the axis about which turning `b` makes it grow.
#[inline(always)]
fn euler_angles<F: Real>(a: &Mat3<F>, b: &Mat3<F>) -> ([F; 3], [Vec3<F>; 3]) {
    let angles = [
        atan2(-a.z.dot(b.y), a.z.dot(b.z)),
        asin(a.z.dot(b.x)),
        atan2(-a.y.dot(b.x), a.x.dot(b.x)),
    ];
    let across = b.x.cross(a.z);
    // At y = ±90° the first and last axes coincide, and any axis across them will do.
    let y = Vec3::select(
        across.dot(across).greater(F::splat(1e-12)),
        across.normalize(),
        -a.y,
    );
    (angles, [y.cross(a.z), y, b.x.cross(y)])
}

impl Axis {
    #[inline(always)]
    fn standing<F: Wide, const ANGLE: bool>(&self, position: F, foresees: bool) -> Standing<F> {
        let (min, max) = (F::load(&self.min), F::load(&self.max));
        let (mut from_min, mut from_max) = (position - min, position - max);
        if ANGLE {
            (from_min, from_max) = (wrap(from_min), wrap(from_max));
        }
        let outside = min.less_or_equal(max) & (position.less(min) | position.greater(max));
        let error =
            F::select(from_min.abs().less(from_max.abs()), from_min, from_max).only(outside);
        let stopped = outside | min.equal(max);
        let sprung = (F::load(&self.stiffness) * position)
            .abs()
            .greater(F::zero());
        let mut active = stopped | sprung;
        if let Some(motors) = &self.motors {
            active = active | motors.strength::<F>().greater(F::zero());
        }
        let mut wary = None;
        if foresees {
            wary = Some(min.less(max) & !active);
            active = active | min.less(max);
        }
        Standing {
            position,
            error,
            stopped,
            wary,
            active,
        }
    }

    /// Sets the rate that the row seeks and the impulse that it may use.
    #[inline(always)]
    fn drive<F: Wide>(&self, standing: &Standing<F>, gauge: Gauge<F>, row: &mut JointRow) {
        let &Standing {
            position,
            error,
            stopped,
            ..
        } = standing;
        let (min, max, stiffness) = (
            F::load(&self.min),
            F::load(&self.max),
            F::load(&self.stiffness),
        );

        // A spring is a motor of limited strength, which slows down ahead of a limit.
        let force = -(stiffness * position);
        let mut strength =
            (force.abs() * F::splat(TICK) * gauge.lightness).at_most(F::splat(UNBOUNDED));
        let room = F::select(force.less(F::zero()), position - min, max - position);
        let mut top_speed = F::select(
            min.less(max),
            room * F::splat(CORRECTION),
            F::splat(UNBOUNDED),
        );
        // One that is too stiff for the step acts as a limit does.
        let quickness = gauge.lightness * F::splat(TICK);
        let too_stiff = F::select(
            min.less(max),
            F::splat(TOO_STIFF_WITHIN_LIMITS),
            F::splat(TOO_STIFF),
        );
        let unstable = (stiffness.abs() * quickness * quickness).greater(too_stiff);
        top_speed = F::select(
            unstable,
            top_speed.at_most(position.abs() * F::splat(CORRECTION)),
            top_speed,
        );
        let mut speed = (force.abs() * F::splat(SPRING_SPEED))
            .at_most(top_speed)
            .times_sign_of(force);
        if let Some(motors) = &self.motors {
            let (runs, mut wanted) = (
                motors.strength::<F>().greater(F::zero()),
                motors.speed(position),
            );
            let (back, ahead) = (
                (min - position) * F::splat(CORRECTION),
                (max - position) * F::splat(CORRECTION),
            );
            wanted = F::select(min.less(max), wanted.within(back, ahead), wanted);
            speed = F::select(runs, wanted, speed);
            strength = F::select(
                runs,
                (motors.strength::<F>() * gauge.lightness).at_most(F::splat(UNBOUNDED)),
                strength,
            );
        }

        let locked = min.equal(max);
        let (mut least, mut most) = (-strength, strength);
        if let Some(wary) = standing.wary {
            let is_low = (position - min).less(max - position);
            speed = F::select(
                wary,
                (F::select(is_low, min, max) - position) * F::splat(TICKS_PER_SECOND),
                speed,
            );
            least = F::select(wary & !is_low, F::splat(-UNBOUNDED), least);
            most = F::select(wary & is_low, F::splat(UNBOUNDED), most);
        }
        let rate = F::select(stopped, error * F::splat(-CORRECTION), speed);
        let low = F::splat(-UNBOUNDED).only(locked | error.greater(F::zero()));
        let high = F::splat(UNBOUNDED).only(locked | error.less(F::zero()));
        row.low = F::select(stopped, low, least).store();
        row.high = F::select(stopped, high, most).store();
        row.row.target = ((rate - gauge.rate) * gauge.weight).store();
        row.row.impulse = Block::default();
    }
}
