//! A mesh as the simplifier sees it: *points*, each a vertex as one material uses it.

use glam::Vec3;
use optimesh::indexgenerator::generate_position_remap;
use optimesh::simplifier::{SIMPLIFY_VERTEX_LOCK, SIMPLIFY_VERTEX_PROTECT};
use troupe_protocol::pack::{Mesh, NONE, Rig, TargetOffset};

use super::features::{Features, Posed, shape_morphs};
use super::layers;

/// Points lie this share of the way along their morphs, which keeps closed lips apart.
const NUDGE: f32 = 1e-3;
/// Between layers that are moved apart, as a share of the model's size.
const WIDEST_GAP: f32 = 1.0 / 128.0;
/// How far each of them moves, as a share of a level's error.
const PARTING: f32 = 0.8;
/// The simplifier's time grows with the square of the number of triangles that meet in one place.
const MOST_MEAN_VALENCE: u64 = 200;

pub(super) struct Surface {
    /// The longest side of the box around it.
    pub size: f32,
    pub has_colours: bool,
    pub positions: Vec<Vec3>,
    pub features: Vec<Features>,
    /// As [`Posed::scales`].
    scales: Vec<f32>,
    points: Vec<Point>,
}

#[derive(Clone, Copy)]
struct Point {
    vertex: u32,
    material: u32,
    /// Another material has a point in the same place.
    on_border: bool,
    /// How far a morph moves it while it unfolds the triangles around it.
    unfolds: f32,
}

impl Surface {
    /// With the corners of its triangles. `None` for a mesh that cannot be simplified.
    pub fn new(rig: &Rig, mesh: &Mesh) -> Option<(Self, Vec<u32>)> {
        let posed = Posed::new(rig, mesh);
        let (mut points, corners) = points(mesh, &unfolding(mesh, &posed.scales));
        let vertices = || points.iter().map(|point| point.vertex as usize);
        let features = Vec::from_iter(vertices().map(|vertex| posed.features[vertex]));
        let nudged =
            |vertex: usize| posed.positions[vertex] + NUDGE * posed.features[vertex].morphs;
        let positions = Vec::from_iter(vertices().map(nudged));
        let low = positions.iter().copied().reduce(Vec3::min)?;
        let size = (positions.iter().copied().reduce(Vec3::max)? - low).max_element();
        if !size.is_normal() || !positions.iter().all(|it| it.is_finite()) {
            return None;
        }

        let mut places = vec![0; points.len()];
        let floats = bytemuck::cast_slice(&positions);
        generate_position_remap(&mut places, floats, points.len(), size_of::<Vec3>());
        let mut valences = vec![0_u64; points.len()];
        for &corner in &corners {
            valences[places[corner as usize] as usize] += 1;
        }
        if valences.iter().map(|it| it * it).sum::<u64>() > MOST_MEAN_VALENCE * corners.len() as u64
        {
            return None;
        }
        for (point, &first) in places.iter().enumerate() {
            points[point].on_border = points[point].material != points[first as usize].material;
        }

        let mut surface = Self {
            size,
            has_colours: !mesh.colours.is_empty(),
            positions,
            features,
            scales: posed.scales,
            points,
        };
        surface.scale_uvs(mesh, &corners);
        Some((surface, corners))
    }

    /// Makes a change of UV count as far as the texture would slide.
    fn scale_uvs(&mut self, mesh: &Mesh, corners: &[u32]) {
        let mut areas = vec![[0.0_f32; 2]; mesh.materials.len()];
        for triangle in corners.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|point| self.positions[point as usize]);
            let [u, v, w] = triangle.map(|point| self.features[point as usize].uv);
            let [in_space, in_uv] = &mut areas[self.points[triangle[0] as usize].material as usize];
            *in_space += (b - a).cross(c - a).length();
            *in_uv += (v - u).perp_dot(w - u).abs();
        }
        for (features, point) in self.features.iter_mut().zip(&self.points) {
            let [in_space, in_uv] = areas[point.material as usize];
            let is_mapped = !mesh.surfaces.is_empty()
                || mesh.materials[point.material as usize].texture != NONE;
            // A texture that serves as a palette has no area under its triangles.
            features.uv *= (in_space / in_uv).sqrt().min(2.0 * self.size) * f32::from(is_mapped);
        }
    }

    /// Moves each vertex along its normal, away from any layer that lies close to it.
    pub fn parting(&self, mesh: &Mesh, corners: &[u32]) -> Vec<TargetOffset> {
        let material_of = |point: u32| self.points[point as usize].material;
        let reach = WIDEST_GAP * self.size;
        let sides = layers::sides(&self.positions, corners.as_chunks().0, material_of, reach);
        let mut steps = vec![0.0; mesh.vertices.len()];
        for (vertex, side) in self.points.iter().map(|it| it.vertex as usize).zip(sides) {
            steps[vertex] = PARTING * side / self.scales[vertex];
        }
        let moved = (0..).zip(steps).filter(|(_, step)| step.is_normal());
        Vec::from_iter(moved.map(|(vertex, step)| {
            TargetOffset {
                vertex,
                offset: mesh.vertices[vertex as usize]
                    .normal
                    .map(|part| part * step),
            }
        }))
    }

    /// The simplifier's flags for each point.
    pub fn locks(&self, error: f32) -> Vec<u8> {
        Vec::from_iter(self.points.iter().map(|point| {
            (SIMPLIFY_VERTEX_PROTECT * u8::from(point.on_border))
                | (SIMPLIFY_VERTEX_LOCK * u8::from(point.unfolds > 3.0 * error))
        }))
    }

    /// The mesh's indices for these corners, in their order.
    pub fn by_material(&self, corners: &[u32], materials: usize) -> Vec<Vec<u32>> {
        let mut indices = vec![Vec::new(); materials];
        for triangle in corners.as_chunks::<3>().0 {
            let points = triangle.map(|point| self.points[point as usize]);
            indices[points[0].material as usize].extend(points.map(|point| point.vertex));
        }
        indices
    }
}

fn points(mesh: &Mesh, unfolding: &[f32]) -> (Vec<Point>, Vec<u32>) {
    let (mut points, mut corners) = (Vec::new(), Vec::with_capacity(mesh.indices.len()));
    let mut latest = vec![NONE; mesh.vertices.len()];
    for (material, span) in (0..).zip(mesh.materials.iter().map(|it| it.indices)) {
        let first = points.len() as u32;
        for triangle @ [a, b, c] in span.of(&mesh.indices).as_chunks().0 {
            if a == b || b == c || c == a {
                continue;
            }
            for &vertex in triangle {
                let point = &mut latest[vertex as usize];
                if *point == NONE || *point < first {
                    *point = points.len() as u32;
                    points.push(Point {
                        vertex,
                        material,
                        on_border: false,
                        unfolds: unfolding[vertex as usize],
                    });
                }
                corners.push(*point);
            }
        }
    }
    (points, corners)
}

/// For each vertex, the farthest that a morph moves either end of an edge there that it stretches
/// many times over. A closed mouth, or a tear shrunk to a dot, looks like nothing at rest.
fn unfolding(mesh: &Mesh, scales: &[f32]) -> Vec<f32> {
    const STRETCH: f32 = 4.0;
    /// Of each vertex; a fan could have any number.
    const EDGES: usize = 8;
    let mut neighbours = vec![([0_u32; EDGES], 0); mesh.vertices.len()];
    for &[a, b, c] in mesh.indices.as_chunks().0 {
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let (ends, count) = &mut neighbours[from as usize];
            ends[*count % EDGES] = to;
            *count += 1;
        }
    }
    let position = |vertex: usize| Vec3::from(mesh.vertices[vertex].position);
    let mut unfolding = vec![0.0_f32; mesh.vertices.len()];
    let mut moves = vec![Vec3::ZERO; mesh.vertices.len()];
    for (_, offsets) in shape_morphs(mesh) {
        (offsets.iter()).for_each(|it| moves[it.vertex as usize] = it.offset.into());
        for from in offsets.iter().map(|it| it.vertex as usize) {
            let (ends, count) = &neighbours[from];
            for to in ends.iter().take(*count).map(|&to| to as usize) {
                let edge = position(to) - position(from);
                if (edge + moves[to] - moves[from]).length() > STRETCH * edge.length() {
                    let reach = moves[from].length().max(moves[to].length()) * scales[from];
                    unfolding[from] = unfolding[from].max(reach);
                    unfolding[to] = unfolding[to].max(reach);
                }
            }
        }
        (offsets.iter()).for_each(|it| moves[it.vertex as usize] = Vec3::ZERO);
    }
    unfolding
}
