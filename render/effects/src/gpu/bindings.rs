//! Bind groups, their layouts and their samplers.

use std::collections::HashMap;

use troupe_protocol::effect::Dimension;
use troupe_render::{Gpu, bind};
use wgpu::{
    BindGroup, BindGroupLayout, BindingResource, BindingType, SamplerBindingType, TextureView,
};

use super::compute::{CORNER_BYTES, Quads, target_layout};
use super::sampler_states::Sampling;

/// The registers are bound at the size of the most that an effect may have, so one group serves all.
const UNIFORM_BYTES: u64 = 1 << 16;

/// What a layout needs to know of a texture.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Slot {
    Colour {
        dimension: Dimension,
        is_filterable: bool,
    },
    DepthSamples,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Binding {
    pub view: TextureView,
    pub sampling: Sampling,
    pub slot: Slot,
}

pub(crate) struct Bindings {
    device: wgpu::Device,
    quads: Quads,
    allows_anisotropy: bool,
    layouts: HashMap<(usize, Vec<Slot>), BindGroupLayout>,
    samplers: HashMap<Sampling, wgpu::Sampler>,
    /// For each stage. Each has whether it has been used since the last sweep.
    groups: [HashMap<Vec<Binding>, (BindGroup, bool)>; 2],
    target_groups: HashMap<Vec<TextureView>, (BindGroup, bool)>,
    corners: wgpu::Buffer,
    uniforms: Option<(wgpu::Buffer, BindGroup)>,
}

pub(super) fn uniform_layout(device: &wgpu::Device) -> BindGroupLayout {
    let ty = BindingType::Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset: true,
        min_binding_size: None,
    };
    bind::layout(
        device,
        wgpu::ShaderStages::VERTEX_FRAGMENT | wgpu::ShaderStages::COMPUTE,
        &[ty; 2],
    )
}

/// `stage` is 0 for the vertex shader, and 1 for the pixel shader.
pub(super) fn texture_layout(
    device: &wgpu::Device,
    (stage, quads): (usize, Quads),
    slots: &[Slot],
) -> BindGroupLayout {
    let pair = |slot: &Slot| {
        let (sample_type, view_dimension, is_filterable) = match *slot {
            Slot::Colour {
                dimension,
                is_filterable,
            } => (
                wgpu::TextureSampleType::Float {
                    filterable: is_filterable,
                },
                view_dimension(dimension),
                is_filterable,
            ),
            Slot::DepthSamples => (
                wgpu::TextureSampleType::Depth,
                wgpu::TextureViewDimension::D2,
                true,
            ),
        };
        let sampler = if is_filterable {
            SamplerBindingType::Filtering
        } else {
            SamplerBindingType::NonFiltering
        };
        let multisampled = *slot == Slot::DepthSamples;
        [
            BindingType::Texture {
                sample_type,
                view_dimension,
                multisampled,
            },
            BindingType::Sampler(sampler),
        ]
    };
    let mut visibility = [wgpu::ShaderStages::VERTEX, wgpu::ShaderStages::FRAGMENT][stage];
    visibility.set(wgpu::ShaderStages::COMPUTE, quads == Quads::Computed);
    bind::layout(
        device,
        visibility,
        &Vec::from_iter(slots.iter().flat_map(pair)),
    )
}

pub(super) fn view_dimension(dimension: Dimension) -> wgpu::TextureViewDimension {
    match dimension {
        Dimension::Flat => wgpu::TextureViewDimension::D2,
        Dimension::Volume => wgpu::TextureViewDimension::D3,
        Dimension::Cube => wgpu::TextureViewDimension::Cube,
    }
}

impl Bindings {
    pub fn new(gpu: &Gpu, quads: Quads) -> Self {
        Self {
            device: gpu.device.clone(),
            allows_anisotropy: gpu.anisotropy() > 1,
            layouts: HashMap::new(),
            samplers: HashMap::new(),
            groups: Default::default(),
            quads,
            target_groups: HashMap::new(),
            corners: bind::buffer(
                &gpu.device,
                "corners",
                CORNER_BYTES,
                wgpu::BufferUsages::STORAGE,
            ),
            uniforms: None,
        }
    }

    pub fn binding(&self, view: TextureView, dimension: Dimension, sampling: Sampling) -> Binding {
        let features = view
            .texture()
            .format()
            .guaranteed_format_features(self.device.features());
        let is_filterable = features
            .flags
            .contains(wgpu::TextureFormatFeatureFlags::FILTERABLE);
        Binding {
            view,
            sampling: if is_filterable {
                sampling
            } else {
                sampling.unsmoothed()
            },
            slot: Slot::Colour {
                dimension,
                is_filterable,
            },
        }
    }

    pub fn group(&mut self, stage: usize, bindings: Vec<Binding>) -> BindGroup {
        let Self {
            device,
            layouts,
            samplers,
            allows_anisotropy,
            quads,
            ..
        } = self;
        let (group, is_used) = self.groups[stage]
            .entry(bindings)
            .or_insert_with_key(|bindings| {
                let slots = Vec::from_iter(bindings.iter().map(|it| it.slot));
                let layout = layouts
                    .entry((stage, slots))
                    .or_insert_with_key(|it| texture_layout(device, (stage, *quads), &it.1));
                for Binding { sampling, .. } in bindings {
                    samplers.entry(*sampling).or_insert_with(|| {
                        device.create_sampler(&sampling.descriptor(*allows_anisotropy))
                    });
                }
                let resources = bindings.iter().flat_map(|it| {
                    [
                        BindingResource::TextureView(&it.view),
                        BindingResource::Sampler(&samplers[&it.sampling]),
                    ]
                });
                (bind::group(device, layout, resources), true)
            });
        *is_used = true;
        group.clone()
    }

    /// For a quad that is computed.
    pub fn target_group(&mut self, targets: Vec<TextureView>) -> BindGroup {
        let (group, is_used) = self
            .target_groups
            .entry(targets)
            .or_insert_with_key(|targets| {
                let layout = target_layout(
                    &self.device,
                    &Vec::from_iter(targets.iter().map(|it| it.texture().format())),
                );
                let resources = [self.corners.as_entire_binding()]
                    .into_iter()
                    .chain(targets.iter().map(BindingResource::TextureView));
                (bind::group(&self.device, &layout, resources), true)
            });
        *is_used = true;
        group.clone()
    }

    /// A buffer that holds so many bytes of registers, and its group.
    pub fn uniforms(&mut self, bytes: u64) -> (wgpu::Buffer, BindGroup) {
        self.uniforms
            .take_if(|it| it.0.size() < bytes + UNIFORM_BYTES);
        let made = self.uniforms.get_or_insert_with(|| {
            let size = (bytes + bytes / 4 + UNIFORM_BYTES).next_multiple_of(256);
            let buffer = bind::buffer(&self.device, "registers", size, wgpu::BufferUsages::UNIFORM);
            let part = |size| {
                BindingResource::Buffer(wgpu::BufferBinding {
                    buffer: &buffer,
                    offset: 0,
                    size: wgpu::BufferSize::new(size),
                })
            };
            let group = bind::group(
                &self.device,
                &uniform_layout(&self.device),
                [UNIFORM_BYTES, 32].map(part),
            );
            (buffer, group)
        });
        made.clone()
    }

    /// Drops the groups that have not been used since the last call, which hold their textures.
    pub fn sweep(&mut self) {
        self.target_groups
            .retain(|_, (_, is_used)| std::mem::take(is_used));
        for groups in &mut self.groups {
            groups.retain(|_, (_, is_used)| std::mem::take(is_used));
        }
    }
}
