//! Trigonometry from IEEE operations alone, good to a few units in the last place.

use std::f32::consts::{FRAC_2_PI, FRAC_PI_2, FRAC_PI_4, PI};

use crate::Real;

/// Coefficients from the highest power down.
#[inline(always)]
fn polynomial<F: Real, const N: usize>(x: F, coefficients: [f32; N]) -> F {
    let mut sum = F::splat(coefficients[0]);
    for &coefficient in &coefficients[1..] {
        sum = sum * x + F::splat(coefficient);
    }
    sum
}

/// Accurate up to some thousands of radians.
#[inline(always)]
pub fn sin_cos<F: Real>(angle: F) -> (F, F) {
    // π/2 in three parts, so that the products with the first two are exact.
    const QUARTER_TURN: [f32; 3] = [1.570_312_5, 4.837_513e-4, 7.549_79e-8];
    let quarters = (angle * F::splat(FRAC_2_PI)).nearest_whole();
    let mut x = angle;
    for part in QUARTER_TURN {
        x = x - quarters * F::splat(part);
    }
    let x = x.at_most(F::one()).at_least(-F::one()) + angle * F::zero();
    let square = x * x;
    let sin = x + x
        * square
        * polynomial(
            square,
            [1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0],
        );
    let cos = polynomial(
        square,
        [1.0 / 40_320.0, -1.0 / 720.0, 1.0 / 24.0, -0.5, 1.0],
    );

    // From −2 to 2.
    let quadrant = quarters - (quarters * F::splat(0.25)).nearest_whole() * F::splat(4.0);
    let odd = quadrant.abs().equal(F::one());
    let half_turn = F::select(quadrant.equal(F::zero()), F::one(), -F::one());
    (
        F::select(odd, cos * quadrant, sin * half_turn),
        F::select(odd, -(sin * quadrant), cos * half_turn),
    )
}

/// 0 when both are zero.
#[inline(always)]
pub fn atan2<F: Real>(y: F, x: F) -> F {
    const TAN_PI_OVER_8: f32 = 0.414_213_57;
    let (rise, run) = (y.abs(), x.abs());
    let steep = rise.greater(run);
    let (small, large) = (F::select(steep, run, rise), F::select(steep, rise, run));
    // Measured from the diagonal when that is nearer, so that the series is short.
    let diagonal = small.greater(large * F::splat(TAN_PI_OVER_8));
    let slope = F::select(diagonal, small - large, small)
        / F::splat(f32::MIN_POSITIVE).at_least(large + small.only(diagonal));
    let square = slope * slope;
    // Interpolates (atan(t)/t − 1)/t² at Chebyshev nodes.
    let series = polynomial(
        square,
        [
            -0.064_518_6,
            0.107_437_1,
            -0.142_639_5,
            0.199_995_4,
            -0.333_333_3,
        ],
    );
    let angle = slope + slope * square * series + F::splat(FRAC_PI_4).only(diagonal);
    let angle = F::select(steep, F::splat(FRAC_PI_2) - angle, angle);
    F::select(x.less(F::zero()), F::splat(PI) - angle, angle).times_sign_of(y)
}

/// The argument is clamped to ±1.
#[inline(always)]
pub fn asin<F: Real>(sine: F) -> F {
    atan2(sine, other_side(sine))
}

/// The argument is clamped to ±1.
#[inline(always)]
pub fn acos<F: Real>(cosine: F) -> F {
    atan2(other_side(cosine), cosine)
}

#[inline(always)]
fn other_side<F: Real>(side: F) -> F {
    ((F::one() - side) * (F::one() + side))
        .at_least(F::zero())
        .sqrt()
}
