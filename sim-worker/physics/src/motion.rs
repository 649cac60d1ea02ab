//! What happens to each body on its own: moving, damping, gravity and wind.

use troupe_lanes::{Block, LANES, Mask, Mat3, Real, Vec3, Wide};
use troupe_protocol::{BoneMatrix, Settings};

use crate::bodies::{Bodies, BodyBlock, Damping, Motion, Record};
use crate::follow::is_jump;
use crate::quad::quads;
use crate::rows::Change;
use crate::transform::Transform;
use crate::{TICK, TICKS_PER_SECOND};

/// Far beyond any dance, in units and radians a second. They keep a broken rig finite.
const TOP_SPEED: f32 = 1000.0;
const TOP_SPIN: f32 = 500.0;
/// The share of its lag behind the wind that a body makes up in a second.
const WIND_DRAG: f32 = 2.0;
/// The share of its error that a steered body makes up in a second.
const STEERING: f32 = 30.0;
/// Bullet's extra damping: below this speed and spin, both all but stop.
const RESTING_SPEED: f32 = 0.1;
const RESTING_SHARE: f32 = 0.005;
/// It also takes this much from a speed that is below the body's damping value.
const BRAKING: f32 = 0.005;
/// The farthest that a held body goes in a tick at each pace, in units or radians.
const STILL: f32 = 1e-4;
const GENTLE: f32 = 0.01;
/// Bullet turns a body by only this share of what would push it out of a deep contact.
const PUSH_TURN: f32 = 0.1;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pace {
    Still,
    /// As when a model breathes.
    Gentle,
    Brisk,
}

/// What acts on every body in one tick.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings {
    /// The velocity that gravity adds.
    pub fall: Vec3<f32>,
    pub wind: Vec3<f32>,
    pub floor: bool,
    /// The share of every speed that is kept; less than 1 while settling.
    pub calm: f32,
}

impl Surroundings {
    pub fn new(settings: &Settings) -> Self {
        let tame = |vector: [f32; 3]| {
            Vec3::from(vector.map(|value| value.within(-1e5, 1e5).only(!value.is_nan())))
        };
        Self {
            fall: tame(settings.gravity) * TICK,
            wind: tame(settings.wind),
            floor: settings.floor,
            calm: 1.0,
        }
    }
}

/// How fast the animation takes bodies from where they are.
#[inline(always)]
pub(crate) fn pace<F: Wide>(bodies: &Bodies) -> Pace {
    let mut pace = Pace::Still;
    for block in &bodies.blocks {
        let held = !F::load(&block.free).greater(F::zero());
        if F::load(&block.steered).greater(F::zero()).any() {
            return Pace::Brisk;
        }
        if held.any() {
            let (pose, goal) = (block.motion.pose.load::<F>(), block.goal.load::<F>());
            let (way, turn) = (
                goal.position - pose.position,
                (goal.rotation * pose.rotation.conjugate()).vector(),
            );
            let square = (way.dot(way) + turn.dot(turn) * F::splat(4.0)).only(held);
            if square.greater(F::splat(GENTLE * GENTLE)).any() {
                return Pace::Brisk;
            }
            if square.greater(F::splat(STILL * STILL)).any() {
                pace = Pace::Gentle;
            }
        }
    }
    pace
}

/// Moves every body on by a tick, and gives it the velocity that it would have if left alone.
#[inline(always)]
pub(crate) fn advance<F: Wide>(bodies: &mut Bodies, surroundings: &Surroundings) {
    for (block, records) in bodies
        .blocks
        .iter_mut()
        .zip(bodies.records.as_chunks_mut().0)
    {
        let free = F::load(&block.free).greater(F::zero());
        let Motion {
            pose,
            velocity,
            spin,
        } = match free.bits() {
            0 => held(block),
            u8::MAX => flying(block, surroundings),
            _ => {
                let (flying, held) = (flying::<F>(block, surroundings), held(block));
                Motion {
                    pose: Transform::select(free, flying.pose, held.pose),
                    velocity: Vec3::select(free, flying.velocity, held.velocity),
                    spin: Vec3::select(free, flying.spin, held.spin),
                }
            }
        };
        block.motion = Motion {
            pose: pose.store(),
            velocity: velocity.store(),
            spin: spin.store(),
        };

        let positions = quads(pose.position, F::load(&block.lightness).only(free));
        let rotations = F::to_rows(pose.rotation.to_array());
        let velocities = quads(velocity, F::load(&block.friction));
        let spins = quads(spin, F::load(&block.restitution));
        let records: &mut [Record; LANES] = records;
        for (lane, record) in records.iter_mut().enumerate() {
            record.position_and_lightness = positions[lane];
            record.rotation = rotations[lane];
            record.velocity_and_friction = velocities[lane];
            record.spin_and_restitution = spins[lane];
        }
    }
}

/// Takes in what the solver found.
#[inline(always)]
pub(crate) fn finish<F: Wide>(
    bodies: &mut Bodies,
    changes: &mut [Change],
    pushes: &mut [Change],
    liveliness: impl Iterator<Item = Block>,
) {
    let solved = changes
        .as_chunks_mut()
        .0
        .iter_mut()
        .zip(pushes.as_chunks_mut().0);
    for ((block, (changes, pushes)), liveliness) in bodies
        .blocks
        .iter_mut()
        .zip(solved)
        .skip(bodies.kinematic_blocks)
        .zip(liveliness)
    {
        let pose = block.motion.pose.load::<F>();
        let (axes, liveliness) = (pose.rotation.to_matrix(), F::load(&liveliness));
        let (velocity, spin) = take_change(block, changes, &axes);
        block.motion.velocity = capped(
            (block.motion.velocity.load() + velocity) * liveliness,
            TOP_SPEED,
        )
        .store();
        block.motion.spin =
            capped((block.motion.spin.load() + spin) * liveliness, TOP_SPIN).store();

        let (push, turn) = take_change(block, pushes, &axes);
        // A jammed body is thrown to and fro by its pushes, so those end first.
        let share = (liveliness + liveliness - F::one()).at_least(F::zero());
        let (push, turn) = (push * share, turn * share);
        let pushed = push.dot(push).greater(F::zero());
        if pushed.any() {
            let moved = pose.advanced(
                capped(push, TOP_SPEED),
                capped(turn * F::splat(PUSH_TURN), TOP_SPIN),
            );
            block.motion.pose = Transform::select(pushed, moved, pose).store();
        }
    }
}

/// Writes the matrix that each dynamic body gives its bone, from its pose or from the one that is `shown`.
#[inline(always)]
pub(crate) fn place_bones<F: Wide>(
    bodies: &Bodies,
    shown: Option<&[Transform<Block>]>,
    bones: &mut [BoneMatrix],
) {
    for (index, (block, bones)) in bodies
        .blocks
        .iter()
        .zip(bones.as_chunks_mut::<LANES>().0)
        .skip(bodies.kinematic_blocks)
        .enumerate()
    {
        let bone = shown
            .map_or(&block.motion.pose, |it| &it[index])
            .load::<F>()
            * block.offset.load().inverse();
        let [x, y, z] = bone.to_rows();
        let (x, y, z) = (F::to_rows(x), F::to_rows(y), F::to_rows(z));
        for (lane, bone) in bones.iter_mut().enumerate() {
            *bone = [x[lane], y[lane], z[lane]];
        }
    }
}

/// Puts every body at its goal, at rest.
pub(crate) fn place(bodies: &mut Bodies) {
    for block in &mut bodies.blocks {
        block.motion = Motion {
            pose: block.goal,
            ..Motion::default()
        };
    }
}

/// At the goal, with the velocity that got it there. A jump would hurl whatever it touches.
#[inline(always)]
fn held<F: Wide>(block: &BodyBlock) -> Motion<F> {
    let pose = block.goal.load();
    let (velocity, spin) = block.motion.pose.load::<F>().rates_to(pose);
    let moves =
        !is_jump(velocity, spin) & (velocity.dot(velocity) + spin.dot(spin)).greater(F::zero());
    Motion {
        pose,
        velocity: velocity.only(moves),
        spin: spin.only(moves),
    }
}

#[inline(always)]
fn flying<F: Wide>(block: &BodyBlock, surroundings: &Surroundings) -> Motion<F> {
    let (mut velocity, mut spin) = (block.motion.velocity.load::<F>(), block.motion.spin.load());
    let (mut pose, goal) = (
        block.motion.pose.load().advanced(velocity, spin),
        block.goal.load(),
    );

    let sound = pose.is_sound();
    if sound.bits() != u8::MAX {
        pose = Transform::select(sound, pose, goal);
        (velocity, spin) = (velocity.only(sound), spin.only(sound));
    }
    let (stray, leash) = (pose.position - goal.position, F::load(&block.leash));
    let taut = stray.dot(stray).greater(leash * leash);
    if taut.any() {
        pose.position = Vec3::select(
            taut,
            goal.position + stray.normalize() * leash,
            pose.position,
        );
        (velocity, spin) = (velocity.only(!taut), spin.only(!taut));
    }

    let steered = F::load(&block.steered).greater(F::zero());
    if steered.any() {
        let (towards, turning) = pose.rates_to(goal);
        let share = F::splat(STEERING / TICKS_PER_SECOND);
        velocity = Vec3::select(steered, towards * share, velocity);
        spin = Vec3::select(steered, turning * share, spin);
    }

    let calm = F::splat(surroundings.calm);
    velocity = velocity * (F::load(&block.linear_damping.kept) * calm);
    spin = spin * (F::load(&block.angular_damping.kept) * calm);
    let slow = F::splat(RESTING_SPEED * RESTING_SPEED);
    let resting = velocity.dot(velocity).less(slow) & spin.dot(spin).less(slow);
    let kept = F::select(resting, F::splat(RESTING_SHARE), F::one());
    velocity = brake(&block.linear_damping, velocity * kept);
    spin = brake(&block.angular_damping, spin * kept);

    // The wind pushes only along its own direction, so that still air changes nothing.
    let (heading, speed) = (
        Vec3::splat(surroundings.wind.normalize()),
        F::splat(surroundings.wind.length()),
    );
    let lag = (speed - velocity.dot(heading)).within(F::zero(), speed + speed);
    velocity =
        velocity + Vec3::splat(surroundings.fall) + heading * (lag * F::splat(WIND_DRAG * TICK));
    Motion {
        pose,
        velocity,
        spin: spin - precession(block, &pose.rotation.to_matrix(), spin),
    }
}

/// One Newton step of Euler's equations, taken implicitly so that it adds no energy.
#[inline(always)]
fn precession<F: Wide>(block: &BodyBlock, axes: &Mat3<F>, spin: Vec3<F>) -> Vec3<F> {
    let (inertia, local) = (block.inertia.load::<F>(), axes.apply_transposed(spin));
    let Vec3 { x, y, z } = inertia;
    let uneven = Vec3::new(z - y, x - z, y - x) * F::splat(TICK);
    let torque = uneven.scale(Vec3::new(
        local.y * local.z,
        local.z * local.x,
        local.x * local.y,
    ));
    let slope = Mat3 {
        x: Vec3::new(x, uneven.y * local.z, uneven.z * local.y),
        y: Vec3::new(uneven.x * local.z, y, uneven.z * local.x),
        z: Vec3::new(uneven.x * local.y, uneven.y * local.x, z),
    };
    let adjugate = Mat3 {
        x: slope.y.cross(slope.z),
        y: slope.z.cross(slope.x),
        z: slope.x.cross(slope.y),
    };
    let determinant = slope.x.dot(adjugate.x);
    let change = adjugate.apply_transposed(torque) * (F::one() / determinant);
    // Bullet takes the matrix of a small body for singular, and leaves its spin alone.
    let solved = determinant.abs().greater(F::splat(f32::EPSILON))
        & change.dot(change).less(F::splat(TOP_SPIN * TOP_SPIN));
    axes.apply(change.only(solved))
}

/// The solver's change as a velocity and a spin. Leaves it zero for the next tick.
#[inline(always)]
fn take_change<F: Wide>(
    block: &BodyBlock,
    changes: &mut [Change; LANES],
    axes: &Mat3<F>,
) -> (Vec3<F>, Vec3<F>) {
    let (linear, angular) = Change::gather::<F>(changes.each_ref());
    *changes = Default::default();
    (
        linear * F::load(&block.lightness),
        axes.apply(angular.scale(block.turning_lightness.load())),
    )
}

#[inline(always)]
fn brake<F: Wide>(damping: &Damping, velocity: Vec3<F>) -> Vec3<F> {
    let speed = velocity.length();
    let kept = (F::one() - F::splat(BRAKING) / speed).at_least(F::zero());
    velocity * F::select(speed.less(F::load(&damping.amount)), kept, F::one())
}

/// No longer than `top`, and zero if not finite.
#[inline(always)]
fn capped<F: Real>(vector: Vec3<F>, top: f32) -> Vec3<F> {
    let square = vector.dot(vector);
    if !(!square.less(F::splat(top * top))).any() {
        return vector;
    }
    (vector * (F::splat(top) / square.sqrt()).at_most(F::one()))
        .only(square.less(F::splat(f32::MAX)))
}
