//! Keeps a link's rotation within its Euler limits, without trigonometry.

use std::f32::consts::{FRAC_PI_2, PI};

use troupe_lanes::{Mask, Quat, Real, sin_cos};

/// The sine of 88°, beyond which the other two angles lose their meaning.
const STEEPEST: f32 = 0.999_390_8;

/// An angle as the sine and cosine of its half: one axis of a quaternion.
#[derive(Clone, Copy)]
pub(super) struct Half<F> {
    pub sin: F,
    pub cos: F,
}

impl Half<f32> {
    pub fn of(angle: f32) -> Self {
        let (sin, cos) = sin_cos(angle * 0.5);
        Self { sin, cos }
    }

    #[inline(always)]
    fn splat<F: Real>(self) -> Half<F> {
        Half {
            sin: F::splat(self.sin),
            cos: F::splat(self.cos),
        }
    }
}

impl<F: Real> Half<F> {
    /// The angle of the point (x, y), from −π to π.
    #[inline(always)]
    fn towards(y: F, x: F) -> Self {
        let radius = (x * x + y * y).sqrt().at_least(F::splat(1e-15));
        let sum = radius + x.abs();
        let length = ((radius + radius) * sum).sqrt();
        // Whichever of the two forms does not cancel.
        let behind = x.less(F::zero());
        Self {
            sin: F::select(behind, sum.times_sign_of(y), y) / length,
            cos: F::select(behind, y.abs(), sum) / length,
        }
    }

    #[inline(always)]
    fn select(mask: F::Mask, yes: Self, no: Self) -> Self {
        Self {
            sin: F::select(mask, yes.sin, no.sin),
            cos: F::select(mask, yes.cos, no.cos),
        }
    }

    /// Whether it exceeds an angle that is given by its [`mark`].
    #[inline(always)]
    fn above(self, mark: f32) -> F::Mask {
        self.sin.greater(F::splat(mark) * (F::one() + self.cos))
    }

    #[inline(always)]
    fn below(self, mark: f32) -> F::Mask {
        self.sin.less(F::splat(mark) * (F::one() + self.cos))
    }
}

/// The tangent of a quarter of an angle, which rises steadily from −π to π and a little past.
fn mark(angle: f32) -> f32 {
    let (sin, cos) = sin_cos(angle.clamp(-1.5 * PI, 1.5 * PI) * 0.25);
    sin / cos
}

/// One end of a range.
#[derive(Clone, Copy)]
struct Stop {
    mark: f32,
    at: Half<f32>,
    /// Twice the angle, to mirror in.
    twice: Half<f32>,
    /// The angle whose mirror image is the other end.
    furthest: f32,
}

impl Stop {
    fn new(angle: f32, other_end: f32) -> Self {
        Self {
            mark: mark(angle),
            at: Half::of(angle),
            twice: Half::of(angle + angle),
            furthest: mark(angle + angle - other_end),
        }
    }

    #[inline(always)]
    fn mirror<F: Real>(&self, angle: Half<F>) -> Half<F> {
        let twice = self.twice.splat::<F>();
        Half {
            sin: twice.sin * angle.cos - twice.cos * angle.sin,
            cos: twice.cos * angle.cos + twice.sin * angle.sin,
        }
    }
}

#[derive(Clone, Copy)]
struct Range {
    low: Stop,
    high: Stop,
    locked: bool,
}

impl Range {
    fn new(min: f32, max: f32) -> Self {
        Self {
            low: Stop::new(min, max),
            high: Stop::new(max, min),
            locked: min == max,
        }
    }

    /// The angle of the point (x, y), brought into range. Early on, it bounces off a stop.
    #[inline(always)]
    fn confine<F: Real>(&self, y: F, x: F, early: bool) -> Half<F> {
        let (low, high) = (&self.low, &self.high);
        if self.locked {
            return low.at.splat();
        }
        let angle = Half::towards(y, x);
        let (under, over) = (angle.below(low.mark), angle.above(high.mark));
        if !(under | over).any() {
            return angle;
        }
        let (mut lifted, mut lowered) = (low.at.splat(), high.at.splat());
        if early {
            lifted = Half::select(angle.below(low.furthest), lifted, low.mirror(angle));
            lowered = Half::select(angle.above(high.furthest), lowered, high.mirror(angle));
        }
        Half::select(under, lifted, Half::select(over, lowered, angle))
    }
}

/// The three Euler orders differ only by a cycle of the axes, so all are handled as Rz·Ry·Rx.
#[derive(Clone, Copy)]
enum Order {
    Yxz,
    Zyx,
    Xzy,
}

impl Order {
    #[inline(always)]
    fn to_zyx<T>(self, [x, y, z]: [T; 3]) -> [T; 3] {
        match self {
            Self::Yxz => [z, x, y],
            Self::Zyx => [x, y, z],
            Self::Xzy => [y, z, x],
        }
    }

    #[inline(always)]
    fn inverse(self) -> Self {
        match self {
            Self::Yxz => Self::Xzy,
            Self::Zyx => Self::Zyx,
            Self::Xzy => Self::Yxz,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Limits {
    order: Order,
    /// In the order that the turns act.
    ranges: [Range; 3],
    /// The one axis that it turns about, if the other two are held at 0.
    pub hinge: Option<[f32; 3]>,
    /// Only the first turn is free, as in a knee.
    first_only: bool,
}

impl Limits {
    pub fn new(min: [f32; 3], max: [f32; 3]) -> Self {
        let narrow = |axis: usize| -FRAC_PI_2 < min[axis] && max[axis] < FRAC_PI_2;
        let order = match (narrow(0), narrow(1)) {
            (true, _) => Order::Yxz,
            (false, true) => Order::Zyx,
            (false, false) => Order::Xzy,
        };
        let free = [0, 1, 2].map(|axis| min[axis] != 0.0 || max[axis] != 0.0);
        let hinged = free.iter().filter(|&&free| free).count() == 1;
        Self {
            order,
            ranges: order.to_zyx([0, 1, 2].map(|axis| Range::new(min[axis], max[axis]))),
            hinge: hinged.then(|| free.map(f32::from)),
            first_only: hinged && order.to_zyx(free)[0],
        }
    }

    /// `rotation` may have any length; the result has length 1.
    #[inline(always)]
    pub fn confine<F: Real>(&self, rotation: Quat<F>, early: bool) -> Quat<F> {
        let [x, y, z] = self.order.to_zyx(rotation.vector().to_array());
        let (w, two) = (rotation.w, F::splat(2.0));
        let (xx, yy, zz, ww) = (x * x, y * y, z * z, w * w);
        let a = self.ranges[0].confine(two * (y * z + w * x), (ww + zz) - (xx + yy), early);
        let (vector, w) = if self.first_only {
            ([a.sin, F::zero(), F::zero()], a.cos)
        } else {
            let sine = two * (w * y - x * z) / ((ww + zz) + (xx + yy));
            let sine = sine.within(F::splat(-STEEPEST), F::splat(STEEPEST));
            let b = self.ranges[1].confine(sine, (F::one() - sine * sine).sqrt(), early);
            let c = self.ranges[2].confine(two * (x * y + w * z), (ww + xx) - (yy + zz), early);
            let (ss, sc, cs, cc) = (b.sin * a.sin, b.sin * a.cos, b.cos * a.sin, b.cos * a.cos);
            let vector = [
                c.cos * cs - c.sin * sc,
                c.cos * sc + c.sin * cs,
                c.sin * cc - c.cos * ss,
            ];
            (vector, c.cos * cc + c.sin * ss)
        };
        Quat::from_parts(self.order.inverse().to_zyx(vector).into(), w)
    }
}
