//! A batch: copies of one model that are skinned, culled and drawn together.

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use crate::model::Model;
use crate::passes::{GROUP, Layouts, SKINNED_BYTES};
use crate::placed::Placed;
use crate::records::{self, Record};
use crate::runs::{Member, Run, Runs};
use crate::steps::Role;
use crate::surface::Surface;
use crate::{Gpu, Prepared, bind};

/// Of the indices of a group of triangles.
const GROUP_BYTES: u64 = 12 * GROUP as u64;
const PALETTE_BYTES: u64 = 64;
const ARGUMENT_BYTES: u64 = size_of::<wgpu::util::DrawIndexedIndirectArgs>() as u64;

/// What a batch's buffers have room for.
#[derive(Clone, Copy, Default)]
pub(crate) struct Capacity {
    copies: u64,
    vertices: u64,
    groups: u64,
}

impl Capacity {
    /// The most that one copy can take of any buffer, at each level or a coarser one.
    pub fn bytes_per_copy(model: &Prepared) -> Vec<u64> {
        let mut most = (model.joints.len() as u64 * PALETTE_BYTES)
            .max(u64::from(model.record.len) * 16)
            .max((model.order.len().max(2 * model.surfaces.len()) * size_of::<Member>()) as u64);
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

    fn holds(self, needed: Self) -> bool {
        self.copies >= needed.copies
            && self.vertices >= needed.vertices
            && self.groups >= needed.groups
    }

    /// Growing can make a frame late, so it leaves room for more copies, and for the next finer level.
    fn grown_to(self, needed: Self, gpu: &Gpu, model: &Model) -> Self {
        let most_copies = model.batch_limits.iter().max().map_or(0, |&it| it as u64);
        let copies = needed.copies + needed.copies / 4;
        let finer = model
            .prepared
            .levels
            .more_vertices_than(needed.vertices / needed.copies);
        Self {
            copies: copies.max(self.copies).min(most_copies),
            vertices: (copies * finer)
                .max(self.vertices)
                .min(gpu.buffer_limit() / SKINNED_BYTES),
            groups: (needed.groups + needed.groups / 2)
                .max(self.groups)
                .min(gpu.buffer_limit() / GROUP_BYTES),
        }
    }
}

/// `Shape` in `batch.wgsl`.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Shape {
    record: Record,
    vertices: u32,
    joints: u32,
}

impl Shape {
    fn new(model: &Prepared, level: usize) -> Self {
        Self {
            record: model.record,
            vertices: model.levels.vertices(level),
            joints: model.joints.len() as u32,
        }
    }
}

pub(crate) struct Batch {
    capacity: Capacity,
    shape: Shape,
    shape_uniform: wgpu::Buffer,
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
    /// Sends the copies to the GPU, in the buffers of `old` if they fit. They must be sorted by
    /// level, and within the model's limit for a batch.
    pub fn stage(
        old: Option<Self>,
        gpu: &Gpu,
        layouts: &Layouts,
        model: &Model,
        copies: &[Placed],
    ) -> Self {
        let finest = copies.iter().map(|copy| copy.level).min().unwrap_or(0);
        let mut shape = Shape::new(&model.prepared, finest);
        if !copies.iter().any(records::blends_on_gpu) {
            shape.record.len = shape.record.to;
        }
        let runs = Runs::new(&model.prepared, copies, shape.vertices);
        let mut batch = Self::fit(old, gpu, layouts, model, (shape, runs), copies.len() as u64);
        records::send(
            &gpu.queue,
            &batch.records,
            (shape.record, shape.vertices),
            copies,
        );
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
        let shape = Shape::new(&model.prepared, at_rest.level);
        let runs = Runs::of_crowd(&model.prepared, at_rest, copies);
        Self {
            is_crowd: true,
            ..Self::fit(old, gpu, layouts, model, (shape, runs), copies.into())
        }
    }

    fn fit(
        old: Option<Self>,
        gpu: &Gpu,
        layouts: &Layouts,
        model: &Model,
        (shape, runs): (Shape, Runs),
        count: u64,
    ) -> Self {
        let needed = Capacity {
            copies: count,
            vertices: count * u64::from(shape.vertices),
            groups: runs.groups.into(),
        };
        let had = old.as_ref().map(|old| old.capacity).unwrap_or_default();
        let mut batch = (old.filter(|_| had.holds(needed))).unwrap_or_else(|| {
            Self::new(
                &gpu.device,
                layouts,
                model,
                had.grown_to(needed, gpu, model),
            )
        });
        if std::mem::replace(&mut batch.shape, shape) != shape {
            (gpu.queue).write_buffer(&batch.shape_uniform, 0, bytemuck::bytes_of(&shape));
        }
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
        let Capacity {
            copies,
            vertices,
            groups,
        } = capacity;
        let prepared = &model.prepared;
        let steps = prepared.order.len() as u64;
        let runs = steps * copies.min(prepared.levels.count() as u64);
        let with =
            |label, size, usage| bind::buffer(device, label, size, usage | BufferUsages::STORAGE);
        let plain = |label, size| with(label, size, BufferUsages::empty());

        let readable = |label, size| with(label, size, BufferUsages::COPY_SRC);
        let records = readable("poses", copies * u64::from(prepared.record.len) * 16);
        let palette = readable(
            "palette",
            copies * prepared.joints.len() as u64 * PALETTE_BYTES,
        );
        let usage = BufferUsages::VERTEX | BufferUsages::COPY_SRC;
        let skinned = with("skinned", vertices * SKINNED_BYTES, usage);
        let run_table = plain("runs", (runs + 1) * size_of::<Run>() as u64);
        let of_crowd = 2 * prepared.surfaces.len() as u64 * copies;
        let members = plain(
            "members",
            (steps * copies).min(groups).max(of_crowd) * size_of::<Member>() as u64,
        );
        let marks = plain("marks", mark_bytes(groups));
        let kept = with("kept", groups * GROUP_BYTES, BufferUsages::INDEX);
        let arguments = with("arguments", runs * ARGUMENT_BYTES, BufferUsages::INDIRECT);

        let group = |layout, buffers: &[&wgpu::Buffer]| {
            bind::group(
                device,
                layout,
                buffers.iter().map(|b| b.as_entire_binding()),
            )
        };
        let shape = bind::buffer(
            device,
            "shape",
            size_of::<Shape>() as u64,
            BufferUsages::UNIFORM,
        );
        let Model {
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
                    &shape, &records, vertices, offsets, joints, sdefs, &palette, &skinned,
                ],
            ),
            cull_group: group(
                &layouts.cull,
                &[
                    indices, &skinned, &run_table, &members, &marks, &kept, &arguments,
                ],
            ),
            draw_group: group(&layouts.batch, &[&shape, &records]),
            capacity,
            shape: Shape::zeroed(),
            shape_uniform: shape,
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

    /// Each copy has room for so many.
    pub fn vertices(&self) -> u32 {
        self.shape.vertices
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

    /// Draws what culling kept of each step for which a pipeline is picked.
    pub fn draw<'a>(
        &self,
        pass: &mut wgpu::RenderPass,
        model: &Model,
        pick: impl Fn(Role, &Surface) -> Option<&'a wgpu::RenderPipeline>,
    ) {
        let mut bound = false;
        for step in &self.runs.draws {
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
            pass.draw_indexed_indirect(&self.arguments, step.first_run as u64 * ARGUMENT_BYTES);
        }
    }
}

/// The size of `Marks` in `cull.wgsl`.
fn mark_bytes(groups: u64) -> u64 {
    8 + 16 * groups
}
