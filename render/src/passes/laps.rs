//! Timestamps between the batches of every pass, which tell what each batch costs.

use crate::draw_list::batch::Batch;
use crate::gpu::Gpu;

pub(crate) const QUERIES: u32 = wgpu::QUERY_SET_MAX_QUERIES;
/// The last lap is kept for the end of the frame.
pub(crate) const MOST_LAPS: usize = QUERIES as usize / 2;

/// It does nothing in a frame that is not measured.
#[derive(Default)]
pub(crate) struct Laps {
    queries: Option<wgpu::QuerySet>,
    /// How many timestamps a lap writes, of which the first counts. Mesa's software driver takes one
    /// only along with the work that follows it, unless another cuts that off.
    pub stride: usize,
    /// The batch that each timestamp ends the work of. `None` is for work that all share.
    pub owners: Vec<Option<usize>>,
}

pub(crate) trait Stamp {
    fn stamp(&mut self, queries: &wgpu::QuerySet, index: u32);
}

macro_rules! stamp {
    ($($recorder:ty),+) => {$(
        impl Stamp for $recorder {
            fn stamp(&mut self, queries: &wgpu::QuerySet, index: u32) {
                self.write_timestamp(queries, index);
            }
        }
    )+};
}
stamp!(
    wgpu::CommandEncoder,
    wgpu::ComputePass<'_>,
    wgpu::RenderPass<'_>
);

impl Laps {
    pub fn start(
        gpu: &Gpu,
        queries: Option<wgpu::QuerySet>,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Self {
        let (stride, owners) = (1 + usize::from(gpu.is_software()), Vec::new());
        let mut laps = Self {
            queries,
            stride,
            owners,
        };
        laps.shared(encoder);
        laps
    }

    /// What was recorded since the last lap was for this batch.
    pub fn charge(&mut self, recorder: &mut impl Stamp, batch: &Batch) {
        self.lap(recorder, batch.payer, MOST_LAPS - 1);
    }

    /// What was recorded since the last lap was for no batch.
    pub fn shared(&mut self, recorder: &mut impl Stamp) {
        self.lap(recorder, None, MOST_LAPS - 1);
    }

    pub fn finish(&mut self, encoder: &mut wgpu::CommandEncoder) {
        self.lap(encoder, None, MOST_LAPS);
    }

    fn lap(&mut self, recorder: &mut impl Stamp, owner: Option<usize>, most: usize) {
        let index = self.owners.len();
        if let Some(queries) = self.queries.as_ref().filter(|_| index < most) {
            for query in self.stride * index..self.stride * (index + 1) {
                recorder.stamp(queries, query as u32);
            }
            self.owners.push(owner);
        }
    }
}
