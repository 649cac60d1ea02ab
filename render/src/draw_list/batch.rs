//! A batch: copies of one model that are skinned, culled and drawn together.

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use super::fill::{Tally, limit_in_units};
use super::frame::Style;
use super::item::DrawItem;
use super::records;
use super::runs::{Coat, Draw, Run, RunEntry, Runs};
use crate::assets::bounds::Aabb;
use crate::assets::draw_order::{DrawStep, Phase};
use crate::assets::model::{GpuModel, ModelId};
use crate::assets::prepared::PreparedModel;
use crate::assets::record_layout::RecordLayout;
use crate::assets::surface::Surface;
use crate::gpu::layouts::{GROUP_BYTES, Layouts, PALETTE_BYTES, SKINNED_BYTES};
use crate::gpu::{Gpu, bind};

const ARGUMENT_BYTES: u64 = size_of::<wgpu::util::DrawIndexedIndirectArgs>() as u64;
const TALLY_BYTES: u64 = size_of::<Tally>() as u64;

/// What a batch's buffers have room for.
#[derive(Clone, Copy, Default)]
struct Capacity {
    copies: u64,
    vertices: u64,
    groups: u64,
}

impl Capacity {
    fn holds(self, needed: Self) -> bool {
        self.copies >= needed.copies
            && self.vertices >= needed.vertices
            && self.groups >= needed.groups
    }

    /// Growing can make a frame late, so it leaves room for more copies, and for the next finer level.
    fn grown_to(self, needed: Self, gpu: &Gpu, model: &GpuModel) -> Self {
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

/// `BatchLayout` in `batch.wgsl`.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct BatchLayout {
    record: RecordLayout,
    vertices: u32,
    joints: u32,
    opacity: f32,
    ground: f32,
    scenery: f32,
}

impl BatchLayout {
    fn new(model: &PreparedModel, level: usize, style: Style) -> Self {
        Self {
            record: model.record,
            vertices: model.levels.vertices(level),
            joints: model.joints.len() as u32,
            opacity: style.opacity,
            ground: style.ground,
            scenery: model.is_scenery.into(),
        }
    }
}

/// The start of `Table` in `triangles.wgsl`.
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct TableHeader {
    runs: u32,
    groups: u32,
    fill_limit: u32,
    tally_vertices: u32,
    ground: f32,
    groups_before: u32,
}

/// A copy, or all of a crowd's members in a batch: what has one tally.
#[derive(Clone, Copy)]
pub(crate) struct Member {
    /// As in [`DrawItem`].
    pub source: usize,
    pub bounds: Aabb,
    pub vertices: u32,
}

impl Member {
    fn of(item: &DrawItem) -> Self {
        Self {
            source: item.source,
            bounds: item.bounds,
            vertices: item.model.levels.vertices(item.level),
        }
    }
}

pub(crate) struct Batch {
    pub model: ModelId,
    /// The batch that its time is charged to, by its place in the camera's drawing order.
    pub payer: Option<usize>,
    pub style: Style,
    pub members: Vec<Member>,
    pub fill_limit: Option<f32>,
    table_header: TableHeader,
    capacity: Capacity,
    batch_layout: BatchLayout,
    layout_uniform: wgpu::Buffer,
    runs: Runs,
    pub copies: u32,
    /// The animate pass writes its records, its palette and its run entries.
    pub is_crowd: bool,
    pub records: wgpu::Buffer,
    pub palette: wgpu::Buffer,
    run_table: wgpu::Buffer,
    pub run_entries: wgpu::Buffer,
    marks: wgpu::Buffer,
    pub skinned: wgpu::Buffer,
    kept: wgpu::Buffer,
    arguments: wgpu::Buffer,
    pub skin_group: wgpu::BindGroup,
    pub cull_group: wgpu::BindGroup,
    pub draw_group: wgpu::BindGroup,
}

impl Batch {
    /// Sends the copies to the GPU, in the buffers of `old` if they fit. They must be sorted by
    /// level, and within the model's limit for a batch.
    pub fn stage(
        old: Option<Self>,
        gpu: &Gpu,
        layouts: &Layouts,
        model: &GpuModel,
        copies: &[DrawItem],
    ) -> Self {
        let finest = copies.iter().map(|item| item.level).min().unwrap_or(0);
        let mut batch_layout = BatchLayout::new(&model.prepared, finest, copies[0].instance.style);
        if !copies.iter().any(records::blends_on_gpu) {
            batch_layout.record.len = batch_layout.record.to;
        }
        let runs = Runs::new(&model.prepared, copies, batch_layout.vertices);
        let mut batch = Self::fit(
            old,
            gpu,
            layouts,
            model,
            (batch_layout, runs),
            copies.len() as u64,
        );
        records::send(
            &gpu.queue,
            &batch.records,
            (batch_layout.record, batch_layout.vertices),
            copies,
        );
        let run_entries = bytemuck::cast_slice(&batch.runs.run_entries);
        gpu.queue.write_buffer(&batch.run_entries, 0, run_entries);
        batch.is_crowd = false;
        batch.set_members(gpu, copies, batch_layout.vertices);
        batch
    }

    /// As [`Self::stage`], for members of a crowd. The GPU poses them, so no record is sent.
    pub fn stage_crowd(
        old: Option<Self>,
        gpu: &Gpu,
        layouts: &Layouts,
        model: &GpuModel,
        (at_rest, copies): (&DrawItem, u32),
    ) -> Self {
        let batch_layout = BatchLayout::new(&model.prepared, at_rest.level, at_rest.instance.style);
        let runs = Runs::of_crowd(&model.prepared, at_rest, copies);
        let mut batch = Self::fit(
            old,
            gpu,
            layouts,
            model,
            (batch_layout, runs),
            copies.into(),
        );
        batch.is_crowd = true;
        batch.set_members(gpu, std::slice::from_ref(at_rest), u32::MAX);
        batch
    }

    /// So many skinned vertices count towards each tally.
    fn set_members(&mut self, gpu: &Gpu, items: &[DrawItem], tally_vertices: u32) {
        self.members.clear();
        self.members.extend(items.iter().map(Member::of));
        (self.fill_limit, self.style) = (items[0].instance.fill_limit, items[0].instance.style);
        let header = TableHeader {
            runs: self.run_count(),
            groups: self.groups(),
            fill_limit: limit_in_units(self.fill_limit),
            tally_vertices,
            ground: self.style.ground,
            groups_before: 0,
        };
        if std::mem::replace(&mut self.table_header, header) != header {
            (gpu.queue).write_buffer(&self.run_table, 0, bytemuck::bytes_of(&header));
        }
    }

    fn fit(
        old: Option<Self>,
        gpu: &Gpu,
        layouts: &Layouts,
        model: &GpuModel,
        (batch_layout, runs): (BatchLayout, Runs),
        count: u64,
    ) -> Self {
        let needed = Capacity {
            copies: count,
            vertices: count * u64::from(batch_layout.vertices),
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
        if std::mem::replace(&mut batch.batch_layout, batch_layout) != batch_layout {
            (gpu.queue).write_buffer(&batch.layout_uniform, 0, bytemuck::bytes_of(&batch_layout));
        }
        let words = bytemuck::cast_slice::<Run, u32>;
        if words(&runs.runs) != words(&batch.runs.runs) {
            let (at, table) = (size_of::<TableHeader>(), bytemuck::cast_slice(&runs.runs));
            gpu.queue.write_buffer(&batch.run_table, at as u64, table);
        }
        (batch.runs, batch.copies) = (runs, count as u32);
        batch
    }

    fn new(device: &wgpu::Device, layouts: &Layouts, model: &GpuModel, capacity: Capacity) -> Self {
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
        let run_entries = plain(
            "run_entries",
            (steps * copies).min(groups).max(of_crowd) * size_of::<RunEntry>() as u64,
        );
        let marks = readable("marks", mark_bytes(groups) + copies * TALLY_BYTES);
        let kept = with("kept", groups * GROUP_BYTES, BufferUsages::INDEX);
        let arguments = with("arguments", runs * ARGUMENT_BYTES, BufferUsages::INDIRECT);

        let group = |layout, buffers: &[&wgpu::Buffer]| {
            bind::group(
                device,
                layout,
                buffers.iter().map(|b| b.as_entire_binding()),
            )
        };
        let batch_layout = bind::buffer(
            device,
            "batch_layout",
            size_of::<BatchLayout>() as u64,
            BufferUsages::UNIFORM,
        );
        let GpuModel {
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
                    &batch_layout,
                    &records,
                    vertices,
                    offsets,
                    joints,
                    sdefs,
                    &palette,
                    &skinned,
                ],
            ),
            cull_group: group(
                &layouts.cull,
                &[
                    indices,
                    &skinned,
                    &run_table,
                    &run_entries,
                    &marks,
                    &kept,
                    &arguments,
                ],
            ),
            draw_group: group(&layouts.batch, &[&batch_layout, &records]),
            model: ModelId(0),
            payer: None,
            style: Style::default(),
            members: Vec::new(),
            fill_limit: None,
            table_header: TableHeader::default(),
            capacity,
            batch_layout: BatchLayout::zeroed(),
            layout_uniform: batch_layout,
            runs: Runs::default(),
            copies: 0,
            is_crowd: false,
            records,
            palette,
            run_table,
            run_entries,
            marks,
            skinned,
            kept,
            arguments,
        }
    }

    /// How many skinned vertices each copy has room for.
    pub fn vertices(&self) -> u32 {
        self.batch_layout.vertices
    }

    pub fn groups(&self) -> u32 {
        self.runs.groups
    }

    pub fn run_count(&self) -> u32 {
        self.runs.runs.len() as u32
    }

    pub fn draw_calls(&self) -> usize {
        self.runs.draws.len()
    }

    pub fn draws(&self, coat: Coat) -> impl Iterator<Item = &Draw> {
        let draws = self.runs.draws.iter();
        draws.filter(move |it| it.coat == coat && self.fill_limit != Some(0.0))
    }

    /// How many of its groups it takes to reach the last one of these coats.
    pub fn groups_up_to(&self, coats: &[Coat]) -> u32 {
        let last = self.runs.draws.iter().rfind(|it| coats.contains(&it.coat));
        last.map_or(0, |it| it.groups.start + it.groups.len)
    }

    /// Has its triangles numbered after those of the batches before it.
    pub fn follow(&self, queue: &wgpu::Queue, groups_before: u32) {
        let at = std::mem::offset_of!(TableHeader, groups_before) as u64;
        queue.write_buffer(&self.run_table, at, bytemuck::bytes_of(&groups_before));
    }

    pub fn tally_bytes(&self) -> u64 {
        self.members.len() as u64 * TALLY_BYTES
    }

    pub fn clear_marks(&self, encoder: &mut wgpu::CommandEncoder) {
        let bytes = mark_bytes(self.groups().into()) + self.tally_bytes();
        encoder.clear_buffer(&self.marks, 0, Some(bytes));
    }

    pub fn copy_tallies(&self, encoder: &mut wgpu::CommandEncoder, to: &wgpu::Buffer, at: u64) {
        let start = mark_bytes(self.groups().into());
        encoder.copy_buffer_to_buffer(&self.marks, start, to, at, self.tally_bytes());
    }

    /// Draws what culling kept of each step for which a pipeline is picked. Returns whether there
    /// was any.
    pub fn draw<'a>(
        &self,
        pass: &mut wgpu::RenderPass,
        model: &'a GpuModel,
        pick: impl Fn(Phase, &Surface) -> Option<&'a wgpu::RenderPipeline>,
    ) -> bool {
        self.draw_with(pass, &model.prepared, |_, step| {
            let pipeline = pick(step.phase, step.surface_in(&model.prepared.surfaces))?;
            let linear = model.linear_materials.of(step.phase, step.surface);
            Some(linear.unwrap_or((pipeline, &model.materials[step.surface])))
        })
    }

    /// As [`Self::draw`], for a caller that also picks the bind group of each surface.
    pub fn draw_with<'a>(
        &self,
        pass: &mut wgpu::RenderPass,
        model: &PreparedModel,
        pick: impl Fn(
            &mut wgpu::RenderPass,
            &DrawStep,
        ) -> Option<(&'a wgpu::RenderPipeline, &'a wgpu::BindGroup)>,
    ) -> bool {
        if self.fill_limit == Some(0.0) {
            return false;
        }
        let mut bound = false;
        for draw in &self.runs.draws {
            let Some((pipeline, material)) = pick(pass, &model.order[draw.step]) else {
                continue;
            };
            if !std::mem::replace(&mut bound, true) {
                pass.set_bind_group(1, &self.draw_group, &[]);
                pass.set_vertex_buffer(0, self.skinned.slice(..));
                pass.set_index_buffer(self.kept.slice(..), wgpu::IndexFormat::Uint32);
            }
            pass.set_pipeline(pipeline);
            pass.set_bind_group(2, material, &[]);
            pass.draw_indexed_indirect(&self.arguments, draw.first_run as u64 * ARGUMENT_BYTES);
        }
        bound
    }
}

/// The size of `Marks` in `cull.wgsl`, up to the tallies.
fn mark_bytes(groups: u64) -> u64 {
    8 + 16 * groups
}
