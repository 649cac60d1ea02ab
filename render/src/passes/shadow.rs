//! Draws the shadow maps.

use wgpu::BindingResource;

use super::skin::SKINNED;
use super::{Batches, Drawing, Layouts, Program, shader};
use crate::cascades::MAX_CASCADES;
use crate::steps::Role;
use crate::timer::Timer;
use crate::{Gpu, bind};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// Casters are pushed back by their change in depth over this many texels.
pub(super) const SLOPE_BIAS: f32 = 2.5;

pub(crate) struct ShadowPass {
    painted: wgpu::RenderPipeline,
    solid: wgpu::RenderPipeline,
    /// Without and with animated values.
    cutout: [wgpu::RenderPipeline; 2],
    cascades: [wgpu::BindGroup; MAX_CASCADES],
    maps: Maps,
}

struct Maps {
    texels: u32,
    layers: Vec<wgpu::TextureView>,
    group: wgpu::BindGroup,
}

impl ShadowPass {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let device = &gpu.device;
        let module = shader!(device, "scene", "batch", "material", "shadow");
        let groups = [
            &layouts.scene,
            &layouts.batch,
            &layouts.material,
            &layouts.cascade,
        ];
        let program = Program::new(device, module, &groups);
        let solid = solid();
        let module = shader!(device, "scene", "painted");
        let painted = Program::new(device, module, &[&layouts.scene, &layouts.painted]);
        Self {
            painted: painted.render(Drawing {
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
                program.render(Drawing {
                    vertex: "cutout_vertex",
                    fragment: Some("cutout_fragment"),
                    constants: &[("ANIMATED", animated)],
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
            maps: Maps::new(device, layouts, 1, 1),
        }
    }

    /// The side of the maps for a picture of this size, which keeps a texel near a pixel.
    pub fn texels_for([width, height]: [u32; 2]) -> u32 {
        width.max(height).clamp(512, 4096).next_multiple_of(256)
    }

    /// Makes sure of room for so many maps.
    pub fn reserve(&mut self, device: &wgpu::Device, layouts: &Layouts, texels: u32, count: u32) {
        if count > 0 && (self.maps.texels != texels || self.maps.layers.len() < count as usize) {
            self.maps = Maps::new(device, layouts, texels, count);
        }
    }

    pub fn maps(&self) -> &wgpu::BindGroup {
        &self.maps.group
    }

    pub fn encode(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        timer: &mut Timer,
        scene: &wgpu::BindGroup,
        painted: Option<&wgpu::BindGroup>,
        cascade: usize,
        batches: &Batches,
    ) {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("shadow"),
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.maps.layers[cascade],
                depth_ops: Some(wgpu::Operations {
                    load: painted.map_or(wgpu::LoadOp::Clear(1.0), |_| wgpu::LoadOp::Load),
                    store: wgpu::StoreOp::Store,
                }),
                stencil_ops: None,
            }),
            timestamp_writes: timer.render_writes("shadow"),
            ..Default::default()
        });
        pass.set_bind_group(0, scene, &[]);
        if let Some(painted) = painted {
            pass.set_pipeline(&self.painted);
            pass.set_bind_group(1, painted, &[]);
            pass.draw(0..3, cascade as u32..cascade as u32 + 1);
        }
        pass.set_bind_group(3, &self.cascades[cascade], &[]);
        for (model, batch) in batches {
            batch.draw(&mut pass, model, |role, surface| {
                (role == Role::Caster(cascade)).then(|| match surface.see_through {
                    true => &self.cutout[usize::from(surface.animated.is_some())],
                    false => &self.solid,
                })
            });
        }
    }
}

pub(super) fn solid<'a>() -> Drawing<'a> {
    Drawing {
        vertex: "solid_vertex",
        fragment: None,
        constants: &[],
        buffers: SKINNED,
        cull_mode: None,
        colour: None,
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

impl Maps {
    fn new(device: &wgpu::Device, layouts: &Layouts, texels: u32, count: u32) -> Self {
        let usage = wgpu::TextureUsages::TEXTURE_BINDING;
        let mut descriptor = bind::attachment("shadow maps", [texels; 2], FORMAT, usage);
        descriptor.size.depth_or_array_layers = count;
        let texture = device.create_texture(&descriptor);
        let view = |dimension, base_array_layer, count| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(dimension),
                base_array_layer,
                array_layer_count: Some(count),
                ..Default::default()
            })
        };
        let all = view(wgpu::TextureViewDimension::D2Array, 0, count);
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::LessEqual),
            ..Default::default()
        });
        let resources = [
            BindingResource::TextureView(&all),
            BindingResource::Sampler(&sampler),
        ];
        Self {
            texels,
            layers: Vec::from_iter(
                (0..count).map(|at| view(wgpu::TextureViewDimension::D2, at, 1)),
            ),
            group: bind::group(device, &layouts.shadow_maps, resources),
        }
    }
}
