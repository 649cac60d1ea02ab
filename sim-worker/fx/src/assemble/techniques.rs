//! Techniques and their passes.

use troupe_protocol::effect::{Annotation, Annotations, Command, Pass, Shader, Technique};

use super::annotations;
use super::declarations::Declarations;
use crate::error::Result;
use crate::lower::{Stage, pass_through, shader};
use crate::syntax::tree::{self, Expression, Node};
use crate::{script, states};

pub(super) fn technique(declared: &Declarations, written: &tree::Technique) -> Result<Technique> {
    let annotations = annotations::of(&declared.globals, &written.annotations);
    let names = Vec::from_iter(written.passes.iter().map(|pass| &*pass.name));
    let script = script_of(declared, &annotations, &names).map_err(|it| it.or_at(written.at))?;
    Ok(Technique {
        name: written.name.to_string(),
        script: script.unwrap_or_else(|| (0..names.len()).map(Command::Pass).collect()),
        annotations,
        passes: written
            .passes
            .iter()
            .map(|it| pass(declared, it))
            .collect::<Result<_>>()?,
    })
}

fn script_of(
    declared: &Declarations,
    annotations: &Annotations,
    passes: &[&str],
) -> Result<Option<Vec<Command>>> {
    let Some(Annotation::Text(text)) = annotations.get("Script") else {
        return Ok(None);
    };
    declared
        .globals
        .spend(text.len() * (1 + declared.parameters.len() / 256))?;
    let commands = script::parse(text, &declared.parameters, passes)?;
    Ok((!commands.is_empty()).then_some(commands))
}

/// A name stands for the shader or the block of states that it was given.
fn defined<'a>(declared: &Declarations<'a>, value: &'a Expression) -> &'a Expression {
    match &value.node {
        Node::Name(name) => declared.definitions.get(name).unwrap_or(&value),
        _ => value,
    }
}

fn pass<'a>(declared: &Declarations<'a>, written: &'a tree::Pass) -> Result<Pass> {
    let (mut states, mut vertex, mut pixel) = (Vec::new(), None, None);
    let unfolded = |state: &'a tree::State| match &defined(declared, &state.value).node {
        Node::States(block) if state.name.eq_ignore_ascii_case("StateBlock") => block,
        _ => std::slice::from_ref(state),
    };
    for state in written.states.iter().flat_map(unfolded) {
        declared
            .globals
            .spend(64)
            .map_err(|it| it.or_at(written.at))?;
        match &*state.name.to_ascii_lowercase() {
            "vertexshader" => vertex = Some(&state.value),
            "pixelshader" => pixel = Some(&state.value),
            _ => states::set(&declared.globals, &mut states, state)?,
        }
    }
    let annotations = annotations::of(&declared.globals, &written.annotations);
    let script = script_of(declared, &annotations, &[]).map_err(|it| it.or_at(written.at))?;
    let pixel = compiled(declared, Stage::Pixel, pixel, &[])?;
    let varyings = pixel.as_ref().map_or(&[][..], |it| &it.inputs);
    let script = script.unwrap_or_else(|| vec![Command::DrawGeometry]);
    let is_quad = pixel.is_some() && script.contains(&Command::DrawBuffer);
    let vertex = compiled(declared, Stage::Vertex, vertex, varyings)?;
    Ok(Pass {
        name: written.name.to_string(),
        script,
        states,
        vertex: vertex.or_else(|| is_quad.then(|| pass_through(varyings))),
        pixel,
    })
}

fn compiled<'a>(
    declared: &Declarations<'a>,
    stage: Stage,
    value: Option<&'a Expression>,
    varyings: &[String],
) -> Result<Option<Shader>> {
    let Some(Expression { at, node, .. }) = value.map(|it| defined(declared, it)) else {
        return Ok(None);
    };
    match node {
        Node::Compile(profile, name, uniforms) => {
            let compiled = shader(
                &declared.globals,
                stage,
                (profile, name, uniforms),
                varyings,
            );
            compiled.map(Some).map_err(|fault| fault.or_at(*at))
        }
        Node::Name(name) if name.eq_ignore_ascii_case("null") => Ok(None),
        _ => Err(at.fault("expected `compile`, a profile and a function")),
    }
}
