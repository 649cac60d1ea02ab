//! Reads a frame's laps and tallies back without waiting, and turns them into a cost for each instance.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::{Duration, Instant};

use glam::Mat4;
use wgpu::{BufferUsages, Features};

use super::speed::Speed;
use crate::assets::complexity::Complexity;
use crate::draw_list::batch::Member;
use crate::draw_list::fill::{Fill, Tally};
use crate::draw_list::list::Batches;
use crate::gpu::{Gpu, bind};
use crate::passes::laps::{Laps, MOST_LAPS, QUERIES};

const LAP_BYTES: u64 = 8 * QUERIES as u64;

/// What one instance or crowd cost in one picture.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// An estimate, on a GPU that cannot time the parts of a pass.
    pub gpu_ms: f32,
    /// Its share of recording and submitting the frame.
    pub cpu_ms: f32,
    pub fill: Fill,
}

#[derive(Debug, Default)]
pub struct Measurement {
    /// The GPU's time for the whole picture.
    pub gpu_ms: f32,
    /// For the frame's instances, and then its crowds. What no view saw has `None`.
    pub costs: Vec<Option<Cost>>,
}

/// What is kept of a batch until its frame has been read back.
struct BatchRecord {
    members: Vec<Member>,
    copies: usize,
    complexity: Complexity,
    fill_limit: f32,
    draw_calls: usize,
}

/// The buffers of one measurement. They are used again.
struct Probe {
    queries: Option<wgpu::QuerySet>,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
}

struct Pending {
    probe: Probe,
    mapped: Receiver<bool>,
    cpu_time: Receiver<Duration>,
    laps: Laps,
    batches: Vec<BatchRecord>,
    view: (Mat4, Fill),
    sources: usize,
}

pub(crate) struct Meter {
    speed: Speed,
    ms_per_tick: f32,
    recording: Option<(Probe, Instant)>,
    pending: VecDeque<Pending>,
    spare: Vec<Probe>,
}

impl Probe {
    fn new(device: &wgpu::Device) -> Self {
        let needed =
            Features::TIMESTAMP_QUERY_INSIDE_PASSES | Features::TIMESTAMP_QUERY_INSIDE_ENCODERS;
        let usage = BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC;
        Self {
            queries: device.features().contains(needed).then(|| {
                device.create_query_set(&wgpu::QuerySetDescriptor {
                    label: Some("laps"),
                    ty: wgpu::QueryType::Timestamp,
                    count: QUERIES,
                })
            }),
            resolved: bind::buffer(device, "laps", LAP_BYTES, usage),
            readable: bind::buffer(device, "costs", 2 * LAP_BYTES, BufferUsages::MAP_READ),
        }
    }
}

impl Meter {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            speed: Speed::of(gpu),
            ms_per_tick: gpu.queue.get_timestamp_period() * 1e-6,
            recording: None,
            pending: VecDeque::new(),
            spare: Vec::new(),
        }
    }

    /// Measures the frame that is about to be recorded.
    pub fn begin(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) -> Laps {
        let probe = self.spare.pop().unwrap_or_else(|| Probe::new(&gpu.device));
        let laps = Laps::start(gpu, probe.queries.clone(), encoder);
        self.recording = Some((probe, Instant::now()));
        laps
    }

    /// Submits the frame. `view` is the camera's matrix, and a fill that has only its sizes.
    pub fn submit(
        &mut self,
        gpu: &Gpu,
        (mut encoder, mut laps): (wgpu::CommandEncoder, Laps),
        (batches, sources): (&Batches, usize),
        view: (Mat4, Fill),
    ) {
        let Some((mut probe, began)) = self.recording.take() else {
            return gpu.submit(encoder);
        };
        let tallies: u64 = batches.iter().map(|(_, batch)| batch.tally_bytes()).sum();
        if probe.readable.size() < LAP_BYTES + tallies {
            let size = LAP_BYTES + 2 * tallies;
            probe.readable = bind::buffer(&gpu.device, "costs", size, BufferUsages::MAP_READ);
        }
        laps.finish(&mut encoder);
        if let Some(queries) = &probe.queries {
            let count = (laps.stride * laps.owners.len()) as u32;
            encoder.resolve_query_set(queries, 0..count, &probe.resolved, 0);
            let bytes = 8 * u64::from(count);
            encoder.copy_buffer_to_buffer(&probe.resolved, 0, &probe.readable, 0, bytes);
        }
        let mut at = LAP_BYTES;
        let batches = Vec::from_iter(batches.iter().map(|(model, batch)| {
            batch.copy_tallies(&mut encoder, &probe.readable, at);
            at += batch.tally_bytes();
            let fill_limit = batch.fill_limit.unwrap_or(f32::INFINITY);
            BatchRecord {
                members: batch.members.clone(),
                copies: batch.copies as usize,
                complexity: model.prepared.complexity,
                fill_limit,
                draw_calls: batch.draw_calls() * usize::from(fill_limit > 0.0),
            }
        }));
        let mapped = bind::map_on_submit(&encoder, &probe.readable);
        let ((timed, cpu_time), recording) = (mpsc::channel(), began.elapsed());
        gpu.after_submitted(move |queue| {
            let began = Instant::now();
            let commands = encoder.finish();
            let _ = timed.send(recording + began.elapsed());
            queue.submit([commands]);
        });
        self.pending.push_back(Pending {
            probe,
            mapped,
            cpu_time,
            laps,
            batches,
            view,
            sources,
        });
    }

    /// The oldest measurement, once it has arrived. `pass_ms` stands in where there are no laps.
    pub fn take(&mut self, pass_ms: Option<f32>) -> Option<Measurement> {
        let is_mapped = match self.pending.front()?.mapped.try_recv() {
            Err(TryRecvError::Empty) => return None,
            answer => answer == Ok(true),
        };
        let pending = self.pending.pop_front()?;
        let readable = &pending.probe.readable;
        let bytes = is_mapped.then(|| readable.get_mapped_range(..).ok());
        let Some(bytes) = bytes.flatten() else {
            return Some(Measurement::default());
        };
        let measurement = self.read(&pending, &bytes, pass_ms);
        drop(bytes);
        readable.unmap();
        self.spare.push(pending.probe);
        Some(measurement)
    }

    fn read(&self, pending: &Pending, bytes: &[u8], pass_ms: Option<f32>) -> Measurement {
        let (laps, tallies) = bytes.split_at(LAP_BYTES as usize);
        let mut tallies = tallies.as_chunks::<{ size_of::<Tally>() }>().0.iter();
        let (matrix, empty) = pending.view;
        let estimates = Vec::from_iter(pending.batches.iter().map(|batch| {
            let members = batch.members.iter().zip(&mut tallies);
            Vec::from_iter(members.map(|(member, &tally)| {
                let (mut fill, tally) = (empty, bytemuck::cast(tally));
                fill.add(tally);
                (self.estimate(batch, member, &fill), tally)
            }))
        }));
        let of_batch = |members: &Vec<(f32, Tally)>| members.iter().map(|it| it.0).sum::<f32>();
        let estimated = Vec::from_iter(estimates.iter().map(of_batch));
        let (gpu_ms, batch_ms) = self.times(&pending.laps, laps).unwrap_or_else(|| {
            let all: f32 = estimated.iter().sum();
            let scale = pass_ms.map_or(1.0, |ms| ms / all.max(f32::MIN_POSITIVE));
            let scaled = estimated.iter().map(|ms| ms * scale);
            (pass_ms.unwrap_or(all), scaled.collect())
        });

        let cpu_ms = 1e3
            * pending
                .cpu_time
                .try_recv()
                .unwrap_or_default()
                .as_secs_f32();
        let draw_calls: usize = pending.batches.iter().map(|it| it.draw_calls).sum();
        let mut costs = vec![None; pending.sources];
        for (index, batch) in pending.batches.iter().enumerate() {
            let own_cpu_ms = cpu_ms * batch.draw_calls as f32 / draw_calls.max(1) as f32;
            for (member, &(estimate, tally)) in batch.members.iter().zip(&estimates[index]) {
                let cost: &mut Cost = costs[member.source].get_or_insert(Cost {
                    fill: empty,
                    ..Cost::default()
                });
                let share = estimate / estimated[index].max(f32::MIN_POSITIVE);
                cost.gpu_ms += share * batch_ms.get(index).unwrap_or(&0.0);
                cost.cpu_ms += share * own_cpu_ms;
                cost.fill.add(tally);
                cost.fill.coverage += member.bounds.coverage(&matrix);
            }
        }
        Measurement { gpu_ms, costs }
    }

    /// The copies of a batch are drawn together, so its time is shared out by this.
    fn estimate(&self, batch: &BatchRecord, member: &Member, fill: &Fill) -> f32 {
        let detail = member.vertices as f32 / batch.complexity.vertices.max(1) as f32;
        let mesh_ms = self.speed.mesh_ms(&batch.complexity, batch.copies);
        detail * mesh_ms / batch.members.len() as f32
            + self.speed.ms_per_pixel() * fill.shaded_pixels(batch.fill_limit)
    }

    /// The milliseconds of the frame and of each batch. `None` if there were no laps, or too many.
    fn times(&self, laps: &Laps, bytes: &[u8]) -> Option<(f32, Vec<f32>)> {
        let Laps { owners, stride, .. } = laps;
        if !(1..MOST_LAPS).contains(&owners.len()) {
            return None;
        }
        let ticks: Vec<u64> = bytemuck::pod_collect_to_vec(&bytes[..8 * stride * owners.len()]);
        let (mut latest, mut all, mut batches) = (ticks[0], 0.0, Vec::new());
        for (&owner, tick) in owners.iter().zip(ticks.into_iter().step_by(*stride)) {
            let ms = tick.saturating_sub(latest) as f32 * self.ms_per_tick;
            (latest, all) = (latest.max(tick), all + ms);
            if let Some(batch) = owner {
                batches.resize(batches.len().max(batch + 1), 0.0);
                batches[batch] += ms;
            }
        }
        Some((all, batches))
    }
}
