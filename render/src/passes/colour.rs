//! Draws the picture: the background, each model's materials and outlines, and the ground shadow.

use std::sync::Arc;

use troupe_protocol::pack::Material;

use super::geometry::{Recording, StagedView};
use super::laps::Laps;
use super::pipeline::Program;
use super::states::{self, Features};
use super::variants::{Shader, Variant, Variants};
use crate::assets::draw_order::Phase;
use crate::assets::model::{GpuModel, ModelId};
use crate::assets::prepared::PreparedModel;
use crate::draw_list::batch::Batch;
use crate::draw_list::frame::{Blend, Frame};
use crate::draw_list::list::Batches;
use crate::gpu::deferred::Compiler;
use crate::gpu::layouts::Layouts;
use crate::shaders;
use crate::targets::colour::{Attachments, Kept};

pub(crate) struct ColourPass {
    surfaces: Vec<(Features, wgpu::RenderPipeline)>,
    /// The pipelines without and with animated material values.
    edges: [wgpu::RenderPipeline; 2],
    ground: wgpu::RenderPipeline,
    rasterised_ground: wgpu::RenderPipeline,
    background: wgpu::RenderPipeline,
    variants: Variants,
}

/// What the pass reads.
pub(crate) struct ColourInputs<'a> {
    pub frame: &'a Frame<'a>,
    pub view: &'a StagedView<'a>,
    /// The shadow maps, and under a look all that goes with that.
    pub lighting: &'a wgpu::BindGroup,

    pub picture: Option<&'a wgpu::BindGroup>,
}

impl ColourPass {
    /// Builds every pipeline that an MMD model needs without a look.
    pub fn new(device: &wgpu::Device, layouts: &Arc<Layouts>) -> Self {
        let module = shaders::RASTER.module(device);
        let rasterised = Program::new(device, module, &[&layouts.scene, &layouts.rasterised]);
        let module = shaders::COLOUR.module(device);
        let groups = [
            &layouts.scene,
            &layouts.batch,
            &layouts.material,
            &layouts.shadow_maps,
        ];
        let models = Program::new(device, module, &groups);
        let module = shaders::BACKGROUND.module(device);
        let background = Program::new(device, module, &[&layouts.scene, &layouts.picture]);
        let surface = |set| (set, models.render(states::surface(device, set)));
        Self {
            surfaces: Features::all().map(surface).collect(),
            edges: [false, true].map(|animated| models.render(states::edge(device, animated))),
            rasterised_ground: rasterised.render(states::rasterised_ground(device)),
            ground: models.render(states::ground(device)),
            background: background.render(states::background(device)),
            variants: Variants::new(device, layouts),
        }
    }

    /// Starts to build the other pipelines that a model needs. Returns whether they are there.
    pub fn request(
        &mut self,
        compiler: &Compiler,
        model: (ModelId, &PreparedModel),
        (has_look, blend): (bool, Blend),
    ) -> bool {
        (self.variants).request(compiler, model, Variant { has_look, blend })
    }

    pub fn forget(&mut self, id: ModelId) {
        self.variants.forget(id);
    }

    /// With a `target` it draws MMD's plain picture into that. With none it leaves the samples of the
    /// models alone, with their masks and depth, for the passes of a look.
    pub fn encode(
        &self,
        Recording { encoder, timer, .. }: &mut Recording,
        inputs: &ColourInputs,
        attachments: &Attachments,
        target: Option<&wgpu::TextureView>,
    ) {
        let background = target.map_or([0.0; 4], |_| inputs.frame.background);
        let target = target.filter(|_| attachments.kept != Kept::Samples);
        let store = target.map_or(wgpu::StoreOp::Store, |_| wgpu::StoreOp::Discard);
        let [r, g, b, a] = background.map(|part| f64::from(part.clamp(0.0, 1.0)));
        let (r, g, b) = (r * a, g * a, b * a);
        let attachment = |view| {
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: target,
                ops: cleared(wgpu::Color { r, g, b, a }, store),
            })
        };
        let depth_store = match attachments.kept {
            Kept::Nothing => wgpu::StoreOp::Discard,
            Kept::Depth | Kept::Samples | Kept::All => wgpu::StoreOp::Store,
        };
        let views = [&attachments.colour].into_iter().chain(&attachments.masks);
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("colour"),
            color_attachments: &Vec::from_iter(views.map(attachment)),
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &attachments.depth,
                depth_ops: Some(cleared(0.0, depth_store)),
                // wgpu would clear a discarded stencil again before the depth beside it is read.
                stencil_ops: Some(cleared(0, depth_store)),
            }),
            timestamp_writes: timer.render_writes("colour"),
            ..Default::default()
        });
        self.draw(&mut pass, &mut timer.laps, inputs);
    }

    fn draw(&self, pass: &mut wgpu::RenderPass, laps: &mut Laps, inputs: &ColourInputs) {
        pass.set_bind_group(0, inputs.view.group, &[]);
        if let Some(picture) = inputs.picture {
            pass.set_pipeline(&self.background);
            pass.set_bind_group(1, picture, &[]);
            pass.draw(0..3, 0..1);
        }
        pass.set_bind_group(3, inputs.lighting, &[]);
        laps.shared(pass);

        // The ground shadow goes over any floor, and under the translucent clothes that come after.
        let batches = &inputs.view.batches;
        let last_floor = batches.iter().rposition(|(model, batch)| {
            model.prepared.is_scenery && batch.style.blend() == Blend::Own
        });
        let (under, over) = batches.split_at(last_floor.map_or(0, |at| at + 1));
        self.draw_models(pass, laps, inputs, under, (Blend::Own, true));
        self.draw_ground(pass, laps, inputs);
        self.draw_models(pass, laps, inputs, over, (Blend::Own, true));
        // What writes no depth would be drawn over by anything behind it, so it comes later.
        self.draw_models(pass, laps, inputs, batches, (Blend::Own, false));
        for blend in [Blend::Faded, Blend::Additive] {
            for writing_depth in [true, false] {
                self.draw_models(pass, laps, inputs, batches, (blend, writing_depth));
            }
        }
    }

    fn draw_ground(&self, pass: &mut wgpu::RenderPass, laps: &mut Laps, inputs: &ColourInputs) {
        let pipeline = |shader, plain| match inputs.frame.has_look() {
            true => self.variants.get(shader, Variant::LOOK),
            false => Some(plain),
        };
        let rasterised = pipeline(Shader::RasterisedGround, &self.rasterised_ground);
        let shadows =
            (inputs.view.rasterised.as_ref()).filter(|_| inputs.view.scene.has_ground_shadow());
        if let Some((pipeline, group)) = rasterised.zip(shadows) {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(1, group, &[]);
            pass.draw(0..3, 0..1);
            laps.shared(pass);
        }
        let ground = pipeline(Shader::Ground, &self.ground);
        for (model, batch) in &inputs.view.batches {
            if batch.draw(pass, model, |phase, _| {
                ground.filter(|_| phase == Phase::GroundShadow)
            }) {
                laps.charge(pass, batch);
            }
        }
    }

    fn draw_models(
        &self,
        pass: &mut wgpu::RenderPass,
        laps: &mut Laps,
        inputs: &ColourInputs,
        batches: &Batches,
        (blend, writing_depth): (Blend, bool),
    ) {
        let (frame, has_look) = (inputs.frame, inputs.frame.has_look());
        let variant = Variant { has_look, blend };
        for (model, batch) in batches.iter().filter(|it| it.1.style.blend() == blend) {
            // A later pass puts soft shadows on scenery.
            let shadows = inputs.view.scene.cascades > 0
                && frame.shadow.mode != 0
                && !(model.prepared.is_scenery && frame.has_soft_shadows());
            let drew = match self.variants.is_complete(batch.model, variant) {
                true if variant != Variant::PLAIN => {
                    self.draw_variant(pass, (model, batch), variant, (shadows, writing_depth))
                }
                // It appears once its pipelines are there.
                _ if has_look => false,
                _ => batch.draw(pass, model, |phase, surface| match phase {
                    _ if surface.writes_depth() != writing_depth => None,
                    Phase::Surface => {
                        let needed = Features::of(surface, shadows);
                        let found = self.surfaces.iter().find(|(set, _)| *set == needed);
                        found.map(|(_, pipeline)| pipeline)
                    }
                    Phase::Edge => Some(&self.edges[usize::from(surface.animated.is_some())]),
                    Phase::GroundShadow | Phase::ShadowCaster(_) => None,
                }),
            };
            if drew {
                laps.charge(pass, batch);
            }
        }
    }

    fn draw_variant(
        &self,
        pass: &mut wgpu::RenderPass,
        (model, batch): (&GpuModel, &Batch),
        variant: Variant,
        (shadows, writing_depth): (bool, bool),
    ) -> bool {
        batch.draw_with(pass, &model.prepared, |pass, step| {
            let (phase, index, surface) = (
                step.phase,
                step.surface,
                step.surface_in(&model.prepared.surfaces),
            );
            if surface.writes_depth() != writing_depth
                || !matches!(phase, Phase::Surface | Phase::Edge)
            {
                return None;
            }
            let receives = model.prepared.is_scenery && surface.has(Material::RECEIVES_SHADOW);
            pass.set_blend_constant(
                [wgpu::Color::TRANSPARENT, wgpu::Color::WHITE][usize::from(receives)],
            );
            let shader = Shader::of(phase, surface, &model.prepared, shadows);
            let linear = model.linear_materials.of(phase, index);
            let material = linear.map_or(&model.materials[index], |(_, group)| group);
            Some((self.variants.get(shader, variant)?, material))
        })
    }
}

fn cleared<T>(value: T, store: wgpu::StoreOp) -> wgpu::Operations<T> {
    let load = wgpu::LoadOp::Clear(value);
    wgpu::Operations { load, store }
}
