//! Colours small opaque triangles in compute passes, and merges them with what the rasteriser drew.
//!
//! A server's card computes on all its processors, and rasterises on a few.

use wgpu::{BindingResource, ShaderStages};

use super::colour::ColourInputs;
use super::cull::Claiming;
use super::geometry::Recording;
use super::paintable;
use super::pipeline::Program;
use crate::assets::draw_order::Phase;
use crate::draw_list::runs::Coat;
use crate::gpu::layouts::Layouts;
use crate::gpu::{Gpu, bind};
use crate::shaders;
use crate::targets::colour::{Attachments, FORMAT};

pub(crate) struct PaintPass {
    /// The cull pass runs these first.
    pub claiming: Claiming,
    /// Without and with animated material values: for plain surfaces, shadowed ones and outlines.
    pipelines: [[wgpu::ComputePipeline; 3]; 2],
    samples: wgpu::BindGroupLayout,
    average: wgpu::ComputePipeline,
}

impl PaintPass {
    /// `None` on a GPU on which painting does not pay.
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Option<Self> {
        let device = paintable::pays_on(gpu).then_some(&gpu.device)?;
        let module = shaders::PAINT.module(device);
        let groups = [
            &layouts.scene,
            &layouts.batch,
            &layouts.material,
            &layouts.shadow_maps,
            &layouts.cull,
            &layouts.raster,
        ];
        let program =
            Program::with_immediates(device, module, &groups, size_of::<[u32; 3]>() as u32);
        let pipelines = [0.0, 1.0].map(|animated| {
            [("SHADOWED", 0.0), ("SHADOWED", 1.0), ("OUTLINE", 1.0)].map(|kind| {
                program.compute("paint", &[kind, ("ANIMATED", animated), ("SPHERE", 1.0)])
            })
        });
        let written = wgpu::BindingType::StorageTexture {
            access: wgpu::StorageTextureAccess::WriteOnly,
            format: FORMAT,
            view_dimension: wgpu::TextureViewDimension::D2,
        };
        let samples = bind::layout(
            device,
            ShaderStages::COMPUTE,
            &[bind::COLOUR_SAMPLES, bind::DEPTH_SAMPLES, written],
        );
        let module = shaders::AVERAGE.module(device);
        let average = Program::new(device, module, &[&layouts.scene, &layouts.raster, &samples]);
        Some(Self {
            claiming: Claiming::new(gpu, layouts),
            pipelines,
            average: average.compute("average", &[]),
            samples,
        })
    }

    /// For after the colour pass. A target need not be one that a shader can write, so the picture goes
    /// through the attachments.
    pub fn encode(
        &self,
        Recording {
            gpu,
            encoder,
            timer,
            ..
        }: &mut Recording,
        (inputs, owners): (&ColourInputs, &wgpu::BindGroup),
        attachments: &Attachments,
        target: &wgpu::Texture,
    ) {
        let Some(resolved) = &attachments.resolved else {
            return;
        };
        let [across, down] = attachments.size.map(|it| it.div_ceil(paintable::TILE));
        let shadows = inputs.view.scene.cascades > 0 && inputs.frame.shadow.mode != 0;
        let mut pass = timer.compute_pass(encoder, "paint");
        pass.set_bind_group(0, inputs.view.group, &[]);
        pass.set_bind_group(3, inputs.lighting, &[]);
        pass.set_bind_group(5, owners, &[]);
        for (model, batch) in &inputs.view.batches {
            pass.set_bind_group(1, &batch.draw_group, &[]);
            pass.set_bind_group(4, &batch.cull_group, &[]);
            for draw in batch.draws(Coat::Painted) {
                let step = &model.prepared.order[draw.step];
                let surface = step.surface_in(&model.prepared.surfaces);
                let kind = match step.phase {
                    Phase::Edge => 2,
                    _ => usize::from(shadows && surface.shows_shadow),
                };
                pass.set_pipeline(&self.pipelines[usize::from(surface.animated.is_some())][kind]);
                pass.set_bind_group(2, &model.materials[step.surface], &[]);
                pass.set_immediates(
                    0,
                    bytemuck::bytes_of(&[draw.groups.start, draw.groups.len, draw.bit]),
                );
                pass.dispatch_workgroups(across, down, 1);
            }
            timer.laps.charge(&mut pass, batch);
        }
        let views = [&attachments.colour, &attachments.depth_alone(), resolved];
        let samples = bind::group(
            &gpu.device,
            &self.samples,
            views.map(BindingResource::TextureView),
        );
        pass.set_pipeline(&self.average);
        pass.set_bind_group(1, owners, &[]);
        pass.set_bind_group(2, &samples, &[]);
        pass.dispatch_workgroups(across, down, 1);
        drop(pass);
        encoder.copy_texture_to_texture(
            resolved.texture().as_image_copy(),
            target.as_image_copy(),
            target.size(),
        );
    }
}
