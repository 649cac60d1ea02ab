//! Finds the texture that each sampler reads at one draw.

use std::sync::Arc;

use troupe_protocol::effect::{Channels, Dimension, ParameterKind};
use wgpu::TextureView;

use super::cameras::SHADOW_MAP_SIDE;
use super::context::FrameContext;
use super::painter::{Bound, Painter};
use super::values::Job;
use crate::gpu::{Binding, Reading, Sampling, Spec, States, Target};
use crate::hash::hash;
use crate::program::{Format, MmdPass, Program, Texture};
use crate::setup::Resource;

/// One sampler of one draw.
pub(super) struct Read<'a> {
    pub job: &'a Job<'a>,
    pub bound: &'a Bound,
    pub registers: &'a [[f32; 4]],
    pub sampler: usize,
    pub dimension: Dimension,
}

pub(super) fn shadow_map(painter: &mut Painter) -> Result<Arc<Target>, String> {
    painter.caches.targets.get(
        hash("shadow map"),
        Spec::new(Format::named("R32F"), [SHADOW_MAP_SIDE; 2]),
    )
}

/// `None` if that parameter is no colour target.
pub(super) fn target(
    context: &FrameContext,
    painter: &mut Painter,
    usage: usize,
    parameter: usize,
) -> Result<Option<Arc<Target>>, String> {
    let resource =
        context.setup.usages[usage].resources[parameter].map(|it| &context.setup.resources[it]);
    let Some(&Resource::Target { key, shape }) = resource else {
        return Ok(None);
    };
    let spec = Spec {
        levels: shape.levels,
        ..Spec::new(shape.format, shape.size(context.size))
    };
    painter.caches.targets.get(key, spec).map(Some)
}

/// Sets `reads_shadow_map` if it does.
pub(super) fn bind(
    context: &FrameContext,
    painter: &mut Painter,
    read: &Read,
    reads_shadow_map: &mut bool,
) -> Result<(Binding, Reading), String> {
    let Read {
        job,
        registers,
        dimension,
        ..
    } = *read;
    let program = &context.setup.usages[job.usage].program;
    let (texture, register, set) = match &program.effect.parameters[read.sampler].kind {
        ParameterKind::Sampler {
            texture,
            register,
            states,
        } => (*texture, *register, &states[..]),
        _ => (None, None, &[][..]),
    };
    let states = States { set, registers };
    let sampling = if texture.is_none() && set.is_empty() {
        Sampling::SMOOTH
    } else {
        Sampling::of(states)
    };
    let of_material = |image: usize| {
        let subset = job.material();
        let view = subset
            .and_then(|it| it.images[image].clone())
            .unwrap_or(painter.caches.images.white.clone());
        let channels = if subset.is_some_and(|it| it.is_opaque) {
            Channels::Colour
        } else {
            Channels::All
        };
        Some((view, Dimension::Flat, channels))
    };
    // A sampler with no texture reads what MMD has left in its register.
    let found = match (texture.map(|it| (it, program.textures[it])), register) {
        (Some((_, Some(Texture::Material(image)))), _) => of_material(image),
        (Some((texture, _)), _) => match target(context, painter, job.usage, texture)? {
            Some(target) => Some((
                readable(painter, &target, read.bound, sampling)?,
                Dimension::Flat,
                target.spec.format.channels,
            )),
            None => image(context, painter, (job.usage, texture), registers)?
                .map(|(view, own)| (view, own, Channels::All)),
        },
        (None, Some(0)) if job.step == MmdPass::ShadowedObject => {
            *reads_shadow_map = true;
            Some((
                shadow_map(painter)?.whole.clone(),
                Dimension::Flat,
                Channels::Red,
            ))
        }
        (None, Some(register @ 0..3)) => of_material([2, 0, 1][register as usize]),
        (None, _) => None,
    };
    let (view, channels) = match found {
        Some((view, own, channels)) if own == dimension => (view, channels),
        _ => (painter.caches.images.blank(dimension), Channels::All),
    };
    let reading = Reading::of(
        states,
        sampling,
        Format {
            stored: view.texture().format(),
            channels,
        },
    );
    Ok((
        painter.caches.bindings.binding(view, dimension, sampling),
        reading,
    ))
}

/// Direct3D 9 lets a draw read the target that it goes to, and wgpu needs a copy for that.
fn readable(
    painter: &mut Painter,
    target: &Arc<Target>,
    bound: &Bound,
    sampling: Sampling,
) -> Result<TextureView, String> {
    painter.settle(target)?;
    if bound.has(target) {
        let copy = painter.caches.targets.get(
            hash((target.key, "copy")),
            Spec {
                levels: 1,
                ..target.spec
            },
        )?;
        painter.recorder.copy(target, &copy);
        return Ok(copy.whole.clone());
    }
    if sampling.reads_levels() {
        painter.make_levels(target)?;
    }
    Ok(target.whole.clone())
}

/// `None` if that parameter has no file, or the file is still on its way.
pub(super) fn image(
    context: &FrameContext,
    painter: &mut Painter,
    (usage, parameter): (usize, usize),
    registers: &[[f32; 4]],
) -> Result<Option<(TextureView, Dimension)>, String> {
    let usage = &context.setup.usages[usage];
    let Some(Resource::Image { program, parameter }) =
        usage.resources[parameter].map(|it| &context.setup.resources[it])
    else {
        return Ok(None);
    };
    let registers = if program.id == usage.program.id {
        registers
    } else {
        &program.effect.registers
    };
    let Some(frame) = frame(program, *parameter, registers, context.scene.seconds) else {
        return Ok(None);
    };
    match painter.caches.images.of(program) {
        Some(uploaded) => Ok(Some(uploaded.as_ref()?[frame].clone())),
        None => {
            painter.recorder.note_missing();
            Ok(None)
        }
    }
}

/// The place among the program's images of the one that a texture shows now.
fn frame(
    program: &Program,
    parameter: usize,
    registers: &[[f32; 4]],
    seconds: f32,
) -> Option<usize> {
    let images = &program.images.images;
    let first = images
        .iter()
        .position(|it| it.parameter as usize == parameter)?;
    let frames = || {
        images[first..]
            .iter()
            .take_while(|it| it.parameter as usize == parameter)
    };
    let length: f32 = frames().map(|it| it.seconds).sum();
    let (all, annotations) = (
        &program.effect.parameters,
        &program.effect.parameters[parameter].annotations,
    );
    let seek = annotations.text("SeekVariable").and_then(|name| {
        match &all.iter().find(|it| it.name == name)?.kind {
            ParameterKind::Numbers { registers: own, .. } => Some(registers[own.start as usize][0]),
            _ => None,
        }
    });
    let since_start =
        (seek.unwrap_or(seconds) - annotations.number("Offset").unwrap_or(0.0)).max(0.0);
    let mut left = (since_start * annotations.number("Speed").unwrap_or(1.0)).rem_euclid(length);
    let shown = frames().position(|it| {
        left -= it.seconds;
        left < 0.0
    });
    Some(first + shown.unwrap_or(0))
}
