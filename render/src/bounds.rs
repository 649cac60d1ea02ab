//! Boxes around posed models, found from their bones alone.

use glam::{Affine3A, Mat4, Vec3, Vec3A, Vec4};
use troupe_protocol::pack::{Mesh, MorphTarget, Vertex};
use troupe_protocol::{BoneMatrix, Pose};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Aabb {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Aabb {
    pub const EMPTY: Self = Self {
        min: Vec3A::INFINITY,
        max: Vec3A::NEG_INFINITY,
    };

    pub fn around(centre: Vec3A, half: Vec3A) -> Self {
        Self {
            min: centre - half,
            max: centre + half,
        }
    }

    pub fn is_empty(self) -> bool {
        !self.min.cmple(self.max).all()
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    pub fn centre(self) -> Vec3A {
        0.5 * (self.min + self.max)
    }

    pub fn half(self) -> Vec3A {
        0.5 * (self.max - self.min)
    }

    pub fn transformed(self, matrix: &Affine3A) -> Self {
        let half = matrix.matrix3.abs() * self.half();
        Self::around(matrix.transform_point3a(self.centre()), half)
    }

    /// The least and the greatest value of a plane's equation in the box.
    pub fn span(self, plane: Vec4) -> [f32; 2] {
        let normal = Vec3A::from_vec4(plane);
        let middle = normal.dot(self.centre()) + plane.w;
        let reach = normal.abs().dot(self.half());
        [middle - reach, middle + reach]
    }
}

#[inline]
fn rows([x, y, z]: &BoneMatrix) -> [Vec4; 3] {
    [Vec4::from(*x), Vec4::from(*y), Vec4::from(*z)]
}

#[inline]
fn columns([x, y, z]: [Vec4; 3]) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols(x, y, z, Vec4::W).transpose())
}

/// The vertices that one joint moves, in its bone's space.
#[derive(Debug)]
struct JointBox {
    centre: Vec3A,
    half: Vec3A,
    /// How much `half` grows when a morph moves a vertex by one unit.
    growth: f32,
    bone: usize,
}

/// A blend of skin matrices leaves a vertex between the places where each would put it, so the
/// joints' boxes hold the whole mesh in any pose.
#[derive(Debug)]
pub(crate) struct SkinBounds {
    joints: Vec<JointBox>,
    /// A channel, and the length of its longest offset.
    morphs: Vec<(usize, f32)>,
}

impl SkinBounds {
    pub fn new(mesh: &Mesh) -> Self {
        let binds = Vec::from_iter(
            mesh.skin_joints
                .iter()
                .map(|j| columns(rows(&j.inverse_bind))),
        );
        let scales = Vec::from_iter(binds.iter().map(|bind| {
            let rows = bind.matrix3.transpose();
            Vec3::from_array([rows.x_axis, rows.y_axis, rows.z_axis].map(Vec3A::length))
                .max_element()
        }));
        let mut boxes = vec![Aabb::EMPTY; binds.len()];
        for vertex in mesh.vertices.iter() {
            let position = Vec3A::from(vertex.position);
            for slot in (0..4).filter(|&slot| vertex.weights[slot] != 0.0) {
                let joint = usize::from(vertex.joints[slot]);
                let local = |point| binds[joint].transform_point3a(point);
                // The other two kinds swing a vertex about a point, out of the straight line.
                let (centre, radius) = match vertex.skinning {
                    Vertex::LINEAR => (local(position), 0.0),
                    Vertex::DUAL_QUATERNION => (Vec3A::ZERO, local(position).length()),
                    sdef => {
                        let sdef = &mesh.sdefs[sdef as usize];
                        let radius = position.distance(sdef.centre.into()) * scales[joint];
                        (local(sdef.anchors[slot.min(1)].into()), radius)
                    }
                };
                boxes[joint] = boxes[joint].union(Aabb::around(centre, Vec3A::splat(radius)));
            }
        }
        let joints = (boxes.iter().zip(scales).zip(mesh.skin_joints.iter()))
            .filter(|((aabb, _), _)| !aabb.is_empty())
            .map(|((aabb, growth), joint)| JointBox {
                centre: aabb.centre(),
                half: aabb.half(),
                growth,
                bone: joint.bone as usize,
            });
        let morphs = (mesh.targets.iter())
            .filter(|target| target.attribute == MorphTarget::POSITION)
            .map(|target| {
                let offsets = target.offsets.of(&mesh.target_offsets).iter();
                let lengths = offsets.map(|offset| Vec3::from(offset.offset).length());
                (target.channel as usize, lengths.fold(0.0, f32::max))
            });
        Self {
            joints: joints.collect(),
            morphs: morphs.collect(),
        }
    }

    /// Around the mesh in a blend of two poses, which may be the same.
    pub fn posed(&self, from: &Pose, to: &Pose, blend: f32) -> Aabb {
        let channels = [from.channels(), to.channels()];
        let morphed: f32 = (self.morphs.iter())
            .map(|&(at, reach)| {
                (channels[0][at] * (1.0 - blend) + channels[1][at] * blend).abs() * reach
            })
            .sum();
        let (from, to) = (from.bones(), to.bones());
        let (mut all, mut chord) = (Aabb::EMPTY, Vec4::ZERO);
        for joint in &self.joints {
            let (from, to) = (rows(&from[joint.bone]), rows(&to[joint.bone]));
            let change = [to[0] - from[0], to[1] - from[1], to[2] - from[2]];
            let bone = columns(std::array::from_fn(|row| from[row] + change[row] * blend));
            let half = joint.half + morphed * joint.growth;
            let centre = bone.transform_point3a(joint.centre);
            all = all.union(Aabb::around(centre, bone.matrix3.abs() * half));
            let turn = change[0].abs().max(change[1].abs()).max(change[2].abs());
            chord = chord.max(turn * (joint.centre.abs() + half).extend(0.0));
        }
        // The matrices above take the chord where a turning bone takes the arc.
        let bulge = chord.element_sum() * blend.min(1.0 - blend);
        Aabb {
            min: all.min - bulge,
            max: all.max + bulge,
        }
    }
}
