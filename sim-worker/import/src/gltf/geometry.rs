//! The one mesh that a file's meshes are gathered into, in which every vertex is skinned.

use std::collections::BTreeMap;

use glam::Affine3A;
use troupe_protocol::PoseShape;
use troupe_protocol::pack::{
    Map, Material, Mesh, MorphTarget, NONE, SkinJoint, Span, Surface, TargetOffset, Vertex,
};

use super::materials::Materials;
use crate::error::Fault;
use crate::limits;
use crate::matrix::to_rows;
use crate::numbers::zero_non_finite;

#[derive(Default)]
pub(super) struct Geometry {
    pub vertices: Vec<Vertex>,
    /// As far as the last vertex that has one.
    pub colours: Vec<[u16; 4]>,
    /// The triangles of each material that has any.
    pub triangles: BTreeMap<usize, Vec<u32>>,
    pub corners: u64,
    pub targets: Vec<MorphTarget>,
    pub offsets: Vec<TargetOffset>,
    joints: Vec<SkinJoint>,
}

/// A run of the skin joints, and what takes the vertices that it moves to model space at rest.
#[derive(Clone, Copy)]
pub(super) struct Skin {
    pub joints: Span,
    pub to_rest: Affine3A,
}

impl Geometry {
    pub fn add_skin(
        &mut self,
        joints: Vec<(usize, Affine3A)>,
        rest: &[Affine3A],
    ) -> Result<Skin, Fault> {
        limits::SKIN_JOINTS.check((self.joints.len() + joints.len()) as u64)?;
        // Bounds and outlines want vertices where they rest. Any matrix that can be undone is sound.
        let to_rest = Some(rest[joints[0].0] * joints[0].1)
            .filter(|matrix| matrix.is_finite() && matrix.inverse().is_finite())
            .unwrap_or(Affine3A::IDENTITY);
        let from_rest = to_rest.inverse();
        let joint = |(bone, inverse_bind): (usize, Affine3A)| {
            let mut inverse_bind = to_rows(inverse_bind * from_rest);
            zero_non_finite(&mut inverse_bind);
            SkinJoint {
                bone: bone as u32,
                inverse_bind,
            }
        };
        let joints = Span::append(&mut self.joints, joints.into_iter().map(joint));
        Ok(Skin { joints, to_rest })
    }

    /// The file's images that are drawn, and for each whether its alpha is coverage.
    pub fn images(&self, materials: &Materials) -> BTreeMap<u32, bool> {
        let mut images = BTreeMap::new();
        for surface in self.triangles.keys().map(|&m| materials.surface(m)) {
            let maps = surface.maps.iter().enumerate();
            for (slot, map) in maps.filter(|(_, map)| map.image != NONE) {
                *images.entry(map.image).or_default() |=
                    slot == Map::COLOUR && surface.alpha_mode != Surface::OPAQUE;
            }
        }
        images
    }

    /// The file's materials that have triangles, in the order of the mesh.
    pub fn drawn_materials(&self, all: &Materials) -> Vec<usize> {
        let mut drawn = Vec::from_iter(self.triangles.keys().copied());
        drawn.sort_by_key(|&material| {
            let surface = all.surface(material);
            (surface.alpha_mode, surface.order)
        });
        drawn
    }

    /// `images` leads from the file's images to the model's textures.
    pub fn into_mesh(
        mut self,
        all: &Materials,
        morphs: usize,
        images: &BTreeMap<u32, u32>,
    ) -> Mesh {
        let (mut indices, mut materials, mut surfaces) = (Vec::new(), Vec::new(), Vec::new());
        for index in self.drawn_materials(all) {
            let triangles = self.triangles.remove(&index).unwrap_or_default();
            let mut surface = all.surface(index);
            for map in &mut surface.maps {
                map.image = images.get(&map.image).copied().unwrap_or(NONE);
            }
            let entry = &all.entries[index];
            let channel = |slot| PoseShape::material_channel(morphs, slot) as u32;
            materials.push(Material {
                indices: Span::append(&mut indices, triangles),
                flags: entry.flags,
                texture: surface.maps[Map::COLOUR].image,
                first_channel: entry.slot.map_or(NONE, channel),
                values: entry.values.into(),
                ..crate::model::plain_material()
            });
            surfaces.push(surface);
        }
        if (materials.iter()).all(|material| material.flags & Material::NO_VERTEX_COLOURS != 0) {
            self.colours.clear();
        }
        if !self.colours.is_empty() {
            self.colours.resize(self.vertices.len(), [u16::MAX; 4]);
        }
        Mesh {
            vertices: self.vertices.into(),
            indices: indices.into(),
            skin_joints: self.joints.into(),
            materials: materials.into(),
            targets: self.targets.into(),
            target_offsets: self.offsets.into(),
            surfaces: surfaces.into(),
            colours: self.colours.into(),
            ..Mesh::default()
        }
    }
}
