//! Short ways to make buffers, textures and bind groups whose bindings count up from 0.

use std::sync::mpsc::{self, Receiver};

use wgpu::TextureSampleType::{Depth, Float};
use wgpu::{BindingType, BufferBindingType, BufferUsages, TextureUsages};

const fn buffer_type(ty: BufferBindingType) -> BindingType {
    BindingType::Buffer {
        ty,
        has_dynamic_offset: false,
        min_binding_size: None,
    }
}

pub(crate) const UNIFORM: BindingType = buffer_type(BufferBindingType::Uniform);
pub(crate) const READ: BindingType = buffer_type(BufferBindingType::Storage { read_only: true });
pub const WRITE: BindingType = buffer_type(BufferBindingType::Storage { read_only: false });
pub(crate) const SAMPLER: BindingType = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
pub(crate) const TEXTURE: BindingType = texture_type(Float { filterable: true }, false);
/// A texture that is only read a texel at a time.
pub(crate) const TEXELS: BindingType = texture_type(Float { filterable: false }, false);
pub(crate) const COLOUR_SAMPLES: BindingType = texture_type(Float { filterable: false }, true);
pub(crate) const DEPTH_SAMPLES: BindingType = texture_type(Depth, true);

const fn texture_type(sample_type: wgpu::TextureSampleType, multisampled: bool) -> BindingType {
    BindingType::Texture {
        sample_type,
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled,
    }
}

/// Whether whatever is declared a uniform is bound as read-only storage instead. Mesa 22's software
/// driver compiles a shader anew, and leaks it, each time it binds a uniform that steers a branch.
fn avoids_uniforms(device: &wgpu::Device) -> bool {
    device.adapter_info().device_type == wgpu::DeviceType::Cpu
}

pub(crate) fn wgsl<'a>(device: &wgpu::Device, source: &'a str) -> wgpu::ShaderSource<'a> {
    wgpu::ShaderSource::Wgsl(if avoids_uniforms(device) {
        source.replace("var<uniform>", "var<storage>").into()
    } else {
        source.into()
    })
}

pub fn layout(
    device: &wgpu::Device,
    visibility: wgpu::ShaderStages,
    types: &[BindingType],
) -> wgpu::BindGroupLayout {
    let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility,
        ty: if ty == UNIFORM && avoids_uniforms(device) {
            READ
        } else {
            ty
        },
        count: None,
    };
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &Vec::from_iter((0..).zip(types).map(entry)),
    })
}

pub fn group<'a>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
    device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout,
        entries: &Vec::from_iter((0..).zip(resources).map(entry)),
    })
}

/// A buffer that can be copied to, and is never too small to bind.
pub fn buffer(
    device: &wgpu::Device,
    label: &str,
    size: u64,
    mut usage: BufferUsages,
) -> wgpu::Buffer {
    if usage.contains(BufferUsages::UNIFORM) && avoids_uniforms(device) {
        usage |= BufferUsages::STORAGE;
    }
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size: size.max(256),
        usage: usage | BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}

/// A texture to draw into, of one level, layer and sample.
pub fn attachment(
    label: &'static str,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d {
            width,
            height,
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    }
}

/// The receiver tells, once the GPU has run `encoder`, whether `buffer` can be read.
pub fn map_on_submit(encoder: &wgpu::CommandEncoder, buffer: &wgpu::Buffer) -> Receiver<bool> {
    let (sender, receiver) = mpsc::channel();
    encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., move |result| {
        // Nobody may be waiting any more.
        let _ = sender.send(result.is_ok());
    });
    receiver
}
