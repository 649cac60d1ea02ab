//! One step of cyclic coordinate descent: a link turns the effector towards the goal.

use std::f32::consts::PI;

use troupe_lanes::sin_cos;
use troupe_protocol::pack::IkLink;

use super::limits::{Half, Limits};
use crate::math::{NO_TURN, Quat, Vec3};

/// Directions whose angle has a smaller sine squared give no axis to turn about.
const PARALLEL: f32 = 1e-8;

pub(super) struct Link {
    pub bone: usize,
    /// The largest step, and the cosine below which it applies.
    stride: Half,
    stride_cosine: f32,
    limits: Option<Limits>,
    frozen: bool,
}

/// What came of a step.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Still,
    Turned,
    /// The effector now lies in line with the goal.
    Aimed,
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

    /// Turns `rotation`, which was `posed` before IK. `effector` and `goal` are seen from the link,
    /// in its parent's axes.
    #[inline(always)]
    pub fn step(
        &self,
        posed: Quat,
        rotation: &mut Quat,
        [effector, goal]: [Vec3; 2],
        early: bool,
    ) -> Outcome {
        let axis = effector.cross(goal);
        let (sine_squared, cosine) = (axis.dot(axis), effector.dot(goal));
        let scale_squared = effector.dot(effector) * goal.dot(goal);
        let apart = sine_squared > (PARALLEL * scale_squared).max(1e-30);
        if self.frozen || !apart {
            return Outcome::Still;
        }

        // The tangent of half the angle is sine / (scale + cosine), so the step needs no angle.
        let scale = scale_squared.sqrt();
        let w = if cosine < self.stride_cosine * scale {
            None
        } else if cosine < 0.0 {
            Some(sine_squared / (scale - cosine))
        } else {
            Some(scale + cosine)
        };
        let hinge = self.limits.as_ref().and_then(|limits| limits.hinge);
        let axis = match hinge {
            Some(hinge) if early => {
                let sine = sine_squared.sqrt();
                hinge * if axis.dot(hinge) < 0.0 { -sine } else { sine }
            }
            _ => axis,
        };
        let step = match w {
            Some(w) => Quat::from_parts(axis, w),
            None => Quat::from_parts(
                axis * self.stride.sin,
                sine_squared.sqrt() * self.stride.cos,
            ),
        };

        let Some(limits) = &self.limits else {
            *rotation = step * *rotation * (1.0 / step.length());
            return if w.is_some() {
                Outcome::Aimed
            } else {
                Outcome::Turned
            };
        };
        // The limits apply to posed·turn, though the bone takes turn·posed. babylon-mmd's knees
        // land so, and it makes no difference to a link without keys.
        let mut limited = step * *rotation;
        if posed != NO_TURN {
            limited = Quat::from_parts(posed.rotate(limited.vector()), limited.w);
        }
        *rotation = limits.confine(limited, early);
        Outcome::Turned
    }
}
