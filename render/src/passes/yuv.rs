//! Converts pictures for a video encoder, which leaves under half as much to read back.

use wgpu::{BindingResource, BufferUsages, ShaderStages};

use super::pipeline::{Program, dispatch};
use crate::gpu::layouts::GROUP;
use crate::gpu::{Gpu, bind};
use crate::shaders;
use crate::targets::offscreen::{Offscreen, Readback};

/// To planar 4:2:0 in BT.709's limited range, for pictures of one size.
pub struct YuvConverter {
    gpu: Gpu,
    layout: wgpu::BindGroupLayout,
    pipeline: wgpu::ComputePipeline,
    planes: wgpu::Buffer,
    bytes: u64,
}

impl YuvConverter {
    /// With `alpha` there is a fourth plane. `None` if this GPU has no buffer as large as that needs.
    pub fn new(gpu: &Gpu, [width, height]: [u32; 2], alpha: bool) -> Option<Self> {
        let area = |width: u32, height: u32| u64::from(width) * u64::from(height);
        let bytes = (1 + u64::from(alpha)) * area(width, height)
            + 2 * area(width.div_ceil(2), height.div_ceil(2));
        let (device, size) = (&gpu.device, bytes.next_multiple_of(4));
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
        let make = || gpu.try_allocate(|| bind::buffer(device, "planes", size, usage));
        let planes = (size <= gpu.buffer_limit()).then(make)?.ok()?;
        let layout = bind::layout(device, ShaderStages::COMPUTE, &[bind::TEXTURE, bind::WRITE]);
        let program = Program::new(device, shaders::YUV.module(device), &[&layout]);
        Some(Self {
            gpu: gpu.clone(),
            pipeline: program.compute("convert", &[]),
            layout,
            planes,
            bytes,
        })
    }

    /// As [`Offscreen::start_read`], but the bytes are the planes, one after another.
    pub fn start_read(&self, picture: &Offscreen) -> Readback {
        let (device, view) = (
            &self.gpu.device,
            picture.texture().create_view(&Default::default()),
        );
        let resources = [
            BindingResource::TextureView(&view),
            self.planes.as_entire_binding(),
        ];
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &bind::group(device, &self.layout, resources), &[]);
        dispatch(
            &mut pass,
            (self.bytes.div_ceil(4) as u32).div_ceil(GROUP),
            1,
        );
        drop(pass);
        picture.start_read_of(encoder, &self.planes, self.bytes)
    }
}
