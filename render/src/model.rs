//! What all the copies of a model share on the GPU.

use std::collections::HashMap;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use troupe_protocol::pack::{Array, Material, MaterialValues};
use wgpu::{BindingResource, BufferUsages};

use crate::batch::Capacity;
use crate::looks::{Look, Looks};
use crate::passes::{LONGEST_DISPATCH, Layouts, LinearCompiler};
use crate::prepared::Prepared;
use crate::upload::Uploads;
use crate::{Gpu, RenderError, bind};

pub(crate) struct Model {
    pub prepared: Arc<Prepared>,
    pub uploads: Uploads,
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    pub offsets: wgpu::Buffer,
    pub joints: wgpu::Buffer,
    pub sdefs: wgpu::Buffer,
    /// One for each surface.
    pub materials: Vec<wgpu::BindGroup>,
    pub looks: Looks,
    /// How many copies fit in one batch, by the finest level among them.
    pub batch_limits: Vec<usize>,
}

/// As long as the coarsest alignment that a device may ask of a uniform's offset.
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

impl Model {
    pub fn new(
        gpu: &Gpu,
        layouts: &Layouts,
        compiler: &LinearCompiler,
        prepared: Arc<Prepared>,
    ) -> Result<Self, RenderError> {
        let limit = gpu.buffer_limit();
        let per_copy = Capacity::bytes_per_copy(&prepared);
        let shared = [
            size_of_val(&*prepared.vertices),
            size_of_val(&*prepared.indices),
            size_of_val(&*prepared.offsets),
            size_of_val(&*prepared.joints),
            size_of_val(&*prepared.sdefs),
            size_of::<Look>() * prepared.surfaces.len(),
        ];
        let needed = shared.iter().fold(per_copy[0], |a, &b| a.max(b as u64));
        if needed > limit {
            return Err(RenderError::ModelTooLarge { needed, limit });
        }
        let fitting = |bytes| u64::from(LONGEST_DISPATCH).min(limit / bytes) as usize;
        let (device, storage) = (&gpu.device, BufferUsages::STORAGE);
        let mut uploads = Uploads::default();
        gpu.try_allocate(|| Self {
            vertices: uploads.buffer(device, "vertices", storage, prepared.vertices.clone()),
            indices: uploads.buffer(device, "indices", storage, prepared.indices.clone()),
            offsets: uploads.buffer(device, "morphs", storage, prepared.offsets.clone()),
            joints: uploads.buffer(device, "joints", storage, prepared.joints.clone()),
            sdefs: uploads.buffer(device, "spherical skins", storage, prepared.sdefs.clone()),
            materials: materials(device, layouts, &prepared, &mut uploads),
            looks: Looks::new(gpu, layouts, compiler, &prepared, &mut uploads),
            batch_limits: per_copy.iter().map(fitting).collect(),
            uploads,
            prepared,
        })
    }

    pub fn is_ready(&self) -> bool {
        self.uploads.is_done() && self.looks.is_ready()
    }
}

fn materials(
    device: &wgpu::Device,
    layouts: &Layouts,
    prepared: &Prepared,
    uploads: &mut Uploads,
) -> Vec<wgpu::BindGroup> {
    let uniforms = Array::from_iter(prepared.surfaces.iter().map(|surface| MaterialUniform {
        values: surface.material.values,
        shade: surface.shade.into(),
        sphere_mode: surface.material.sphere_mode * u32::from(surface.has_sphere()),
        lambert: surface.has(Material::LAMBERT).into(),
        animated: surface.animated.unwrap_or(0),
        padding: [0; 17],
    }));
    let uniforms = uploads.buffer(device, "materials", BufferUsages::UNIFORM, uniforms);
    let mut views = HashMap::new();
    let mut view = |index: u32| {
        let format = wgpu::TextureFormat::Rgba8Unorm;
        let upload = || uploads.image(device, &prepared.textures, index, format);
        views.entry(index).or_insert_with(upload).clone()
    };
    let size = size_of::<MaterialUniform>() as u64;
    Vec::from_iter((0..).zip(&prepared.surfaces).map(|(index, surface)| {
        let material = &surface.material;
        let images = [material.texture, material.sphere, material.toon].map(&mut view);
        let uniform = BindingResource::Buffer(wgpu::BufferBinding {
            buffer: &uniforms,
            offset: index * size,
            size: wgpu::BufferSize::new(size),
        });
        let images = images.iter().map(BindingResource::TextureView);
        bind::group(
            device,
            &layouts.material,
            [uniform].into_iter().chain(images),
        )
    }))
}
