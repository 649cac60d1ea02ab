//! Evens out a tracker's jitter, but follows a quick move at once.

use glam::{FloatExt, Quat, Vec3};
use troupe_animation::HumanPose;

/// Changes of this size in a tick are no jitter: in radians, metres and weights.
const SURE: [f32; 3] = [0.5, 0.15, 0.5];

/// Moves `shown` on by one tick. `smoothing` is from 0 to 1.
pub(crate) fn follow(shown: &mut HumanPose, wanted: &HumanPose, smoothing: f32) {
    let slowest = 1.0 - 0.95 * smoothing.clamp(0.0, 1.0).sqrt();
    let share = |gap: f32, sure: f32| slowest.lerp(1.0, (gap / sure).min(1.0) * slowest.sqrt());
    let turn = |from: Option<[f32; 4]>, to: Option<[f32; 4]>| match from
        .zip(to)
        .filter(|it| smoothing > 0.0 && it.0 != it.1)
    {
        Some((from, to)) => {
            let [from, to] = [from, to].map(Quat::from_array);
            Some(from.lerp(to, share(from.angle_between(to), SURE[0])).into())
        }
        None => to,
    };
    shown.rotations = std::array::from_fn(|at| turn(shown.rotations[at], wanted.rotations[at]));
    shown.gaze = turn(shown.gaze, wanted.gaze);
    shown.hips = wanted.hips.map(|to| {
        let [from, to] = [shown.hips.unwrap_or(to), to].map(Vec3::from);
        to.lerp(from, 1.0 - share(from.distance(to), SURE[1]))
            .into()
    });
    shown
        .expressions
        .resize(wanted.expressions.len(), (usize::MAX, 0.0));
    for (own, &(morph, to)) in shown.expressions.iter_mut().zip(&wanted.expressions) {
        let from = if own.0 == morph { own.1 } else { to };
        *own = (
            morph,
            to + (from - to) * (1.0 - share((from - to).abs(), SURE[2])),
        );
    }
}
