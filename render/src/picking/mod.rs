//! What a ray meets first on a posed mesh. It needs no GPU, so any thread can ask.

mod tree;

use glam::{Mat4, Vec2, Vec3, Vec3A};
use troupe_protocol::pack::{Material, Mesh, NONE};
use troupe_protocol::{Pose, PoseShape};

use self::tree::Tree;
use crate::assets::bounds::Aabb;
use crate::camera::Camera;
use crate::deform;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    pub origin: Vec3,
    /// Distances are measured in its length.
    pub direction: Vec3,
}

impl Ray {
    /// Through a place in the picture, which runs from (−1, −1) at the bottom left to (1, 1).
    pub fn through(camera: &Camera, aspect: f32, place: Vec2) -> Self {
        let at = |depth| (place * camera.half_size(aspect, depth)).extend(depth);
        Self {
            origin: camera.eye() + camera.rotation() * at(0.0),
            direction: camera.rotation() * (at(1.0) - at(0.0)).normalize(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    pub distance: f32,
    pub point: Vec3,
    pub triangle: usize,
    pub material: usize,
    /// The bone with the most weight at the point.
    pub bone: usize,
}

struct Triangle {
    corners: [u32; 3],
    /// Its place in the mesh.
    index: u32,
    material: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Sides {
    Neither,
    Front,
    Both,
}

#[derive(Clone, Copy)]
struct Meeting<'a> {
    distance: f32,
    triangle: &'a Triangle,
    /// Of the second corner and the third.
    shares: [f32; 2],
}

/// One mesh in one pose. Only what is drawn can be hit, but clear texels count as solid.
pub struct Picker {
    mesh: Mesh,
    /// In the order of the tree's leaves.
    triangles: Vec<Triangle>,
    tree: Tree,
    positions: Vec<Vec3A>,
    /// Which sides of each material are drawn.
    sides: Vec<Sides>,
}

impl Picker {
    /// Builds the tree, around the mesh as it was modelled. Keep it: poses only refit it.
    pub fn new(mesh: &Mesh) -> Self {
        let positions = Vec::from_iter(mesh.vertices.iter().map(|vertex| vertex.position.into()));
        let mut triangles = Vec::with_capacity(mesh.indices.len() / 3);
        for (material, Material { indices, .. }) in (0..).zip(mesh.materials.iter()) {
            let corners = indices.of(&mesh.indices).as_chunks().0;
            let numbered = (indices.start / 3..).zip(corners);
            triangles.extend(numbered.map(|(index, &corners)| Triangle {
                corners,
                index,
                material,
            }));
        }
        let tree = Tree::build(&mut triangles, |triangle| triangle.bounds(&positions));
        let at_rest = |material: &Material| sides(material, material.values.diffuse[3]);
        Self {
            sides: mesh.materials.iter().map(at_rest).collect(),
            mesh: mesh.clone(),
            triangles,
            tree,
            positions,
        }
    }

    /// Morphs and skins the mesh, and refits the tree. The pose must be one of its model's.
    pub fn pose(&mut self, pose: &Pose) {
        const ALPHA: usize = 3;
        let (mesh, channels) = (&self.mesh, pose.channels());
        let skins = Vec::from_iter(mesh.skin_joints.iter().map(|joint| {
            deform::affine(&pose.bones()[joint.bone as usize]) * deform::affine(&joint.inverse_bind)
        }));
        let vertices = deform::morphed(mesh, |channel| channels[channel]);
        for (position, vertex) in self.positions.iter_mut().zip(&vertices) {
            *position =
                deform::skin_matrix(mesh, vertex, &skins).transform_point3a(vertex.position.into());
        }
        for (shown, material) in self.sides.iter_mut().zip(mesh.materials.iter()) {
            let alpha = match material.first_channel {
                _ if channels[PoseShape::VISIBILITY] <= 0.5 => 0.0,
                NONE => material.values.diffuse[ALPHA],
                first => channels[first as usize + ALPHA],
            };
            *shown = sides(material, alpha);
        }
        self.tree
            .refit(&self.triangles, |triangle| triangle.bounds(&self.positions));
    }

    /// The ray and the hit are in the world, where `placement` puts the model.
    pub fn pick(&self, ray: Ray, placement: Mat4) -> Option<Hit> {
        let [origin, direction] = in_model(ray, placement);
        let mut nearest = None;
        self.tree.walk(origin, direction, |leaf| {
            self.try_all(&self.triangles[leaf], origin, direction, &mut nearest);
            nearest.map_or(f32::MAX, |meeting| meeting.distance)
        });
        nearest.map(|meeting| self.hit(ray, meeting))
    }

    /// As [`Picker::pick`], without the tree: the control for tests and benchmarks.
    #[doc(hidden)]
    pub fn try_every_triangle(&self, ray: Ray, placement: Mat4) -> Option<Hit> {
        let [origin, direction] = in_model(ray, placement);
        let mut nearest = None;
        self.try_all(&self.triangles, origin, direction, &mut nearest);
        nearest.map(|meeting| self.hit(ray, meeting))
    }

    fn try_all<'a>(
        &self,
        triangles: &'a [Triangle],
        origin: Vec3A,
        direction: Vec3A,
        nearest: &mut Option<Meeting<'a>>,
    ) {
        // Of two in one place, the one that is drawn later is seen.
        let rank = |meeting: Meeting| (meeting.distance, !meeting.triangle.index);
        for triangle in triangles {
            if let Some(meeting) = self.meet(triangle, origin, direction)
                && nearest.is_none_or(|nearest| rank(meeting) < rank(nearest))
            {
                *nearest = Some(meeting);
            }
        }
    }

    /// Möller and Trumbore's test.
    #[inline]
    fn meet<'a>(
        &self,
        triangle: &'a Triangle,
        origin: Vec3A,
        direction: Vec3A,
    ) -> Option<Meeting<'a>> {
        let [a, b, c] = triangle.points(&self.positions);
        let (to_b, to_c, to_origin) = (b - a, c - a, origin - a);
        let across = direction.cross(to_c);
        // Positive where the ray comes from the front.
        let facing = to_b.dot(across);
        let share_b = to_origin.dot(across) / facing;
        if !(0.0..=1.0).contains(&share_b) {
            return None;
        }
        let along = to_origin.cross(to_b);
        let (share_c, distance) = (direction.dot(along) / facing, to_c.dot(along) / facing);
        let shown = match self.sides[triangle.material as usize] {
            Sides::Neither => false,
            Sides::Front => facing > 0.0,
            Sides::Both => true,
        };
        (shown && share_c >= 0.0 && share_b + share_c <= 1.0 && distance >= 0.0).then_some(
            Meeting {
                distance,
                triangle,
                shares: [share_b, share_c],
            },
        )
    }

    fn hit(&self, ray: Ray, meeting: Meeting) -> Hit {
        let ([b, c], triangle) = (meeting.shares, meeting.triangle);
        let pulls: [(u32, f32); 12] = std::array::from_fn(|at| {
            let vertex = &self.mesh.vertices[triangle.corners[at / 4] as usize];
            let joint = &self.mesh.skin_joints[usize::from(vertex.joints[at % 4])];
            let share = [1.0 - b - c, b, c][at / 4];
            (joint.bone, share * vertex.weights[at % 4])
        });
        let totals = pulls.iter().map(|&(bone, _)| {
            let own = pulls.iter().filter(|pull| pull.0 == bone);
            (bone, own.map(|pull| pull.1).sum::<f32>())
        });
        let strongest = totals.max_by(|a, b| a.1.total_cmp(&b.1));
        Hit {
            distance: meeting.distance,
            point: ray.origin + ray.direction * meeting.distance,
            triangle: triangle.index as usize,
            material: triangle.material as usize,
            bone: strongest.unwrap_or_default().0 as usize,
        }
    }
}

impl Triangle {
    #[inline]
    fn points(&self, positions: &[Vec3A]) -> [Vec3A; 3] {
        self.corners.map(|corner| positions[corner as usize])
    }

    fn bounds(&self, positions: &[Vec3A]) -> Aabb {
        Aabb::of_points(self.points(positions))
    }
}

fn sides(material: &Material, alpha: f32) -> Sides {
    match material.flags & Material::TWO_SIDED {
        _ if alpha <= 0.0 => Sides::Neither,
        0 => Sides::Front,
        _ => Sides::Both,
    }
}

/// The direction keeps its scale, so that distances are the same in both spaces.
fn in_model(ray: Ray, placement: Mat4) -> [Vec3A; 2] {
    let inverse = placement.inverse();
    [
        inverse.transform_point3a(ray.origin.into()),
        inverse.transform_vector3a(ray.direction.into()),
    ]
}
