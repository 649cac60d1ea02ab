//! One primitive of a mesh: its triangles, its vertices and its morph targets.

use std::collections::HashMap;

use glam::{Mat3, Vec3};
use serde_json::Value;
use troupe_protocol::PoseShape;
use troupe_protocol::pack::{MorphTarget, Span, TargetOffset, Vertex};

use super::accessor::Accessor;
use super::document::Document;
use super::geometry::{Geometry, Skin};
use super::json::Json;
use crate::error::Fault;
use crate::limits;
use crate::model::{OUT_OF_RANGE, rigid_vertex};
use crate::numbers::{INVALID, zero_wild};
use crate::warnings::Warnings;

const MORE_JOINTS: &str = "vertices follow only their four heaviest joints";
const COLOUR_MORPHS: &str = "morphs of vertex colours were left out";

/// A vertex that loses less than this share of its weight moves much the same.
const NOTICEABLE_WEIGHT: f32 = 0.05;

const TRIANGLES: usize = 4;
const STRIP: usize = 5;
const FAN: usize = 6;

/// Where the vertices of some attributes and targets start. Many files give every primitive of a
/// mesh the same ones.
type Shared<'a> = HashMap<(&'a Value, Vec<(usize, &'a Value)>), u32>;

/// Which of a primitive's vertices become the mesh's, in order.
struct Picked {
    count: usize,
    vertices: Vec<u32>,
}

/// What a primitive gets from the node that shows it.
#[derive(Clone, Copy)]
pub(super) struct Placing<'a> {
    pub mesh: usize,
    pub skin: Skin,
    pub skinned: bool,
    pub morphs: Span,
    /// Each with its place among `morphs`.
    pub targets: &'a [(usize, Json<'a>)],
}

pub(super) struct PrimitiveReader<'a> {
    pub document: &'a Document<'a>,
    pub warnings: &'a mut Warnings,
}

impl PrimitiveReader<'_> {
    pub fn add<'b>(
        &mut self,
        primitive: Json<'b>,
        placing: Placing<'b>,
        shared: &mut Shared<'b>,
        geometry: &mut Geometry,
    ) -> Result<(), Fault> {
        let attributes = primitive.get("attributes");
        let mode = primitive.get("mode").index().unwrap_or(TRIANGLES);
        if !(TRIANGLES..=FAN).contains(&mode) || !attributes.get("POSITION").exists() {
            let subject = || format!("mesh {}", placing.mesh);
            self.warnings.add("points and lines were left out", subject);
            return Ok(());
        }
        let count = Accessor::new(
            self.document,
            attributes.get("POSITION"),
            &[3],
            limits::VERTICES,
        )?
        .count;
        let mut corners = self.corners(primitive, mode, count, placing)?;
        geometry.corners += corners.len() as u64;
        limits::INDICES.check(geometry.corners)?;

        let smooth = attributes.get("NORMAL").is_set();
        let targets = placing.targets.iter().map(|&(morph, it)| (morph, it.0));
        let key = (attributes.0, targets.collect());
        let start = match shared.get(&key) {
            Some(&start) if smooth => start,
            _ => {
                // Without normals a mesh is faceted, so each corner needs a vertex of its own.
                let own = 0..if smooth { count } else { corners.len() } as u32;
                limits::VERTICES.check((geometry.vertices.len() + own.len()) as u64)?;
                let vertices = match smooth {
                    true => own.collect(),
                    false => std::mem::replace(&mut corners, own.collect()),
                };
                let (picked, start) = (Picked { count, vertices }, geometry.vertices.len() as u32);
                self.add_vertices(attributes, &picked, placing, geometry)?;
                self.add_offsets(&picked, placing, start, geometry)?;
                shared.insert(key, start);
                start
            }
        };
        // The default material follows those of the file.
        let default = self.document.root().get("materials").items().len();
        let material = primitive.get("material");
        let material = material.index_below(default, self.warnings, |it| format!("material {it}"));
        let triangles = geometry.triangles.entry(material.unwrap_or(default));
        triangles
            .or_default()
            .extend(corners.iter().map(|corner| start + corner));
        Ok(())
    }

    /// Three for each triangle, among `count` vertices.
    fn corners(
        &mut self,
        primitive: Json,
        mode: usize,
        count: usize,
        placing: Placing,
    ) -> Result<Vec<u32>, Fault> {
        let list = match primitive.get("indices") {
            given if given.is_set() => {
                Accessor::new(self.document, given, &[1], limits::INDICES)?.integers()?
            }
            _ => (0..count as u32).collect(),
        };
        let later = 0..list.len().saturating_sub(2);
        let mut triangles: Vec<[u32; 3]> = match mode {
            STRIP => later
                .map(|i| [list[i], list[i + 1 + i % 2], list[i + 2 - i % 2]])
                .collect(),
            FAN => later.map(|i| [list[i + 1], list[i + 2], list[0]]).collect(),
            _ => list.as_chunks().0.to_vec(),
        };
        let all = triangles.len();
        triangles.retain(|triangle| triangle.iter().all(|&corner| (corner as usize) < count));
        if triangles.len() < all {
            let subject = || {
                format!(
                    "{} triangles of mesh {}",
                    all - triangles.len(),
                    placing.mesh
                )
            };
            self.warnings.add(OUT_OF_RANGE, subject);
        }
        if placing.skin.to_rest.matrix3.determinant() < 0.0 {
            triangles
                .iter_mut()
                .for_each(|triangle| triangle.swap(1, 2));
        }
        Ok(triangles.into_flattened())
    }

    /// An attribute of the picked vertices, or none of them if it is not there. Numbers that it
    /// lacks, such as the alpha of a colour, are 1.
    fn attribute<const N: usize>(
        &mut self,
        index: Json,
        widths: &[usize],
        picked: &Picked,
    ) -> Result<Vec<[f32; N]>, Fault> {
        if !index.is_set() {
            return Ok(Vec::new());
        }
        let accessor = Accessor::new(self.document, index, widths, limits::VERTICES)?;
        let accessor = accessor.of_count(picked.count)?;
        let (numbers, width) = (accessor.floats()?, accessor.width);
        let mut wild = false;
        let element = |&vertex: &u32| {
            let own = &numbers[vertex as usize * width..][..width];
            let mut element = std::array::from_fn(|at| own.get(at).copied().unwrap_or(1.0));
            wild |= zero_wild::<[f32; N]>(&mut element);
            element
        };
        let elements = picked.vertices.iter().map(element).collect();
        if wild {
            self.warnings
                .add(INVALID, || format!("accessor {}", index.0));
        }
        Ok(elements)
    }

    fn add_vertices(
        &mut self,
        attributes: Json,
        picked: &Picked,
        placing: Placing,
        geometry: &mut Geometry,
    ) -> Result<(), Fault> {
        let (start, to_rest) = (geometry.vertices.len(), placing.skin.to_rest);
        let positions = self.attribute::<3>(attributes.get("POSITION"), &[3], picked)?;
        geometry
            .vertices
            .extend(positions.into_iter().map(|position| {
                let mut position = to_rest.transform_point3(position.into()).into();
                zero_wild(&mut position);
                Vertex {
                    joints: [placing.skin.joints.start as u16; 4],
                    ..rigid_vertex(position, [0.0; 3], [0.0; 2])
                }
            }));
        let vertices = &mut geometry.vertices[start..];
        let normals = self.attribute::<3>(attributes.get("NORMAL"), &[3], picked)?;
        if normals.is_empty() {
            for triangle in vertices.as_chunks_mut::<3>().0 {
                let [a, b, c] = triangle.map(|vertex| Vec3::from(vertex.position));
                let normal = (b - a).cross(c - a).normalize_or(Vec3::Y).into();
                triangle
                    .iter_mut()
                    .for_each(|vertex| vertex.normal = normal);
            }
        }
        let for_normals = for_normals(placing.skin);
        for (vertex, normal) in vertices.iter_mut().zip(normals) {
            vertex.normal = (for_normals * Vec3::from(normal))
                .normalize_or(Vec3::Y)
                .into();
        }
        let uvs = self.attribute(attributes.get("TEXCOORD_0"), &[2], picked)?;
        vertices
            .iter_mut()
            .zip(uvs)
            .for_each(|(vertex, uv)| vertex.uv = uv);
        let uvs = self.attribute(attributes.get("TEXCOORD_1"), &[2], picked)?;
        vertices
            .iter_mut()
            .zip(uvs)
            .for_each(|(vertex, uv)| vertex.second_uv = uv);
        if placing.skinned {
            self.add_weights(attributes, picked, placing, vertices)?;
        }
        let colours = self.attribute::<4>(attributes.get("COLOR_0"), &[3, 4], picked)?;
        if !colours.is_empty() {
            geometry.colours.resize(start, [u16::MAX; 4]);
            let quantised = |colour: [f32; 4]| colour.map(|part| (part * 65_535.0 + 0.5) as u16);
            geometry.colours.extend(colours.into_iter().map(quantised));
        }
        Ok(())
    }

    /// Keeps the four heaviest joints of each vertex.
    fn add_weights(
        &mut self,
        attributes: Json,
        picked: &Picked,
        Placing { skin, mesh, .. }: Placing,
        vertices: &mut [Vertex],
    ) -> Result<(), Fault> {
        let (mut totals, mut out_of_range) = (vec![0.0; vertices.len()], false);
        vertices
            .iter_mut()
            .for_each(|vertex| vertex.weights = [0.0; 4]);
        let sets = (0..)
            .map(|set| ["JOINTS", "WEIGHTS"].map(|name| attributes.get(&format!("{name}_{set}"))));
        for [joints, weights] in sets.take_while(|[joints, _]| joints.is_set()) {
            let joints = self.attribute::<4>(joints, &[4], picked)?;
            let weights = self.attribute::<4>(weights, &[4], picked)?;
            let given = joints.into_iter().zip(weights);
            for ((vertex, total), (joints, weights)) in
                vertices.iter_mut().zip(&mut totals).zip(given)
            {
                for (joint, weight) in joints.into_iter().zip(weights) {
                    if joint as u32 >= skin.joints.len {
                        out_of_range |= weight > 0.0;
                        continue;
                    }
                    *total += weight.max(0.0);
                    let lightest = (1..4).fold(0, |best, slot| {
                        if vertex.weights[slot] < vertex.weights[best] {
                            slot
                        } else {
                            best
                        }
                    });
                    if weight > vertex.weights[lightest] {
                        vertex.joints[lightest] = (skin.joints.start + joint as u32) as u16;
                        vertex.weights[lightest] = weight;
                    }
                }
            }
        }
        let mut dropped = false;
        for (vertex, total) in vertices.iter_mut().zip(totals) {
            let kept: f32 = vertex.weights.iter().sum();
            dropped |= total - kept > NOTICEABLE_WEIGHT * total;
            vertex.weights = match kept > 0.0 {
                true => vertex.weights.map(|weight| weight / kept),
                false => [1.0, 0.0, 0.0, 0.0],
            };
        }
        if out_of_range {
            let subject = || format!("joints of mesh {mesh}");
            self.warnings.add(OUT_OF_RANGE, subject);
        }
        if dropped {
            self.warnings.add(MORE_JOINTS, || format!("mesh {mesh}"));
        }
        Ok(())
    }

    fn add_offsets(
        &mut self,
        picked: &Picked,
        placing: Placing,
        start: u32,
        geometry: &mut Geometry,
    ) -> Result<(), Fault> {
        let flat = Mat3::from_diagonal(Vec3::new(1.0, 1.0, 0.0));
        let kinds = [
            (
                "POSITION",
                MorphTarget::POSITION,
                3,
                placing.skin.to_rest.matrix3.into(),
            ),
            ("NORMAL", MorphTarget::NORMAL, 3, for_normals(placing.skin)),
            ("TEXCOORD_0", MorphTarget::UV, 2, flat),
            ("TEXCOORD_1", MorphTarget::SECOND_UV, 2, flat),
        ];
        if (placing.targets.iter()).any(|(_, target)| target.get("COLOR_0").is_set()) {
            let subject = || format!("mesh {}", placing.mesh);
            self.warnings.add(COLOUR_MORPHS, subject);
        }
        for &(place, target) in placing.targets {
            let morph = placing.morphs.start as usize + place;
            for (name, attribute, width, to_rest) in kinds {
                let offsets = self.attribute::<3>(target.get(name), &[width], picked)?;
                let moved = (start..).zip(offsets).filter_map(|(vertex, offset)| {
                    let mut offset = (to_rest * Vec3::from(offset)).into();
                    zero_wild(&mut offset);
                    (offset != [0.0; 3]).then_some(TargetOffset { vertex, offset })
                });
                let offsets = Span::append(&mut geometry.offsets, moved);
                limits::VERTEX_OFFSETS.check(geometry.offsets.len() as u64)?;
                if offsets.len > 0 {
                    geometry.targets.push(MorphTarget {
                        channel: (PoseShape::FIRST_MORPH + morph) as u32,
                        attribute,
                        offsets,
                    });
                }
            }
        }
        Ok(())
    }
}

/// What takes normals to model space at rest. Under an even scale it keeps their length.
fn for_normals(skin: Skin) -> Mat3 {
    let matrix = Mat3::from(skin.to_rest.matrix3).inverse().transpose();
    matrix * matrix.x_axis.length_recip()
}
