//! Times spans of the GPU's work, one frame at a time, and reads the times back without waiting.

use std::sync::mpsc::{Receiver, TryRecvError};

use wgpu::BufferUsages;

use super::{Gpu, bind};

/// Each span is known by a `T`.
pub struct Stopwatch<T> {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
    ms_per_tick: f32,
    most_spans: u32,
    spans: Vec<T>,
    mapping: Option<Receiver<bool>>,
}

impl<T> Stopwatch<T> {
    /// `None` on a device without timestamps.
    pub fn new(gpu: &Gpu, most_spans: u32) -> Option<Self> {
        let device = &gpu.device;
        let buffer = |usage| bind::buffer(device, "timestamps", 16 * u64::from(most_spans), usage);
        let has_timestamps = device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        has_timestamps.then(|| Self {
            queries: device.create_query_set(&wgpu::QuerySetDescriptor {
                label: Some("spans"),
                ty: wgpu::QueryType::Timestamp,
                count: 2 * most_spans,
            }),
            resolved: buffer(BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            readable: buffer(BufferUsages::MAP_READ),
            ms_per_tick: gpu.queue.get_timestamp_period() * 1e-6,
            most_spans,
            spans: Vec::new(),
            mapping: None,
        })
    }

    /// Whether the last frame's times have been taken, so that another frame can be timed.
    pub fn is_idle(&self) -> bool {
        self.mapping.is_none()
    }

    /// Returns the set and the first of the span's two queries, unless there are too many spans.
    pub fn add(&mut self, span: T) -> Option<(&wgpu::QuerySet, u32)> {
        let index = Some(self.spans.len() as u32).filter(|&it| it < self.most_spans)?;
        self.spans.push(span);
        Some((&self.queries, 2 * index))
    }

    pub fn end(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let queries = 0..2 * self.spans.len() as u32;
        encoder.resolve_query_set(&self.queries, queries, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, None);
        self.mapping = Some(bind::map_on_submit(encoder, &self.readable));
    }

    /// The milliseconds of each span, once they have arrived. The list is empty if they were lost.
    pub fn take(&mut self) -> Option<Vec<(T, f32)>> {
        let answer = self.mapping.as_ref()?.try_recv();
        if answer == Err(TryRecvError::Empty) {
            return None;
        }
        self.mapping = None;
        let mut stamps = Vec::<[u64; 2]>::new();
        if answer == Ok(true) {
            if let Ok(bytes) = self.readable.get_mapped_range(..) {
                stamps = bytemuck::pod_collect_to_vec(&bytes);
            }
            self.readable.unmap();
        }
        let times = stamps
            .into_iter()
            .map(|it| ticks(it) as f32 * self.ms_per_tick);
        Some(self.spans.drain(..).zip(times).collect())
    }
}

/// Metal gives 0 for a timestamp that it did not take, and all ones for one that failed.
fn ticks(stamps: [u64; 2]) -> u64 {
    match stamps {
        [0, _] | [_, u64::MAX] => 0,
        [start, end] => end.saturating_sub(start),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_that_lacks_a_timestamp_takes_no_time() {
        let spans = [[5, 8], [0, 8], [5, 0], [5, u64::MAX], [u64::MAX, 8]];
        assert_eq!(spans.map(ticks), [3, 0, 0, 0, 0]);
    }
}
