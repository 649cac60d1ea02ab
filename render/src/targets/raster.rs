//! The buffer that the cull pass rasterises small triangles into.
//!
//! It holds the nearest occluder's depth at each of the camera's samples, and then the shadows.

use crate::gpu::bind;
use crate::gpu::layouts::Layouts;

pub(crate) struct RasterBuffer {
    pub buffer: wgpu::Buffer,
    pub to_write: wgpu::BindGroup,
    pub to_read: wgpu::BindGroup,
}

impl RasterBuffer {
    pub fn new(device: &wgpu::Device, layouts: &Layouts, bytes: u64) -> Self {
        let buffer = bind::buffer(device, "raster", bytes, wgpu::BufferUsages::STORAGE);
        Self {
            to_write: bind::group(device, &layouts.raster, [buffer.as_entire_binding()]),
            to_read: bind::group(device, &layouts.rasterised, [buffer.as_entire_binding()]),
            buffer,
        }
    }
}
