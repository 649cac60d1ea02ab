//! Poses the members of crowds from their curves. It takes the place of the poses that workers send.

use bytemuck::{Pod, Zeroable};
use wgpu::{BindingResource, BufferUsages};

use super::{Layouts, Program, shader};
use crate::batch::Batch;
use crate::crowd::{Clock, Contents, Resident};
use crate::timer::Timer;
use crate::{Gpu, bind};

/// The members of one crowd that fill one batch.
pub(crate) struct Rank<'a> {
    pub crowd: &'a Resident,
    pub first_extra: u32,
    pub clock: Clock,
    /// Of the batch's level of detail.
    pub error: f32,
    pub batch: &'a Batch,
}

/// `Call` in `animate.wgsl`, padded to the coarsest alignment that a device may ask of an offset.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Call {
    contents: Contents,
    /// Of each member, at the batch's level of detail.
    vertices: u32,
    first_extra: u32,
    extras: u32,
    clock: Clock,
    error: f32,
    padding: [u32; 47],
}

const CALL_BYTES: u64 = size_of::<Call>() as u64;
const _: () = assert!(CALL_BYTES == 256);

pub(crate) struct AnimatePass {
    pipeline: wgpu::ComputePipeline,
    calls: wgpu::Buffer,
    /// Scratch that one rank uses after another.
    posed: wgpu::Buffer,
}

impl AnimatePass {
    pub fn new(device: &wgpu::Device, layouts: &Layouts) -> Self {
        let module = shader!(device, "batch", "joints", "animate");
        Self {
            pipeline: Program::new(device, module, &[&layouts.animate]).compute("animate", &[]),
            calls: bind::buffer(device, "clocks", 0, BufferUsages::STORAGE),
            posed: bind::buffer(device, "posed nodes", 0, BufferUsages::STORAGE),
        }
    }

    /// Sends the clocks, and makes room.
    pub fn prepare(&mut self, gpu: &Gpu, ranks: &[Rank]) {
        let calls = Vec::from_iter(ranks.iter().map(|rank| Call {
            contents: rank.crowd.contents(),
            vertices: rank.batch.vertices(),
            first_extra: rank.first_extra,
            extras: rank.batch.copies,
            clock: rank.clock,
            error: rank.error,
            padding: [0; 47],
        }));
        let scratch = |call: &Call| call.contents.scratch_bytes() * u64::from(call.extras);
        let Some(scratch) = calls.iter().map(scratch).max() else {
            return;
        };
        let needed = CALL_BYTES * calls.len() as u64;
        if self.calls.size() < needed {
            self.calls = bind::buffer(&gpu.device, "clocks", 2 * needed, BufferUsages::STORAGE);
        }
        if self.posed.size() < scratch {
            self.posed = bind::buffer(&gpu.device, "posed nodes", scratch, BufferUsages::STORAGE);
        }
        (gpu.queue).write_buffer(&self.calls, 0, bytemuck::cast_slice(&calls));
    }

    pub fn encode(
        &self,
        device: &wgpu::Device,
        layouts: &Layouts,
        encoder: &mut wgpu::CommandEncoder,
        timer: &mut Timer,
        ranks: &[Rank],
    ) {
        if ranks.is_empty() {
            return;
        }
        let mut pass = timer.compute_pass(encoder, "animate");
        pass.set_pipeline(&self.pipeline);
        for (index, Rank { crowd, batch, .. }) in (0..).zip(ranks) {
            let call = BindingResource::Buffer(wgpu::BufferBinding {
                buffer: &self.calls,
                offset: index * CALL_BYTES,
                size: wgpu::BufferSize::new(CALL_BYTES),
            });
            let buffers = [
                &crowd.table,
                &crowd.table,
                &crowd.extras,
                &self.posed,
                &batch.records,
                &batch.palette,
                &batch.members,
            ];
            let resources = [call].into_iter();
            let resources = resources.chain(buffers.map(wgpu::Buffer::as_entire_binding));
            pass.set_bind_group(0, &bind::group(device, &layouts.animate, resources), &[]);
            pass.dispatch_workgroups(batch.copies, 1, 1);
        }
    }
}
