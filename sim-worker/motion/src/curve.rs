//! MMD's Bézier curves.

use glam::Vec2;
use troupe_protocol::pack::Curve;

pub const LINEAR: Curve = [20, 20, 107, 107];
/// It starts and ends slowly.
pub const EASED: Curve = [54, 0, 73, 127];

/// The curves before and after this share of the time.
pub(crate) fn split(curve: Curve, progress: f32) -> [Curve; 2] {
    let [x1, y1, x2, y2] = curve.map(|it| f32::from(it) / 127.0);
    let (a, b) = (Vec2::new(x1, y1), Vec2::new(x2, y2));
    let halves = |t: f32| {
        let [p, q, r] = [a * t, a.lerp(b, t), b.lerp(Vec2::ONE, t)];
        let [s, u] = [p.lerp(q, t), q.lerp(r, t)];
        [
            [Vec2::ZERO, p, s, s.lerp(u, t)],
            [s.lerp(u, t), u, r, Vec2::ONE],
        ]
    };
    let t = (1..20).map(|bit| 0.5_f32.powi(bit)).fold(0.0, |t, step| {
        if halves(t + step)[0][3].x <= progress {
            t + step
        } else {
            t
        }
    });
    halves(t).map(|[start, a, b, end]| {
        let [a, b] =
            [a, b].map(|it| ((it - start) / (end - start).max(Vec2::splat(1e-6)) * 127.0).round());
        [a.x, a.y, b.x, b.y].map(|it| (it as u8).min(127))
    })
}
