//! `tex2D` and its kin.

use troupe_protocol::effect::Dimension;

use super::convert::convert;
use super::operators::operate;
use super::scope::{Scope, Stage, place_of};
use super::value::{Form, Value};
use crate::error::{Result, fail};
use crate::limits;
use crate::syntax::tree::Operator;
use crate::types::Type;

/// `None` if it is no such function.
pub(super) fn call(scope: &mut Scope, name: &str, arguments: &[&Value]) -> Option<Result<Value>> {
    let kinds = [
        ("tex1D", Dimension::Flat, 1),
        ("tex2D", Dimension::Flat, 2),
        ("tex3D", Dimension::Volume, 3),
        ("texCUBE", Dimension::Cube, 3),
    ];
    let (variant, dimension, axes) = (kinds.into_iter())
        .find_map(|(start, dimension, axes)| Some((name.strip_prefix(start)?, dimension, axes)))?;
    let variant = match (variant, arguments.len()) {
        ("" | "grad", 4) => "grad",
        ("" | "lod" | "bias" | "proj", 2) => variant,
        _ => return None,
    };
    Some(sample(scope, (variant, dimension, axes), arguments))
}

fn sample(
    scope: &mut Scope,
    (variant, dimension, axes): (&str, Dimension, usize),
    arguments: &[&Value],
) -> Result<Value> {
    let (Type::Sampler, &Form::Object(sampler)) = (&arguments[0].ty, &arguments[0].form) else {
        fail!("expected a sampler, but found {}", arguments[0].ty);
    };
    let slot = place_of(
        &mut scope.needs.samplers,
        (sampler, dimension),
        PartialEq::eq,
    );
    limits::SAMPLERS.check(slot + 1)?;
    let (code, mut place, mut last) = (&mut scope.code, arguments[1].clone(), Value::float(0.0));
    if matches!(variant, "lod" | "bias" | "proj") {
        place = convert(code, &place, &Type::floats(4))?;
        last = place.child(3);
    }
    if variant == "proj" {
        place = operate(code, Operator("/"), &[&place, &last])?;
    }
    // A texture of one dimension is a picture of one row.
    let mut point = |value: &Value, y: f32| {
        let wgsl = convert(code, value, &Type::floats(axes))?.wgsl();
        Result::Ok(if axes == 1 {
            format!("vec2f({wgsl}, {y:?})")
        } else {
            wgsl
        })
    };
    let mut place = point(&place, 0.5)?;
    if dimension == Dimension::Flat {
        place = format!("nudged({place}, t{slot}, nearest{slot})");
    }
    let (function, more) = match (variant, scope.needs.stage) {
        ("grad", _) => (
            "Grad",
            format!(
                ", {}, {}",
                point(arguments[2], 0.0)?,
                point(arguments[3], 0.0)?
            ),
        ),
        ("lod", _) => ("Level", format!(", {}", last.wgsl())),
        (_, Stage::Vertex) => ("Level", ", 0.0".into()),
        ("bias", _) => ("Bias", format!(", {}", last.wgsl())),
        _ => ("", String::new()),
    };
    let wgsl = match function {
        "" => format!("sample{slot}({place})"),
        _ => format!("textureSample{function}(t{slot}, s{slot}, {place}{more})"),
    };
    let mut wgsl = format!("filled(decoded({wgsl}, srgb{slot}), channels{slot})");
    if dimension == Dimension::Flat {
        wgsl = format!("bordered({wgsl}, t{slot}, {place}, borders{slot}, border{slot})");
    }
    Ok(code.bind(Type::floats(4), wgsl))
}
