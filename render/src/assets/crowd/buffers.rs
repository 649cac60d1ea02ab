//! A crowd on the GPU, and the buffers that crowds leave behind.

use std::sync::Arc;

use wgpu::BufferUsages;

use super::members::Crowd;
use super::table::TableLayout;
use crate::assets::bounds::Extent;
use crate::assets::model::{GpuModel, ModelId};
use crate::gpu::upload::Uploads;
use crate::gpu::{Gpu, RenderError, bind};

/// Beyond this many pooled buffers, the smallest are freed.
const POOL_SIZE: usize = 8;

/// A crowd that a [`Renderer`](crate::Renderer) holds. It never gives out one twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CrowdId(pub(crate) u64);

pub(crate) struct GpuCrowd {
    pub crowd: Arc<Crowd>,
    pub model: ModelId,
    pub uploads: Uploads,
    pub table: wgpu::Buffer,
    pub members: wgpu::Buffer,
    /// The members that share a batch: the first, their number, and the space that they may fill.
    pub chunks: Vec<(u32, u32, Extent)>,
}

impl GpuCrowd {
    pub fn new(
        gpu: &Gpu,
        buffer_pool: &mut BufferPool,
        (id, model): (ModelId, &GpuModel),
        crowd: Arc<Crowd>,
    ) -> Result<Self, RenderError> {
        let (table, limit) = (&crowd.clips.table, gpu.buffer_limit());
        let sizes = [size_of_val(&*table.quads), size_of_val(&*crowd.members)].map(|it| it as u64);
        let scratch = table.table_layout.scratch_bytes().max(1);
        let needed = sizes[0].max(sizes[1]).max(scratch);
        if needed > limit {
            return Err(RenderError::ModelTooLarge { needed, limit });
        }
        let [curves, members] =
            gpu.try_allocate(|| sizes.map(|size| buffer_pool.take(gpu, size)))?;
        let mut uploads = Uploads::default();
        uploads.fill(&curves, table.quads.clone());
        uploads.fill(&members, crowd.members.clone());
        Ok(Self {
            chunks: crowd.chunks(model.batch_limits[0].min((limit / scratch) as usize)),
            model: id,
            uploads,
            table: curves,
            members,
            crowd,
        })
    }

    pub fn table_layout(&self) -> TableLayout {
        self.crowd.clips.table.table_layout
    }
}

/// The buffers of removed crowds, smallest first, kept for the next crowds.
#[derive(Default)]
pub(crate) struct BufferPool(Vec<wgpu::Buffer>);

impl BufferPool {
    fn take(&mut self, gpu: &Gpu, size: u64) -> wgpu::Buffer {
        match self.0.iter().position(|spare| spare.size() >= size) {
            Some(fitting) => self.0.remove(fitting),
            None => {
                // With room to spare, so that it also serves a crowd that has grown a little.
                let size = (size + size / 4)
                    .next_multiple_of(16)
                    .min(gpu.buffer_limit());
                bind::buffer(&gpu.device, "crowd", size, BufferUsages::STORAGE)
            }
        }
    }

    pub fn keep(&mut self, gone: GpuCrowd) {
        self.0.extend([gone.table, gone.members]);
        self.0.sort_by_key(wgpu::Buffer::size);
        self.0.drain(..self.0.len().saturating_sub(POOL_SIZE));
    }
}
