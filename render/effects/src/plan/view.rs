//! Draws the scene of one view. In the picture itself, that takes in what the plain renderer has drawn.

use std::sync::Arc;

use wgpu::TextureView;

use super::context::FrameContext;
use super::objects::{self, Models, Place};
use super::painter::Bound;
use super::script::Planner;
use super::steps::Fault;
use crate::gpu::{Spec, Target, Utility};
use crate::hash::hash;
use crate::program::{MmdPass, Role};
use crate::scene::Backdrop;
use crate::setup::{MAIN, Shading};

/// What the plain renderer has drawn: the background, crowds, and the models that have no effect.
pub(crate) struct Base {
    pub picture: TextureView,
    pub depths: Option<TextureView>,
}

pub(super) fn draw_offscreen(
    planner: &mut Planner,
    models: &mut Models,
    view: usize,
    bound: &Bound,
) -> Result<(), Fault> {
    let objects = drawn_in(planner.context, view);
    smoothly(planner, view, bound, |planner, place| {
        objects
            .iter()
            .try_for_each(|&it| objects::draw(planner, models, place, it))?;
        draw_ground_shadows(planner, models, place, &objects)
    })
}

pub(super) fn draw_main(
    planner: &mut Planner,
    models: &mut Models,
    bound: &Bound,
    base: &Base,
) -> Result<(), Fault> {
    let (context, scene) = (planner.context, planner.context.scene);
    let fills = scene.backdrop != Backdrop::Default || context.setup.views[MAIN].is_multisampled;
    // What a post effect has drawn before it asks for the scene stays behind that.
    if let Some(target) = &bound.colours[0]
        && fills
        && scene.frame.background[3] > 0.0
        && planner.painter.recorder.is_blank(target)
    {
        planner
            .painter
            .recorder
            .clear(target, scene.frame.background);
    }
    let (mut own, pre_effects) = (drawn_in(context, MAIN), context.running(Role::BeforeScene));
    own.retain(|&it| !context.is_plain(it));
    if own.is_empty() && pre_effects.is_empty() && context.needs_plain_picture(models.renderer) {
        let call = planner.painter.overlay(Utility::Copy, &base.picture, None);
        return planner
            .painter
            .draw(bound, 0, call)
            .map(drop)
            .map_err(Fault::of_player);
    }
    // The plain models are drawn together, in the turn of the first of them.
    let first_plain = context.first_plain(models.renderer);
    let (before, after) =
        own.split_at(own.partition_point(|&it| first_plain.is_none_or(|first| it < first)));
    smoothly(planner, MAIN, bound, |planner, place| {
        if context.needs_plain_picture(models.renderer) {
            lay_base(planner, base, place.bound, Utility::Backdrop)?;
        }
        for usage in pre_effects {
            objects::run_once(
                planner,
                objects::carrier(context, models, usage),
                (usage, place),
                None,
            )?;
        }
        before
            .iter()
            .try_for_each(|&it| objects::draw(planner, models, place, it))?;
        if first_plain.is_some() {
            lay_base(planner, base, place.bound, Utility::Models)?;
        }
        after
            .iter()
            .try_for_each(|&it| objects::draw(planner, models, place, it))?;
        draw_ground_shadows(planner, models, place, &own)
    })
}

fn drawn_in(context: &FrameContext, view: usize) -> Vec<usize> {
    let shows = |given| {
        let shading = context.actual(view, given);
        shading == Shading::Plain
            || matches!(context.role(shading), Some(Role::Object | Role::Scene))
    };
    let objects = context.setup.views[view].objects.iter().enumerate();
    objects
        .filter(|(_, it)| it.all().any(shows))
        .map(|it| it.0)
        .collect()
}

/// They come last, so that they lie on whatever floor there is.
fn draw_ground_shadows(
    planner: &mut Planner,
    models: &mut Models,
    place: Place,
    all: &[usize],
) -> Result<(), Fault> {
    all.iter()
        .try_for_each(|&it| objects::draw_step(planner, models, place, (it, MmdPass::GroundShadow)))
}

/// Has `draw` draw with four samples to a pixel, if the view is to have smooth edges.
fn smoothly(
    planner: &mut Planner,
    view: usize,
    given: &Bound,
    draw: impl FnOnce(&mut Planner, Place) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let Some(target) = &given.colours[0] else {
        return Ok(());
    };
    let samples = multisampled(planner, view, target).map_err(Fault::of_player)?;
    let bound = &samples
        .clone()
        .map_or(given.clone(), |it| Bound::new(it, given.depth));
    let viewport = if view == MAIN {
        planner.context.size
    } else {
        target.spec.size
    };
    draw(
        planner,
        Place {
            view,
            viewport,
            bound,
        },
    )?;
    samples
        .iter()
        .for_each(|samples| planner.painter.recorder.resolve(samples, target));
    Ok(())
}

/// A target of four samples that holds what `target` does.
fn multisampled(
    planner: &mut Planner,
    view: usize,
    target: &Arc<Target>,
) -> Result<Option<Arc<Target>>, String> {
    let flags = target
        .spec
        .format
        .stored
        .guaranteed_format_features(wgpu::Features::empty())
        .flags;
    if !planner.context.setup.views[view].is_multisampled
        || !flags.contains(wgpu::TextureFormatFeatureFlags::MULTISAMPLE_RESOLVE)
    {
        return Ok(None);
    }
    let painter = &mut planner.painter;
    let samples = painter.caches.targets.get(
        hash("samples"),
        Spec {
            samples: 4,
            levels: 1,
            ..target.spec
        },
    )?;
    match painter.recorder.take_clear(target) {
        Some(colour) => painter.recorder.clear(&samples, colour),
        None => painter.copy(target, &samples)?,
    }
    Ok(Some(samples))
}

fn lay_base(planner: &mut Planner, base: &Base, bound: &Bound, part: Utility) -> Result<(), Fault> {
    let (context, painter) = (planner.context, &mut planner.painter);
    let Some(depths) = &base.depths else {
        painter.recorder.note_missing();
        return Ok(());
    };
    let [term, factor] = context.camera.depth_from_plain(&context.scene.frame);
    let (mut call, registers) = (
        painter.overlay(part, &base.picture, Some(depths)),
        [[term, factor, 0.0, 0.0]],
    );
    call.registers = &registers;
    call.states.0.provide_depth();
    if let Some(depth) = call
        .states
        .0
        .depth
        .as_mut()
        .filter(|_| part == Utility::Models)
    {
        (depth.depth_write_enabled, depth.depth_compare) =
            (Some(true), Some(wgpu::CompareFunction::LessEqual));
    }
    painter.recorder.payer = 0;
    painter
        .draw(bound, 0, call)
        .map(drop)
        .map_err(Fault::of_player)
}
