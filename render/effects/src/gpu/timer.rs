//! Times runs of passes on the GPU, one picture at a time, and reads the times back without waiting.

use std::collections::HashMap;
use std::sync::mpsc::{Receiver, TryRecvError};

use troupe_render::{Gpu, bind};
use wgpu::BufferUsages;

pub(crate) struct Timer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
    milliseconds_per_tick: f32,
    /// Who pays for each run that has been timed, and the least that it costs.
    runs: Vec<(u64, f32)>,
    mapping: Option<Receiver<bool>>,
}

impl Timer {
    const MOST_RUNS: u32 = wgpu::QUERY_SET_MAX_QUERIES / 2;

    /// `None` on a device without timestamps.
    pub fn new(gpu: &Gpu) -> Option<Self> {
        let buffer = |usage| {
            bind::buffer(
                &gpu.device,
                "timestamps",
                16 * u64::from(Self::MOST_RUNS),
                usage,
            )
        };
        (gpu.device
            .features()
            .contains(wgpu::Features::TIMESTAMP_QUERY))
        .then(|| Self {
            queries: gpu.device.create_query_set(&wgpu::QuerySetDescriptor {
                label: Some("effects"),
                ty: wgpu::QueryType::Timestamp,
                count: 2 * Self::MOST_RUNS,
            }),
            resolved: buffer(BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            readable: buffer(BufferUsages::MAP_READ),
            milliseconds_per_tick: gpu.queue.get_timestamp_period() * 1e-6,
            runs: Vec::new(),
            mapping: None,
        })
    }

    pub fn is_idle(&self) -> bool {
        self.mapping.is_none()
    }

    /// The set, and the first of the two queries of a run.
    pub fn add_run(&mut self, payer: u64, least_ms: f32) -> Option<(wgpu::QuerySet, u32)> {
        let index = Some(self.runs.len() as u32).filter(|&it| it < Self::MOST_RUNS)?;
        self.runs.push((payer, least_ms));
        Some((self.queries.clone(), 2 * index))
    }

    pub fn end(&mut self, encoder: &mut wgpu::CommandEncoder) {
        encoder.resolve_query_set(
            &self.queries,
            0..2 * self.runs.len() as u32,
            &self.resolved,
            0,
        );
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, None);
        self.mapping = Some(bind::map_on_submit(encoder, &self.readable));
    }

    /// The milliseconds of each payer, once they have arrived.
    pub fn take(&mut self) -> Option<HashMap<u64, f32>> {
        let answer = self.mapping.as_ref()?.try_recv();
        if answer == Err(TryRecvError::Empty) {
            return None;
        }
        let (runs, mut costs) = (std::mem::take(&mut self.runs), HashMap::new());
        self.mapping = None;
        if answer == Ok(true) {
            let bytes = self.readable.get_mapped_range(..).ok();
            let ticks: Vec<[u64; 2]> =
                bytes.map_or(Vec::new(), |it| bytemuck::pod_collect_to_vec(&it));
            for ((payer, least_ms), [start, end]) in runs.into_iter().zip(ticks) {
                let ms = end.saturating_sub(start) as f32 * self.milliseconds_per_tick;
                *costs.entry(payer).or_default() += ms.max(least_ms);
            }
            self.readable.unmap();
        }
        Some(costs)
    }
}
