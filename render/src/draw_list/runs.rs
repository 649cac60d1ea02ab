//! The draw calls of a batch: which materials of which copies each pass needs.

use std::collections::BTreeMap;
use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use troupe_protocol::pack::{MaterialValues, Span};

use super::frame::{Blend, Instance};
use super::item::DrawItem;
use crate::assets::draw_order::{DrawStep, Phase};
use crate::assets::prepared::PreparedModel;
use crate::assets::surface::{OutlineUnits, Surface};
use crate::gpu::layouts::RUN_ENTRY_BYTES;

/// What the cull pass does with the small triangles of a run, in a dense frame.
#[derive(Clone, Copy)]
enum RasterMode {
    /// They hide nothing. In the camera's view they are dropped where an occluder covers them.
    Occludee,
    /// They cast a shadow that needs no texture, so the cull pass rasterises them itself.
    Shadow,
    /// They are opaque, and hide what lies behind them.
    Occluder,
    /// They write depth but can be seen through. A later opaque material may never be drawn there,
    /// and so cannot be trusted to hide what came before.
    Translucent,
}

/// What a run's small triangles are to a frame that is painted.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Coat {
    /// The rasteriser draws them, and they let nothing through.
    Rasterised,
    Painted,
    /// The rasteriser draws them, and whatever shows through them.
    Veil,
    /// The camera does not see them. They come last.
    Shadow,
}

/// One step at one level, for all the copies that show it. `Run` in `triangles.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Run {
    first_group: u32,
    first_index: u32,
    triangles: u32,
    first_entry: u32,
    view: u32,
    facing: f32,
    raster_mode: u32,
    coat: u32,
    draw_bit: u32,
    outline_units: u32,
    /// A step's runs make one draw call. The first counts the groups of them all, the others 0.
    groups_drawn: u32,
}

/// One copy in one run. `RunEntry` in `batch.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct RunEntry {
    /// The copy's first skinned vertex, with the top bit set for a mirror image.
    first_vertex: u32,
    edge_size: f32,
}

const _: () = assert!(size_of::<RunEntry>() as u64 == RUN_ENTRY_BYTES);

pub(crate) struct Draw {
    /// Its place in the model's order.
    pub step: usize,
    pub first_run: usize,
    pub groups: Span,
    pub coat: Coat,
    /// Marks the tiles in which it has samples to paint. Several draws may have the same.
    pub bit: u32,
}

/// The runs of a batch, in drawing order.
#[derive(Default)]
pub(crate) struct Runs {
    pub runs: Vec<Run>,
    pub draws: Vec<Draw>,
    pub run_entries: Vec<RunEntry>,
    /// How many workgroups of triangles all the runs have.
    pub groups: u32,
}

impl Runs {
    /// Copies of one level must lie together. Each has room for so many `vertices`.
    pub fn new(model: &PreparedModel, copies: &[DrawItem], vertices: u32) -> Self {
        let mirrored =
            |item: &DrawItem| u32::from(item.instance.placement.determinant() < 0.0) << 31;
        let first_vertices = (0..)
            .zip(copies)
            .map(|(slot, item)| (item, (slot * vertices) | mirrored(item)));
        let first_vertices = Vec::from_iter(first_vertices);
        let by_level = Vec::from_iter(first_vertices.chunk_by(|a, b| a.0.level == b.0.level));
        let (mut run_entries, mut shared) = (Vec::new(), BTreeMap::new());
        let entries_of = |step: &DrawStep| {
            let (phase, surface) = (step.phase, step.surface_in(&model.surfaces));
            let drawn = by_level
                .iter()
                .filter(|alike| step.groups(alike[0].0.level) > 0);
            Vec::from_iter(drawn.map(|alike| {
                let first = alike[0].0;
                let shown = (alike.iter()).filter(|(item, _)| item.is_in(phase.view()));
                let shown = shown.filter_map(|&(item, first_vertex)| {
                    Some(RunEntry {
                        first_vertex,
                        edge_size: edge_size_if_shown(phase, surface, &item.instance)?,
                    })
                });
                let append = || Span::append(&mut run_entries, shown);
                if surface.animated.is_some() || surface.outline_units() == OutlineUnits::World {
                    return (first.level, append());
                }
                // Steps that treat every copy alike share their entries.
                let edge_size = edge_size_if_shown(phase, surface, &first.instance);
                let kind = (first.level, phase.view(), edge_size.map(f32::to_bits));
                (first.level, *shared.entry(kind).or_insert_with(append))
            }))
        };
        let runs = Self::of(
            (model, copies[0].instance.style.ground),
            |step| is_translucent(step, model, copies),
            entries_of,
        );
        Self {
            run_entries,
            ..runs
        }
    }

    /// The animate pass writes a crowd's entries: for each surface all copies, and then their outlines.
    pub fn of_crowd(model: &PreparedModel, at_rest: &DrawItem, copies: u32) -> Self {
        let lets_through = |step: &DrawStep| {
            let surface = step.surface_in(&model.surfaces);
            (surface.animated.is_some() && surface.see_through)
                || is_translucent(step, model, std::slice::from_ref(at_rest))
        };
        Self::of(
            (model, at_rest.instance.style.ground),
            lets_through,
            |step| {
                let (phase, surface) = (step.phase, step.surface_in(&model.surfaces));
                let may_show = surface.animated.is_some()
                    || edge_size_if_shown(phase, surface, &at_rest.instance).is_some();
                let run_entries = Span {
                    start: (2 * step.surface as u32 + u32::from(phase == Phase::Edge)) * copies,
                    len: copies * u32::from(may_show && at_rest.is_in(phase.view())),
                };
                vec![(at_rest.level, run_entries)]
            },
        )
    }

    /// `entries_of` gives a step's entries at each level that has any.
    fn of(
        (model, ground): (&PreparedModel, f32),
        lets_through: impl Fn(&DrawStep) -> bool,
        mut entries_of: impl FnMut(&DrawStep) -> Vec<(usize, Span)>,
    ) -> Self {
        let order = &model.order;
        let opaque = |step: &DrawStep| step.phase == Phase::Surface && !lets_through(step);
        let last_opaque = order.iter().rposition(opaque);
        let mut all = Self::default();
        for (at, step) in order.iter().enumerate() {
            let (phase, surface) = (step.phase, step.surface_in(&model.surfaces));
            let mut entries = entries_of(step);
            entries.retain(|&(level, run_entries)| run_entries.len * step.groups(level) > 0);
            if entries.is_empty() {
                continue;
            }
            let raster_mode = match phase {
                Phase::ShadowCaster(_) if lets_through(step) => RasterMode::Occludee,
                // The cull pass knows the depth of one ground only.
                Phase::GroundShadow if ground != 0.0 => RasterMode::Occludee,
                Phase::ShadowCaster(_) | Phase::GroundShadow => RasterMode::Shadow,
                _ if opaque(step) => RasterMode::Occluder,
                _ if lets_through(step) && Some(at) < last_opaque => RasterMode::Translucent,
                _ => RasterMode::Occludee,
            };
            let coat = match phase {
                Phase::ShadowCaster(_) | Phase::GroundShadow => Coat::Shadow,
                _ if lets_through(step) => Coat::Veil,
                _ if model.is_scenery || surface.linear.is_some() => Coat::Rasterised,
                _ => Coat::Painted,
            };
            let bit = 1 << (at % 31);
            let (first_run, first_group) = (all.runs.len(), all.groups);
            for (level, run_entries) in entries {
                all.runs.push(Run {
                    first_group: all.groups,
                    first_index: step.spans[level].start,
                    triangles: step.spans[level].len / 3,
                    first_entry: run_entries.start,
                    view: phase.view() as u32,
                    facing: phase.facing(surface),
                    raster_mode: raster_mode as u32,
                    coat: coat as u32,
                    draw_bit: bit,
                    outline_units: surface.outline_units() as u32,
                    groups_drawn: 0,
                });
                all.groups += run_entries.len * step.groups(level);
            }
            all.runs[first_run].groups_drawn = all.groups - first_group;
            all.draws.push(Draw {
                step: at,
                first_run,
                groups: Span {
                    start: first_group,
                    len: all.groups - first_group,
                },
                coat,
                bit,
            });
        }
        all
    }
}

/// Places among the floats of [`MaterialValues`].
const ALPHA: usize = offset_of!(MaterialValues, diffuse) / 4 + 3;
const EDGE_ALPHA: usize = offset_of!(MaterialValues, edge_colour) / 4 + 3;
const EDGE_SIZE: usize = offset_of!(MaterialValues, edge_size) / 4;

fn value(surface: &Surface, instance: &Instance, place: usize) -> f32 {
    let material = &surface.material;
    match surface.animated {
        Some(_) => instance.channel(material.first_channel as usize + place),
        None => bytemuck::cast_slice(std::slice::from_ref(&material.values))[place],
    }
}

/// Whether what lies behind a step shows through in any of the copies.
fn is_translucent(step: &DrawStep, model: &PreparedModel, copies: &[DrawItem]) -> bool {
    let surface = step.surface_in(&model.surfaces);
    let (alpha, by_texture) = match step.phase {
        _ if copies[0].instance.style.blend() != Blend::Own => return true,
        _ if surface.linear.is_some() => return surface.see_through,
        Phase::Edge => (EDGE_ALPHA, false),
        _ => (ALPHA, surface.has_clear_texels),
    };
    // A copy at alpha 0 is not drawn at all.
    let translucent =
        |item: &DrawItem| (f32::MIN_POSITIVE..1.0).contains(&value(surface, &item.instance, alpha));
    let differing = if surface.animated.is_some() {
        copies.len()
    } else {
        1
    };
    by_texture || copies.iter().take(differing).any(translucent)
}

/// How far the triangles are pushed out in this phase; `None` if they would not show.
fn edge_size_if_shown(phase: Phase, surface: &Surface, instance: &Instance) -> Option<f32> {
    let value = |place| value(surface, instance, place);
    if surface.uses_alpha() && value(ALPHA) <= 0.0 {
        return None;
    }
    if phase != Phase::Edge {
        return Some(0.0);
    }
    let scale = match surface.outline_units() {
        OutlineUnits::World => instance.placement.row(0).truncate().length(),
        _ => 1.0,
    };
    Some(value(EDGE_SIZE) * scale).filter(|&size| size != 0.0 && value(EDGE_ALPHA) > 0.0)
}
