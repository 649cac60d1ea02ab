//! What all the copies of a model share on the GPU.

use std::sync::Arc;

use wgpu::BufferUsages;

use super::linear_materials::{Compile, LinearMaterials, LinearUniform};
use super::materials::Materials;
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
    pub materials: Materials,
    pub linear_materials: LinearMaterials,
    /// How many copies fit in one batch, by the finest level among them.
    pub batch_limits: Vec<usize>,
}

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
            indices: uploads.buffer(
                device,
                "indices",
                storage | BufferUsages::INDEX,
                prepared.indices.clone(),
            ),
            offsets: uploads.buffer(device, "morphs", storage, prepared.offsets.clone()),
            joints: uploads.buffer(device, "joints", storage, prepared.joints.clone()),
            sdefs: uploads.buffer(device, "spherical skins", storage, prepared.sdefs.clone()),
            materials: Materials::new(device, layouts, &prepared, &mut uploads),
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
