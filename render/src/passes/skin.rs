//! Morphs and skins each copy once, for all the passes that follow.

use super::pipeline::{Program, dispatch};
use super::timer::Timer;
use crate::draw_list::list::Batches;
use crate::gpu::layouts::{GROUP, Layouts};
use crate::shaders;

pub(crate) struct SkinPass {
    joints: wgpu::ComputePipeline,
    vertices: wgpu::ComputePipeline,
}

impl SkinPass {
    pub fn new(device: &wgpu::Device, layouts: &Layouts) -> Self {
        let program = Program::new(device, shaders::SKIN.module(device), &[&layouts.skin]);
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
        timer.laps.shared(&mut pass);
        pass.set_pipeline(&self.vertices);
        for (_, batch) in batches {
            pass.set_bind_group(0, &batch.skin_group, &[]);
            dispatch(&mut pass, batch.vertices().div_ceil(GROUP), batch.copies);
            timer.laps.charge(&mut pass, batch);
        }
    }
}
