//! One step of cyclic coordinate descent: a link turns the effector towards the goal.

use std::f32::consts::PI;

use troupe_lanes::{Mask, Quat, Real, Vec3, sin_cos};
use troupe_protocol::pack::IkLink;

use super::limits::{Half, Limits};

/// Directions whose angle has a smaller sine squared give no axis to turn about.
const PARALLEL: f32 = 1e-8;

pub(super) struct Link {
    pub bone: usize,
    /// The largest step, and the cosine below which it applies.
    stride: Half<f32>,
    stride_cosine: f32,
    limits: Option<Limits>,
    frozen: bool,
}

/// Where the effector and the goal are, seen from a link in its parent's axes.
pub(super) struct Aim<F> {
    pub effector: Vec3<F>,
    pub goal: Vec3<F>,
}

/// What came of a step.
pub(super) struct Outcome<F: Real> {
    pub turned: F::Mask,
    /// It turned, but a limit or its stride may have left the effector out of line with the goal.
    pub short: F::Mask,
}

impl Link {
    pub fn new(link: &IkLink, stride: f32) -> Self {
        let limited = link.limited != 0;
        let stride_cosine = match stride {
            ..=0.0 => f32::MAX,
            PI.. => f32::MIN,
            _ => sin_cos(stride).1,
        };
        Self {
            bone: link.bone as usize,
            stride: Half::of(stride.clamp(-PI, PI)),
            stride_cosine,
            limits: limited.then(|| Limits::new(link.min, link.max)),
            frozen: limited && link.min == [0.0; 3] && link.max == [0.0; 3],
        }
    }

    /// Turns `rotation`, which was `posed` before IK, in the lanes that are `active`.
    #[inline(always)]
    pub fn step<F: Real>(
        &self,
        posed: Quat<F>,
        rotation: &mut Quat<F>,
        Aim { effector, goal }: Aim<F>,
        early: bool,
        active: F::Mask,
    ) -> Outcome<F> {
        let mut axis = effector.cross(goal);
        let (sine_squared, cosine) = (axis.dot(axis), effector.dot(goal));
        let scale_squared = effector.dot(effector) * goal.dot(goal);
        let parallel = (F::splat(PARALLEL) * scale_squared).at_least(F::splat(1e-30));
        let turned = active & sine_squared.greater(parallel);
        if self.frozen || !turned.any() {
            let none = active & !active;
            return Outcome {
                turned: none,
                short: none,
            };
        }

        if let Some(limits) = &self.limits
            && let Some(hinge) = limits.hinge
            && early
        {
            let (hinge, sine) = (Vec3::splat(hinge), sine_squared.sqrt());
            axis = hinge * F::select(axis.dot(hinge).less(F::zero()), -sine, sine);
        }
        // The tangent of half the angle is sine / (scale + cosine), so the step needs no angle.
        let scale = scale_squared.sqrt();
        let mut step = Quat::from_parts(axis, scale + cosine);
        let obtuse = turned & cosine.less(F::zero());
        if obtuse.any() {
            step.w = F::select(obtuse, sine_squared / (scale - cosine), step.w);
        }
        let mut short = turned & cosine.less(F::splat(self.stride_cosine) * scale);
        if short.any() {
            let w = sine_squared.sqrt() * F::splat(self.stride.cos);
            let stride = Quat::from_parts(axis * F::splat(self.stride.sin), w);
            step = Quat::select(short, stride, step);
        }

        let free = step * *rotation;
        let result = if let Some(limits) = &self.limits {
            short = turned;
            // The limits apply to posed·turn, though the bone takes turn·posed: babylon-mmd's
            // knees land so. For a link without keys the two are the same.
            limits.confine(Quat::from_parts(posed.rotate(free.vector()), free.w), early)
        } else {
            free * (F::one() / step.length())
        };
        *rotation = Quat::select(turned, result, *rotation);
        Outcome { turned, short }
    }
}
