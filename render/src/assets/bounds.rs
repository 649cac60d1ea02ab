//! Boxes around posed models, found from their bones alone.

use glam::{Affine3A, BVec3A, Mat4, Vec2, Vec3, Vec3A, Vec4};
use troupe_protocol::pack::{Mesh, MorphTarget, Vertex};
use troupe_protocol::{BoneMatrix, Pose};

use crate::deform::affine;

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

    pub fn of_points(points: impl IntoIterator<Item = Vec3A>) -> Self {
        Self::of_all(points.into_iter().map(|min| Self { min, max: min }))
    }

    pub fn of_all(all: impl IntoIterator<Item = Self>) -> Self {
        all.into_iter().fold(Self::EMPTY, Self::union)
    }

    pub fn is_empty(self) -> bool {
        !self.min.cmple(self.max).all()
    }

    #[inline]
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

    /// The share of a view that a rectangle around it covers; all, if it reaches behind the eye.
    pub fn coverage(self, to_clip: &Mat4) -> f32 {
        let (mut low, mut high) = (Vec2::ONE, Vec2::NEG_ONE);
        for corner in 0..8 {
            let sides = BVec3A::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
            let clip = *to_clip * Vec3A::select(sides, self.min, self.max).extend(1.0);
            if clip.w <= 0.0 {
                return 1.0;
            }
            let point = (Vec2::new(clip.x, clip.y) / clip.w).clamp(Vec2::NEG_ONE, Vec2::ONE);
            (low, high) = (low.min(point), high.max(point));
        }
        0.25 * (high - low).element_product()
    }

    /// The least and the greatest value of a plane's equation in the box.
    pub fn span(self, plane: Vec4) -> [f32; 2] {
        let normal = Vec3A::from_vec4(plane);
        let middle = normal.dot(self.centre()) + plane.w;
        let reach = normal.abs().dot(self.half());
        [middle - reach, middle + reach]
    }
}

/// The space that copies fill in the world, and how large the largest is drawn.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub bounds: Aabb,
    pub scale: f32,
}

/// The vertices that one joint moves, in its bone's space.
#[derive(Debug)]
struct JointBox {
    /// Each part of these two fills a vector, ready to multiply an axis of the bone.
    centre: [Vec4; 3],
    half: [Vec4; 3],
    /// How much `half` grows when a morph moves a vertex by one unit.
    growth: Vec4,
    /// How far it lies from the bone's origin along each axis, at most.
    reach: Vec4,
    bone: usize,
}

/// A blend of skin matrices leaves a vertex between the places where each would put it, so the
/// joints' boxes hold the whole mesh in any pose.
#[derive(Debug)]
pub(crate) struct SkinBounds {
    joints: Vec<JointBox>,
    /// For each channel, the farthest that it moves a vertex.
    morphs: Vec<f32>,
    /// For each bone of a record, w holds a radius about the bone that contains its boxes.
    radii: Vec<Vec4>,
    longest_radius: f32,
    most_growth: f32,
}

impl SkinBounds {
    pub fn new(mesh: &Mesh, sent_bones: &[usize]) -> Self {
        let binds = Vec::from_iter(mesh.skin_joints.iter().map(|j| affine(&j.inverse_bind)));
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
                centre: aabb.centre().to_array().map(Vec4::splat),
                half: aabb.half().to_array().map(Vec4::splat),
                growth: Vec4::splat(growth),
                reach: (aabb.centre().abs() + aabb.half()).extend(0.0),
                bone: joint.bone as usize,
            });
        let joints = Vec::from_iter(joints);
        let mut radii = vec![Vec4::ZERO; sent_bones.len()];
        for joint in &joints {
            let radius = &mut radii[sent_bones.partition_point(|&bone| bone < joint.bone)];
            *radius = radius.max(Vec4::W * joint.reach.element_sum());
        }
        let mut morphs = Vec::new();
        for target in (mesh.targets.iter()).filter(|it| it.attribute == MorphTarget::POSITION) {
            let offsets = target.offsets.of(&mesh.target_offsets).iter();
            let lengths = offsets.map(|offset| Vec3::from(offset.offset).length());
            morphs.resize(morphs.len().max(target.channel as usize + 1), 0.0);
            morphs[target.channel as usize] += lengths.fold(0.0, f32::max);
        }
        Self {
            longest_radius: radii.iter().map(|it| it.w).fold(0.0, f32::max),
            most_growth: joints.iter().map(|it| it.growth.x).fold(0.0, f32::max),
            joints,
            morphs,
            radii,
        }
    }

    /// The farthest that these weights move a vertex.
    fn morphed(&self, channels: &[f32]) -> f32 {
        let (reaches, last_reaches) = self.morphs.as_chunks();
        let (weights, last_weights) = channels[..self.morphs.len()].as_chunks();
        let fours = (weights.iter().zip(reaches))
            .map(|(&weight, &reach)| Vec4::from_array(weight).abs() * Vec4::from_array(reach));
        let last =
            (last_weights.iter().zip(last_reaches)).map(|(weight, reach)| weight.abs() * reach);
        fours.sum::<Vec4>().element_sum() + last.sum::<f32>()
    }

    /// Around the bones of a record, however they have turned.
    pub fn rough(&self, bones: &[BoneMatrix], channels: &[f32]) -> Aabb {
        // Row by row: w gathers the box, and the other parts how far any bone scales.
        let (mut low, mut high) = ([Vec4::INFINITY; 3], [Vec4::NEG_INFINITY; 3]);
        for (bone, &radius) in bones.iter().zip(&self.radii) {
            for (axis, row) in rows(bone).into_iter().enumerate() {
                low[axis] = low[axis].min(row - radius);
                high[axis] = high[axis].max(row + radius);
            }
        }
        let entries = (0..3).map(|axis| high[axis].max(-low[axis]).truncate().max_element());
        let scale = entries.fold(1.0, f32::max);
        let spare = (scale - 1.0) * self.longest_radius
            + 3.0 * scale * self.most_growth * self.morphed(channels);
        Aabb {
            min: Vec3A::new(low[0].w, low[1].w, low[2].w) - spare,
            max: Vec3A::new(high[0].w, high[1].w, high[2].w) + spare,
        }
    }

    /// Around the mesh in a blend of two poses, which may be the same.
    pub fn posed(&self, from: &Pose, to: &Pose, blend: f32) -> Aabb {
        let morphed =
            self.morphed(from.channels()) * (1.0 - blend) + self.morphed(to.channels()) * blend;
        let (from, to) = (from.bones(), to.bones());
        if blend == 0.0 {
            return self.around(morphed, |joint| rows(&from[joint.bone]));
        }
        let mut chord = Vec4::ZERO;
        let all = self.around(morphed, |joint| {
            let ([a, b, c], [x, y, z]) = (rows(&from[joint.bone]), rows(&to[joint.bone]));
            let [x, y, z] = [x - a, y - b, z - c];
            let turn = x.abs().max(y.abs()).max(z.abs());
            chord = chord.max(turn * (joint.reach + joint.growth * morphed));
            [a + x * blend, b + y * blend, c + z * blend]
        });
        // The matrices above take the chord where a turning bone takes the arc.
        let bulge = chord.truncate().element_sum() * blend.min(1.0 - blend);
        Aabb {
            min: all.min - bulge,
            max: all.max + bulge,
        }
    }

    #[inline]
    fn around(&self, morphed: f32, mut bone_of: impl FnMut(&JointBox) -> [Vec4; 3]) -> Aabb {
        let (mut min, mut max) = (Vec4::INFINITY, Vec4::NEG_INFINITY);
        for joint in &self.joints {
            let [x, y, z] = bone_of(joint);
            let bone = Mat4::from_cols(x, y, z, z).transpose();
            let (x, y, z) = (bone.x_axis, bone.y_axis, bone.z_axis);
            let ([a, b, c], grown) = (joint.centre, joint.growth * morphed);
            let centre = x * a + y * b + z * c + bone.w_axis;
            let [a, b, c] = joint.half;
            let half = x.abs() * (a + grown) + y.abs() * (b + grown) + z.abs() * (c + grown);
            (min, max) = (min.min(centre - half), max.max(centre + half));
        }
        Aabb {
            min: Vec3A::from_vec4(min),
            max: Vec3A::from_vec4(max),
        }
    }
}

#[inline]
pub(crate) fn rows([x, y, z]: &BoneMatrix) -> [Vec4; 3] {
    [Vec4::from(*x), Vec4::from(*y), Vec4::from(*z)]
}
