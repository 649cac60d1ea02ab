//! A model's materials on the GPU, as MMD shades them.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use troupe_protocol::pack::{Array, Material, MaterialValues};
use wgpu::{BindingResource, BufferUsages, TextureView};

use super::prepared::PreparedModel;
use crate::gpu::bind;
use crate::gpu::layouts::Layouts;
use crate::gpu::upload::Uploads;

/// `Material` in `material.wgsl`, padded to the coarsest alignment that a device may ask.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MaterialUniform {
    values: MaterialValues,
    shade: [f32; 4],
    sphere_mode: u32,
    lambert: u32,
    animated: u32,
    padding: [u32; 17],
}

const _: () = assert!(size_of::<MaterialUniform>() == 256);

/// A bind group for each surface.
pub(crate) struct Materials {
    uniforms: wgpu::Buffer,
    groups: Vec<wgpu::BindGroup>,
    /// Each surface's own texture, sphere map and toon ramp.
    pub images: Vec<[TextureView; 3]>,
    /// The surfaces that show a video.
    screens: Vec<usize>,
    pub video: Option<TextureView>,
}

impl Materials {
    pub fn new(
        device: &wgpu::Device,
        layouts: &Layouts,
        prepared: &PreparedModel,
        uploads: &mut Uploads,
    ) -> Self {
        let uniforms = Array::from_iter(prepared.surfaces.iter().map(|surface| MaterialUniform {
            values: surface.material.values,
            shade: surface.shade.into(),
            sphere_mode: surface.material.sphere_mode * u32::from(surface.has_sphere()),
            lambert: surface.has(Material::LAMBERT).into(),
            animated: surface.animated.unwrap_or(0),
            padding: [0; 17],
        }));
        let mut all = Self {
            uniforms: uploads.buffer(device, "materials", BufferUsages::UNIFORM, uniforms),
            groups: Vec::new(),
            images: Vec::new(),
            screens: Vec::new(),
            video: None,
        };
        let mut views = HashMap::new();
        let mut view = |index: u32| {
            let format = wgpu::TextureFormat::Rgba8Unorm;
            let upload = || uploads.image(device, &prepared.textures, index, format);
            views.entry(index).or_insert_with(upload).clone()
        };
        for (index, surface) in prepared.surfaces.iter().enumerate() {
            let material = &surface.material;
            let images = [material.texture, material.sphere, material.toon].map(&mut view);
            all.groups
                .push(all.group(device, layouts, index, images.each_ref()));
            all.screens
                .extend(surface.has(Material::SCREEN).then_some(index));
            all.images.push(images);
        }
        all
    }

    /// With no video, screens have their own textures again.
    pub fn show_on_screens(
        &mut self,
        device: &wgpu::Device,
        layouts: &Layouts,
        video: Option<&TextureView>,
    ) {
        if self.screens.is_empty() || self.video.as_ref() == video {
            return;
        }
        self.video = video.cloned();
        for &index in &self.screens {
            let [own, sphere, toon] = &self.images[index];
            self.groups[index] =
                self.group(device, layouts, index, [video.unwrap_or(own), sphere, toon]);
        }
    }

    fn group(
        &self,
        device: &wgpu::Device,
        layouts: &Layouts,
        index: usize,
        images: [&TextureView; 3],
    ) -> wgpu::BindGroup {
        let size = size_of::<MaterialUniform>() as u64;
        let uniform = BindingResource::Buffer(wgpu::BufferBinding {
            buffer: &self.uniforms,
            offset: index as u64 * size,
            size: wgpu::BufferSize::new(size),
        });
        let images = images.map(BindingResource::TextureView);
        bind::group(
            device,
            &layouts.material,
            [uniform].into_iter().chain(images),
        )
    }
}

impl std::ops::Index<usize> for Materials {
    type Output = wgpu::BindGroup;

    fn index(&self, surface: usize) -> &wgpu::BindGroup {
        &self.groups[surface]
    }
}
