//! What makes a model costly to draw, counted once when it is prepared.

use std::fmt;

use glam::Vec3;
use troupe_protocol::pack::{Material, Mesh, Textures};

use super::bounds::Aabb;
use super::draw_order::DrawStep;

/// The counts that decide what a model costs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Complexity {
    pub triangles: u32,
    pub vertices: u32,
    pub materials: u32,
    /// This and `draw_calls` are summed over all passes.
    pub drawn_triangles: u64,
    pub draw_calls: u32,
    pub morph_offsets: u32,
    /// The most offsets that one vertex has. One thread adds them up.
    pub deepest_morphs: u32,
    pub texture_bytes: u64,
    /// How many times its triangles cover its bounding box at rest, seen along the worst axis.
    pub overdraw: f32,
}

/// A way in which a model goes far beyond those that are published.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Excess {
    Triangles(u32),
    Materials(u32),
    MorphOffsets(u32),
    TextureMegabytes(u32),
    Overdraw(u32),
}

impl Complexity {
    /// The most that an ordinary model has.
    pub const ORDINARY: Self = Self {
        triangles: 400_000,
        vertices: 1_200_000,
        materials: 500,
        drawn_triangles: u64::MAX,
        draw_calls: u32::MAX,
        morph_offsets: 2_000_000,
        deepest_morphs: 2_000,
        texture_bytes: 256 << 20,
        overdraw: 12.0,
    };

    pub(crate) fn new(mesh: &Mesh, textures: &Textures, order: &[DrawStep]) -> Self {
        let mut morphs = vec![0; mesh.vertices.len()];
        for offset in mesh.target_offsets.iter() {
            morphs[offset.vertex as usize] += 1;
        }
        let drawn = order.iter().map(|step| u64::from(step.spans[0].len / 3));
        let texels = textures.images.iter().map(|it| u64::from(it.pixels.len));
        Self {
            triangles: (mesh.indices.len() / 3) as u32,
            vertices: mesh.vertices.len() as u32,
            materials: mesh.materials.len() as u32,
            drawn_triangles: drawn.sum(),
            draw_calls: order.len() as u32,
            morph_offsets: mesh.target_offsets.len() as u32,
            deepest_morphs: morphs.into_iter().max().unwrap_or(0),
            texture_bytes: 4 * texels.sum::<u64>(),
            overdraw: overdraw(mesh),
        }
    }

    pub fn mesh_excess(&self) -> Option<Excess> {
        let most = Self::ORDINARY;
        if self.triangles > most.triangles || self.vertices > most.vertices {
            Some(Excess::Triangles(self.triangles))
        } else if self.materials > most.materials {
            Some(Excess::Materials(self.materials))
        } else {
            (self.morph_offsets > most.morph_offsets || self.deepest_morphs > most.deepest_morphs)
                .then_some(Excess::MorphOffsets(self.morph_offsets))
        }
    }

    pub fn texture_excess(&self) -> Option<Excess> {
        (self.texture_bytes > Self::ORDINARY.texture_bytes)
            .then_some(Excess::TextureMegabytes((self.texture_bytes >> 20) as u32))
    }
}

impl fmt::Display for Excess {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Triangles(count) => write!(f, "{count} triangles"),
            Self::Materials(count) => write!(f, "{count} materials"),
            Self::MorphOffsets(count) => write!(f, "{count} morph offsets"),
            Self::TextureMegabytes(count) => write!(f, "{count} MB of textures"),
            Self::Overdraw(count) => write!(f, "{count} layers of see-through or stacked surfaces"),
        }
    }
}

fn overdraw(mesh: &Mesh) -> f32 {
    // Twice the area that faces each way along each axis.
    let (mut ahead, mut behind, mut bounds) = (Vec3::ZERO, Vec3::ZERO, Aabb::EMPTY);
    for material in mesh.materials.iter() {
        let is_two_sided = material.flags & Material::TWO_SIDED != 0;
        for triangle in material.indices.of(&mesh.indices).as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|at| Vec3::from(mesh.vertices[at as usize].position));
            let (min, max) = (a.min(b).min(c).into(), a.max(b).max(c).into());
            bounds = bounds.union(Aabb { min, max });
            let area = (b - a).cross(c - a);
            let back = if is_two_sided { -area } else { Vec3::ZERO };
            ahead += area.max(back);
            behind -= area.min(back);
        }
    }
    let [x, y, z] = (2.0 * bounds.half()).to_array();
    let layers = 0.5 * ahead.max(behind) / Vec3::new(y * z, x * z, x * y);
    // A flat box has faces of no area.
    let finite = layers.to_array().into_iter().filter(|it| it.is_finite());
    finite.fold(0.0, f32::max)
}
