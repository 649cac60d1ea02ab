//! Times the passes of a frame on the GPU.

use super::laps::Laps;
use crate::gpu::Gpu;
use crate::gpu::stopwatch::Stopwatch;

/// Enough for every lamp to be a point light with shadows.
const MAX_PASSES: u32 = 128;

/// Timing costs the frame thread a little, so only one frame in this many is timed.
const INTERVAL: u32 = 4;

/// The default one times nothing.
#[derive(Default)]
pub(crate) struct Timer {
    stopwatch: Option<Stopwatch<&'static str>>,
    /// Frames to go before one is timed.
    wait: u32,
    pub latest: Option<Vec<(&'static str, f32)>>,
    /// The laps of the frame that is being recorded.
    pub laps: Laps,
    /// While it is set, passes are timed together under this name.
    pub group: Option<&'static str>,
}

impl Timer {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            stopwatch: Stopwatch::new(gpu, MAX_PASSES),
            ..Self::default()
        }
    }

    /// Takes the times of an earlier frame, if they have arrived.
    pub fn begin_frame(&mut self) {
        let Some(stopwatch) = &mut self.stopwatch else {
            return;
        };
        let mut times: Vec<(&str, f32)> = Vec::new();
        for (name, time) in stopwatch.take().into_iter().flatten() {
            match times.iter_mut().find(|(known, _)| *known == name) {
                Some((_, total)) => *total += time,
                None => times.push((name, time)),
            }
        }
        if !times.is_empty() {
            self.latest = Some(times);
        }
        self.wait = self.wait.saturating_sub(stopwatch.is_idle().into());
    }

    /// The set and the first of two queries for a pass.
    fn next(&mut self, name: &'static str) -> Option<(&wgpu::QuerySet, u32)> {
        let stopwatch = self.stopwatch.as_mut().filter(|_| self.wait == 0)?;
        stopwatch.add(self.group.unwrap_or(name))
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
        if let (Some(stopwatch), 0) = (&mut self.stopwatch, self.wait) {
            stopwatch.end(encoder);
            self.wait = INTERVAL;
        }
    }
}
