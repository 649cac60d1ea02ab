//! Small models, made as packs.

use bytemuck::Zeroable;
use glam::{Affine3A, Mat4, Vec3};
use troupe_protocol::pack::*;
use troupe_protocol::{BoneMatrix, Pose, PoseShape};

use crate::PreparedModel;

pub const RED: [f32; 4] = [1.0, 0.0, 0.0, 1.0];
pub const GREEN: [f32; 4] = [0.0, 1.0, 0.0, 1.0];
pub const BLUE: [f32; 4] = [0.0, 0.0, 1.0, 1.0];
pub const WHITE: [f32; 4] = [1.0; 4];

#[derive(Default)]
pub struct MeshBuilder {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    pub materials: Vec<Material>,
    pub surfaces: Vec<Surface>,
    images: Vec<Image>,
    pixels: Vec<[u8; 4]>,
}

impl MeshBuilder {
    /// An image of so many columns, with the given levels.
    pub fn image(&mut self, width: u32, levels: &[&[[u8; 4]]]) -> u32 {
        self.images.push(Image {
            width,
            height: levels[0].len() as u32 / width,
            levels: levels.len() as u32,
            pixels: Span::append(&mut self.pixels, levels.concat()),
        });
        self.images.len() as u32 - 1
    }

    /// A square that faces −Z, in a material of its own whose colour no light changes.
    pub fn square(&mut self, centre: [f32; 3], half: f32, colour: [f32; 4]) -> &mut Material {
        self.grid(centre, [Vec3::X * half, Vec3::Y * half], 1, colour)
    }

    /// The same, facing up.
    pub fn level(&mut self, centre: [f32; 3], half: f32, colour: [f32; 4]) -> &mut Material {
        self.grid(centre, [Vec3::X * half, Vec3::Z * half], 1, colour)
    }

    pub fn grid(
        &mut self,
        centre: [f32; 3],
        [right, up]: [Vec3; 2],
        cells: u32,
        colour: [f32; 4],
    ) -> &mut Material {
        let (first, side) = (self.vertices.len() as u32, cells + 1);
        self.vertices.extend((0..side * side).map(|at| {
            let [u, v] = [at % side, at / side].map(|step| step as f32 / cells as f32);
            let position = Vec3::from(centre) + right * (2.0 * u - 1.0) + up * (1.0 - 2.0 * v);
            Vertex {
                uv: [u, v],
                ..vertex(position, up.cross(right).normalize())
            }
        }));
        let corners = (0..cells * cells).map(|cell| first + cell / cells * side + cell % cells);
        let indices =
            corners.flat_map(|at| [at, at + 1, at + side, at + 1, at + side + 1, at + side]);
        let indices = Span::append(&mut self.indices, indices);
        self.materials.push(material(indices, colour));
        self.materials.last_mut().unwrap()
    }

    pub fn mesh(&self) -> Mesh {
        Mesh {
            vertices: self.vertices.clone().into(),
            indices: self.indices.clone().into(),
            skin_joints: [unmoved_joint(0)].into_iter().collect(),
            materials: self.materials.clone().into(),
            surfaces: self.surfaces.clone().into(),
            ..Default::default()
        }
    }

    pub fn prepared(&self) -> PreparedModel {
        self.prepared_as(&self.mesh())
    }

    /// With a mesh that has been added to.
    pub fn prepared_as(&self, mesh: &Mesh) -> PreparedModel {
        let textures = self.textures();
        mesh.check().unwrap();
        mesh.check_against(rest().shape(), &textures).unwrap();
        PreparedModel::new(mesh, &textures)
    }

    pub fn textures(&self) -> Textures {
        let textures = Textures {
            images: self.images.clone().into(),
            pixels: self.pixels.clone().into(),
        };
        textures.check().unwrap();
        textures
    }
}

pub fn vertex(position: Vec3, normal: Vec3) -> Vertex {
    Vertex {
        position: position.into(),
        normal: normal.into(),
        edge_scale: 1.0,
        skinning: Vertex::LINEAR,
        weights: [1.0, 0.0, 0.0, 0.0],
        ..Vertex::zeroed()
    }
}

pub fn material(indices: Span, [r, g, b, a]: [f32; 4]) -> Material {
    Material {
        indices,
        flags: 0,
        texture: NONE,
        sphere: NONE,
        toon: NONE,
        sphere_mode: Material::SPHERE_OFF,
        first_channel: NONE,
        values: MaterialValues {
            diffuse: [0.0, 0.0, 0.0, a],
            ambient: [r, g, b],
            tint_factors: [[1.0; 4]; 3],
            ..MaterialValues::zeroed()
        },
    }
}

pub fn unmoved_joint(bone: u32) -> SkinJoint {
    SkinJoint {
        bone,
        inverse_bind: rows(Affine3A::IDENTITY),
    }
}

pub fn rows(matrix: Affine3A) -> BoneMatrix {
    [0, 1, 2].map(|row| Mat4::from(matrix).row(row).into())
}

/// A visible pose, with room for one material's values from channel 1.
pub fn pose(bones: &[Affine3A]) -> Pose {
    let mut pose = Pose::new(PoseShape {
        bones: bones.len(),
        channels: 1 + MaterialValues::CHANNELS,
    });
    let (matrices, channels) = pose.parts_mut();
    for (matrix, &bone) in matrices.iter_mut().zip(bones) {
        *matrix = rows(bone);
    }
    channels[PoseShape::VISIBILITY] = 1.0;
    pose
}

pub fn rest() -> Pose {
    pose(&[Affine3A::IDENTITY])
}
