//! Puts a shader together from its entry point and all that it asks for, and has naga check it.

use std::fmt::Write;

use naga::valid::{Capabilities, ValidationFlags, Validator};
use troupe_protocol::effect::{Dimension, Shader};

use super::entry;
use super::globals::Globals;
use super::scope::{Instance, Needs, Scope, Stage};
use super::statement::{Within, block};
use super::value::{Form, Value};
use super::variables::first_value;
use crate::error::{Fault, Result, fail};
use crate::limits;
use crate::syntax::tree::{Expression, Name};
use crate::types::Type;

/// One function's WGSL, and the instance of each call in it.
type Written = (String, Vec<usize>);

/// `varyings` are the inputs of the pixel shader that a vertex shader feeds.
pub(crate) fn shader(
    globals: &Globals,
    stage: Stage,
    (profile, name, uniforms): (&str, &Name, &[Expression]),
    varyings: &[String],
) -> Result<Shader> {
    let Some(signature) = globals.functions.get(name).and_then(|it| it.last()) else {
        fail!("there is no function `{name}`");
    };
    let mut needs = Needs {
        stage,
        ..Needs::default()
    };
    let mut scope = Scope::new(globals, &mut needs);
    let clamps_colours = !profile.contains('3');
    let entry = entry::write(
        &mut scope,
        (signature, uniforms),
        (varyings, clamps_colours),
    )?;
    let (body, mut calls) = (scope.code.text, scope.calls);

    let (mut functions, mut statics, mut bytes) = (Vec::new(), Vec::new(), 0);
    loop {
        limits::SHADER_BYTES.check(bytes)?;
        if let Some(instance) = needs.instances.get(functions.len()).cloned() {
            let written = function(Scope::new(globals, &mut needs), &instance, functions.len())?;
            bytes += written.0.len();
            functions.push(written);
        } else if let Some(&index) = needs.statics.get(statics.len()) {
            let (text, mut own_calls) = setting(Scope::new(globals, &mut needs), index)?;
            bytes += text.len();
            calls.append(&mut own_calls);
            statics.push(text);
        } else {
            break;
        }
    }
    inlined_size(&calls, &functions, &mut vec![None; functions.len()], 0)?;
    needs.statics.sort();
    let mut wgsl = declarations(globals, &needs);
    wgsl.extend(
        statics
            .into_iter()
            .chain(functions.into_iter().map(|it| it.0)),
    );
    wgsl += &entry.head;
    wgsl.extend(
        needs
            .statics
            .iter()
            .map(|index| format!("set_g{index}();\n")),
    );
    wgsl.extend([&body, "return output;\n}\n"]);
    globals.spend(wgsl.len())?;
    validate(&wgsl)?;
    Ok(Shader {
        wgsl,
        inputs: entry.inputs,
        outputs: entry.outputs,
        samplers: needs.samplers,
    })
}

fn function(mut scope: Scope, instance: &Instance, number: usize) -> Result<Written> {
    let (signature, mut samplers) = (&instance.signature, instance.samplers.iter());
    let (head, result) = (&signature.function.head, &signature.result);
    let Some(body) = &signature.function.body else {
        return Err(head
            .at
            .fault(format!("the function `{}` has no body", head.name)));
    };
    let mut parameters = Vec::new();
    for (declared, (ty, _)) in signature
        .function
        .parameters
        .iter()
        .zip(&signature.parameters)
    {
        let name = scope.code.fresh_name();
        let value = if declared.qualifiers.is_out {
            parameters.push(format!("{name}: ptr<function, {}>", ty.wgsl()));
            Value::new(ty.clone(), Form::Variable(format!("(*{name})")))
        } else if ty.size() > 0 {
            parameters.push(format!("{name}: {}", ty.wgsl()));
            scope
                .code
                .variable(ty.clone(), Some(&Value::new(ty.clone(), Form::Fixed(name))))
        } else {
            Value::new(
                ty.clone(),
                samplers
                    .next()
                    .map_or(Form::Nothing, |&it| Form::Object(it)),
            )
        };
        scope.declare(&declared.name, value);
    }
    block(
        &mut scope,
        body,
        Within {
            result,
            is_loop: false,
        },
    )
    .map_err(|it| it.or_at(head.at))?;
    let (arrow, last) = match result {
        Type::Void => Default::default(),
        _ => (
            format!(" -> {}", result.wgsl()),
            format!("return {}();\n", result.wgsl()),
        ),
    };
    let (parameters, text) = (parameters.join(", "), scope.code.text);
    Ok((
        format!("fn function{number}({parameters}){arrow} {{\n{text}{last}}}\n"),
        scope.calls,
    ))
}

/// A static variable, and the function that gives it its first value.
fn setting(mut scope: Scope, index: usize) -> Result<Written> {
    let ty = scope.globals.statics[index].0.wgsl();
    if let Some(value) = first_value(&mut scope, index)? {
        scope
            .code
            .line(format_args!("g{index} = {};", value.wgsl()));
    }
    let text = scope.code.text;
    Ok((
        format!("var<private> g{index}: {ty};\nfn set_g{index}() {{\n{text}}}\n"),
        scope.calls,
    ))
}

/// Drivers write out every call, so a few functions that call each other twice could take them for ever.
fn inlined_size(
    calls: &[usize],
    all: &[Written],
    sizes: &mut [Option<usize>],
    depth: usize,
) -> Result<usize> {
    if limits::NESTING.check(depth).is_err() {
        fail!(
            "a function calls itself, or calls go over {} deep",
            limits::NESTING.0
        );
    }
    calls.iter().try_fold(0, |sum, &called| {
        let size = match (sizes[called], &all[called]) {
            (Some(size), _) => size,
            (None, (text, calls)) => text.len() + inlined_size(calls, all, sizes, depth + 1)?,
        };
        sizes[called] = Some(size);
        limits::INLINED_BYTES.check(sum + size).map(|()| sum + size)
    })
}

fn declarations(globals: &Globals, needs: &Needs) -> String {
    let mut wgsl = format!(
        "{}\
         @group(0) @binding(0) var<uniform> registers: array<vec4f, {}>;\n\
         @group(0) @binding(1) var<uniform> draw: Draw;\n\
         var<private> rounds_left = {}u;\n",
        include_str!("prelude.wgsl"),
        globals.registers.len().max(1),
        limits::LOOP_ROUNDS,
    );
    let group = 1 + needs.stage as u32;
    for (slot, (_, dimension)) in needs.samplers.iter().enumerate() {
        let (kind, axes) = match dimension {
            Dimension::Flat => ("2d", 2),
            Dimension::Volume => ("3d", 3),
            Dimension::Cube => ("cube", 3),
        };
        let (texture, sampler) = (2 * slot, 2 * slot + 1);
        let _ = writeln!(
            wgsl,
            "@group({group}) @binding({texture}) var t{slot}: texture_{kind}<f32>;\n\
             @group({group}) @binding({sampler}) var s{slot}: sampler;\n\
             fn sample{slot}(at: vec{axes}f) -> vec4f {{ return textureSample(t{slot}, s{slot}, at); }}\n\
             override srgb{slot} = false; override nearest{slot} = false; override channels{slot} = 0u;\n\
             override borders{slot} = 0u; override border{slot} = 0u;"
        );
    }
    for it in &globals.structs {
        let members = it
            .members
            .iter()
            .zip(0..)
            .map(|(it, index)| format!("m{index}: {}, ", it.ty.wgsl()));
        let _ = writeln!(
            wgsl,
            "struct S{} {{ {}}}",
            it.number,
            String::from_iter(members)
        );
    }
    wgsl
}

fn validate(wgsl: &str) -> Result<()> {
    let refused = |error: &dyn std::error::Error| {
        let causes = std::iter::successors(Some(error), |it| it.source());
        let cause = causes.last().map(|it| it.to_string()).unwrap_or_default();
        Fault::new(format!("this shader cannot be translated: {cause}"))
    };
    let module = naga::front::wgsl::parse_str(wgsl).map_err(|error| refused(&error))?;
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::default());
    validator
        .validate(&module)
        .map(drop)
        .map_err(|error| refused(error.as_inner()))
}
