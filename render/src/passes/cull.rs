//! Leaves the rasteriser only the triangles that change a sample.

use super::paintable;
use super::pipeline::{Program, dispatch};
use super::shadow::SLOPE_BIAS;
use super::timer::Timer;
use crate::draw_list::batch::Batch;
use crate::draw_list::list::Batches;
use crate::draw_list::runs::Coat;
use crate::draw_list::views::SceneUniform;
use crate::gpu::Gpu;
use crate::gpu::layouts::{GROUP, Layouts};
use crate::shaders;
use crate::targets::raster::RasterBuffer;

/// How many workgroups `thin` is given at most.
const THINNERS: u32 = 128;
/// In pixels. The rasteriser is quicker with a triangle that is wider or taller.
const LARGEST_PAINTED: f64 = 24.0;
const BIAS: (&str, f64) = ("SHADOW_SLOPE_BIAS", SLOPE_BIAS as f64);

/// The pipelines of a frame that is painted. `claim.wgsl` says what they do.
#[derive(Clone)]
pub(crate) struct Claiming {
    mark: wgpu::ComputePipeline,
    claim: wgpu::ComputePipeline,
    veil: wgpu::ComputePipeline,
    sift: wgpu::ComputePipeline,
}

impl Claiming {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let program = program(gpu, layouts);
        let painting = [
            ("LARGEST_SEARCHED", LARGEST_PAINTED),
            ("RASTERISING", 1.0),
            ("PAINTING", 1.0),
            BIAS,
        ];
        Self {
            mark: program.compute("mark", &painting),
            claim: program.compute("claim", &painting),
            veil: program.compute("veil", &painting),
            sift: program.compute("sift", &painting),
        }
    }
}

fn program<'a>(gpu: &'a Gpu, layouts: &Layouts) -> Program<'a> {
    let module = shaders::CULL.module(&gpu.device);
    Program::new(
        &gpu.device,
        module,
        &[&layouts.scene, &layouts.cull, &layouts.raster],
    )
}

/// A pipeline, and how many workgroups it takes for a batch.
type Step<'a> = (&'a wgpu::ComputePipeline, fn(&Batch) -> u32);

pub(crate) struct CullPass {
    mark: wgpu::ComputePipeline,
    mark_and_rasterise: wgpu::ComputePipeline,
    thin: wgpu::ComputePipeline,
    occlude: wgpu::ComputePipeline,
    count: wgpu::ComputePipeline,
    gather: wgpu::ComputePipeline,
    /// `None` unless this frame is painted.
    claiming: Option<Claiming>,
    /// A frame with more triangles than this for each pixel is dense, and occlusion culling pays.
    pub dense_above: f32,
    /// Bytes of `raster` that this frame uses; 0 if it is not dense.
    raster_bytes: u64,
    raster: RasterBuffer,
}

impl CullPass {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let program = program(gpu, layouts);
        let plain = [("LARGEST_SEARCHED", 3.0), BIAS];
        let rasterising = [("LARGEST_SEARCHED", 16.0), ("RASTERISING", 1.0), BIAS];
        Self {
            claiming: None,
            mark: program.compute("mark", &plain),
            mark_and_rasterise: program.compute("mark", &rasterising),
            thin: program.compute("thin", &plain),
            occlude: program.compute("occlude", &rasterising),
            count: program.compute("count", &plain),
            gather: program.compute("gather", &plain),
            dense_above: if gpu.is_software() {
                f32::INFINITY
            } else {
                0.5
            },
            raster_bytes: 0,
            raster: RasterBuffer::new(&gpu.device, layouts, 0),
        }
    }

    /// Decides whether to look for hidden triangles and, given `claiming`, whether to paint. Makes room for that.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        layouts: &Layouts,
        (size, claiming): ([u32; 2], Option<&Claiming>),
        scene: &SceneUniform,
        batches: &Batches,
    ) {
        let pixels = u64::from(size[0]) * u64::from(size[1]);
        let groups: f32 = batches.iter().map(|(_, batch)| batch.groups() as f32).sum();
        let dense = groups * GROUP as f32 > self.dense_above * pixels as f32;
        let plain_bytes = 4 * u64::from(scene.raster);
        let painted_bytes = plain_bytes + paintable::owner_bytes(size);
        self.claiming = claiming
            .filter(|_| {
                dense && painted_bytes <= gpu.buffer_limit() && paintable::pays_for(batches)
            })
            .cloned();
        let is_painted = self.claiming.is_some();
        let mut groups_before = 0;
        for (_, batch) in batches.iter().filter(|_| is_painted) {
            batch.follow(&gpu.queue, groups_before);
            groups_before += batch.groups();
        }
        let bytes = [plain_bytes, painted_bytes][usize::from(is_painted)];
        self.raster_bytes = bytes * u64::from(dense && bytes <= gpu.buffer_limit());
        if self.raster_bytes > self.raster.buffer.size() {
            self.raster = RasterBuffer::new(&gpu.device, layouts, self.raster_bytes);
        }
    }

    /// The shadows that the pass rasterises itself, if the frame is dense.
    pub fn rasterised(&self) -> Option<&wgpu::BindGroup> {
        (self.raster_bytes > 0).then_some(&self.raster.to_read)
    }

    /// Who owns each sample, if the frame is painted.
    pub fn owners(&self) -> Option<&wgpu::BindGroup> {
        self.claiming.as_ref().map(|_| &self.raster.to_write)
    }

    /// The main view is the one that [`Self::prepare`] was given. No other is dense or painted.
    pub fn encode(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        timer: &mut Timer,
        (scene, is_main): (&wgpu::BindGroup, bool),
        batches: &Batches,
    ) {
        let is_dense = is_main && self.raster_bytes > 0;
        if is_dense {
            encoder.clear_buffer(&self.raster.buffer, 0, Some(self.raster_bytes));
        }
        for (_, batch) in batches {
            batch.clear_marks(encoder);
        }
        let mut pass = timer.compute_pass(encoder, "cull");
        pass.set_bind_group(0, scene, &[]);
        pass.set_bind_group(2, &self.raster.to_write, &[]);
        let mut run = |batch: &Batch, steps: &[Step]| {
            pass.set_bind_group(1, &batch.cull_group, &[]);
            for (pipeline, groups) in steps {
                pass.set_pipeline(pipeline);
                dispatch(&mut pass, groups(batch), 1);
            }
            timer.laps.charge(&mut pass, batch);
        };
        let thin: Step = (&self.thin, |it| {
            match it.fill_limit.is_some_and(f32::is_finite) {
                true => it.groups().min(THINNERS),
                false => 0,
            }
        });
        let count: Step = (&self.count, Batch::run_count);
        let gather: Step = (&self.gather, |it| (2 * it.groups()).div_ceil(GROUP));
        let each = |pipeline| -> Step { (pipeline, Batch::groups) };
        let rounds: &[&[Step]] = match self.claiming.as_ref().filter(|_| is_main) {
            Some(it) => &[
                &[each(&it.mark), thin],
                &[(&it.claim, |it| it.groups_up_to(&[Coat::Painted]))],
                &[(&it.veil, |it| it.groups_up_to(&[Coat::Veil]))],
                &[
                    (&it.sift, |it| {
                        it.groups_up_to(&[Coat::Painted, Coat::Veil, Coat::Rasterised])
                    }),
                    count,
                    gather,
                ],
            ],
            // One batch at a time, so that none is hidden by another that is drawn after it.
            None if is_dense => &[&[
                each(&self.mark_and_rasterise),
                thin,
                each(&self.occlude),
                count,
                gather,
            ]],
            None => &[&[each(&self.mark), thin, count, gather]],
        };
        for (round, steps) in rounds.iter().enumerate() {
            for (_, batch) in batches {
                if batch.fill_limit != Some(0.0) {
                    run(batch, steps);
                } else if round == 0 {
                    // What is not drawn must leave no depths or shadows behind.
                    run(batch, &[each(&self.mark)]);
                }
            }
        }
    }
}
