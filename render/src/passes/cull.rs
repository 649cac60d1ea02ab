//! Leaves the rasteriser only the triangles that change a sample.

use super::shadow::SLOPE_BIAS;
use super::{Batches, GROUP, Layouts, Program, dispatch, shader};
use crate::batch::Batch;
use crate::scene::Scene;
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
    claims: Claims,
}

struct Claims {
    buffer: wgpu::Buffer,
    to_write: wgpu::BindGroup,
    to_read: wgpu::BindGroup,
}

impl CullPass {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let module = shader!(&gpu.device, "scene", "batch", "cover", "cull");
        let groups = [&layouts.scene, &layouts.cull, &layouts.claims];
        let program = Program::new(&gpu.device, module, &groups);
        let bias = ("SHADOW_SLOPE_BIAS", SLOPE_BIAS.into());
        let plain = [("LARGEST_SEARCHED", 3.0), bias];
        let claiming = [("LARGEST_SEARCHED", 16.0), ("CLAIMING", 1.0), bias];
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
            claims: Claims::new(&gpu.device, layouts, 0),
        }
    }

    /// Decides whether to look for hidden triangles, and makes room if so.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        layouts: &Layouts,
        size: [u32; 2],
        scene: &Scene,
        batches: &Batches,
    ) {
        let pixels = u64::from(size[0]) * u64::from(size[1]);
        let groups: f32 = batches.iter().map(|(_, batch)| batch.groups() as f32).sum();
        let crowded = groups * GROUP as f32 > self.crowded_above * pixels as f32;
        let bytes = 4 * u64::from(scene.claims);
        self.claimed = bytes * u64::from(crowded && bytes <= gpu.buffer_limit());
        if self.claimed > self.claims.buffer.size() {
            self.claims = Claims::new(&gpu.device, layouts, self.claimed);
        }
    }

    /// The shadows that the pass paints, if the frame is crowded.
    pub fn painted(&self) -> Option<&wgpu::BindGroup> {
        (self.claimed > 0).then_some(&self.claims.to_read)
    }

    pub fn encode(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        timer: &mut Timer,
        scene: &wgpu::BindGroup,
        batches: &Batches,
    ) {
        encoder.clear_buffer(&self.claims.buffer, 0, Some(self.claimed));
        for (_, batch) in batches {
            batch.clear_marks(encoder);
        }
        let mut pass = timer.compute_pass(encoder, "cull");
        pass.set_bind_group(0, scene, &[]);
        pass.set_bind_group(2, &self.claims.to_write, &[]);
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

impl Claims {
    fn new(device: &wgpu::Device, layouts: &Layouts, bytes: u64) -> Self {
        let buffer = bind::buffer(device, "claims", bytes, wgpu::BufferUsages::STORAGE);
        Self {
            to_write: bind::group(device, &layouts.claims, [buffer.as_entire_binding()]),
            to_read: bind::group(device, &layouts.painted, [buffer.as_entire_binding()]),
            buffer,
        }
    }
}
