//! Draws the shadow maps.

use super::pipeline::{Program, RenderState, SKINNED};
use super::timer::Timer;
use crate::assets::draw_order::{MAX_CASCADES, Phase};
use crate::draw_list::list::Batches;
use crate::gpu::layouts::Layouts;
use crate::gpu::{Gpu, bind};
use crate::shaders;
use crate::targets::shadow_maps::FORMAT;

/// Casters are pushed back by their change in depth over this many texels.
pub(super) const SLOPE_BIAS: f32 = 2.5;

pub(crate) struct ShadowPass {
    rasterised: wgpu::RenderPipeline,
    solid: wgpu::RenderPipeline,
    /// The pipelines without and with animated material values.
    cutout: [wgpu::RenderPipeline; 2],
    cascades: [wgpu::BindGroup; MAX_CASCADES],
}

impl ShadowPass {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let device = &gpu.device;
        let module = shaders::SHADOW.module(device);
        let groups = [
            &layouts.scene,
            &layouts.batch,
            &layouts.material,
            &layouts.cascade,
        ];
        let program = Program::new(device, module, &groups);
        let solid = solid();
        let module = shaders::RASTER.module(device);
        let rasterised = Program::new(device, module, &[&layouts.scene, &layouts.rasterised]);
        Self {
            rasterised: rasterised.render(RenderState {
                vertex: "map_vertex",
                fragment: Some("map_fragment"),
                buffers: &[],
                depth: wgpu::DepthStencilState {
                    depth_compare: Some(wgpu::CompareFunction::Always),
                    bias: Default::default(),
                    ..solid.depth.clone()
                },
                ..solid.clone()
            }),
            cutout: [0.0, 1.0].map(|animated| {
                program.render(RenderState {
                    vertex: "cutout_vertex",
                    fragment: Some("cutout_fragment"),
                    constants: vec![("ANIMATED", animated)],
                    ..solid.clone()
                })
            }),
            solid: program.render(solid),
            cascades: std::array::from_fn(|cascade| {
                let index = bind::buffer(device, "cascade", 4, wgpu::BufferUsages::UNIFORM);
                gpu.queue
                    .write_buffer(&index, 0, bytemuck::bytes_of(&(cascade as u32)));
                bind::group(device, &layouts.cascade, [index.as_entire_binding()])
            }),
        }
    }

    pub fn encode(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        timer: &mut Timer,
        scene: &wgpu::BindGroup,
        rasterised: Option<&wgpu::BindGroup>,
        (cascade, map): (usize, &wgpu::TextureView),
        batches: &Batches,
    ) {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("shadow"),
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: map,
                depth_ops: Some(wgpu::Operations {
                    load: rasterised.map_or(wgpu::LoadOp::Clear(1.0), |_| wgpu::LoadOp::Load),
                    store: wgpu::StoreOp::Store,
                }),
                stencil_ops: None,
            }),
            timestamp_writes: timer.render_writes("shadow"),
            ..Default::default()
        });
        pass.set_bind_group(0, scene, &[]);
        if let Some(rasterised) = rasterised {
            pass.set_pipeline(&self.rasterised);
            pass.set_bind_group(1, rasterised, &[]);
            pass.draw(0..3, cascade as u32..cascade as u32 + 1);
        }
        pass.set_bind_group(3, &self.cascades[cascade], &[]);
        timer.laps.shared(&mut pass);
        for (model, batch) in batches {
            let drew = batch.draw(&mut pass, model, |phase, surface| {
                (phase == Phase::ShadowCaster(cascade)).then(|| match surface.see_through {
                    true => &self.cutout[usize::from(surface.animated.is_some())],
                    false => &self.solid,
                })
            });
            if drew {
                timer.laps.charge(&mut pass, batch);
            }
        }
    }
}

pub(super) fn solid<'a>() -> RenderState<'a> {
    RenderState {
        vertex: "solid_vertex",
        fragment: None,
        constants: Vec::new(),
        buffers: SKINNED,
        cull_mode: None,
        colour: None,
        masks: None,
        depth: wgpu::DepthStencilState {
            format: FORMAT,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Less),
            stencil: Default::default(),
            bias: wgpu::DepthBiasState {
                slope_scale: SLOPE_BIAS,
                ..Default::default()
            },
        },
        samples: 1,
    }
}
