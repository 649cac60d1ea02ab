//! What all the copies of a model share on the GPU.

use std::collections::HashMap;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use troupe_protocol::pack::{Array, Material, MaterialValues};
use wgpu::{BindingResource, BufferUsages};

use super::linear_materials::{Compile, LinearMaterials, LinearUniform};
use super::prepared::PreparedModel;
use crate::gpu::layouts::{
    GROUP_BYTES, LONGEST_DISPATCH, Layouts, PALETTE_BYTES, RUN_ENTRY_BYTES, SKINNED_BYTES,
};
use crate::gpu::upload::{Uploads, yield_after};
use crate::gpu::{Gpu, RenderError, bind};

/// The GPU memory that a model beyond the ordinary must leave free.
const HEADROOM: u64 = 256 << 20;

/// A model that a [`Renderer`](crate::Renderer) holds. It never gives out one twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModelId(pub(crate) u64);

pub(crate) struct GpuModel {
    pub prepared: Arc<PreparedModel>,
    pub uploads: Uploads,
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    pub offsets: wgpu::Buffer,
    pub joints: wgpu::Buffer,
    pub sdefs: wgpu::Buffer,
    /// MMD's material, as a bind group for each surface.
    pub materials: Vec<wgpu::BindGroup>,
    pub linear_materials: LinearMaterials,
    /// How many copies fit in one batch, by the finest level among them.
    pub batch_limits: Vec<usize>,
}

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

impl GpuModel {
    pub fn new(
        gpu: &Gpu,
        layouts: &Layouts,
        compile: impl Compile,
        prepared: Arc<PreparedModel>,
    ) -> Result<Self, RenderError> {
        let limit = gpu.buffer_limit();
        let per_copy = bytes_per_copy(&prepared);
        let shared = [
            size_of_val(&*prepared.vertices),
            size_of_val(&*prepared.indices),
            size_of_val(&*prepared.offsets),
            size_of_val(&*prepared.joints),
            size_of_val(&*prepared.sdefs),
            size_of::<LinearUniform>() * prepared.surfaces.len(),
        ];
        let needed = shared.iter().fold(per_copy[0], |a, &b| a.max(b as u64));
        if needed > limit {
            return Err(RenderError::ModelTooLarge { needed, limit });
        }
        let fitting = |bytes| u64::from(LONGEST_DISPATCH).min(limit / bytes) as usize;
        let (device, storage) = (&gpu.device, BufferUsages::STORAGE);
        let mut uploads = Uploads::default();
        // A device that runs out of memory in the middle of a frame is lost, so room must be left.
        let headroom = prepared.draft.as_ref().map(|_| HEADROOM.min(limit));
        let _reserved = headroom
            .map(|size| gpu.try_allocate(|| bind::buffer(device, "headroom", size, storage)))
            .transpose()?;
        yield_after(headroom.unwrap_or(0));
        gpu.try_allocate(|| Self {
            vertices: uploads.buffer(device, "vertices", storage, prepared.vertices.clone()),
            indices: uploads.buffer(device, "indices", storage, prepared.indices.clone()),
            offsets: uploads.buffer(device, "morphs", storage, prepared.offsets.clone()),
            joints: uploads.buffer(device, "joints", storage, prepared.joints.clone()),
            sdefs: uploads.buffer(device, "spherical skins", storage, prepared.sdefs.clone()),
            materials: materials(device, layouts, &prepared, &mut uploads),
            linear_materials: LinearMaterials::new(gpu, layouts, compile, &prepared, &mut uploads),
            batch_limits: per_copy.iter().map(fitting).collect(),
            uploads,
            prepared,
        })
    }

    pub fn is_ready(&self) -> bool {
        self.uploads.is_done() && self.linear_materials.is_ready()
    }
}

/// The most that one copy can take of any buffer, at each level or a coarser one.
fn bytes_per_copy(model: &PreparedModel) -> Vec<u64> {
    let mut most = (model.joints.len() as u64 * PALETTE_BYTES)
        .max(u64::from(model.record.len) * 16)
        .max(model.order.len().max(2 * model.surfaces.len()) as u64 * RUN_ENTRY_BYTES);
    let mut bytes = vec![0; model.levels.count()];
    for (level, bytes) in bytes.iter_mut().enumerate().rev() {
        let groups = model.order.iter().map(|step| u64::from(step.groups(level)));
        most = most
            .max(groups.sum::<u64>() * GROUP_BYTES)
            .max(u64::from(model.levels.vertices(level)) * SKINNED_BYTES);
        *bytes = most;
    }
    bytes
}

fn materials(
    device: &wgpu::Device,
    layouts: &Layouts,
    prepared: &PreparedModel,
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
