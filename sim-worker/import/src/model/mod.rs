//! Models: each format's parser fills a [`Draft`], which is then repaired and packed.

mod cycles;
mod geometry;
mod morphs;
mod outline;
mod physics;
mod pmd;
mod pmx;
mod skeleton;
mod soft;
mod x;

use troupe_protocol::import::Model;
use troupe_protocol::pack::{
    Bone, Material, MaterialValues, Mesh, NONE, Rig, Span, Textures, Vertex,
};

use crate::counts;
use crate::error::Fault;
use crate::kind::ModelFormat;
use crate::texture::ImageName;
use crate::warnings::Warnings;
pub(crate) use cycles::closing_edges;
use geometry::Geometry;
use morphs::{Counts, DraftMorph};
pub(crate) use outline::Outline;
use physics::Physics;
use skeleton::Skeleton;

pub(crate) const OUT_OF_RANGE: &str =
    "references to things that the model does not have were dropped";

/// The name that MMD's motions give to the root of a model.
const ROOT: &str = "全ての親";
/// In a vertex's `joints`, before repairs.
const NO_JOINT: u16 = u16::MAX;

#[derive(Default)]
pub(crate) struct Parsed {
    pub name: String,
    pub comment: String,
    pub material_names: Vec<String>,
    pub labels: troupe_protocol::import::Labels,
    /// What the materials' `texture`, `sphere` and `toon` index.
    pub images: Vec<ImageName>,
    pub model: Draft,
}

/// The records of the packs, with indices and floats just as the file has them.
#[derive(Default)]
pub(crate) struct Draft {
    /// The names of the bones, the morphs and the bodies.
    text: Vec<u8>,
    geometry: Geometry,
    skeleton: Skeleton,
    morphs: Vec<DraftMorph>,
    physics: Physics,
    soft_bodies: Vec<soft::SoftBody>,
}

pub(crate) fn parse(
    format: ModelFormat,
    bytes: &[u8],
    warnings: &mut Warnings,
) -> Result<Parsed, Fault> {
    match format {
        ModelFormat::Pmx => pmx::parse(bytes, warnings),
        ModelFormat::Pmd => pmd::parse(bytes, warnings),
        ModelFormat::X => x::parse(bytes, warnings),
    }
}

/// A model with one bone, and nothing to see.
pub(crate) fn empty() -> Model {
    let mut draft = Draft::default();
    draft.add_bone(ROOT, NONE, [0.0; 3]);
    let (rig, mesh) = draft.build(&mut Warnings::default());
    Model {
        rig,
        mesh,
        textures: Textures::default(),
        clips: Vec::new(),
    }
}

pub(crate) fn counts(rig: &Rig, mesh: &Mesh) -> Vec<(String, u64)> {
    counts::named([
        ("vertices", mesh.vertices.len()),
        ("triangles", mesh.indices.len() / 3),
        ("materials", mesh.materials.len()),
        ("bones", rig.bones.len()),
        ("morphs", rig.morphs.len()),
        ("bodies", rig.bodies.len()),
        ("joints", rig.joints.len()),
    ])
}

impl Parsed {
    fn add_image(&mut self, name: ImageName) -> u32 {
        self.images.push(name);
        self.images.len() as u32 - 1
    }

    /// The one field in which PMD and X name a texture and a sphere map: `skin.bmp*shine.spa`.
    fn set_textures(&mut self, material: &mut Material, field: &str) {
        for path in field.split('*').filter(|path| !path.is_empty()).take(2) {
            let image = self.add_image(ImageName::Path(path.into()));
            let lower_case = path.trim_end().to_ascii_lowercase();
            if lower_case.ends_with(".spa") {
                (material.sphere, material.sphere_mode) = (image, Material::SPHERE_ADD);
            } else if lower_case.ends_with(".sph") || material.texture != NONE {
                (material.sphere, material.sphere_mode) = (image, Material::SPHERE_MULTIPLY);
            } else {
                material.texture = image;
            }
        }
    }
}

impl Draft {
    pub fn build(mut self, warnings: &mut Warnings) -> (Rig, Mesh) {
        if self.skeleton.bones.is_empty() && !self.geometry.vertices.is_empty() {
            self.add_bone(ROOT, NONE, [0.0; 3]);
        }
        self.geometry.repair(self.skeleton.bones.len(), warnings);
        soft::rig_all(&mut self, warnings);
        let counts = Counts {
            vertices: self.geometry.vertices.len(),
            materials: self.geometry.materials.len(),
            bones: self.skeleton.bones.len(),
            bodies: self.physics.bodies.len(),
        };
        let (mut rig, mut mesh) = (Rig::default(), Mesh::default());
        self.skeleton
            .pack(&self.text, &mut rig, &mut mesh, warnings);
        morphs::repair(&mut self.morphs, counts, &self.text, warnings);
        morphs::pack(
            self.morphs,
            &mut self.geometry.materials,
            &mut rig,
            &mut mesh,
        );
        self.physics
            .pack(counts.bones, &self.text, &mut rig, warnings);
        self.geometry.pack(&mut mesh);
        rig.text = self.text.into();
        (rig, mesh)
    }

    fn add_name(&mut self, name: &str) -> Span {
        Span::append(&mut self.text, name.bytes())
    }

    fn add_bone(&mut self, name: &str, parent: u32, position: [f32; 3]) -> &mut Bone {
        let bone = Bone::new(self.add_name(name), parent, position);
        self.skeleton.bones.push_mut(bone)
    }
}

/// A vertex that follows bone 0 alone.
pub(crate) fn rigid_vertex(position: [f32; 3], normal: [f32; 3], uv: [f32; 2]) -> Vertex {
    Vertex {
        position,
        edge_scale: 1.0,
        normal,
        skinning: Vertex::LINEAR,
        uv,
        second_uv: [0.0; 2],
        joints: [0; 4],
        weights: [1.0, 0.0, 0.0, 0.0],
    }
}

/// White, with no images and no triangles.
pub(crate) fn plain_material() -> Material {
    Material {
        indices: Span::default(),
        flags: 0,
        texture: NONE,
        sphere: NONE,
        toon: NONE,
        sphere_mode: Material::SPHERE_OFF,
        first_channel: NONE,
        values: MaterialValues {
            diffuse: [1.0; 4],
            specular: [0.0; 3],
            specular_power: 0.0,
            ambient: [0.0; 3],
            edge_size: 1.0,
            edge_colour: [0.0, 0.0, 0.0, 1.0],
            tint_factors: [[1.0; 4]; 3],
            tint_terms: [[0.0; 4]; 3],
        },
    }
}
