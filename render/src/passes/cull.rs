//! Leaves the rasteriser only the triangles that change a sample. The picture stays the same.

use super::{Batches, GROUP, Layouts, Program, SAMPLES, dispatch, shader};
use crate::batch::Batch;
use crate::timer::Timer;
use crate::{Gpu, bind};

pub(crate) struct CullPass {
    mark: wgpu::ComputePipeline,
    mark_and_claim: wgpu::ComputePipeline,
    hide: wgpu::ComputePipeline,
    count: wgpu::ComputePipeline,
    gather: wgpu::ComputePipeline,
    /// Looking for hidden triangles pays in a frame with more of them than this for each pixel.
    pub crowded_above: f32,
    /// Bytes of `claims` that this frame uses; 0 if it is not crowded.
    claimed: u64,
    claims: (wgpu::Buffer, wgpu::BindGroup),
}

impl CullPass {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let module = shader!(gpu.device, "scene", "batch", "cover", "cull");
        let groups = [&layouts.scene, &layouts.cull, &layouts.claims];
        let program = Program::new(&gpu.device, module, &groups);
        let plain = [("LARGEST_SEARCHED", 3.0)];
        let claiming = [("LARGEST_SEARCHED", 16.0), ("CLAIMING", 1.0)];
        Self {
            mark: program.compute("mark", &plain),
            mark_and_claim: program.compute("mark", &claiming),
            hide: program.compute("hide", &claiming),
            count: program.compute("count", &plain),
            gather: program.compute("gather", &plain),
            crowded_above: if gpu.is_software() {
                f32::INFINITY
            } else {
                0.5
            },
            claimed: 0,
            claims: claims(&gpu.device, layouts, 0),
        }
    }

    /// Decides whether to look for hidden triangles, and makes room if so.
    pub fn prepare(&mut self, gpu: &Gpu, layouts: &Layouts, size: [u32; 2], batches: &Batches) {
        let pixels = u64::from(size[0]) * u64::from(size[1]);
        let groups: f32 = batches.iter().map(|(_, batch)| batch.groups() as f32).sum();
        let crowded = groups * GROUP as f32 > self.crowded_above * pixels as f32;
        // A word for each sample, of the camera's view and of the ground's.
        let bytes = pixels * u64::from(SAMPLES) * 4 * 2;
        self.claimed = bytes * u64::from(crowded && bytes <= gpu.buffer_limit());
        if self.claimed > self.claims.0.size() {
            self.claims = claims(&gpu.device, layouts, self.claimed);
        }
    }

    pub fn encode(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        timer: &mut Timer,
        scene: &wgpu::BindGroup,
        batches: &Batches,
    ) {
        encoder.clear_buffer(&self.claims.0, 0, Some(self.claimed));
        for (_, batch) in batches {
            batch.clear_marks(encoder);
        }
        let mut pass = timer.compute_pass(encoder, "cull");
        pass.set_bind_group(0, scene, &[]);
        pass.set_bind_group(2, &self.claims.1, &[]);
        let mut step = |pipeline, batch: &Batch, groups| {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(1, &batch.cull_group, &[]);
            dispatch(&mut pass, groups, 1);
        };
        // One batch at a time, so that none is hidden by another that is drawn after it.
        for (_, batch) in batches {
            if self.claimed > 0 {
                step(&self.mark_and_claim, batch, batch.groups());
                step(&self.hide, batch, batch.groups());
            } else {
                step(&self.mark, batch, batch.groups());
            }
            step(&self.count, batch, batch.run_count());
            step(&self.gather, batch, (2 * batch.groups()).div_ceil(GROUP));
        }
    }
}

fn claims(device: &wgpu::Device, layouts: &Layouts, bytes: u64) -> (wgpu::Buffer, wgpu::BindGroup) {
    let buffer = bind::buffer(device, "claims", bytes, wgpu::BufferUsages::STORAGE);
    let group = bind::group(device, &layouts.claims, [buffer.as_entire_binding()]);
    (buffer, group)
}
