//! A model's levels of detail, and which of them a view needs.

use troupe_protocol::pack::{Mesh, Span};

use super::bounds::Aabb;

/// How far a level may stray from the full mesh, in pixels.
const TOLERANCE: f32 = 0.5;

/// Level 0 is the full mesh.
#[derive(Debug)]
pub(crate) struct Levels {
    /// How far each level strays from the full mesh, in the model's units.
    errors: Vec<f32>,
    /// How many vertices each level needs, counted from the first.
    vertices: Vec<u32>,
    /// The longest side of the model at rest.
    size: f32,
}

/// A mesh with its vertices sorted, so that those of each level come before all others.
pub(crate) struct SortedMesh {
    pub levels: Levels,
    /// The vertex of the mesh that lies at each place.
    pub order: Vec<u32>,
    /// The indices of all levels, one after another.
    pub indices: Vec<u32>,
}

impl SortedMesh {
    pub fn new(mesh: &Mesh) -> Self {
        let mut coarsest = vec![0; mesh.vertices.len()];
        let of_levels = mesh.level_spans.chunks(mesh.materials.len().max(1));
        for (level, spans) in (1_u8..).zip(of_levels) {
            let indices = spans.iter().flat_map(|span| span.of(&mesh.level_indices));
            indices.for_each(|&vertex| coarsest[vertex as usize] = level);
        }
        let mut order = Vec::from_iter(0..mesh.vertices.len() as u32);
        order.sort_by_key(|&vertex| std::cmp::Reverse(coarsest[vertex as usize]));
        let mut places = vec![0; order.len()];
        for (place, &vertex) in (0..).zip(&order) {
            places[vertex as usize] = place;
        }
        let needed = |level| order.partition_point(|&it| coarsest[it as usize] >= level) as u32;
        let errors = mesh.levels.iter().map(|level| level.error);
        let indices = mesh.indices.iter().chain(mesh.level_indices.iter());
        Self {
            levels: Levels {
                errors: Vec::from_iter([0.0].into_iter().chain(errors)),
                vertices: Vec::from_iter((0..=mesh.levels.len() as u8).map(needed)),
                size: mesh.levels.first().map_or(f32::INFINITY, |it| it.size),
            },
            indices: Vec::from_iter(indices.map(|&vertex| places[vertex as usize])),
            order,
        }
    }

    /// Where a material's triangles lie in `indices`, at each level.
    pub fn spans(mesh: &Mesh, material: usize) -> Vec<Span> {
        let coarser = (mesh.level_spans.iter().skip(material)).step_by(mesh.materials.len());
        let coarser = coarser.map(|span| Span {
            start: mesh.indices.len() as u32 + span.start,
            len: span.len,
        });
        let full = [mesh.materials[material].indices];
        Vec::from_iter(full.into_iter().chain(coarser))
    }
}

impl Levels {
    pub fn count(&self) -> usize {
        self.errors.len()
    }

    pub fn error(&self, level: usize) -> f32 {
        self.errors[level]
    }

    pub fn vertices(&self, level: usize) -> u32 {
        self.vertices[level]
    }

    /// The vertices of the coarsest level that has more than so many, or else of the full mesh.
    pub fn more_vertices_than(&self, count: u64) -> u64 {
        let finer = self.vertices.partition_point(|&it| u64::from(it) > count);
        self.vertices[finer.saturating_sub(1)].into()
    }

    /// How much a pose that fills this box enlarges the model. Stretched limbs alone may double its box.
    pub fn growth(&self, posed: Aabb) -> f32 {
        (posed.half().max_element() / self.size).max(1.0)
    }

    /// The coarsest level that passes for the full mesh where a unit spans so many pixels.
    pub fn coarsest_for(&self, pixels_per_unit: f32) -> usize {
        self.errors[1..].partition_point(|error| error * pixels_per_unit <= TOLERANCE)
    }
}
