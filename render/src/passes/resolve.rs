//! Averages the samples of a plain picture in a compute pass.
//!
//! A card that is made for computing takes over a millisecond to do that at the end of a render pass.

use wgpu::{BindingResource, ShaderStages};

use super::pipeline::{Program, shader};
use super::timer::Timer;
use crate::gpu::bind;
use crate::targets::colour::FORMAT;

/// The side of a workgroup in `average.wgsl`.
const TILE: u32 = 8;

pub(super) struct ResolvePass {
    layout: wgpu::BindGroupLayout,
    pipeline: wgpu::ComputePipeline,
}

impl ResolvePass {
    pub fn new(device: &wgpu::Device) -> Self {
        let written = wgpu::BindingType::StorageTexture {
            access: wgpu::StorageTextureAccess::WriteOnly,
            format: FORMAT,
            view_dimension: wgpu::TextureViewDimension::D2,
        };
        let layout = bind::layout(
            device,
            ShaderStages::COMPUTE,
            &[bind::COLOUR_SAMPLES, written],
        );
        let pipeline =
            Program::new(device, shader!(device, "average"), &[&layout]).compute("average", &[]);
        Self { layout, pipeline }
    }

    /// A target need not be one that a shader can write, so the picture goes through `resolved`.
    pub fn encode(
        &self,
        (device, encoder, timer): (&wgpu::Device, &mut wgpu::CommandEncoder, &mut Timer),
        views @ [_, resolved]: [&wgpu::TextureView; 2],
        target: &wgpu::Texture,
    ) {
        let (group, size) = (
            bind::group(
                device,
                &self.layout,
                views.map(BindingResource::TextureView),
            ),
            target.size(),
        );
        let mut pass = timer.compute_pass(encoder, "resolve");
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(size.width.div_ceil(TILE), size.height.div_ceil(TILE), 1);
        drop(pass);
        encoder.copy_texture_to_texture(
            resolved.texture().as_image_copy(),
            target.as_image_copy(),
            size,
        );
    }
}
