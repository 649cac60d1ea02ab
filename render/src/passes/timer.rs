//! Times passes on the GPU, and reads the times back without waiting.

use std::sync::mpsc::{Receiver, TryRecvError};

use wgpu::BufferUsages;

use super::laps::Laps;
use crate::gpu::{Gpu, bind};

/// Enough for every lamp to be a point light with shadows.
const MAX_PASSES: u32 = 128;

/// Timing costs the frame thread a little, so only one frame in this many is timed.
const INTERVAL: u32 = 4;

pub(crate) struct Timer {
    /// `None` on a device without timestamps.
    queries: Option<wgpu::QuerySet>,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
    milliseconds_per_tick: f32,
    /// Frames to go before one is timed.
    wait: u32,
    /// The passes of the frame last timed.
    names: Vec<&'static str>,
    mapping: Option<Receiver<bool>>,
    pub latest: Option<Vec<(&'static str, f32)>>,
    /// Those of the frame that is being recorded.
    pub laps: Laps,
    /// While it is set, passes are timed together under this name.
    pub group: Option<&'static str>,
}

impl Timer {
    pub fn new(gpu: &Gpu) -> Self {
        let device = &gpu.device;
        let supported = device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        let buffer = |usage| bind::buffer(device, "timestamps", 16 * u64::from(MAX_PASSES), usage);
        Self {
            queries: supported.then(|| {
                device.create_query_set(&wgpu::QuerySetDescriptor {
                    label: Some("passes"),
                    ty: wgpu::QueryType::Timestamp,
                    count: 2 * MAX_PASSES,
                })
            }),
            resolved: buffer(BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            readable: buffer(BufferUsages::MAP_READ),
            milliseconds_per_tick: gpu.queue.get_timestamp_period() * 1e-6,
            wait: 1,
            names: Vec::new(),
            mapping: None,
            latest: None,
            laps: Laps::default(),
            group: None,
        }
    }

    /// Takes the times of an earlier frame, if they have arrived.
    pub fn begin_frame(&mut self) {
        match self.mapping.as_ref().map(Receiver::try_recv) {
            Some(Err(TryRecvError::Empty)) => return,
            Some(Ok(true)) => self.read(),
            _ => {}
        }
        self.mapping = None;
        self.names.clear();
        self.wait = self.wait.saturating_sub(1);
    }

    fn read(&mut self) {
        if let Ok(bytes) = self.readable.get_mapped_range(..) {
            let mut times: Vec<(&str, f32)> = Vec::new();
            let ticks: Vec<[u64; 2]> = bytemuck::pod_collect_to_vec(&bytes);
            for (&name, [start, end]) in self.names.iter().zip(ticks) {
                let time = end.saturating_sub(start) as f32 * self.milliseconds_per_tick;
                match times.iter_mut().find(|(known, _)| *known == name) {
                    Some((_, total)) => *total += time,
                    None => times.push((name, time)),
                }
            }
            self.latest = Some(times);
        }
        self.readable.unmap();
    }

    /// The set and the first of two queries for a pass.
    fn next(&mut self, name: &'static str) -> Option<(&wgpu::QuerySet, u32)> {
        let queries = self.queries.as_ref().filter(|_| self.wait == 0)?;
        self.names.push(self.group.unwrap_or(name));
        Some((queries, 2 * (self.names.len() as u32 - 1)))
    }

    pub fn compute_pass<'a>(
        &mut self,
        encoder: &'a mut wgpu::CommandEncoder,
        name: &'static str,
    ) -> wgpu::ComputePass<'a> {
        let writes = |(query_set, first)| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        };
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some(name),
            timestamp_writes: self.next(name).map(writes),
        });
        self.laps.shared(&mut pass);
        pass
    }

    pub fn render_writes(
        &mut self,
        name: &'static str,
    ) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        let (query_set, first) = self.next(name)?;
        Some(wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        })
    }

    pub fn end_frame(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let (Some(queries), 0) = (&self.queries, self.wait) else {
            return;
        };
        encoder.resolve_query_set(queries, 0..2 * self.names.len() as u32, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, None);
        self.wait = INTERVAL;
        self.mapping = Some(bind::map_on_submit(encoder, &self.readable));
    }
}
