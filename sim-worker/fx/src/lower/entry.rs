//! A shader's `main`, which links the effect's function to the pipeline by semantics.

use std::rc::Rc;

use troupe_protocol::effect::{Shader, VERTEX_INPUTS};

use super::calls::invoke;
use super::convert::convert;
use super::expression::each;
use super::globals::Signature;
use super::scope::{Scope, Stage, place_of};
use super::value::{Form, Value};
use crate::error::{Result, fail};
use crate::limits;
use crate::syntax::tree::Expression;
use crate::types::Type;

pub(super) struct Entry {
    /// Its two structs, and its head up to the opening brace.
    pub head: String,
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
}

/// Writes the body. A vertex shader gives out the `varyings`, whether or not the effect sets them.
pub(super) fn write<'a>(
    scope: &mut Scope<'_, 'a>,
    (signature, uniforms): (&Rc<Signature<'a>>, &[Expression]),
    (varyings, clamps_colours): (&[String], bool),
) -> Result<Entry> {
    let (function, mut uniforms) = (signature.function, each(scope, uniforms)?.into_iter());
    let (mut arguments, mut inputs, mut results) = (Vec::new(), Vec::new(), Vec::new());
    for (declared, (ty, default)) in function.parameters.iter().zip(&signature.parameters) {
        let qualifiers = declared.qualifiers;
        if qualifiers.is_uniform || ty.size() == 0 {
            let Some(value) = uniforms.next().or(default.clone()) else {
                fail!(
                    "{} needs a value for its uniform `{}`",
                    function.head.name,
                    declared.name
                );
            };
            arguments.push(value);
            continue;
        }
        let argument = scope.code.variable(ty.clone(), None);
        let leaves = leaves(scope.needs.stage, &argument, declared.semantic.as_deref())
            .map_err(|it| it.or_at(declared.at))?;
        for (semantic, leaf) in leaves
            .iter()
            .filter(|_| qualifiers.is_in || !qualifiers.is_out)
        {
            let given = Value::new(
                Type::floats(4),
                Form::Fixed(input(scope.needs.stage, semantic, &mut inputs)),
            );
            let given = convert(&mut scope.code, &given, &leaf.ty)?;
            scope.code.store(leaf, &given)?;
        }
        results.extend(leaves.into_iter().filter(|_| qualifiers.is_out));
        arguments.push(argument);
    }
    if uniforms.next().is_some() {
        fail!(
            "{} is given more values than it has uniform parameters",
            function.head.name
        );
    }
    limits::VARYINGS.check(inputs.len())?;
    let result = invoke(scope, signature, &arguments)?;
    results.extend(
        leaves(
            scope.needs.stage,
            &result,
            function.head.semantic.as_deref(),
        )
        .map_err(|it| it.or_at(function.head.at))?,
    );
    let (own, tag, (fields, outputs)) = match scope.needs.stage {
        Stage::Vertex => (
            "@builtin(vertex_index) unread: u32,",
            "vertex",
            vertex_outputs(scope, &results, varyings, clamps_colours)?,
        ),
        Stage::Pixel => (
            "@builtin(position) position: vec4f, @builtin(front_facing) is_front: bool,",
            "fragment",
            pixel_outputs(scope, &results)?,
        ),
    };
    let locations = inputs
        .iter()
        .enumerate()
        .map(|(at, semantic)| match scope.needs.stage {
            Stage::Vertex => vertex_location(semantic).unwrap_or(at),
            Stage::Pixel => at,
        });
    let located = String::from_iter(locations.map(located));
    let head = format!(
        "struct Input {{ {own} {located} }}\nstruct Output {{ {fields} }}\n\
         @{tag} fn main(input: Input) -> Output {{\nvar output: Output;\n"
    );
    Ok(Entry {
        head,
        inputs,
        outputs,
    })
}

fn located(location: usize) -> String {
    format!("@location({location}) l{location}: vec4f,")
}

/// The vectors of a value, each with a semantic that ends in its index. Those of an array or a matrix
/// count up.
fn leaves(stage: Stage, value: &Value, semantic: Option<&str>) -> Result<Vec<(String, Value)>> {
    let mut all = Vec::new();
    match (&value.ty, semantic) {
        (Type::Void, _) => {}
        (Type::Struct(it), _)
            if semantic.is_none() || it.members.iter().all(|it| it.semantic.is_some()) =>
        {
            for (member, child) in it.members.iter().zip(value.children()) {
                all.append(&mut leaves(stage, &child, member.semantic.as_deref())?);
            }
        }
        (ty, None) => fail!("a shader's {ty} needs a semantic, such as TEXCOORD0"),
        (_, Some(semantic)) => {
            let semantic = semantic
                .trim_end_matches("_CENTROID")
                .trim_end_matches("_PP");
            let word = semantic.trim_end_matches(char::is_numeric);
            let first = usize::from(semantic[word.len()..].parse::<u8>().unwrap_or(0));
            let word = match word {
                "SV_POSITION" if stage == Stage::Pixel => "VPOS",
                "SV_POSITION" => "POSITION",
                "SV_TARGET" => "COLOR",
                "SV_DEPTH" => "DEPTH",
                _ => word,
            };
            let vectors = value.vectors().into_iter().zip(first..);
            all.extend(vectors.map(|(vector, index)| (format!("{word}{index}"), vector)));
        }
    }
    Ok(all)
}

/// On Direct3D 9 the centres of pixels are whole numbers.
fn input(stage: Stage, semantic: &str, inputs: &mut Vec<String>) -> String {
    match (stage, semantic) {
        (Stage::Vertex, _) => vertex_input(semantic, inputs),
        (Stage::Pixel, "VPOS0") => "vec4f(input.position.xy - 0.5, 0.0, 0.0)".into(),
        (Stage::Pixel, "VFACE0") => "vec4f(select(-1.0, 1.0, input.is_front))".into(),
        // It cannot be read there, but is often in a struct that both shaders share.
        (Stage::Pixel, "POSITION0") => "vec4f()".into(),
        _ => format!(
            "input.l{}",
            place_of(inputs, semantic.into(), PartialEq::eq)
        ),
    }
}

fn vertex_location(semantic: &str) -> Option<usize> {
    VERTEX_INPUTS.iter().position(|it| *it == semantic)
}

/// MMD hands an outline's vertices over already pushed out.
fn vertex_input(semantic: &str, inputs: &mut Vec<String>) -> String {
    let Some(location) = vertex_location(semantic) else {
        let is_colour = semantic == "COLOR0";
        return if is_colour {
            "vec4f(1.0)"
        } else {
            "vec4f(0.0, 0.0, 0.0, 1.0)"
        }
        .into();
    };
    place_of(inputs, semantic.into(), PartialEq::eq);
    match semantic {
        "POSITION0" => {
            place_of(inputs, "NORMAL0".into(), PartialEq::eq);
            "(input.l0 + vec4f(input.l1.xyz * input.l1.w * abs(dot(draw.edge, input.l0)), 0.0))"
                .into()
        }
        "NORMAL0" => "vec4f(input.l1.xyz, 1.0)".into(),
        _ => format!("input.l{location}"),
    }
}

/// The vertex shader of a pass that draws a quad and has only a pixel shader.
pub(crate) fn pass_through(varyings: &[String]) -> Shader {
    let fields = String::from_iter((0..varyings.len()).map(located));
    let values = varyings.iter().map(|it| {
        if it.starts_with("COLOR") {
            "vec4f(1.0),"
        } else {
            "input.l2,"
        }
    });
    let wgsl = format!(
        "struct Draw {{ size: vec2f }}\n@group(0) @binding(1) var<uniform> draw: Draw;\n\
         struct Output {{ @builtin(position) position: vec4f, {fields} }}\n\
         struct Input {{ @location(0) l0: vec4f, @location(2) l2: vec4f }}\n\
         @vertex fn main(input: Input) -> Output {{\n\
         return Output(input.l0 + vec4f(vec2f(1.0, -1.0) / draw.size, 0.0, 0.0), {});\n}}\n",
        String::from_iter(values)
    );
    Shader {
        wgsl,
        inputs: vec!["POSITION0".into(), "TEXCOORD0".into()],
        outputs: varyings.to_vec(),
        samplers: Vec::new(),
    }
}

/// What is missing is (0, 0, 0, 1).
fn padded(scope: &mut Scope, results: &[(String, Value)], semantic: &str) -> Result<String> {
    let mut parts = Vec::from([0.0, 0.0, 0.0, 1.0].map(Value::float));
    let found = results.iter().filter(|(name, _)| name == semantic).take(1);
    for (part, scalar) in parts
        .iter_mut()
        .zip(found.flat_map(|(_, value)| value.scalars()))
    {
        *part = convert(&mut scope.code, &scalar, &Type::FLOAT)?;
    }
    Ok(Value::of_children(Type::floats(4), parts).wgsl())
}

fn vertex_outputs(
    scope: &mut Scope,
    results: &[(String, Value)],
    varyings: &[String],
    clamps_colours: bool,
) -> Result<(String, Vec<String>)> {
    if !results.iter().any(|(semantic, _)| semantic == "POSITION0") {
        fail!("a vertex shader must give a POSITION");
    }
    let position = padded(scope, results, "POSITION0")?;
    // This moves the picture by the half pixel by which Direct3D 9's centres differ.
    scope.code.line(format_args!(
        "let clip = {position};\noutput.position = clip + vec4f(vec2f(clip.w, -clip.w) / draw.size, 0.0, 0.0);"
    ));
    for (location, semantic) in varyings.iter().enumerate() {
        let value = padded(scope, results, semantic)?;
        let clamp = if clamps_colours && semantic.starts_with("COLOR") {
            "saturate"
        } else {
            ""
        };
        scope
            .code
            .line(format_args!("output.l{location} = {clamp}({value});"));
    }
    let fields = String::from_iter((0..varyings.len()).map(located));
    Ok((
        format!("@invariant @builtin(position) position: vec4f, {fields}"),
        varyings.to_vec(),
    ))
}

fn pixel_outputs(scope: &mut Scope, results: &[(String, Value)]) -> Result<(String, Vec<String>)> {
    let (mut fields, mut outputs) = (String::new(), Vec::new());
    let is_given = |semantic: &str| results.iter().any(|(name, _)| name == semantic);
    for semantic in (0..4)
        .map(|index| format!("COLOR{index}"))
        .take_while(|it| is_given(it))
    {
        let (location, value) = (outputs.len(), padded(scope, results, &semantic)?);
        scope
            .code
            .line(format_args!("output.l{location} = encoded({value});"));
        fields += &located(location);
        outputs.push(semantic);
    }
    if outputs.is_empty() {
        fail!("a pixel shader must give a COLOR0");
    }
    if is_given("DEPTH0") {
        let depth = padded(scope, results, "DEPTH0")?;
        scope.code.line(format_args!("output.depth = {depth}.x;"));
        fields += "@builtin(frag_depth) depth: f32,";
    }
    // A D3DCMPFUNC, less one, has a bit each for less, equal and greater.
    scope.code.line(
        "let order = sign(round(saturate(output.l0.a) * 255.0) - draw.alpha_reference);\n\
         if tests_alpha && (((u32(draw.alpha_test) - 1u) >> u32(order + 1.0)) & 1u) == 0u { discard; }",
    );
    Ok((fields, outputs))
}
