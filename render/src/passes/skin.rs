//! Morphs and skins each copy once, for all the passes that follow.

use super::{Batches, GROUP, Layouts, Program, dispatch, shader};
use crate::timer::Timer;

pub(crate) const SKINNED_BYTES: u64 = 32;

/// `Skinned` in `batch.wgsl`, as a vertex buffer.
pub(super) const SKINNED: &[Option<wgpu::VertexBufferLayout>] = &[Some(wgpu::VertexBufferLayout {
    array_stride: SKINNED_BYTES,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float16x2, 2 => Float16x4, 3 => Float32x2],
})];

pub(crate) struct SkinPass {
    joints: wgpu::ComputePipeline,
    vertices: wgpu::ComputePipeline,
}

impl SkinPass {
    pub fn new(device: &wgpu::Device, layouts: &Layouts) -> Self {
        let program = Program::new(
            device,
            shader!(device, "batch", "joints", "skin"),
            &[&layouts.skin],
        );
        Self {
            joints: program.compute("pose_joints", &[]),
            vertices: program.compute("skin_vertices", &[]),
        }
    }

    pub fn encode(&self, encoder: &mut wgpu::CommandEncoder, timer: &mut Timer, batches: &Batches) {
        let mut pass = timer.compute_pass(encoder, "skin");
        pass.set_pipeline(&self.joints);
        for (model, batch) in batches.iter().filter(|(_, batch)| !batch.is_crowd) {
            // A vertex names its joints in 16 bits.
            let joints = model.prepared.joints.len().min(1 << 16) as u32;
            pass.set_bind_group(0, &batch.skin_group, &[]);
            dispatch(&mut pass, joints.div_ceil(GROUP), batch.copies);
        }
        pass.set_pipeline(&self.vertices);
        for (_, batch) in batches {
            pass.set_bind_group(0, &batch.skin_group, &[]);
            dispatch(&mut pass, batch.vertices().div_ceil(GROUP), batch.copies);
        }
    }
}
