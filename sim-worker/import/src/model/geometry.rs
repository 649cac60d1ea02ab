//! Vertices, triangles and materials, and their repairs.

use glam::Vec3;
use troupe_protocol::pack::{Material, Mesh, Sdef, Span, Vertex};

use super::{NO_JOINT, OUT_OF_RANGE};
use crate::numbers::{INVALID, zero_wild};
use crate::warnings::Warnings;

const WEIGHTS: &str = "skin weights that named no bone or did not sum to 1 were rescaled";
const NORMALS: &str = "zero or invalid normals were rebuilt from the faces";
const RUNS: &str = "materials that did not fit the list of faces were cut to fit";
const UNCLAIMED: &str = "faces that belong to no material are not drawn";

#[derive(Default)]
pub(super) struct Geometry {
    /// Their `joints` are bones.
    pub vertices: Vec<Vertex>,
    pub extra_uvs: Vec<[[f32; 4]; 4]>,
    pub indices: Vec<u32>,
    pub sdefs: Vec<Sdef>,
    /// Each takes the next `indices.len` of the indices.
    pub materials: Vec<Material>,
}

impl Geometry {
    pub fn pack(self, mesh: &mut Mesh) {
        mesh.vertices = self.vertices.into();
        mesh.extra_uvs = self.extra_uvs.into();
        mesh.indices = self.indices.into();
        mesh.sdefs = self.sdefs.into();
        mesh.materials = self.materials.into();
    }

    /// `bones` is how many the model has.
    pub fn repair(&mut self, bones: usize, warnings: &mut Warnings) {
        let mut without_normal = Vec::new();
        for (index, vertex) in self.vertices.iter_mut().enumerate() {
            let subject = || format!("vertex {index}");
            if zero_wild(&mut vertex.position)
                | zero_wild(&mut vertex.edge_scale)
                | zero_wild(&mut vertex.uv)
                | zero_wild(&mut vertex.second_uv)
                | (self.sdefs.get_mut(vertex.skinning as usize)).is_some_and(zero_wild)
            {
                warnings.add(INVALID, subject);
            }
            if repair_weights(vertex, bones) {
                warnings.add(WEIGHTS, subject);
            }
            match Vec3::from(vertex.normal).try_normalize() {
                Some(normal) => vertex.normal = normal.into(),
                None => without_normal.push(index),
            }
        }
        self.repair_triangles(warnings);
        self.repair_materials(warnings);
        if !without_normal.is_empty() {
            let normals = face_normals(&self.vertices, &self.indices);
            for index in without_normal {
                self.vertices[index].normal = normals[index].normalize_or(Vec3::Y).into();
                // A vertex of no face with an area is never seen.
                if normals[index] != Vec3::ZERO {
                    warnings.add(NORMALS, || format!("vertex {index}"));
                }
            }
        }
    }

    fn repair_triangles(&mut self, warnings: &mut Warnings) {
        self.indices.truncate(self.indices.len() / 3 * 3);
        for (index, triangle) in self.indices.chunks_exact_mut(3).enumerate() {
            if triangle.iter().any(|&v| v as usize >= self.vertices.len()) {
                // It keeps its place, which the materials count on, but has no area.
                triangle.fill(0);
                warnings.add(OUT_OF_RANGE, || format!("triangle {index}"));
            }
        }
        if self.vertices.is_empty() {
            self.indices.clear();
        }
    }

    fn repair_materials(&mut self, warnings: &mut Warnings) {
        let mut start = 0;
        for (index, material) in self.materials.iter_mut().enumerate() {
            let subject = || format!("material {index}");
            let len = (material.indices.len / 3 * 3).min(self.indices.len() as u32 - start);
            if len != material.indices.len {
                warnings.add(RUNS, subject);
            }
            material.indices = Span { start, len };
            start += len;
            if zero_wild(&mut material.values) {
                warnings.add(INVALID, subject);
            }
        }
        if let spare @ 1.. = (self.indices.len() - start as usize) / 3 {
            warnings.add(UNCLAIMED, || format!("{spare} triangles"));
        }
    }
}

/// For each vertex, the sum of the normals of its triangles, weighted by their areas.
pub(super) fn face_normals(vertices: &[Vertex], indices: &[u32]) -> Vec<Vec3> {
    let mut normals = vec![Vec3::ZERO; vertices.len()];
    for triangle in indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|v| Vec3::from(vertices[v as usize].position));
        for &vertex in triangle {
            normals[vertex as usize] += (b - a).cross(c - a);
        }
    }
    normals
}

fn repair_weights(vertex: &mut Vertex, bones: usize) -> bool {
    let mut changed = zero_wild(&mut vertex.weights);
    let known = |joint: u16| joint != NO_JOINT && usize::from(joint) < bones;
    let fallback = vertex.joints.into_iter().find(|&j| known(j)).unwrap_or(0);
    for (joint, weight) in vertex.joints.iter_mut().zip(&mut vertex.weights) {
        if !known(*joint) || *weight < 0.0 {
            changed |= weight.abs() > 1e-3;
            (*joint, *weight) = (fallback, 0.0);
        }
    }
    let sum: f32 = vertex.weights.iter().sum();
    if sum < 1e-6 {
        vertex.weights = [1.0, 0.0, 0.0, 0.0];
    } else if sum != 1.0 {
        vertex.weights = vertex.weights.map(|weight| weight / sum);
    }
    // Editors round their weights.
    changed || (sum - 1.0).abs() > 0.01
}
