//! A crowd on the GPU, and the buffers that crowds leave behind.

use std::sync::Arc;

use wgpu::BufferUsages;

use super::{Contents, Crowd};
use crate::model::Model;
use crate::placed::Extent;
use crate::upload::Uploads;
use crate::{Gpu, ModelId, RenderError, bind};

/// The smallest are let go beyond this many.
const MOST_SPARES: usize = 8;

pub(crate) struct Resident {
    pub crowd: Arc<Crowd>,
    pub model: ModelId,
    pub uploads: Uploads,
    pub table: wgpu::Buffer,
    pub extras: wgpu::Buffer,
    /// For each batch: its first member, how many it has, and what they may reach.
    pub ranks: Vec<(u32, u32, Extent)>,
}

impl Resident {
    pub fn new(
        gpu: &Gpu,
        spares: &mut Spares,
        (id, model): (ModelId, &Model),
        crowd: Arc<Crowd>,
    ) -> Result<Self, RenderError> {
        let (table, limit) = (&crowd.repertoire.table, gpu.buffer_limit());
        let sizes = [size_of_val(&*table.quads), size_of_val(&*crowd.extras)].map(|it| it as u64);
        let scratch = table.contents.scratch_bytes().max(1);
        let needed = sizes[0].max(sizes[1]).max(scratch);
        if needed > limit {
            return Err(RenderError::ModelTooLarge { needed, limit });
        }
        let [curves, extras] = gpu.try_allocate(|| sizes.map(|size| spares.take(gpu, size)))?;
        let mut uploads = Uploads::default();
        uploads.fill(&curves, table.quads.clone());
        uploads.fill(&extras, crowd.extras.clone());
        Ok(Self {
            ranks: crowd.ranks(model.batch_limits[0].min((limit / scratch) as usize)),
            model: id,
            uploads,
            table: curves,
            extras,
            crowd,
        })
    }

    pub fn contents(&self) -> Contents {
        self.crowd.repertoire.table.contents
    }
}

/// Smallest first.
#[derive(Default)]
pub(crate) struct Spares(Vec<wgpu::Buffer>);

impl Spares {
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

    pub fn keep(&mut self, gone: Resident) {
        self.0.extend([gone.table, gone.extras]);
        self.0.sort_by_key(wgpu::Buffer::size);
        self.0.drain(..self.0.len().saturating_sub(MOST_SPARES));
    }
}
