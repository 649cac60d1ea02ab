//! Poses the members of crowds from their curves. It takes the place of the poses that workers send.

use bytemuck::{Pod, Zeroable};
use wgpu::{BindingResource, BufferUsages};

use super::pipeline::Program;
use super::timer::Timer;
use crate::assets::crowd::table::TableLayout;
use crate::draw_list::list::{AnimateJob, Clock};
use crate::gpu::layouts::Layouts;
use crate::gpu::{Gpu, bind};
use crate::shaders;

/// `AnimateParams` in `animate.wgsl`, padded to the coarsest alignment that a device may ask of an offset.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct AnimateParams {
    table_layout: TableLayout,
    /// How many vertices each member has, at the batch's level of detail.
    vertices: u32,
    first_member: u32,
    members: u32,
    clock: Clock,
    error: f32,
    padding: [u32; 47],
}

const PARAMS_BYTES: u64 = size_of::<AnimateParams>() as u64;
const _: () = assert!(PARAMS_BYTES == 256);

pub(crate) struct AnimatePass {
    pipeline: wgpu::ComputePipeline,
    /// Scratch memory for posed nodes, which one job uses after another.
    posed: wgpu::Buffer,
}

impl AnimatePass {
    pub fn new(device: &wgpu::Device, layouts: &Layouts) -> Self {
        let module = shaders::ANIMATE.module(device);
        Self {
            pipeline: Program::new(device, module, &[&layouts.animate]).compute("animate", &[]),
            posed: bind::buffer(device, "posed nodes", 0, BufferUsages::STORAGE),
        }
    }

    /// Sends the clocks to a view's own buffer, and makes room.
    pub fn prepare(&mut self, gpu: &Gpu, clocks: &mut wgpu::Buffer, jobs: &[AnimateJob]) {
        let all_params = Vec::from_iter(jobs.iter().map(|job| AnimateParams {
            table_layout: job.crowd.table_layout(),
            vertices: job.batch.vertices(),
            first_member: job.first_member,
            members: job.batch.copies,
            clock: job.clock,
            error: job.error,
            padding: [0; 47],
        }));
        let scratch = |params: &AnimateParams| {
            params.table_layout.scratch_bytes() * u64::from(params.members)
        };
        let Some(scratch) = all_params.iter().map(scratch).max() else {
            return;
        };
        let needed = PARAMS_BYTES * all_params.len() as u64;
        if clocks.size() < needed {
            *clocks = bind::buffer(&gpu.device, "clocks", 2 * needed, BufferUsages::STORAGE);
        }
        if self.posed.size() < scratch {
            self.posed = bind::buffer(&gpu.device, "posed nodes", scratch, BufferUsages::STORAGE);
        }
        (gpu.queue).write_buffer(clocks, 0, bytemuck::cast_slice(&all_params));
    }

    pub fn encode(
        &self,
        device: &wgpu::Device,
        layouts: &Layouts,
        encoder: &mut wgpu::CommandEncoder,
        timer: &mut Timer,
        (clocks, jobs): (&wgpu::Buffer, &[AnimateJob]),
    ) {
        if jobs.is_empty() {
            return;
        }
        let mut pass = timer.compute_pass(encoder, "animate");
        pass.set_pipeline(&self.pipeline);
        for (index, AnimateJob { crowd, batch, .. }) in (0..).zip(jobs) {
            let params = BindingResource::Buffer(wgpu::BufferBinding {
                buffer: clocks,
                offset: index * PARAMS_BYTES,
                size: wgpu::BufferSize::new(PARAMS_BYTES),
            });
            let buffers = [
                &crowd.table,
                &crowd.table,
                &crowd.members,
                &self.posed,
                &batch.records,
                &batch.palette,
                &batch.run_entries,
            ];
            let resources = [params].into_iter();
            let resources = resources.chain(buffers.map(wgpu::Buffer::as_entire_binding));
            pass.set_bind_group(0, &bind::group(device, &layouts.animate, resources), &[]);
            pass.dispatch_workgroups(batch.copies, 1, 1);
        }
    }
}
