//! The draw calls of a batch: which materials of which copies each pass needs.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use troupe_protocol::pack::{MaterialValues, Span};

use crate::placed::Placed;
use crate::steps::{Role, Step};
use crate::surface::{OutlineUnits, Surface};
use crate::{Instance, Prepared};

/// What the small triangles of a run do in a crowded frame.
#[derive(Clone, Copy)]
enum Claim {
    /// Stakes no claim, and in the camera's view is dropped where it lies behind one.
    Yields,
    /// A shadow that needs no texture, and so no rasteriser.
    Paints,
    Hides,
    /// Writes depth but can be seen through. An opaque material after it may never be drawn there,
    /// and so cannot be trusted to hide what came before.
    Voids,
}

/// One step at one level, for all the copies that show it. `Run` in `cull.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Run {
    first_group: u32,
    first_index: u32,
    triangles: u32,
    first_member: u32,
    view: u32,
    facing: f32,
    claim: u32,
    outline_units: u32,
    /// A step's runs make one draw call. The first counts the groups of them all, the others 0.
    groups_drawn: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Member {
    /// With the top bit set for a mirror image.
    first_vertex: u32,
    edge_size: f32,
}

pub(crate) struct Draw {
    pub role: Role,
    pub surface: usize,
    pub first_run: usize,
}

/// The runs of a batch, in drawing order.
#[derive(Default)]
pub(crate) struct Runs {
    pub runs: Vec<Run>,
    pub draws: Vec<Draw>,
    pub members: Vec<Member>,
    /// Of [`GROUP`] triangles.
    pub groups: u32,
}

impl Runs {
    /// Copies of one level must lie together. Each has room for so many `vertices`.
    pub fn new(model: &Prepared, copies: &[Placed], vertices: u32) -> Self {
        let mirrored = |copy: &Placed| u32::from(copy.instance.placement.determinant() < 0.0) << 31;
        let first_vertices = (0..)
            .zip(copies)
            .map(|(slot, copy)| (copy, (slot * vertices) | mirrored(copy)));
        let first_vertices = Vec::from_iter(first_vertices);
        let by_level = Vec::from_iter(first_vertices.chunk_by(|a, b| a.0.level == b.0.level));
        let mut members = Vec::new();
        let enrol = |step: &Step| {
            let (role, surface) = (step.role, &model.surfaces[step.surface]);
            let drawn = by_level
                .iter()
                .filter(|alike| step.groups(alike[0].0.level) > 0);
            Vec::from_iter(drawn.map(|alike| {
                let shown = (alike.iter()).filter(|(copy, _)| copy.is_in(role.view()));
                let shown = shown.filter_map(|&(copy, first_vertex)| {
                    Some(Member {
                        first_vertex,
                        edge_size: edge_size_if_shown(role, surface, &copy.instance)?,
                    })
                });
                (alike[0].0.level, Span::append(&mut members, shown))
            }))
        };
        let runs = Self::of(model, |step| is_sheer(step, model, copies), enrol);
        Self { members, ..runs }
    }

    /// The animate pass writes a crowd's members: for each surface all copies, and then their outlines.
    pub fn of_crowd(model: &Prepared, at_rest: &Placed, copies: u32) -> Self {
        let lets_through = |step: &Step| {
            let surface = &model.surfaces[step.surface];
            (surface.animated.is_some() && surface.see_through)
                || is_sheer(step, model, std::slice::from_ref(at_rest))
        };
        Self::of(model, lets_through, |step| {
            let (role, surface) = (step.role, &model.surfaces[step.surface]);
            let may_show = surface.animated.is_some()
                || edge_size_if_shown(role, surface, &at_rest.instance).is_some();
            let members = Span {
                start: (2 * step.surface as u32 + u32::from(role == Role::Edge)) * copies,
                len: copies * u32::from(may_show && at_rest.is_in(role.view())),
            };
            vec![(at_rest.level, members)]
        })
    }

    /// `enrol` gives a step's members at each level that has any.
    fn of(
        model: &Prepared,
        lets_through: impl Fn(&Step) -> bool,
        mut enrol: impl FnMut(&Step) -> Vec<(usize, Span)>,
    ) -> Self {
        let order = &model.order;
        let opaque = |step: &Step| step.role == Role::Surface && !lets_through(step);
        let last_opaque = order.iter().rposition(opaque);
        let mut all = Self::default();
        for (at, step) in order.iter().enumerate() {
            let (role, surface) = (step.role, &model.surfaces[step.surface]);
            let mut enrolled = enrol(step);
            enrolled.retain(|&(level, members)| members.len * step.groups(level) > 0);
            if enrolled.is_empty() {
                continue;
            }
            let claim = match role {
                Role::Caster(_) if lets_through(step) => Claim::Yields,
                Role::Caster(_) | Role::GroundShadow => Claim::Paints,
                _ if opaque(step) => Claim::Hides,
                _ if lets_through(step) && Some(at) < last_opaque => Claim::Voids,
                _ => Claim::Yields,
            };
            let (first_run, first_group) = (all.runs.len(), all.groups);
            for (level, members) in enrolled {
                all.runs.push(Run {
                    first_group: all.groups,
                    first_index: step.spans[level].start,
                    triangles: step.spans[level].len / 3,
                    first_member: members.start,
                    view: role.view() as u32,
                    facing: role.facing(surface),
                    claim: claim as u32,
                    outline_units: surface.outline_units() as u32,
                    groups_drawn: 0,
                });
                all.groups += members.len * step.groups(level);
            }
            all.runs[first_run].groups_drawn = all.groups - first_group;
            all.draws.push(Draw {
                role,
                surface: step.surface,
                first_run,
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
fn is_sheer(step: &Step, model: &Prepared, copies: &[Placed]) -> bool {
    let surface = &model.surfaces[step.surface];
    let (alpha, by_texture) = match step.role {
        _ if surface.linear.is_some() => return surface.see_through,
        Role::Edge => (EDGE_ALPHA, false),
        _ => (ALPHA, surface.has_clear_texels),
    };
    // A copy at alpha 0 is not drawn at all.
    let sheer =
        |copy: &Placed| (f32::MIN_POSITIVE..1.0).contains(&value(surface, &copy.instance, alpha));
    let differing = if surface.animated.is_some() {
        copies.len()
    } else {
        1
    };
    by_texture || copies.iter().take(differing).any(sheer)
}

/// How far the triangles are pushed out in this role; `None` if they would not show.
fn edge_size_if_shown(role: Role, surface: &Surface, instance: &Instance) -> Option<f32> {
    let value = |place| value(surface, instance, place);
    if surface.heeds_alpha() && value(ALPHA) <= 0.0 {
        return None;
    }
    if role != Role::Edge {
        return Some(0.0);
    }
    let scale = match surface.outline_units() {
        OutlineUnits::World => instance.placement.row(0).truncate().length(),
        _ => 1.0,
    };
    Some(value(EDGE_SIZE) * scale).filter(|&size| size != 0.0 && value(EDGE_ALPHA) > 0.0)
}
