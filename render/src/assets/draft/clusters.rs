//! Vertex clustering: a rough way to simplify a mesh, fast enough for millions of triangles.

use std::collections::{HashMap, HashSet};

use glam::{IVec3, Vec2, Vec3};
use troupe_protocol::pack::Vertex;

const TRIANGLES: usize = 30_000;
/// Cells along the longest side of the first grid that is tried.
const FINEST_GRID: f32 = 256.0;
const ATTEMPTS: usize = 6;
/// A vertex whose UV is farther than this from its cluster's lies across a seam, and keeps its own.
const SEAM: f32 = 0.05;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Triangle {
    pub corners: [u32; 3],
    pub group: u32,
}

pub(super) struct Simplified {
    pub vertices: Vec<Vertex>,
    /// For each of them, the original vertex that it moves with.
    pub sources: Vec<u32>,
    /// In the order that they had.
    pub triangles: Vec<Triangle>,
}

impl Simplified {
    pub fn of(vertices: &[Vertex], mut triangles: Vec<Triangle>) -> Self {
        let mut leaders = Vec::from_iter(0..vertices.len() as u32);
        let positions = vertices.iter().map(|vertex| Vec3::from(vertex.position));
        let [low, high] = [Vec3::min, Vec3::max].map(|pick| positions.clone().reduce(pick));
        let size = (high.unwrap_or_default() - low.unwrap_or_default()).max_element();
        let mut grid = FINEST_GRID;
        for _ in 0..ATTEMPTS {
            if triangles.len() <= TRIANGLES {
                break;
            }
            merge(vertices, grid / size, &mut leaders, &mut triangles);
            // A surface has as many cells as the square of the grid.
            grid *= 0.9 * (TRIANGLES as f32 / triangles.len() as f32).sqrt();
        }
        let stride = triangles.len().div_ceil(TRIANGLES).max(1);
        Self::collect(vertices, &leaders, triangles.into_iter().step_by(stride))
    }

    fn collect(
        originals: &[Vertex],
        leaders: &[u32],
        triangles: impl Iterator<Item = Triangle>,
    ) -> Self {
        let (mut vertices, mut sources, mut places) = (Vec::new(), Vec::new(), HashMap::new());
        let mut place = |corner: u32| {
            let source = leaders[corner as usize];
            let [own, leader] = [corner, source].map(|at| originals[at as usize]);
            let is_alike = Vec2::from(own.uv).distance(leader.uv.into()) < SEAM
                && Vec3::from(own.normal).dot(leader.normal.into()) > 0.0;
            let looks = if is_alike { source } else { corner };
            *places.entry((source, looks)).or_insert_with(|| {
                let Vertex { uv, normal, .. } = originals[looks as usize];
                vertices.push(Vertex {
                    uv,
                    normal,
                    ..leader
                });
                sources.push(source);
                vertices.len() as u32 - 1
            })
        };
        let triangles = Vec::from_iter(triangles.map(|triangle| Triangle {
            corners: triangle.corners.map(&mut place),
            ..triangle
        }));
        Self {
            vertices,
            sources,
            triangles,
        }
    }
}

/// Gives each cell's vertices one leader, and drops the triangles that then collapse or repeat.
fn merge(vertices: &[Vertex], per_unit: f32, leaders: &mut [u32], triangles: &mut Vec<Triangle>) {
    let mut cells = HashMap::<(IVec3, u16), u32>::new();
    let (mut is_merged, mut seen) = (vec![false; vertices.len()], HashSet::new());
    triangles.retain(|triangle| {
        let corners @ [a, b, c] = triangle.corners.map(|corner| {
            let at = corner as usize;
            if !std::mem::replace(&mut is_merged[at], true) {
                let vertex = &vertices[leaders[at] as usize];
                let cell = (Vec3::from(vertex.position) * per_unit).floor().as_ivec3();
                // Parts that touch at rest, as a hand and a thigh may, must still come apart.
                let key = (cell, strongest_joint(vertex));
                leaders[at] = *cells.entry(key).or_insert(leaders[at]);
            }
            leaders[at]
        });
        let merged = Triangle {
            corners,
            ..*triangle
        };
        a != b && b != c && a != c && seen.insert(merged)
    });
}

fn strongest_joint(vertex: &Vertex) -> u16 {
    let slot = (0..4).max_by(|&a, &b| vertex.weights[a].total_cmp(&vertex.weights[b]));
    vertex.joints[slot.unwrap_or(0)]
}
