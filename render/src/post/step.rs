//! One compute shader that makes pictures of pictures.

use wgpu::{BindingResource, BindingType, ShaderStages, TextureFormat, TextureView};

use crate::gpu::bind;
use crate::gpu::layouts::Layouts;
use crate::passes::pipeline::Program;

/// The side of a workgroup.
const TILE: u32 = 8;

pub(super) struct Step {
    device: wgpu::Device,
    pipeline: wgpu::ComputePipeline,
    /// Those of its inputs and of its outputs.
    layouts: [wgpu::BindGroupLayout; 2],
}

impl Step {
    pub fn new(
        (device, shared): (&wgpu::Device, &Layouts),
        (module, entry): (&wgpu::ShaderModule, &str),
        inputs: &[BindingType],
        outputs: &[TextureFormat],
    ) -> Self {
        let outputs = Vec::from_iter(outputs.iter().map(|&format| BindingType::StorageTexture {
            access: wgpu::StorageTextureAccess::WriteOnly,
            format,
            view_dimension: wgpu::TextureViewDimension::D2,
        }));
        let layouts = [inputs, &outputs].map(|it| bind::layout(device, ShaderStages::COMPUTE, it));
        let groups = [&shared.scene, &layouts[0], &layouts[1], &shared.look];
        Self {
            device: device.clone(),
            pipeline: Program::new(device, module.clone(), &groups).compute(entry, &[]),
            layouts,
        }
    }

    /// It runs once for each pixel of the first output.
    pub fn run(
        &self,
        pass: &mut wgpu::ComputePass,
        inputs: &[&TextureView],
        outputs: &[&TextureView],
    ) {
        pass.set_pipeline(&self.pipeline);
        for (index, (layout, views)) in (1..).zip(self.layouts.iter().zip([inputs, outputs])) {
            let views = views.iter().map(|view| BindingResource::TextureView(view));
            pass.set_bind_group(index, &bind::group(&self.device, layout, views), &[]);
        }
        let size = outputs[0].texture().size();
        pass.dispatch_workgroups(size.width.div_ceil(TILE), size.height.div_ceil(TILE), 1);
    }
}
