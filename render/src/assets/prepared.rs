//! A model in the form that the shaders read, made off the frame thread.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, Vec3, Vec4};
use troupe_protocol::pack::{Array, Material, MaterialValues, Mesh, NONE, Textures, Vertex};
use troupe_protocol::{BoneMatrix, Pose, PoseShape, UNITS_PER_METRE};

use super::bounds::{Aabb, Extent, SkinBounds};
use super::complexity::Complexity;
use super::draft;
use super::draw_order::DrawStep;
use super::levels::{Levels, SortedMesh};
use super::record_layout::RecordLayout;
use super::surface::{Surface, surfaces};
use super::vertices::{self, Offset, RestVertex};
use crate::camera::Camera;

/// A checked mesh and its textures, ready for [`Renderer::add_model`](crate::Renderer::add_model).
#[derive(Debug)]
pub struct PreparedModel {
    pub complexity: Complexity,
    /// A cheap stand-in, if its mesh or its textures are beyond the ordinary.
    pub draft: Option<Arc<PreparedModel>>,
    pub(crate) vertices: Array<RestVertex>,
    pub(crate) indices: Array<u32>,
    pub(crate) levels: Levels,
    pub(crate) offsets: Array<Offset>,
    pub(crate) joints: Array<Joint>,
    /// The centre and the two anchors of each spherical skin.
    pub(crate) sdefs: Array<[Vec4; 3]>,
    pub(crate) colours: Array<[u16; 4]>,
    /// Each vertex's place in its file, and its extra UVs if there are any.
    pub(crate) numbers: Array<f32>,
    pub(crate) extra_uvs: Array<[[f32; 4]; 4]>,
    pub(crate) surfaces: Vec<Surface>,
    pub(crate) order: Vec<DrawStep>,
    pub(crate) textures: Textures,
    pub(crate) record: RecordLayout,
    /// The parts of a pose that a record holds, in its order.
    pub(crate) sent_channels: Vec<Range<usize>>,
    pub(crate) sent_bones: Vec<usize>,
    /// The least that a pose must hold.
    shape: PoseShape,
    pub(crate) skin_bounds: SkinBounds,
    /// The model has ground to stand on, as a stage does.
    pub(crate) is_scenery: bool,
    /// A shadow that fell on some part of it would show.
    pub(crate) shows_shadow: bool,
    /// Some pose may show some of it.
    pub(crate) may_show: bool,
    /// The widest outline, in units of edge size.
    pub(crate) widest_edge: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Joint {
    pub inverse_bind: BoneMatrix,
    pub bone: u32,
    /// The place of that bone in a record; any, if the joint moves no vertex.
    slot: u32,
    padding: [u32; 2],
}

impl PreparedModel {
    /// The packs must have passed their checks, [`Mesh::check_against`] included.
    pub fn new(mesh: &Mesh, textures: &Textures) -> Self {
        let full = Self::without_draft(mesh, textures);
        let lighter = match full.complexity.mesh_excess() {
            Some(_) => Some(draft::mesh(mesh)),
            None => full.complexity.texture_excess().map(|_| mesh.clone()),
        };
        let draft = lighter.map(|mesh| Self::without_draft(&mesh, &draft::textures(textures)));
        Self {
            draft: draft.map(Arc::new),
            ..full
        }
    }

    fn without_draft(mesh: &Mesh, textures: &Textures) -> Self {
        let (vertices, offsets) = vertices::at_rest(mesh, textures);
        let SortedMesh {
            levels,
            order,
            mut indices,
        } = SortedMesh::new(mesh);
        let surfaces = surfaces(mesh, textures, &mut indices);
        let sent_bones = moving_bones(mesh);
        let weighted = mesh.targets.iter().map(|target| target.channel + 1).max();
        let weighted = weighted.unwrap_or(1);
        let animated = surfaces.iter().filter(|s| s.animated.is_some());
        let firsts = animated.map(|surface| surface.material.first_channel as usize);
        let mut sent_channels = Vec::from_iter(firsts.map(|at| at..at + MaterialValues::CHANNELS));
        let record = RecordLayout::new(
            sent_channels.len() as u32,
            weighted,
            sent_bones.len() as u32,
        );
        sent_channels.push(0..weighted as usize);
        let bones = mesh.skin_joints.iter().map(|joint| joint.bone as usize + 1);

        let edge_sizes = (surfaces.iter().filter(|s| s.has(Material::EDGE)))
            .map(|surface| surface.material.values.edge_size.abs());
        let edge_scales = mesh.vertices.iter().map(|vertex| vertex.edge_scale.abs());
        let order = || order.iter().map(|&vertex| vertex as usize);
        let steps = DrawStep::order(&surfaces);
        Self {
            complexity: Complexity::new(mesh, textures, &steps),
            draft: None,
            vertices: order().map(|vertex| vertices[vertex]).collect(),
            indices: indices.into(),
            levels,
            offsets: offsets.into(),
            joints: Array::from_iter(mesh.skin_joints.iter().map(|joint| {
                Joint {
                    inverse_bind: joint.inverse_bind,
                    bone: joint.bone,
                    slot: sent_bones
                        .binary_search(&(joint.bone as usize))
                        .unwrap_or(0) as u32,
                    padding: [0; 2],
                }
            })),
            sdefs: Array::from_iter(mesh.sdefs.iter().map(|sdef| {
                [sdef.centre, sdef.anchors[0], sdef.anchors[1]].map(|p| Vec3::from(p).extend(1.0))
            })),
            colours: order()
                .filter_map(|vertex| mesh.colours.get(vertex).copied())
                .collect(),
            numbers: order().map(|vertex| vertex as f32).collect(),
            extra_uvs: order()
                .filter_map(|vertex| mesh.extra_uvs.get(vertex).copied())
                .collect(),
            textures: textures.clone(),
            record,
            shape: PoseShape {
                bones: bones.fold(0, usize::max),
                channels: sent_channels.iter().map(|run| run.end).fold(0, usize::max),
            },
            skin_bounds: SkinBounds::new(mesh, &sent_bones),
            sent_channels,
            sent_bones,
            is_scenery: has_ground(mesh),
            may_show: may_show(mesh),
            shows_shadow: surfaces.iter().any(|surface| surface.shows_shadow),
            widest_edge: edge_sizes.fold(0.0, f32::max) * edge_scales.fold(0.0, f32::max),
            order: steps,
            surfaces,
        }
    }

    /// Whether some surface of it shows a video.
    pub fn has_screen(&self) -> bool {
        self.surfaces
            .iter()
            .any(|surface| surface.has(Material::SCREEN))
    }

    /// The least and greatest corners of a box around the posed mesh, in model space. `None` if
    /// there are no vertices, or the pose is too small to be this model's.
    pub fn bounds(&self, pose: &Pose) -> Option<[Vec3; 2]> {
        let aabb = self
            .accepts(pose)
            .then(|| self.skin_bounds.posed(pose, pose, 0.0))?;
        (!aabb.is_empty()).then(|| [aabb.min.into(), aabb.max.into()])
    }

    /// The share of a camera's picture that the box around a copy covers.
    pub fn coverage(&self, pose: &Pose, placement: &Mat4, camera: &Camera, aspect: f32) -> f32 {
        self.bounds(pose).map_or(0.0, |corners| {
            let [min, max] = corners.map(Into::into);
            Aabb { min, max }.coverage(&(camera.matrix(aspect) * *placement))
        })
    }

    /// The extent of a copy that fills `posed` in its own space.
    pub(crate) fn extent(&self, posed: Aabb, placement: &Mat4) -> Extent {
        let placement = Affine3A::from_mat4(*placement);
        let axes = [0, 1, 2].map(|axis| placement.matrix3.col(axis).length());
        Extent {
            bounds: posed.transformed(&placement),
            scale: self.levels.growth(posed) * Vec3::from(axes).max_element(),
        }
    }

    pub(crate) fn accepts(&self, pose: &Pose) -> bool {
        pose.shape().bones >= self.shape.bones && pose.shape().channels >= self.shape.channels
    }
}

/// The bones that move vertices, in rising order. Many bones of a rig only steer others.
fn moving_bones(mesh: &Mesh) -> Vec<usize> {
    let mut moves = vec![false; mesh.skin_joints.len()];
    for vertex in mesh.vertices.iter() {
        for (joint, weight) in vertex.joints.into_iter().zip(vertex.weights) {
            // The other kinds of skinning compare rotations, whatever their weights.
            moves[usize::from(joint)] |= weight != 0.0 || vertex.skinning != Vertex::LINEAR;
        }
    }
    let joints = mesh
        .skin_joints
        .iter()
        .zip(moves)
        .filter(|&(_, moves)| moves);
    Vec::from_iter(BTreeSet::from_iter(
        joints.map(|(joint, _)| joint.bone as usize),
    ))
}

fn may_show(mesh: &Mesh) -> bool {
    let has_area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| &mesh.vertices[index as usize]);
        let edge = |to: &Vertex| Vec3::from(to.position) - Vec3::from(a.position);
        edge(b).cross(edge(c)) != Vec3::ZERO || (a.joints, a.joints) != (b.joints, c.joints)
    };
    mesh.materials.iter().any(|material| {
        let is_clear = material.values.diffuse[3] <= 0.0
            && material.first_channel == NONE
            && mesh.surfaces.is_empty();
        let triangles = material.indices.of(&mesh.indices).as_chunks().0;
        !is_clear
            && triangles
                .iter()
                .any(|it| !mesh.targets.is_empty() || has_area(it))
    })
}

fn has_ground(mesh: &Mesh) -> bool {
    /// About a third of a square metre; far more than is level on a character.
    const LEAST_AREA: f32 = 50.0;
    let areas = mesh
        .indices
        .as_chunks()
        .0
        .iter()
        .map(|triangle: &[u32; 3]| {
            let [a, b, c] =
                triangle.map(|index| Vec3::from(mesh.vertices[index as usize].position));
            0.5 * (b - a).cross(c - a)
        });
    let level = areas.filter(|area| area.y.abs() > 0.99 * area.length());
    // Models with surfaces are measured in metres.
    let unit = if mesh.surfaces.is_empty() {
        1.0
    } else {
        UNITS_PER_METRE
    };
    level.map(|area| area.y.abs()).sum::<f32>() * unit * unit > LEAST_AREA
}
