//! Draws the objects of one view, step by step as MMD does.

use std::rc::Rc;

use glam::{Mat4, Vec3};
use troupe_protocol::pack::Material;
use troupe_render::{Deformed, Deformer, Instance, Renderer, Style, Subset};

use super::context::{ACCESSORY_SCALE, FrameContext};
use super::painter::Bound;
use super::script::{self, External, Planner};
use super::steps::Fault;
use super::values::Job;
use crate::program::{MmdPass, Occasion, Role};
use crate::setup::{STOCK, Shading};

/// Has each object skinned when it is first drawn.
pub(crate) struct Models<'a> {
    pub(super) renderer: &'a Renderer,
    deformer: &'a mut Deformer,
    known: std::collections::HashMap<usize, Option<Rc<Deformed>>>,
}

/// One view, and where it is drawn.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub view: usize,
    pub viewport: [u32; 2],
    pub bound: &'a Bound,
}

impl<'a> Models<'a> {
    pub fn new(renderer: &'a Renderer, deformer: &'a mut Deformer) -> Self {
        Self {
            renderer,
            deformer,
            known: Default::default(),
        }
    }

    fn get(&mut self, context: &FrameContext, object: usize) -> Option<Rc<Deformed>> {
        let deform = || {
            let placed = context.placed(object)?;
            let mut instance = Instance {
                style: Style::default(),
                fill_limit: None,
                ..*placed.instance
            };
            if placed.is_accessory {
                instance.placement = Mat4::from_scale(Vec3::splat(ACCESSORY_SCALE.recip()))
                    * placed.bone(0).inverse();
            }
            self.deformer
                .deform(self.renderer, placed.controls.object, &instance)
                .map(Rc::new)
        };
        self.known.entry(object).or_insert_with(deform).clone()
    }
}

fn charge(planner: &mut Planner, view: usize, usage: usize) {
    let setup = planner.context.setup;
    let payer = setup.views[view]
        .offscreen
        .as_ref()
        .map_or(usage, |it| it.payer);
    planner.painter.recorder.payer = setup.usages[payer].key;
}

/// Runs an effect that is not for single materials.
pub(super) fn run_once<'a>(
    planner: &mut Planner<'a>,
    model: Option<Rc<Deformed>>,
    (usage, place): (usize, Place),
    external: Option<External<'_, 'a>>,
) -> Result<(), Fault> {
    let own = &planner.context.setup.usages[usage];
    let Some((placed, technique)) = planner
        .context
        .placed(own.object)
        .zip(own.program.only_technique())
    else {
        return Ok(());
    };
    let job = Job {
        usage,
        placed,
        viewport: place.viewport,
        step: MmdPass::Object,
        world: placed.world(),
        model: model.as_ref(),
        subset: None,
    };
    charge(planner, place.view, usage);
    script::run(planner, &job, technique, place.bound, external)
}

pub(super) fn carrier(
    context: &FrameContext,
    models: &mut Models,
    usage: usize,
) -> Option<Rc<Deformed>> {
    models.get(context, context.setup.usages[usage].object)
}

/// Its surfaces, and then its outlines.
pub(super) fn draw(
    planner: &mut Planner,
    models: &mut Models,
    place: Place,
    object: usize,
) -> Result<(), Fault> {
    let context = planner.context;
    let whole = context.actual(
        place.view,
        context.setup.views[place.view].objects[object].whole,
    );
    if let Shading::Effect(usage) = whole
        && context.role(whole) == Some(Role::Scene)
        && context.is_running(usage)
    {
        run_once(planner, models.get(context, object), (usage, place), None)?;
    }
    draw_step(planner, models, place, (object, MmdPass::Object))?;
    draw_step(planner, models, place, (object, MmdPass::Edge))
}

pub(super) fn draw_step(
    planner: &mut Planner,
    models: &mut Models,
    place: Place,
    (object, step): (usize, MmdPass),
) -> Result<(), Fault> {
    let (context, frame) = (planner.context, &planner.context.scene.frame);
    let shadings = &context.setup.views[place.view].objects[object];
    let usage_of = |shading| match context.actual(place.view, shading) {
        Shading::Plain => Some(STOCK),
        effect @ Shading::Effect(usage) if context.role(effect) == Some(Role::Object) => {
            Some(usage)
        }
        _ => None,
    };
    let is_drawn = shadings.all().any(|it| usage_of(it).is_some());
    let Some(placed) = context
        .placed(object)
        .filter(|it| is_drawn && it.is_shown() && it.controls.opacity > 0.0)
    else {
        return Ok(());
    };
    let style = placed.instance.style;
    let world = match step {
        MmdPass::GroundShadow | MmdPass::ShadowMap if !style.has_shadow() => None,
        MmdPass::GroundShadow => frame
            .light
            .flattening(style.ground)
            .filter(|_| frame.ground_shadow)
            .map(|it| it * placed.world()),
        _ => Some(placed.world()),
    };
    let Some((world, model)) = world.and_then(|world| Some((world, models.get(context, object)?)))
    else {
        return Ok(());
    };
    for subset in model.subsets.iter().filter(|it| takes_part(it, step)) {
        let Some(usage) = usage_of(shadings.of(subset.number)) else {
            continue;
        };
        let is_shadowed =
            frame.shadow.mode != 0 && subset.material.flags & Material::RECEIVES_SHADOW != 0;
        let step = if step == MmdPass::Object && is_shadowed {
            MmdPass::ShadowedObject
        } else {
            step
        };
        let mut job = Job {
            usage,
            placed,
            viewport: place.viewport,
            step,
            world,
            model: Some(&model),
            subset: Some(subset),
        };
        let occasion = Occasion {
            step,
            subset: subset.number,
            uses: job.all_uses(),
        };
        let technique_of = |usage: usize| {
            Some((
                usage,
                context.setup.usages[usage].program.technique(occasion)?,
            ))
        };
        if let Some((serving, technique)) = technique_of(usage).or_else(|| technique_of(STOCK)) {
            job.usage = serving;
            charge(planner, place.view, usage);
            script::run(planner, &job, technique, place.bound, None)?;
        }
    }
    Ok(())
}

fn takes_part(Subset { material, .. }: &Subset, step: MmdPass) -> bool {
    let has = |flag| material.flags & flag != 0;
    match step {
        MmdPass::Object | MmdPass::ShadowedObject => true,
        MmdPass::Edge => has(Material::EDGE) && material.values.edge_size != 0.0,
        MmdPass::GroundShadow => has(Material::GROUND_SHADOW),
        MmdPass::ShadowMap => has(Material::CASTS_SHADOW),
    }
}
