//! One mesh of an X file: its polygons become triangles, in runs of one material.

use std::collections::HashMap;

use glam::{Mat3, Mat4, Vec3};
use troupe_protocol::pack::{Material, NONE};

use super::declared::Declared;
use super::index::Index;
use super::tree::Object;
use crate::error::Fault;
use crate::limits;
use crate::model::geometry::face_normals;
use crate::model::{OUT_OF_RANGE, Parsed, plain_material, rigid_vertex};
use crate::warnings::{Warnings, quoted};

const SHORT_LIST: &str = "lists that are too short were filled with zeros";

const PARTS: [&str; 5] = [
    "meshtexturecoords",
    "meshnormals",
    "meshmateriallist",
    "decldata",
    "fvfdata",
];

/// What is left of an object's numbers.
#[derive(Clone, Copy)]
struct Numbers<'a>(&'a [f32]);

impl<'a> Numbers<'a> {
    fn count(&mut self) -> Option<usize> {
        self.0.split_off_first().map(|&count| index(count))
    }

    /// A count, and as many items.
    fn list<const N: usize>(&mut self) -> Option<&'a [[f32; N]]> {
        let count = self.count()?;
        Some(self.0.split_off(..count.checked_mul(N)?)?.as_chunks().0)
    }

    fn indices(&mut self) -> Option<&'a [f32]> {
        self.list::<1>().map(<[_]>::as_flattened)
    }
}

/// Out of every range if it is negative or not whole.
fn index(number: f32) -> usize {
    let index = number as usize;
    if index as f32 == number {
        index
    } else {
        usize::MAX
    }
}

fn label(mesh: &Object) -> String {
    match mesh.name.as_str() {
        "" => "the mesh".into(),
        name => format!("mesh {}", quoted(name)),
    }
}

/// Gathers the meshes of a file into one model.
pub(super) struct Meshes<'a> {
    pub index: &'a Index<'a>,
    pub out: Parsed,
    /// The size of all the meshes placed so far; references can place one many times.
    pub placed: u64,
    pub warnings: &'a mut Warnings,
}

impl<'a> Meshes<'a> {
    pub fn add(&mut self, mesh: &'a Object, transform: Mat4) -> Result<(), Fault> {
        self.placed += mesh.size();
        limits::X_NUMBERS.check(self.placed)?;
        let too_few = || Fault::Damaged(format!("{} has fewer numbers than it says", label(mesh)));
        let parts = PARTS.map(|kind| {
            self.index
                .part(mesh, kind)
                .map(|part| Numbers(&part.numbers))
        });
        // A part that is only referred to is not in the mesh's size.
        let referred = mesh
            .children
            .iter()
            .filter(|child| child.is(Object::REFERENCE));
        for child in referred {
            let sizes = PARTS.map(|kind| self.index.resolve(child, kind).map_or(0, Object::size));
            self.placed += sizes.iter().sum::<u64>();
            limits::X_NUMBERS.check(self.placed)?;
        }
        let [
            uv_part,
            normal_part,
            material_part,
            declaration,
            fixed_format,
        ] = parts;
        let mut shape = Numbers(&mesh.numbers);
        let positions = shape.list::<3>().ok_or_else(too_few)?;
        let faces = shape.count().ok_or_else(too_few)?;
        let declared = declaration.and_then(|part| Declared::by_elements(part.0));
        let declared = declared
            .or_else(|| Declared::by_flags(fixed_format?.0))
            .unwrap_or_default();
        let uvs = uv_part
            .and_then(|mut part| part.list::<2>())
            .unwrap_or(&declared.uvs);
        // Normals have faces of their own.
        let mut normal_faces = normal_part.unwrap_or(Numbers(&[]));
        let normals = normal_faces.list::<3>().unwrap_or(&declared.normals);
        normal_faces.count();
        let face_materials =
            material_part.and_then(|mut part| part.count().and_then(|_| part.indices()));
        if uv_part.is_some() && uvs.len() < positions.len() {
            self.warnings
                .add(SHORT_LIST, || format!("UVs of {}", label(mesh)));
        }
        if material_part.is_some() && face_materials.is_none() {
            self.warnings
                .add(SHORT_LIST, || format!("materials of {}", label(mesh)));
        }
        let face_materials = face_materials.unwrap_or_default();
        let materials = self.materials(mesh)?;

        let turn = Mat3::from_mat4(transform).inverse().transpose();
        let (mut vertices, mut runs) = (Vec::new(), vec![Vec::new(); materials.len()]);
        // A position needs a vertex for each of its normals, and most have one.
        let mut first_vertex = vec![(NONE, 0); positions.len()];
        let mut other_vertices = HashMap::new();
        let mut polygon = Vec::new();
        for face in 0..faces {
            let corners = shape.indices().ok_or_else(too_few)?;
            let corner_normals = normal_faces.indices().unwrap_or(corners);
            // A short list goes on with its last material.
            let material = face_materials.get(face).or(face_materials.last());
            let run = runs.get_mut(material.map_or(0, |&material| index(material)));
            let Some(run) = run.filter(|_| corners.iter().all(|&c| index(c) < positions.len()))
            else {
                let subject = || format!("face {face} of {}", label(mesh));
                self.warnings.add(OUT_OF_RANGE, subject);
                continue;
            };
            polygon.clear();
            for (corner, position) in corners.iter().copied().map(index).enumerate() {
                let normal = corner_normals.get(corner).copied().map(index);
                let normal = normal.unwrap_or(usize::MAX).min(normals.len());
                let mut add = || {
                    vertices.push(rigid_vertex(
                        transform
                            .transform_point3(positions[position].into())
                            .into(),
                        (turn * normals.get(normal).copied().map_or(Vec3::ZERO, Vec3::from)).into(),
                        uvs.get(position).copied().unwrap_or_default(),
                    ));
                    vertices.len() as u32 - 1
                };
                let first = &mut first_vertex[position];
                if first.0 == NONE {
                    *first = (add(), normal);
                }
                polygon.push(match first.1 == normal {
                    true => first.0,
                    false => *other_vertices.entry((position, normal)).or_insert_with(add),
                });
                limits::VERTICES
                    .check((self.out.model.geometry.vertices.len() + vertices.len()) as u64)?;
            }
            for edge in polygon.windows(2).skip(1) {
                run.extend([polygon[0], edge[0], edge[1]]);
            }
        }
        if normals.is_empty() {
            let sums = face_normals(&vertices, &runs.concat());
            for (vertex, sum) in vertices.iter_mut().zip(sums) {
                vertex.normal = sum.into();
            }
        }

        let all = &mut self.out.model.geometry;
        let base = all.vertices.len() as u32;
        all.vertices.append(&mut vertices);
        for (mut material, run) in materials.into_iter().zip(runs) {
            limits::INDICES.check((all.indices.len() + run.len()) as u64)?;
            material.indices.len = run.len() as u32;
            all.indices.extend(run.iter().map(|vertex| base + vertex));
            all.materials.push(material);
        }
        Ok(())
    }

    /// At least one.
    fn materials(&mut self, mesh: &'a Object) -> Result<Vec<Material>, Fault> {
        let list = self.index.part(mesh, "meshmateriallist");
        let entries = list.iter().flat_map(|list| &list.children);
        let entries: Vec<_> = entries
            .filter(|entry| entry.is("material") || entry.is(Object::REFERENCE))
            .collect();
        let count = entries.len().max(1);
        limits::MATERIALS.check((self.out.model.geometry.materials.len() + count) as u64)?;
        let mut materials = vec![plain_material(); count];
        for (number, (entry, material)) in entries.into_iter().zip(&mut materials).enumerate() {
            let Some(object) = self.index.resolve(entry, "material") else {
                let subject = || format!("material {number} of {}", label(mesh));
                self.warnings.add(OUT_OF_RANGE, subject);
                continue;
            };
            self.placed += object.children.len() as u64;
            limits::X_NUMBERS.check(self.placed)?;
            let Some(&[r, g, b, a, power, sr, sg, sb, er, eg, eb]) = object.numbers.first_chunk()
            else {
                let what = format!("material {number} of {} lacks colours", label(mesh));
                return Err(Fault::Damaged(what));
            };
            let values = &mut material.values;
            (values.diffuse, values.specular_power) = ([r, g, b, a], power);
            // The emissive colour plays the part of a model's ambient.
            (values.specular, values.ambient) = ([sr, sg, sb], [er, eg, eb]);
            if let Some(texture) = self.index.part(object, "texturefilename") {
                self.out
                    .set_textures(material, &texture.text.replace(r"\\", r"\"));
            }
        }
        for material in &mut materials {
            material.flags = Material::LAMBERT | Material::CASTS_SHADOW | Material::RECEIVES_SHADOW;
        }
        Ok(materials)
    }
}
