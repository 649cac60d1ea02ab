//! A model in the form that the shaders read, made off the frame thread.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use troupe_protocol::pack::{self, Array, Material, MaterialValues, Mesh, NONE, Span, Textures};
use troupe_protocol::{BoneMatrix, Pose, PoseShape};

use crate::bounds::SkinBounds;
use crate::levels::{Levels, Sorted};
use crate::looks::outline_scale;
use crate::opacity::Opacity;
use crate::runs::Step;

/// A checked mesh and its textures, ready for [`Renderer::add_model`](crate::Renderer::add_model).
#[derive(Debug)]
pub struct Prepared {
    pub(crate) vertices: Array<RestVertex>,
    pub(crate) indices: Array<u32>,
    pub(crate) levels: Levels,
    pub(crate) offsets: Array<Offset>,
    pub(crate) joints: Array<Joint>,
    /// The centre and the two anchors of each spherical skin.
    pub(crate) sdefs: Array<[Vec4; 3]>,
    pub(crate) colours: Array<[u16; 4]>,
    pub(crate) surfaces: Vec<Surface>,
    pub(crate) order: Vec<Step>,
    pub(crate) textures: Textures,
    pub(crate) record: Record,
    /// The least that a pose must hold.
    shape: PoseShape,
    pub(crate) skin_bounds: SkinBounds,
    /// It has ground to stand on, as a stage does.
    pub(crate) is_scenery: bool,
    /// A shadow that fell on some part of it would show.
    pub(crate) shows_shadow: bool,
    /// The widest outline, in units of edge size.
    pub(crate) widest_edge: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct RestVertex {
    position: [f32; 3],
    edge_scale: f32,
    normal: [f32; 3],
    skinning: u32,
    uvs: [[f32; 2]; 2],
    weights: [f32; 4],
    joints: [u16; 4],
    first_offset: u32,
    end_offset: u32,
}

/// What one morph does to one vertex.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Offset {
    offset: [f32; 3],
    /// The channel times 4, plus the attribute.
    source: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Joint {
    pub inverse_bind: BoneMatrix,
    pub bone: u32,
    padding: [u32; 3],
}

/// Where things lie in what one instance sends to the GPU each frame, counted in `vec4`s.
///
/// Three rows of placement come first, then the blend and the number of vertices to leave unskinned,
/// and then the animated materials.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Record {
    pub weights: u32,
    pub from: u32,
    pub to: u32,
    pub len: u32,
}

impl Record {
    pub const HEADER: u32 = 4;
    pub const MATERIAL: u32 = MaterialValues::CHANNELS as u32 / 4;
}

/// A material that has triangles, and what drawing it takes.
#[derive(Debug)]
pub(crate) struct Surface {
    pub material: Material,
    /// Its indices at each level.
    pub spans: Vec<Span>,
    /// How it is shaded, where that is not as in MMD.
    pub linear: Option<Box<pack::Surface>>,
    /// Where its current values lie in a [`Record`], if morphs change them.
    pub animated: Option<u32>,
    /// Its colour in shadow: the bottom of the toon ramp.
    pub shade: Vec4,
    pub has_clear_texels: bool,
    /// By its texture or by its alpha, in some pose.
    pub see_through: bool,
    /// A shadow that fell on it would show.
    pub shows_shadow: bool,
}

/// What an outline's width counts.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OutlineUnits {
    EdgeSizes,
    /// The model's, times the scale of its placement.
    World,
    ScreenHeights,
}

impl Surface {
    fn in_linear_colour(
        material: Material,
        spans: Vec<Span>,
        linear: &pack::Surface,
        animated: Option<u32>,
    ) -> Self {
        let see_through = linear.alpha_mode != pack::Surface::OPAQUE;
        Self {
            // Its maps are bound with its look.
            material: Material {
                texture: NONE,
                ..material
            },
            spans,
            linear: Some(Box::new(*linear)),
            animated,
            shade: Vec4::ONE,
            has_clear_texels: see_through,
            see_through,
            shows_shadow: material.flags & Material::RECEIVES_SHADOW != 0
                && linear.shading != pack::Surface::UNLIT,
        }
    }

    pub fn heeds_alpha(&self) -> bool {
        self.linear.is_none() || self.see_through
    }

    pub fn writes_depth(&self) -> bool {
        (self.linear.as_ref())
            .is_none_or(|it| it.alpha_mode != pack::Surface::BLEND || it.writes_depth != 0)
    }

    pub fn outline_units(&self) -> OutlineUnits {
        match self.linear.as_ref().map(|linear| linear.outline_mode) {
            None => OutlineUnits::EdgeSizes,
            Some(pack::Surface::OUTLINE_IN_MODEL_UNITS) => OutlineUnits::World,
            Some(_) => OutlineUnits::ScreenHeights,
        }
    }

    pub fn has(&self, flag: u32) -> bool {
        self.material.flags & flag != 0
    }

    pub fn has_sphere(&self) -> bool {
        self.material.sphere != NONE && self.material.sphere_mode != Material::SPHERE_OFF
    }
}

impl Prepared {
    /// The packs must have passed their checks, [`Mesh::check_against`] included.
    pub fn new(mesh: &Mesh, textures: &Textures) -> Self {
        let (mut vertices, offsets) = vertices_with_offsets(mesh);
        scale_outlines(&mut vertices, mesh, textures);
        let surfaces = surfaces(mesh, textures);
        let animated = Vec::from_iter(surfaces.iter().filter(|s| s.animated.is_some()));

        let bones = mesh.skin_joints.iter().map(|joint| joint.bone + 1).max();
        let bones = bones.unwrap_or(0);
        let weighted = mesh.targets.iter().map(|target| target.channel + 1).max();
        let weighted = weighted.unwrap_or(1);
        let channels = (animated.iter())
            .map(|surface| surface.material.first_channel as usize + MaterialValues::CHANNELS)
            .fold(weighted as usize, usize::max);
        let weights = Record::HEADER + Record::MATERIAL * animated.len() as u32;
        let from = weights + weighted.div_ceil(4);

        let edge_sizes = (surfaces.iter().filter(|s| s.has(Material::EDGE)))
            .map(|surface| surface.material.values.edge_size.abs());
        let edge_scales = mesh.vertices.iter().map(|vertex| vertex.edge_scale.abs());
        let Sorted {
            levels,
            order,
            indices,
        } = Sorted::new(mesh);
        let order = || order.iter().map(|&vertex| vertex as usize);
        Self {
            vertices: order().map(|vertex| vertices[vertex]).collect(),
            indices: indices.into(),
            levels,
            offsets: offsets.into(),
            joints: Array::from_iter(mesh.skin_joints.iter().map(|joint| Joint {
                inverse_bind: joint.inverse_bind,
                bone: joint.bone,
                padding: [0; 3],
            })),
            sdefs: Array::from_iter(mesh.sdefs.iter().map(|sdef| {
                [sdef.centre, sdef.anchors[0], sdef.anchors[1]].map(|p| Vec3::from(p).extend(1.0))
            })),
            colours: order()
                .filter_map(|vertex| mesh.colours.get(vertex).copied())
                .collect(),
            textures: textures.clone(),
            record: Record {
                weights,
                from,
                to: from + 3 * bones,
                len: from + 6 * bones,
            },
            shape: PoseShape {
                bones: bones as usize,
                channels,
            },
            skin_bounds: SkinBounds::new(mesh),
            is_scenery: has_ground(mesh),
            shows_shadow: surfaces.iter().any(|surface| surface.shows_shadow),
            widest_edge: edge_sizes.fold(0.0, f32::max) * edge_scales.fold(0.0, f32::max),
            order: Step::order(&surfaces),
            surfaces,
        }
    }

    /// The least and greatest corners of a box around the posed mesh, in model space. `None` if
    /// there are no vertices, or the pose is too small to be this model's.
    pub fn bounds(&self, pose: &Pose) -> Option<[Vec3; 2]> {
        let aabb = self
            .accepts(pose)
            .then(|| self.skin_bounds.posed(pose, pose, 0.0))?;
        (!aabb.is_empty()).then(|| [aabb.min.into(), aabb.max.into()])
    }

    pub(crate) fn accepts(&self, pose: &Pose) -> bool {
        pose.shape().bones >= self.shape.bones && pose.shape().channels >= self.shape.channels
    }
}

/// Regroups the morphs' offsets by vertex, so that one thread adds them in a fixed order.
fn vertices_with_offsets(mesh: &Mesh) -> (Vec<RestVertex>, Vec<Offset>) {
    let all_offsets = || {
        mesh.targets.iter().flat_map(|target| {
            let offsets = target.offsets.of(&mesh.target_offsets).iter();
            offsets.map(|offset| (target.channel << 2 | target.attribute, offset))
        })
    };
    let mut counts = vec![0; mesh.vertices.len()];
    all_offsets().for_each(|(_, offset)| counts[offset.vertex as usize] += 1);
    let mut total = 0;
    let mut vertices = Vec::from_iter(mesh.vertices.iter().zip(counts).map(|(vertex, count)| {
        let first_offset = total;
        total += count;
        RestVertex {
            position: vertex.position,
            edge_scale: vertex.edge_scale,
            normal: vertex.normal,
            skinning: vertex.skinning,
            uvs: [vertex.uv, vertex.second_uv],
            weights: vertex.weights,
            joints: vertex.joints,
            first_offset,
            end_offset: first_offset,
        }
    }));
    let mut offsets = vec![Offset::zeroed(); total as usize];
    for (source, offset) in all_offsets() {
        let end = &mut vertices[offset.vertex as usize].end_offset;
        offsets[*end as usize] = Offset {
            offset: offset.offset,
            source,
        };
        *end += 1;
    }
    (vertices, offsets)
}

fn scale_outlines(vertices: &mut [RestVertex], mesh: &Mesh, textures: &Textures) {
    for (material, linear) in mesh.materials.iter().zip(mesh.surfaces.iter()) {
        for &index in material.indices.of(&mesh.indices) {
            let vertex = &mesh.vertices[index as usize];
            let Some(scale) = outline_scale(linear, material.values.into(), textures, vertex)
            else {
                break;
            };
            vertices[index as usize].edge_scale = scale;
        }
    }
}

fn surfaces(mesh: &Mesh, textures: &Textures) -> Vec<Surface> {
    let mut opacity = Opacity::new(mesh, textures);
    let mut next_values = (Record::HEADER..).step_by(Record::MATERIAL as usize);
    let drawn = (mesh.materials.iter().enumerate()).filter(|(_, m)| m.indices.len > 0);
    Vec::from_iter(drawn.map(|(index, &material)| {
        let values = &material.values;
        let animated = material.first_channel != NONE;
        let place = animated.then(|| next_values.next()).flatten();
        let spans = Sorted::spans(mesh, index);
        if let Some(linear) = mesh.surfaces.get(index) {
            return Surface::in_linear_colour(material, spans, linear, place);
        }
        let shade = textures
            .images
            .get(material.toon as usize)
            .map_or(Vec4::ONE, |ramp| {
                let bottom =
                    ramp.pixels.of(&textures.pixels)[((ramp.height - 1) * ramp.width) as usize];
                Vec4::from(bottom.map(f32::from)) / 255.0
            });
        let has_clear_texels = opacity.has_clear_texels(&material);
        let shines = values.specular_power > 0.0 && values.specular != [0.0; 3];
        let lit_differently =
            shines || animated || material.toon != NONE || material.flags & Material::LAMBERT != 0;
        Surface {
            material,
            spans,
            linear: None,
            animated: place,
            shade,
            see_through: animated || values.diffuse[3] < 1.0 || has_clear_texels,
            has_clear_texels,
            shows_shadow: material.flags & Material::RECEIVES_SHADOW != 0 && lit_differently,
        }
    }))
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
    let unit: f32 = if mesh.surfaces.is_empty() { 1.0 } else { 12.5 };
    level.map(|area| area.y.abs()).sum::<f32>() * unit * unit > LEAST_AREA
}
