//! Leaves the rasteriser only the triangles that change a sample.

use super::pipeline::{Program, dispatch, shader};
use super::shadow::SLOPE_BIAS;
use super::timer::Timer;
use crate::draw_list::list::Batches;
use crate::draw_list::views::SceneUniform;
use crate::gpu::Gpu;
use crate::gpu::layouts::{GROUP, Layouts};
use crate::targets::raster::RasterBuffer;

/// How many workgroups `thin` is given at most.
const THINNERS: u32 = 128;

pub(crate) struct CullPass {
    mark: wgpu::ComputePipeline,
    mark_and_rasterise: wgpu::ComputePipeline,
    thin: wgpu::ComputePipeline,
    occlude: wgpu::ComputePipeline,
    count: wgpu::ComputePipeline,
    gather: wgpu::ComputePipeline,
    /// A frame with more triangles than this for each pixel is dense, and occlusion culling pays.
    pub dense_above: f32,
    /// Bytes of `raster` that this frame uses; 0 if it is not dense.
    raster_bytes: u64,
    raster: RasterBuffer,
}

impl CullPass {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let module = shader!(&gpu.device, "scene", "batch", "coverage", "cull", "fill");
        let groups = [&layouts.scene, &layouts.cull, &layouts.raster];
        let program = Program::new(&gpu.device, module, &groups);
        let bias = ("SHADOW_SLOPE_BIAS", SLOPE_BIAS.into());
        let plain = [("LARGEST_SEARCHED", 3.0), bias];
        let rasterising = [("LARGEST_SEARCHED", 16.0), ("RASTERISING", 1.0), bias];
        Self {
            mark: program.compute("mark", &plain),
            mark_and_rasterise: program.compute("mark", &rasterising),
            thin: program.compute("thin", &plain),
            occlude: program.compute("occlude", &rasterising),
            count: program.compute("count", &plain),
            gather: program.compute("gather", &plain),
            dense_above: if gpu.is_software() {
                f32::INFINITY
            } else {
                0.5
            },
            raster_bytes: 0,
            raster: RasterBuffer::new(&gpu.device, layouts, 0),
        }
    }

    /// Decides whether to look for hidden triangles, and makes room if so.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        layouts: &Layouts,
        size: [u32; 2],
        scene: &SceneUniform,
        batches: &Batches,
    ) {
        let pixels = u64::from(size[0]) * u64::from(size[1]);
        let groups: f32 = batches.iter().map(|(_, batch)| batch.groups() as f32).sum();
        let dense = groups * GROUP as f32 > self.dense_above * pixels as f32;
        let bytes = 4 * u64::from(scene.raster);
        self.raster_bytes = bytes * u64::from(dense && bytes <= gpu.buffer_limit());
        if self.raster_bytes > self.raster.buffer.size() {
            self.raster = RasterBuffer::new(&gpu.device, layouts, self.raster_bytes);
        }
    }

    /// The shadows that the pass rasterises itself, if the frame is dense.
    pub fn rasterised(&self) -> Option<&wgpu::BindGroup> {
        (self.raster_bytes > 0).then_some(&self.raster.to_read)
    }

    /// Only the view that it was prepared for `is_main`, and may be dense.
    pub fn encode(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        timer: &mut Timer,
        (scene, is_main): (&wgpu::BindGroup, bool),
        batches: &Batches,
    ) {
        let is_dense = is_main && self.raster_bytes > 0;
        if is_dense {
            encoder.clear_buffer(&self.raster.buffer, 0, Some(self.raster_bytes));
        }
        for (_, batch) in batches {
            batch.clear_marks(encoder);
        }
        let mut pass = timer.compute_pass(encoder, "cull");
        pass.set_bind_group(0, scene, &[]);
        pass.set_bind_group(2, &self.raster.to_write, &[]);
        let mark = if is_dense {
            &self.mark_and_rasterise
        } else {
            &self.mark
        };
        // One batch at a time, so that none is hidden by another that is drawn after it.
        for (_, batch) in batches {
            pass.set_bind_group(1, &batch.cull_group, &[]);
            let mut step = |pipeline, groups| {
                pass.set_pipeline(pipeline);
                dispatch(&mut pass, groups, 1);
            };
            if batch.fill_limit == Some(0.0) {
                // What is not drawn must leave no depths or shadows behind.
                step(&self.mark, batch.groups());
            } else {
                step(mark, batch.groups());
                if batch.fill_limit.is_some_and(f32::is_finite) {
                    step(&self.thin, batch.groups().min(THINNERS));
                }
                if is_dense {
                    step(&self.occlude, batch.groups());
                }
                step(&self.count, batch.run_count());
                step(&self.gather, (2 * batch.groups()).div_ceil(GROUP));
            }
            timer.laps.charge(&mut pass, batch);
        }
    }
}
