//! Gathers the meshes of all nodes into one, in which every vertex is skinned.

use std::collections::{BTreeMap, HashMap};

use glam::{Affine3A, Mat4};
use troupe_protocol::PoseShape;
use troupe_protocol::pack::{
    Map, Material, Mesh, MorphTarget, NONE, SkinJoint, Span, Surface, TargetOffset, Vertex,
};

use super::Draft;
use super::accessor::Accessor;
use super::avatar::Avatar;
use super::json::Json;
use super::materials::Materials;
use crate::error::Fault;
use crate::limits;
use crate::matrix::to_rows;
use crate::numbers::{INVALID, zero_non_finite};
use crate::warnings::item;

const OTHER_SCENES: &str = "meshes outside the file's main scene were left out";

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

impl Draft<'_> {
    pub(super) fn geometry(&mut self, avatar: Option<Avatar>) -> Result<Geometry, Fault> {
        let (mut geometry, mut skins, mut primitives) = (Geometry::default(), HashMap::new(), 0);
        let (meshes, all_skins) = (self.root.get("meshes"), self.root.get("skins"));
        let nodes = self
            .root
            .get("nodes")
            .items()
            .enumerate()
            .zip(self.shown_nodes());
        let (mesh_targets, mut targets) = (self.mesh_targets.clone(), 0);
        let first_person = avatar.map(Avatar::first_person_only).unwrap_or_default();
        for ((index, node), is_shown) in nodes {
            let Some(mesh) = self.index(node.get("mesh"), meshes.items().len(), "mesh") else {
                continue;
            };
            if !is_shown {
                let subject = || item("node", index, node.get("name").text());
                self.warnings.add(OTHER_SCENES, subject);
            }
            if !is_shown || first_person.holds(index, mesh) {
                continue;
            }
            let skin = self.index(node.get("skin"), all_skins.items().len(), "skin");
            let (mut rigid, mut shared) = (None, HashMap::new());
            for (place, primitive) in meshes.at(mesh).get("primitives").items().enumerate() {
                primitives += 1;
                limits::PRIMITIVES.check(primitives)?;
                // Primitives may borrow their targets, so the file's size does not bound these.
                targets += mesh_targets[mesh].of(place).len() as u64;
                limits::RIG_OFFSETS.check(targets)?;
                let skin = skin.filter(|_| primitive.get("attributes").get("JOINTS_0").is_set());
                let made = match skin {
                    Some(skin) => skins.entry(skin).or_insert(None),
                    None => &mut rigid,
                };
                let made = match (*made, skin) {
                    (Some(made), _) => made,
                    (None, Some(skin)) => {
                        *made.insert(self.skin(all_skins.at(skin), &mut geometry)?)
                    }
                    (None, None) => {
                        let joint = vec![(index, Affine3A::IDENTITY)];
                        *made.insert(geometry.add_skin(joint, &self.rest)?)
                    }
                };
                let placing = Placing {
                    mesh,
                    skin: made,
                    skinned: skin.is_some(),
                    morphs: self.node_morphs[index],
                    targets: mesh_targets[mesh].of(place),
                };
                self.add_primitive(primitive, placing, &mut shared, &mut geometry)?;
            }
        }
        Ok(geometry)
    }

    fn skin(&mut self, skin: Json, geometry: &mut Geometry) -> Result<Skin, Fault> {
        let mut matrices = Vec::new();
        let given = skin.get("inverseBindMatrices");
        if given.is_set() {
            matrices = Accessor::new(self.document, given, &[16], limits::BONES)?.floats()?;
        }
        let mut matrices = matrices.as_chunks_mut::<16>().0.iter_mut();
        let mut joints = Vec::new();
        for joint in skin.get("joints").items() {
            let inverse_bind = matrices.next().map_or(Affine3A::IDENTITY, |matrix| {
                if zero_non_finite(matrix) {
                    self.warnings
                        .add(INVALID, || "an inverse bind matrix".into());
                }
                Affine3A::from_mat4(Mat4::from_cols_array(matrix))
            });
            joints.push((self.node(joint).unwrap_or(0), inverse_bind));
        }
        if joints.is_empty() {
            return Err(Fault::Damaged("a skin has no joints".into()));
        }
        geometry.add_skin(joints, &self.rest)
    }
}

impl Geometry {
    fn add_skin(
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
