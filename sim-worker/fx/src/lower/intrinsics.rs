//! The intrinsic functions that work component by component.

use super::code::Code;
use super::convert::convert;
use super::operators::{Formula, common, operate};
use super::value::Value;
use crate::error::Result;
use crate::syntax::tree::Operator;
use crate::types::{Scalar, Type};

type Fold = fn(&[f64]) -> f64;

/// As on Direct3D 9, roots, logarithms and powers are those of the absolute value, and a
/// division by zero leaves no remainder.
#[rustfmt::skip]
const FORMULAS: &[(&str, usize, &str, Fold)] = &[
    ("abs", 1, "abs($0)", |x| x[0].abs()),
    ("acos", 1, "acos(clamp($0, $T(-1), $T(1)))", |x| x[0].acos()),
    ("asin", 1, "asin(clamp($0, $T(-1), $T(1)))", |x| x[0].asin()),
    ("atan", 1, "atan($0)", |x| x[0].atan()),
    ("atan2", 2, "atan2($0, $1)", |x| x[0].atan2(x[1])),
    ("ceil", 1, "ceil($0)", |x| x[0].ceil()),
    ("clamp", 3, "min(max($0, $1), $2)", |x| x[0].max(x[1]).min(x[2])),
    ("cos", 1, "cos($0)", |x| x[0].cos()),
    ("cosh", 1, "cosh($0)", |x| x[0].cosh()),
    ("ddx", 1, "dpdx($0)", |_| 0.0),
    ("ddy", 1, "dpdy($0)", |_| 0.0),
    ("degrees", 1, "degrees($0)", |x| x[0].to_degrees()),
    ("exp", 1, "exp($0)", |x| x[0].exp()),
    ("exp2", 1, "exp2($0)", |x| x[0].exp2()),
    ("floor", 1, "floor($0)", |x| x[0].floor()),
    ("fmod", 2, "select($0 % $1, $T(), $1 == $T())", |x| if x[1] == 0.0 { 0.0 } else { x[0] % x[1] }),
    ("frac", 1, "fract($0)", |x| x[0] - x[0].floor()),
    ("fwidth", 1, "fwidth($0)", |_| 0.0),
    ("isfinite", 1, "(abs($0) <= $T(3.4028234e38))", |_| 1.0),
    ("isinf", 1, "(abs($0) > $T(3.4028234e38))", |_| 0.0),
    ("isnan", 1, "$0 != $0", |_| 0.0),
    ("ldexp", 2, "$0 * exp2($1)", |x| x[0] * x[1].exp2()),
    ("lerp", 3, "$0 + ($1 - $0) * $2", |x| x[0] + (x[1] - x[0]) * x[2]),
    ("log", 1, "log(abs($0))", |x| x[0].abs().ln()),
    ("log10", 1, "log2(abs($0)) * 0.30103", |x| x[0].abs().log10()),
    ("log2", 1, "log2(abs($0))", |x| x[0].abs().log2()),
    ("mad", 3, "$0 * $1 + $2", |x| x[0] * x[1] + x[2]),
    ("max", 2, "max($0, $1)", |x| x[0].max(x[1])),
    ("min", 2, "min($0, $1)", |x| x[0].min(x[1])),
    // A base below a millionth is not squared. That is inferred: skies that divide by the square of a
    // wavelength in metres are black otherwise, and blue in MME.
    ("pow", 2, "select(pow(abs($0), select($1, $T(1), ($1 == $T(2)) & (abs($0) < $T(1e-6)))), $T(1), $1 == $T())", |x| x[0].abs().powf(x[1])),
    ("radians", 1, "radians($0)", |x| x[0].to_radians()),
    ("rcp", 1, "1.0 / $0", |x| x[0].recip()),
    ("round", 1, "floor($0 + 0.5)", |x| (x[0] + 0.5).floor()),
    ("rsqrt", 1, "inverseSqrt(abs($0))", |x| x[0].abs().sqrt().recip()),
    ("saturate", 1, "saturate($0)", |x| x[0].clamp(0.0, 1.0)),
    ("sign", 1, "sign($0)", |x| f64::from(x[0] > 0.0) - f64::from(x[0] < 0.0)),
    ("sin", 1, "sin($0)", |x| x[0].sin()),
    ("sinh", 1, "sinh($0)", |x| x[0].sinh()),
    ("sqrt", 1, "sqrt(abs($0))", |x| x[0].abs().sqrt()),
    ("step", 2, "step($0, $1)", |x| (x[1] >= x[0]).into()),
    ("tan", 1, "tan($0)", |x| x[0].tan()),
    ("tanh", 1, "tanh($0)", |x| x[0].tanh()),
    ("trunc", 1, "trunc($0)", |x| x[0].trunc()),
];

/// `None` if there is no such function of so many arguments.
pub(super) fn call(code: &mut Code, name: &str, arguments: &[&Value]) -> Option<Result<Value>> {
    if let ("pow", [base, power]) = (name, arguments)
        && let Some(&[power @ 1.0..=8.0]) = power.known()
        && power.fract() == 0.0
    {
        return Some(multiplied_out(code, base, power as usize));
    }
    let &(.., wgsl, fold) = FORMULAS
        .iter()
        .find(|it| (it.0, it.1) == (name, arguments.len()))?;
    let keeps_integers = matches!(name, "abs" | "clamp" | "mad" | "max" | "min" | "sign");
    let formula = Formula {
        wgsl,
        fold: &fold,
        operands: if keeps_integers {
            Scalar::Int
        } else {
            Scalar::Float
        },
        is_test: name.starts_with("is"),
    };
    Some(formula.apply(code, arguments))
}

/// Direct3D's compiler does so, and effects rely on the sign that it keeps.
fn multiplied_out(code: &mut Code, base: &Value, power: usize) -> Result<Value> {
    let ty: Type = common(&[base], Scalar::Float)?;
    let base = convert(code, base, &ty)?;
    (1..power).try_fold(base.clone(), |product, _| {
        operate(code, Operator("*"), &[&product, &base])
    })
}
