//! The render states and sampler states that mean something beside shaders.

use troupe_protocol::effect::{State, StateValue};

use crate::error::{Result, fail};
use crate::lower::{Form, Globals, Needs, Scope, Value, first_value, lower};
use crate::syntax::tree::{self, Expression, Node};
use crate::types::Type;

/// Some states, and the names of their choices from the given value on.
type Family = (&'static [&'static str], u32, &'static [&'static str]);

#[rustfmt::skip]
const FAMILIES: &[Family] = &[
    (&[
        "AlphaBlendEnable", "AlphaRef", "AlphaTestEnable", "BlendFactor", "BorderColor", "DepthBias",
        "MaxAnisotropy", "MaxMipLevel", "MipMapLodBias", "MultiSampleAntialias", "PointScaleEnable",
        "PointSize", "PointSize_Max", "PointSize_Min", "PointSpriteEnable", "SeparateAlphaBlendEnable",
        "SlopeScaleDepthBias", "SRGBTexture", "SRGBWriteEnable", "StencilEnable", "StencilMask",
        "StencilRef", "StencilWriteMask", "TwoSidedStencilMode", "ZWriteEnable",
    ], 0, &[]),
    (&["ZEnable"], 2, &["USEW"]),
    (&["CullMode"], 1, &["NONE", "CW", "CCW"]),
    (&["FillMode"], 1, &["POINT", "WIREFRAME", "SOLID"]),
    (&["ShadeMode"], 1, &["FLAT", "GOURAUD", "PHONG"]),
    (&["AlphaFunc", "ZFunc", "StencilFunc", "CCW_StencilFunc"], 1, &[
        "NEVER", "LESS", "EQUAL", "LESSEQUAL", "GREATER", "NOTEQUAL", "GREATEREQUAL", "ALWAYS",
    ]),
    (&["SrcBlend", "DestBlend", "SrcBlendAlpha", "DestBlendAlpha"], 1, &[
        "ZERO", "ONE", "SRCCOLOR", "INVSRCCOLOR", "SRCALPHA", "INVSRCALPHA", "DESTALPHA", "INVDESTALPHA",
        "DESTCOLOR", "INVDESTCOLOR", "SRCALPHASAT", "BOTHSRCALPHA", "BOTHINVSRCALPHA", "BLENDFACTOR",
        "INVBLENDFACTOR",
    ]),
    (&["BlendOp", "BlendOpAlpha"], 1, &["ADD", "SUBTRACT", "REVSUBTRACT", "MIN", "MAX"]),
    (&[
        "StencilFail", "StencilZFail", "StencilPass", "CCW_StencilFail", "CCW_StencilZFail", "CCW_StencilPass",
    ], 1, &["KEEP", "ZERO", "REPLACE", "INCRSAT", "DECRSAT", "INVERT", "INCR", "DECR"]),
    (&["ColorWriteEnable", "ColorWriteEnable1", "ColorWriteEnable2", "ColorWriteEnable3"], 1, &[
        "RED", "GREEN", "", "BLUE", "", "", "", "ALPHA",
    ]),
    (&["AddressU", "AddressV", "AddressW"], 1, &["WRAP", "MIRROR", "CLAMP", "BORDER", "MIRRORONCE"]),
    (&["MinFilter", "MagFilter", "MipFilter"], 0, &[
        "NONE", "POINT", "LINEAR", "ANISOTROPIC", "", "", "PYRAMIDALQUAD", "GAUSSIANQUAD",
    ]),
];

/// Sets a state in a list. One that is not known, such as those of fixed functions, is passed over.
pub(crate) fn set(globals: &Globals, states: &mut Vec<State>, written: &tree::State) -> Result<()> {
    let is_meant = |name: &str| {
        let is_filter = name.ends_with("Filter") && written.name.eq_ignore_ascii_case("Filter");
        is_filter || written.name.eq_ignore_ascii_case(name)
    };
    for family in FAMILIES {
        for &name in family.0.iter().filter(|name| is_meant(name)) {
            let value =
                value(globals, family, &written.value).map_err(|it| it.or_at(written.value.at))?;
            states.retain(|state| state.name != name);
            states.push(State {
                name: name.into(),
                value,
            });
        }
    }
    Ok(())
}

fn value(
    globals: &Globals,
    (_, first, choices): &Family,
    expression: &Expression,
) -> Result<StateValue> {
    let mut needs = Needs::default();
    let mut scope = Scope::new(globals, &mut needs);
    for word in words(expression) {
        let choice = (*first..)
            .zip(*choices)
            .find(|it| it.1.eq_ignore_ascii_case(word));
        if let Some((value, _)) = choice {
            scope.declare(word, Value::of_numbers(Type::INT, [value.into()]));
        } else if let Some(&(_, Some(index))) = globals.values.get(word)
            && let Some(value) = first_value(&mut scope, index)?
        {
            scope.declare(word, value);
        }
    }
    Ok(match lower(&mut scope, expression)?.form {
        Form::Known(numbers) => StateValue::Numbers(numbers.to_vec()),
        Form::Registers(register, more) if more.is_empty() => StateValue::Register(register as u32),
        _ => fail!("a state can be a constant or a parameter, but cannot be worked out from one"),
    })
}

/// The names that may be statics, or choices, which are known in any case.
fn words(expression: &Expression) -> Vec<&tree::Name> {
    match &expression.node {
        Node::Name(name) => vec![name],
        Node::Binary(_, parts) => parts.iter().flat_map(words).collect(),
        Node::Choice(parts) => parts.iter().flat_map(words).collect(),
        _ => Vec::new(),
    }
}
