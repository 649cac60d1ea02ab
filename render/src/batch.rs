//! A batch: copies of one model that are skinned, culled and drawn together.

use troupe_protocol::pack::MaterialValues;
use wgpu::BufferUsages;

use crate::model::Model;
use crate::passes::{GROUP, Layouts, SKINNED_BYTES};
use crate::prepared::{Prepared, Record, Surface};
use crate::runs::{Member, Role, Run, Runs};
use crate::scene::Placed;
use crate::{Gpu, bind};

const TRIANGLE_BYTES: u64 = 12;
const PALETTE_BYTES: u64 = 64;
const ARGUMENT_BYTES: u64 = size_of::<wgpu::util::DrawIndexedIndirectArgs>() as u64;

/// What a batch's buffers have room for.
#[derive(Clone, Copy)]
pub(crate) struct Capacity {
    copies: u64,
    groups: u64,
}

impl Capacity {
    /// The most that one copy can take of any buffer.
    pub fn bytes_per_copy(model: &Prepared) -> u64 {
        let groups: u64 = model
            .order
            .iter()
            .map(|step| u64::from(step.groups()))
            .sum();
        (groups * u64::from(GROUP) * TRIANGLE_BYTES)
            .max(model.vertices.len() as u64 * SKINNED_BYTES)
            .max(model.joints.len() as u64 * PALETTE_BYTES)
            .max(u64::from(model.record.len) * 16)
            .max(2 * (model.surfaces.len() * size_of::<Member>()) as u64)
    }
}

pub(crate) struct Batch {
    capacity: Capacity,
    runs: Runs,
    pub copies: u32,
    /// The animate pass writes its records, its palette and its members.
    pub is_crowd: bool,
    pub records: wgpu::Buffer,
    pub palette: wgpu::Buffer,
    run_table: wgpu::Buffer,
    pub members: wgpu::Buffer,
    marks: wgpu::Buffer,
    pub skinned: wgpu::Buffer,
    kept: wgpu::Buffer,
    arguments: wgpu::Buffer,
    pub skin_group: wgpu::BindGroup,
    pub cull_group: wgpu::BindGroup,
    draw_group: wgpu::BindGroup,
}

impl Batch {
    /// Sends up to `model.batch_limit` copies to the GPU, in the buffers of `old` if they fit.
    pub fn stage(
        old: Option<Self>,
        gpu: &Gpu,
        layouts: &Layouts,
        model: &Model,
        copies: &[Placed],
    ) -> Self {
        let runs = Runs::new(&model.prepared, copies);
        let mut batch = Self::fit(old, gpu, layouts, model, runs, copies.len() as u64);
        write_records(&gpu.queue, &batch.records, &model.prepared, copies);
        let members = bytemuck::cast_slice(&batch.runs.members);
        gpu.queue.write_buffer(&batch.members, 0, members);
        batch.is_crowd = false;
        batch
    }

    /// The same for members of a crowd, of which nothing is sent.
    pub fn muster(
        old: Option<Self>,
        gpu: &Gpu,
        layouts: &Layouts,
        model: &Model,
        (at_rest, copies): (&Placed, u32),
    ) -> Self {
        let runs = Runs::of_crowd(&model.prepared, at_rest, copies);
        Self {
            is_crowd: true,
            ..Self::fit(old, gpu, layouts, model, runs, copies.into())
        }
    }

    fn fit(
        old: Option<Self>,
        gpu: &Gpu,
        layouts: &Layouts,
        model: &Model,
        runs: Runs,
        count: u64,
    ) -> Self {
        let groups = u64::from(runs.groups);
        let had = old.as_ref().map(|old| old.capacity);
        let mut batch = old
            .filter(|old| old.capacity.copies >= count && old.capacity.groups >= groups)
            .unwrap_or_else(|| {
                // With room to spare, so that a moving camera seldom causes an allocation.
                let most_groups = gpu.buffer_limit() / (u64::from(GROUP) * TRIANGLE_BYTES);
                let capacity = Capacity {
                    copies: (count + count / 4)
                        .max(had.map_or(0, |had| had.copies))
                        .min(model.batch_limit as u64),
                    groups: (groups + groups / 4)
                        .max(had.map_or(0, |had| had.groups))
                        .min(most_groups),
                };
                Self::new(&gpu.device, layouts, model, capacity)
            });
        let words = bytemuck::cast_slice::<Run, u32>;
        if words(&runs.runs) != words(&batch.runs.runs) {
            let mut table = vec![runs.runs.len() as u32, runs.groups];
            table.extend(words(&runs.runs));
            (gpu.queue).write_buffer(&batch.run_table, 0, bytemuck::cast_slice(&table));
        }
        (batch.runs, batch.copies) = (runs, count as u32);
        batch
    }

    fn new(device: &wgpu::Device, layouts: &Layouts, model: &Model, capacity: Capacity) -> Self {
        let Capacity { copies, groups } = capacity;
        let prepared = &model.prepared;
        let runs = prepared.order.len() as u64;
        let with =
            |label, size, usage| bind::buffer(device, label, size, usage | BufferUsages::STORAGE);
        let plain = |label, size| with(label, size, BufferUsages::empty());

        let readable = |label, size| with(label, size, BufferUsages::COPY_SRC);
        let records = readable("poses", copies * u64::from(prepared.record.len) * 16);
        let palette = readable(
            "palette",
            copies * prepared.joints.len() as u64 * PALETTE_BYTES,
        );
        let vertices = copies * prepared.vertices.len() as u64;
        let usage = BufferUsages::VERTEX | BufferUsages::COPY_SRC;
        let skinned = with("skinned", vertices * SKINNED_BYTES, usage);
        let run_table = plain("runs", (runs + 1) * size_of::<Run>() as u64);
        let of_crowd = 2 * prepared.surfaces.len() as u64 * copies;
        let members = plain(
            "members",
            (runs * copies).min(groups).max(of_crowd) * size_of::<Member>() as u64,
        );
        let marks = plain("marks", mark_bytes(groups));
        let triangles = groups * u64::from(GROUP);
        let kept = with("kept", triangles * TRIANGLE_BYTES, BufferUsages::INDEX);
        let arguments = with("arguments", runs * ARGUMENT_BYTES, BufferUsages::INDIRECT);

        let group = |layout, buffers: &[&wgpu::Buffer]| {
            bind::group(
                device,
                layout,
                buffers.iter().map(|b| b.as_entire_binding()),
            )
        };
        let Model {
            shape,
            vertices,
            indices,
            offsets,
            joints,
            sdefs,
            ..
        } = model;
        Self {
            skin_group: group(
                &layouts.skin,
                &[
                    shape, &records, vertices, offsets, joints, sdefs, &palette, &skinned,
                ],
            ),
            cull_group: group(
                &layouts.cull,
                &[
                    indices, &skinned, &run_table, &members, &marks, &kept, &arguments,
                ],
            ),
            draw_group: group(&layouts.batch, &[shape, &records]),
            capacity,
            runs: Runs::default(),
            copies: 0,
            is_crowd: false,
            records,
            palette,
            run_table,
            members,
            marks,
            skinned,
            kept,
            arguments,
        }
    }

    pub fn groups(&self) -> u32 {
        self.runs.groups
    }

    pub fn run_count(&self) -> u32 {
        self.runs.runs.len() as u32
    }

    pub fn clear_marks(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.clear_buffer(&self.marks, 0, Some(mark_bytes(self.groups().into())));
    }

    /// Draws what culling kept of each run for which a pipeline is picked.
    pub fn draw<'a>(
        &self,
        pass: &mut wgpu::RenderPass,
        model: &Model,
        pick: impl Fn(Role, &Surface) -> Option<&'a wgpu::RenderPipeline>,
    ) {
        let mut bound = false;
        for (run, step) in (0..).zip(&self.runs.steps) {
            let Some(pipeline) = pick(step.role, &model.prepared.surfaces[step.surface]) else {
                continue;
            };
            if !std::mem::replace(&mut bound, true) {
                pass.set_bind_group(1, &self.draw_group, &[]);
                pass.set_vertex_buffer(0, self.skinned.slice(..));
                pass.set_index_buffer(self.kept.slice(..), wgpu::IndexFormat::Uint32);
            }
            let usual = (pipeline, &model.materials[step.surface]);
            let (pipeline, material) = model.looks.of(step.role, step.surface).unwrap_or(usual);
            pass.set_pipeline(pipeline);
            pass.set_bind_group(2, material, &[]);
            pass.draw_indexed_indirect(&self.arguments, run * ARGUMENT_BYTES);
        }
    }
}

/// The size of `Marks` in `cull.wgsl`.
fn mark_bytes(groups: u64) -> u64 {
    8 + 16 * groups
}

/// Lays out each copy as its model's [`Record`] says.
fn write_records(queue: &wgpu::Queue, buffer: &wgpu::Buffer, model: &Prepared, copies: &[Placed]) {
    let Record { from, to, len, .. } = model.record;
    let [from, to, len] = [from, to, len].map(|vec4s| vec4s as usize * 16);
    let size = wgpu::BufferSize::new((len * copies.len()) as u64);
    let Some(mut staging) = size.and_then(|size| queue.write_buffer_with(buffer, 0, size)) else {
        return;
    };
    let mut head: Vec<f32> = Vec::with_capacity(from / 4);
    for (slot, Placed { instance, .. }) in copies.iter().enumerate() {
        head.clear();
        head.extend(&instance.placement.transpose().to_cols_array()[..12]);
        head.extend([instance.blend, 0.0, 0.0, 0.0]);
        let blend = |(from, to): (&f32, &f32)| from + (to - from) * instance.blend;
        let channels = |first: usize| {
            let pairs = instance.from.channels()[first..].iter();
            pairs.zip(&instance.to.channels()[first..]).map(blend)
        };
        for surface in model.surfaces.iter().filter(|s| s.animated.is_some()) {
            let first = surface.material.first_channel as usize;
            head.extend(channels(first).take(MaterialValues::CHANNELS));
        }
        head.extend(channels(0).take(from / 4 - head.len()));
        head.resize(from / 4, 0.0);

        let mut write = |at: usize, bytes: &[u8]| {
            let start = slot * len + at;
            staging
                .slice(start..start + bytes.len())
                .copy_from_slice(bytes);
        };
        write(0, bytemuck::cast_slice(&head));
        write(
            from,
            &bytemuck::cast_slice(instance.from.bones())[..to - from],
        );
        if instance.blend > 0.0 {
            write(to, &bytemuck::cast_slice(instance.to.bones())[..to - from]);
        }
    }
}
