//! The order of a picture: shadow map, offscreen targets, and the scene inside its post effects.

use std::sync::Arc;

use troupe_protocol::effect::{Command, Dimension};
use wgpu::TextureFormat;

use super::context::FrameContext;
use super::objects::{self, Models, Place};
use super::painter::{Bound, Painter};
use super::sampling;
use super::script::Planner;
use super::steps::{self, DepthClear, Fault, Plan};
use super::view::{self, Base};
use crate::gpu::{Spec, Target, Utility};
use crate::hash::hash;
use crate::program::{Format, MmdPass, Role, Semantic};
use crate::setup::{MAIN, STOCK};

/// Post effects run inside one another.
const MOST_POST_EFFECTS: usize = 64;

pub(crate) fn plan<'a>(
    context: &'a FrameContext<'a>,
    painter: Painter<'a>,
    models: &mut Models,
    base: &Base,
    output: &Arc<Target>,
) -> Result<Plan, Fault> {
    let planner = &mut Planner {
        context,
        painter,
        reads_shadow_map: false,
        texel_orders: Vec::new(),
        commands: 0,
    };
    for view in views_in_use(context) {
        draw_offscreen(planner, models, view)?;
    }
    let screen = planner
        .painter
        .caches
        .targets
        .get(hash("screen"), Spec::new(Format::USUAL, context.size))
        .map_err(Fault::of_player)?;
    let brightness = context.scene.frame.background[3];
    planner
        .painter
        .recorder
        .clear(&screen, [brightness, brightness, brightness, 0.0]);
    let post_effects = context.running(Role::AfterScene);
    if let Some(&usage) = post_effects.get(MOST_POST_EFFECTS) {
        return Err(Fault {
            usage,
            why: format!("the scene has more than {MOST_POST_EFFECTS} post effects"),
        });
    }
    nest(
        planner,
        models,
        base,
        &post_effects,
        &Bound::new(screen.clone(), screen.key),
    )?;
    planner.painter.recorder.payer = 0;
    deliver(planner, screen, output).map_err(Fault::of_player)?;
    // What goes before these steps is only known to be needed once they have been planned.
    let picture = planner.painter.take_steps().map_err(Fault::of_player)?;
    if planner.reads_shadow_map {
        draw_shadow_map(planner, models)?;
    }
    let shadows = planner.painter.take_steps().map_err(Fault::of_player)?;
    fetch_texels(planner)?;
    let texels = planner.painter.take_steps().map_err(Fault::of_player)?;
    Ok(std::mem::take(&mut planner.painter.recorder)
        .finish([texels, shadows, picture].into_iter().flatten().collect()))
}

/// The offscreen targets of hidden objects are not drawn.
fn views_in_use(context: &FrameContext) -> Vec<usize> {
    let (setup, mut open) = (context.setup, vec![MAIN]);
    let mut is_used = vec![false; setup.views.len()];
    while let Some(view) = open.pop() {
        let usages = setup.views[view]
            .usages
            .iter()
            .filter(|&&it| context.is_running(it));
        let own = usages.flat_map(|&it| &setup.usages[it].views);
        open.extend(own.filter(|&&it| !std::mem::replace(&mut is_used[it], true)));
    }
    setup
        .order
        .iter()
        .copied()
        .filter(|&it| is_used[it])
        .collect()
}

fn draw_offscreen(planner: &mut Planner, models: &mut Models, view: usize) -> Result<(), Fault> {
    let setup = planner.context.setup;
    let Some(offscreen) = &setup.views[view].offscreen else {
        return Ok(());
    };
    let target = sampling::target(
        planner.context,
        &mut planner.painter,
        offscreen.owner,
        offscreen.parameter,
    );
    let Some(target) = target.map_err(|why| Fault {
        usage: offscreen.owner,
        why,
    })?
    else {
        return Ok(());
    };
    let annotations =
        &setup.usages[offscreen.owner].program.effect.parameters[offscreen.parameter].annotations;
    let (recorder, colour) = (
        &mut planner.painter.recorder,
        annotations.numbers("ClearColor"),
    );
    recorder.payer = setup.usages[offscreen.payer].key;
    recorder.clear(
        &target,
        steps::in_bytes(std::array::from_fn(|at| {
            colour.get(at).copied().unwrap_or(0.0)
        })),
    );
    // Offscreen targets are drawn one after another, so one depth target serves all of a size.
    let (depth, bound) = (
        annotations.number("ClearDepth").unwrap_or(1.0),
        Bound::new(target, hash("offscreen depth")),
    );
    recorder.clear_depth(bound.depth, DepthClear::to(Some(depth), 0));
    // What fails in the stock shading of a view is the fault of the effect that asked for the view.
    view::draw_offscreen(planner, models, view, &bound).map_err(|fault| match fault.usage {
        STOCK => Fault {
            usage: offscreen.owner,
            ..fault
        },
        _ => fault,
    })
}

/// The last of the post effects is the outermost.
fn nest(
    planner: &mut Planner,
    models: &mut Models,
    base: &Base,
    post_effects: &[usize],
    bound: &Bound,
) -> Result<(), Fault> {
    let context = planner.context;
    let place = Place {
        view: MAIN,
        viewport: context.size,
        bound,
    };
    let Some((&usage, inner)) = post_effects.split_last() else {
        return view::draw_main(planner, models, bound, base);
    };
    let (carrier, program) = (
        objects::carrier(context, models, usage),
        &context.setup.usages[usage].program,
    );
    let script = program
        .only_technique()
        .map(|it| &program.effect.techniques[it].script);
    let mut draw_inner =
        |planner: &mut Planner, bound: &Bound| nest(planner, models, base, inner, bound);
    if script.is_some_and(|it| it.contains(&Command::External)) {
        return objects::run_once(planner, carrier, (usage, place), Some(&mut draw_inner));
    }
    // One that never asks for the scene either draws over it, or makes a texture for its materials.
    let is_shared = |it| matches!(it, Command::ColourTarget(_, Some(at)) if program.effect.parameters[at].is_shared);
    if program.commands().any(is_shared) {
        objects::run_once(planner, carrier, (usage, place), None)?;
        return draw_inner(planner, bound);
    }
    draw_inner(planner, bound)?;
    objects::run_once(planner, carrier, (usage, place), None)
}

/// Adds the picture to the mean of its samples, and hands that over with premultiplied alpha.
fn deliver(
    planner: &mut Planner,
    mut picture: Arc<Target>,
    output: &Arc<Target>,
) -> Result<(), String> {
    let (frame, painter) = (&planner.context.scene.frame, &mut planner.painter);
    painter.settle(&picture)?;
    if frame.sample.count > 1 {
        let mean = painter.caches.targets.get(
            hash("mean"),
            Spec::new(painter.caches.finest_blendable, planner.context.size),
        )?;
        let mut call = painter.utility(Utility::Copy, &picture.whole);
        let (src_factor, dst_factor) = (
            wgpu::BlendFactor::Constant,
            wgpu::BlendFactor::OneMinusConstant,
        );
        let mixing = wgpu::BlendComponent {
            src_factor,
            dst_factor,
            operation: wgpu::BlendOperation::Add,
        };
        let weight = 1.0 / f64::from(frame.sample.index + 1);
        call.states.0.blend = Some(wgpu::BlendState {
            color: mixing,
            alpha: mixing,
        });
        call.states.1.blend_factor = wgpu::Color {
            r: weight,
            g: weight,
            b: weight,
            a: weight,
        };
        painter.cover(&mean, call)?;
        picture = mean;
    }
    let (mut call, registers) = (
        painter.utility(Utility::Finish, &picture.whole),
        [[frame.background[3]; 4]],
    );
    call.registers = &registers;
    painter.cover(output, call)
}

fn draw_shadow_map(planner: &mut Planner, models: &mut Models) -> Result<(), Fault> {
    let map = sampling::shadow_map(&mut planner.painter).map_err(Fault::of_player)?;
    planner.painter.recorder.clear(&map, [1.0; 4]);
    let place = Place {
        view: MAIN,
        viewport: planner.context.size,
        bound: &Bound::new(map.clone(), map.key),
    };
    (0..planner.context.setup.objects.len()).try_for_each(|object| {
        objects::draw_step(planner, models, place, (object, MmdPass::ShadowMap))
    })
}

/// Copies the texels that each `TEXTUREVALUE` names into the registers of the draws that have it.
fn fetch_texels(planner: &mut Planner) -> Result<(), Fault> {
    let (context, painter) = (planner.context, &mut planner.painter);
    planner.texel_orders.sort();
    for orders in planner
        .texel_orders
        .chunk_by(|a, b| (a.0, a.1) == (b.0, b.1))
    {
        let (usage, own) = (orders[0].0, &context.setup.usages[orders[0].0]);
        let (input, fault) = (&own.program.inputs[orders[0].1], |why| Fault { usage, why });
        let Semantic::Texels {
            texture,
            row: width,
        } = input.semantic
        else {
            continue;
        };
        let source = match sampling::target(context, painter, usage, texture).map_err(fault)? {
            Some(target) => Some((target.levels[0].clone(), Dimension::Flat)),
            None => sampling::image(context, painter, (usage, texture), &own.registers)
                .map_err(fault)?,
        };
        let Some((source, Dimension::Flat)) = source else {
            continue;
        };
        let size = [width, (input.registers.len() / width).max(1)].map(|it| it as u32);
        let floats = painter
            .caches
            .targets
            .get(
                hash("texels"),
                Spec::new(Format::of(TextureFormat::Rgba32Float), size),
            )
            .map_err(fault)?;
        let call = painter.utility(Utility::Copy, &source);
        painter.cover(&floats, call).map_err(fault)?;
        for (&(.., block), row) in orders
            .iter()
            .flat_map(|order| (0..size[1]).map(move |row| (order, row)))
        {
            let register = block + input.registers.start + row as usize * width;
            painter.recorder.push(steps::Step::Texels {
                from: floats.whole.texture().clone(),
                row,
                count: size[0],
                register,
            });
            painter.recorder.count_draw().map_err(fault)?;
        }
    }
    Ok(())
}
