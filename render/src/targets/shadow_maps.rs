//! The depth maps of the shadow cascades, or of lamps.

use wgpu::BindingResource;

use crate::gpu::bind;
use crate::gpu::layouts::Layouts;

pub(crate) const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

pub(crate) struct ShadowMaps {
    texels: u32,
    pub layers: Vec<wgpu::TextureView>,
    pub all: wgpu::TextureView,
    pub sampler: wgpu::Sampler,
    pub group: wgpu::BindGroup,
}

impl ShadowMaps {
    /// The side of the maps for a picture of this size, which keeps a texel near a pixel.
    pub fn texels_for([width, height]: [u32; 2]) -> u32 {
        width.max(height).clamp(512, 4096).next_multiple_of(256)
    }

    /// Without shadows any maps will do, since they are bound and never read.
    pub fn fit(&self, texels: u32, count: u32) -> bool {
        count == 0 || (self.texels == texels && self.layers.len() >= count as usize)
    }

    pub fn new(device: &wgpu::Device, layouts: &Layouts, texels: u32, count: u32) -> Self {
        let (texels, count) = if count == 0 { (1, 1) } else { (texels, count) };
        let usage = wgpu::TextureUsages::TEXTURE_BINDING;
        let mut descriptor = bind::attachment("shadow maps", [texels; 2], FORMAT, usage);
        descriptor.size.depth_or_array_layers = count;
        let texture = device.create_texture(&descriptor);
        let view = |dimension, base_array_layer, count| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(dimension),
                base_array_layer,
                array_layer_count: Some(count),
                ..Default::default()
            })
        };
        let all = view(wgpu::TextureViewDimension::D2Array, 0, count);
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::LessEqual),
            ..Default::default()
        });
        let resources = [
            BindingResource::TextureView(&all),
            BindingResource::Sampler(&sampler),
        ];
        Self {
            texels,
            layers: Vec::from_iter(
                (0..count).map(|at| view(wgpu::TextureViewDimension::D2, at, 1)),
            ),
            group: bind::group(device, &layouts.shadow_maps, resources),
            all,
            sampler,
        }
    }
}
