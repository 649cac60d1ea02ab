//! The draw calls of a batch: which materials of which copies each pass needs.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use troupe_protocol::pack::{Material, MaterialValues};

use crate::Instance;
use crate::cascades::MAX_CASCADES;
use crate::passes::GROUP;
use crate::prepared::{Prepared, Surface};
use crate::scene::{CAMERA_VIEW, FIRST_SHADOW_VIEW, GROUND_VIEW, Placed};

/// Why a material is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    Surface,
    Edge,
    GroundShadow,
    /// Into this cascade.
    Caster(usize),
}

impl Role {
    pub fn all() -> impl Iterator<Item = Self> {
        let casters = (0..MAX_CASCADES).map(Self::Caster);
        [Self::Surface, Self::Edge, Self::GroundShadow]
            .into_iter()
            .chain(casters)
    }

    fn view(self) -> usize {
        match self {
            Self::Surface | Self::Edge => CAMERA_VIEW,
            Self::GroundShadow => GROUND_VIEW,
            Self::Caster(cascade) => FIRST_SHADOW_VIEW + cascade,
        }
    }

    pub fn takes(self, surface: &Surface) -> bool {
        match self {
            Self::Surface => true,
            Self::Edge => surface.has(Material::EDGE),
            Self::GroundShadow => surface.has(Material::GROUND_SHADOW),
            Self::Caster(_) => surface.has(Material::CASTS_SHADOW),
        }
    }

    fn claim(self, surface: &Surface, before_an_opaque_one: bool) -> Claim {
        match self {
            Self::Surface if !surface.see_through => Claim::Hides,
            Self::Surface if before_an_opaque_one => Claim::Voids,
            Self::Surface | Self::Edge => Claim::Yields,
            Self::GroundShadow => Claim::Overlaps,
            Self::Caster(_) => Claim::Ignores,
        }
    }

    /// 1 to keep front faces, −1 back faces, 0 both.
    fn facing(self, surface: &Surface) -> f32 {
        match self {
            Self::Edge => -1.0,
            Self::GroundShadow => 0.0,
            _ if surface.has(Material::TWO_SIDED) => 0.0,
            _ => 1.0,
        }
    }
}

/// A run's part in the dropping of hidden triangles.
enum Claim {
    Ignores,
    /// Is dropped where it lies behind what hides.
    Yields,
    Hides,
    /// Writes depth but can be seen through. An opaque material after it may never be drawn there,
    /// and so cannot be trusted to hide what came before.
    Voids,
    /// Looks the same whichever of its triangles covers a sample.
    Overlaps,
}

/// One material in one role, for all the copies that show it: a draw call. `Run` in `cull.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Run {
    first_group: u32,
    first_index: u32,
    triangles: u32,
    first_member: u32,
    members: u32,
    view: u32,
    facing: f32,
    claim: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Member {
    first_vertex: u32,
    edge_size: f32,
}

/// The runs of a batch, in drawing order.
#[derive(Default)]
pub(crate) struct Runs {
    pub runs: Vec<Run>,
    /// The role and the surface of each.
    pub purposes: Vec<(Role, usize)>,
    pub members: Vec<Member>,
    /// Of [`GROUP`] triangles.
    pub groups: u32,
}

impl Runs {
    pub fn new(model: &Prepared, copies: &[Placed]) -> Self {
        let mut all = Self::default();
        let last_opaque = model
            .surfaces
            .iter()
            .rposition(|surface| !surface.see_through);
        for role in Role::all() {
            let surfaces = model.surfaces.iter().enumerate();
            for (index, surface) in surfaces.filter(|(_, surface)| role.takes(surface)) {
                let first_member = all.members.len();
                for (slot, copy) in copies.iter().enumerate() {
                    if copy.views & 1 << role.view() != 0
                        && let Some(edge_size) = edge_size_if_shown(role, surface, &copy.instance)
                    {
                        all.members.push(Member {
                            first_vertex: (slot * model.vertices.len()) as u32,
                            edge_size,
                        });
                    }
                }
                let members = (all.members.len() - first_member) as u32;
                if members == 0 {
                    continue;
                }
                all.purposes.push((role, index));
                all.runs.push(Run {
                    first_group: all.groups,
                    first_index: surface.material.indices.start,
                    triangles: surface.triangles(),
                    first_member: first_member as u32,
                    members,
                    view: role.view() as u32,
                    facing: role.facing(surface),
                    claim: role.claim(surface, Some(index) < last_opaque) as u32,
                });
                all.groups += members * surface.triangles().div_ceil(GROUP);
            }
        }
        all
    }
}

/// How far the triangles are pushed out in this role; `None` if they would not show.
fn edge_size_if_shown(role: Role, surface: &Surface, instance: &Instance) -> Option<f32> {
    let material = &surface.material;
    let value = |byte: usize| match surface.animated {
        Some(_) => instance.channel(material.first_channel as usize + byte / 4),
        None => bytemuck::cast_slice(std::slice::from_ref(&material.values))[byte / 4],
    };
    const ALPHA: usize = 12;
    if value(offset_of!(MaterialValues, diffuse) + ALPHA) <= 0.0 {
        return None;
    }
    if role != Role::Edge {
        return Some(0.0);
    }
    let size = value(offset_of!(MaterialValues, edge_size));
    (size != 0.0 && value(offset_of!(MaterialValues, edge_colour) + ALPHA) > 0.0).then_some(size)
}
