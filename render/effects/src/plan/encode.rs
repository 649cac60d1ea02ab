//! Turns a plan into commands.

use troupe_render::{Gpu, Stopwatch};

use super::mesh::{Mesh, Quad};
use super::steps::{Dispatch, Pass, Plan, Step};
use crate::gpu::Bindings;
use crate::gpu::compute::TILE;

/// What a draw costs the frame thread, in milliseconds, however little the GPU has to do for it.
const DRAW_MS: f32 = 0.003;

/// It times each run of steps that have one payer. A run has that key, and the least that it costs.
pub(crate) type Timer = Stopwatch<(u64, f32)>;

/// With a `share` below 1 it draws only that much of each target, to find out what the rest would cost.
pub(crate) fn encode(
    (gpu, encoder): (&Gpu, &mut wgpu::CommandEncoder),
    (plan, share): (&Plan, f32),
    (bindings, quad): (&mut Bindings, &Quad),
    mut timer: Option<&mut Timer>,
) {
    let (buffer, uniforms) = bindings.uniforms(size_of_val(&*plan.registers) as u64);
    gpu.queue
        .write_buffer(&buffer, 0, bytemuck::cast_slice(&plan.registers));
    let payer = |step: &Step| Some(step.bill()?.0);
    for run in plan.steps.chunk_by(|a, b| payer(a) == payer(b)) {
        let draws: usize = run.iter().filter_map(Step::bill).map(|it| it.1).sum();
        let queries = (timer.as_deref_mut().zip(payer(&run[0])))
            .and_then(|(timer, payer)| timer.add((payer, DRAW_MS * draws as f32)));
        for (at, step) in run.iter().enumerate() {
            let (is_first, is_last) = (at == 0, at + 1 == run.len());
            let stamps = queries
                .filter(|_| is_first || is_last)
                .map(|(set, first)| (set, is_first.then_some(first), is_last.then_some(first + 1)));
            match step {
                Step::Pass(pass) => draw(
                    &mut begin(encoder, pass, stamps),
                    (pass, share),
                    (&uniforms, quad),
                ),
                Step::Dispatch(it) => dispatch(encoder, (it, share), &uniforms, stamps),
                Step::Copy { from, to } => encoder.copy_texture_to_texture(
                    from.as_image_copy(),
                    to.as_image_copy(),
                    to.size(),
                ),
                &Step::Texels {
                    ref from,
                    row,
                    count,
                    register,
                } => encoder.copy_texture_to_buffer(
                    wgpu::TexelCopyTextureInfo {
                        origin: wgpu::Origin3d { x: 0, y: row, z: 0 },
                        ..from.as_image_copy()
                    },
                    wgpu::TexelCopyBufferInfo {
                        buffer: &buffer,
                        layout: wgpu::TexelCopyBufferLayout {
                            offset: 16 * register as u64,
                            ..Default::default()
                        },
                    },
                    wgpu::Extent3d {
                        width: count,
                        ..Default::default()
                    },
                ),
            }
        }
    }
    if let Some(timer) = timer {
        timer.end(encoder);
    }
}

/// A set of queries, and those of them that a pass writes at its beginning and at its end.
type Stamps<'a> = Option<(&'a wgpu::QuerySet, Option<u32>, Option<u32>)>;

/// The part of a target that has this share of its area.
fn part(size: [u32; 2], share: f32) -> [u32; 2] {
    size.map(|side| (side as f32 * share.sqrt()).ceil() as u32)
}

fn dispatch(
    encoder: &mut wgpu::CommandEncoder,
    (it, share): (&Dispatch, f32),
    uniforms: &wgpu::BindGroup,
    stamps: Stamps,
) {
    let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
        label: Some("effect"),
        timestamp_writes: stamps.map(|(query_set, beginning, end)| {
            wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: beginning,
                end_of_pass_write_index: end,
            }
        }),
    });
    pass.set_bind_group(0, uniforms, &it.offsets);
    (1..)
        .zip(&it.groups)
        .for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
    let tiles = part(it.size, share).map(|side| side.div_ceil(TILE));
    for (pipeline, [across, down]) in it.pipelines.iter().zip([[1; 2], tiles]) {
        pass.set_pipeline(pipeline);
        pass.dispatch_workgroups(across, down, 1);
    }
}

fn operations<T>(clear: Option<T>) -> wgpu::Operations<T> {
    wgpu::Operations {
        load: clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear),
        store: wgpu::StoreOp::Store,
    }
}

fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    pass: &Pass,
    stamps: Stamps,
) -> wgpu::RenderPass<'a> {
    let colours = Vec::from_iter(pass.colours.iter().map(|(view, clear)| {
        let clear = clear
            .map(|it| it.map(f64::from))
            .map(|[r, g, b, a]| wgpu::Color { r, g, b, a });
        Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: pass.resolve.as_ref(),
            ops: operations(clear),
        })
    }));
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("effect"),
        color_attachments: &colours,
        depth_stencil_attachment: pass.depth.as_ref().map(|(view, clear)| {
            wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(operations(clear.depth)),
                stencil_ops: Some(operations(clear.stencil)),
            }
        }),
        timestamp_writes: stamps.map(|(query_set, beginning, end)| {
            wgpu::RenderPassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: beginning,
                end_of_pass_write_index: end,
            }
        }),
        ..Default::default()
    })
}

fn draw(
    out: &mut wgpu::RenderPass,
    (pass, share): (&Pass, f32),
    (uniforms, quad): (&wgpu::BindGroup, &Quad),
) {
    if share < 1.0 {
        let [width, height] = part(pass.size, share);
        out.set_scissor_rect(
            (pass.size[0] - width) / 2,
            (pass.size[1] - height) / 2,
            width,
            height,
        );
    }
    let mut bound = None;
    for draw in &pass.draws {
        if !bound
            .replace(&draw.mesh)
            .is_some_and(|it| it.is(&draw.mesh))
        {
            draw.mesh.bind(out, quad);
        }
        out.set_pipeline(&draw.pipeline);
        out.set_bind_group(0, uniforms, &draw.offsets);
        (1..)
            .zip(&draw.groups)
            .for_each(|(index, group)| out.set_bind_group(index, group, &[]));
        out.set_stencil_reference(draw.states.stencil_reference);
        out.set_blend_constant(draw.states.blend_factor);
        let mut indices = draw.indices.clone();
        // The scissor spares no vertex its shader.
        if matches!(draw.mesh, Mesh::Model(_)) && share < 1.0 / 64.0 {
            indices.end =
                indices.start + 3 * (indices.len() as f32 / 3.0 * 64.0 * share).ceil() as u32;
        }
        out.draw_indexed(indices, 0, 0..1);
    }
}
