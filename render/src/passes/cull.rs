//! Leaves the rasteriser only the triangles that touch a sample.

use super::{Batches, Layouts, Program, dispatch, shader};
use crate::Gpu;
use crate::batch::Batch;
use crate::timer::Timer;

pub(crate) struct CullPass {
    mark: wgpu::ComputePipeline,
    count: wgpu::ComputePipeline,
    gather: wgpu::ComputePipeline,
}

impl CullPass {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let module = shader!(gpu.device, "scene", "batch", "cull");
        let program = Program::new(&gpu.device, module, &[&layouts.scene, &layouts.cull]);
        let constants = [("LARGEST_TESTED", 4.0)];
        Self {
            mark: program.compute("mark", &constants),
            count: program.compute("count", &constants),
            gather: program.compute("gather", &constants),
        }
    }

    pub fn encode(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        timer: &mut Timer,
        scene: &wgpu::BindGroup,
        batches: &Batches,
    ) {
        for (_, batch) in batches {
            batch.clear_masks(encoder);
        }
        let mut pass = timer.compute_pass(encoder, "cull");
        pass.set_bind_group(0, scene, &[]);
        let mut step = |pipeline, groups: fn(&Batch) -> u32| {
            pass.set_pipeline(pipeline);
            for (_, batch) in batches {
                pass.set_bind_group(1, &batch.cull_group, &[]);
                dispatch(&mut pass, groups(batch), 1);
            }
        };
        step(&self.mark, Batch::groups);
        step(&self.count, Batch::run_count);
        step(&self.gather, Batch::groups);
    }
}
