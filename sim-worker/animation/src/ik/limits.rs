//! Keeps a link's rotation within its Euler limits, without trigonometry.

use std::f32::consts::{FRAC_PI_2, PI};

use troupe_lanes::{Real, sin_cos};

use crate::math::{Quat, Vec3};

/// The sine of 88°, beyond which the other two angles lose their meaning.
const STEEPEST: f32 = 0.999_390_8;

/// An angle as the sine and cosine of its half: one axis of a quaternion.
#[derive(Clone, Copy)]
pub(super) struct Half {
    pub sin: f32,
    pub cos: f32,
}

impl Half {
    pub fn of(angle: f32) -> Self {
        let (sin, cos) = sin_cos(angle * 0.5);
        Self { sin, cos }
    }

    /// The angle of the point (x, y), from −π to π.
    #[inline(always)]
    fn towards(y: f32, x: f32) -> Self {
        let radius = (x * x + y * y).sqrt().at_least(1e-15);
        // Whichever of the two forms does not cancel.
        let sum = radius + x.abs();
        let scale = 1.0 / ((radius + radius) * sum).sqrt();
        let (sin, cos) = if x < 0.0 {
            (sum.times_sign_of(y), y.abs())
        } else {
            (y, sum)
        };
        Self {
            sin: sin * scale,
            cos: cos * scale,
        }
    }

    /// `mark` is from [`mark`].
    #[inline(always)]
    fn beyond(self, mark: f32) -> f32 {
        self.sin - mark * (1.0 + self.cos)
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
    at: Half,
    /// Twice the angle, to mirror in.
    twice: Half,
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
    fn hold(&self, angle: Half, mirror: bool) -> Half {
        if !mirror {
            return self.at;
        }
        Half {
            sin: self.twice.sin * angle.cos - self.twice.cos * angle.sin,
            cos: self.twice.cos * angle.cos + self.twice.sin * angle.sin,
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
    fn confine(&self, y: f32, x: f32, early: bool) -> Half {
        let (low, high) = (&self.low, &self.high);
        if self.locked {
            return low.at;
        }
        let angle = Half::towards(y, x);
        if angle.beyond(low.mark) < 0.0 {
            low.hold(angle, early && angle.beyond(low.furthest) >= 0.0)
        } else if angle.beyond(high.mark) > 0.0 {
            high.hold(angle, early && angle.beyond(high.furthest) <= 0.0)
        } else {
            angle
        }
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
    pub hinge: Option<Vec3>,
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
            hinge: hinged.then(|| free.map(f32::from).into()),
            first_only: hinged && order.to_zyx(free)[0],
        }
    }

    /// `rotation` may have any length; the result has length 1.
    #[inline(always)]
    pub fn confine(&self, rotation: Quat, early: bool) -> Quat {
        let [x, y, z] = self.order.to_zyx(rotation.vector().to_array());
        let w = rotation.w;
        let (xx, yy, zz, ww) = (x * x, y * y, z * z, w * w);
        let a = self.ranges[0].confine(2.0 * (y * z + w * x), (ww + zz) - (xx + yy), early);
        let (vector, w) = if self.first_only {
            ([a.sin, 0.0, 0.0], a.cos)
        } else {
            let sine = 2.0 * (w * y - x * z) / ((ww + zz) + (xx + yy));
            let sine = sine.within(-STEEPEST, STEEPEST);
            let b = self.ranges[1].confine(sine, (1.0 - sine * sine).sqrt(), early);
            let c = self.ranges[2].confine(2.0 * (x * y + w * z), (ww + xx) - (yy + zz), early);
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
