//! A PMX 2.0 or 2.1 model as plain data, and its bytes.
//!
//! Nothing is checked, so a test can write a faulty model as easily as a sound one.
//! An index is an `i32`, with [`NONE`] for none.
//!
//! ```
//! use troupe_demo::pmx::{Bone, Model, NONE};
//!
//! let bones = vec![Bone::new("root", [0.0; 3], NONE), Bone::new("tip", [0.0, 1.0, 0.0], 0)];
//! let bytes = Model { bones, ..Model::triangle() }.to_bytes();
//! assert!(bytes.starts_with(b"PMX "));
//! ```

mod physics;
mod rig;
mod surface;
mod write;

pub use physics::{Body, Joint, JointKind, Mode, Shape, SoftBody};
pub use rig::{Append, Bone, DisplayFrame, DisplayItem, Ik, IkLink, Tail};
pub use surface::{Impulse, Material, MaterialOffset, Morph, Offsets, Skin, Toon, Vertex};

/// The index of nothing.
pub const NONE: i32 = -1;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Encoding {
    #[default]
    Utf16,
    Utf8,
}

/// The bytes in an index of each kind: 1, 2 or 4.
#[derive(Clone, Copy, Debug)]
pub struct IndexWidths {
    pub vertex: u8,
    pub texture: u8,
    pub material: u8,
    pub bone: u8,
    pub morph: u8,
    pub body: u8,
}

impl IndexWidths {
    pub fn all(width: u8) -> Self {
        Self {
            vertex: width,
            texture: width,
            material: width,
            bone: width,
            morph: width,
            body: width,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Model {
    /// Version 2.1, which ends with the soft bodies, in place of 2.0.
    pub version_2_1: bool,
    pub encoding: Encoding,
    /// How many of [`Vertex::extra`] are written: 0 to 4.
    pub extra_uvs: u8,
    /// `None` picks the narrowest that fit.
    pub widths: Option<IndexWidths>,
    /// Header bytes after the eight that the format defines.
    pub extra_header: Vec<u8>,
    pub name: String,
    pub english_name: String,
    pub comment: String,
    pub english_comment: String,
    pub vertices: Vec<Vertex>,
    /// Three to a triangle, clockwise from the front.
    pub indices: Vec<u32>,
    pub textures: Vec<String>,
    pub materials: Vec<Material>,
    pub bones: Vec<Bone>,
    pub morphs: Vec<Morph>,
    pub display_frames: Vec<DisplayFrame>,
    pub bodies: Vec<Body>,
    pub joints: Vec<Joint>,
    pub soft_bodies: Vec<SoftBody>,
}

impl Model {
    /// The least that plays: one white triangle, facing −Z, on one bone named センター.
    pub fn triangle() -> Self {
        let corners = [[-5.0, 5.0, 0.0], [0.0, 15.0, 0.0], [5.0, 5.0, 0.0]];
        Self {
            name: "triangle".into(),
            vertices: corners.map(|corner| Vertex::new(corner, 0)).into(),
            indices: vec![0, 1, 2],
            materials: vec![Material::new("white", [1.0; 4], 3)],
            bones: vec![Bone::new("センター", [0.0; 3], NONE)],
            ..Self::default()
        }
    }

    /// Appends a bone and returns its index.
    pub fn add_bone(&mut self, bone: Bone) -> i32 {
        self.bones.push(bone);
        self.bones.len() as i32 - 1
    }

    /// Appends a body and returns its index.
    pub fn add_body(&mut self, body: Body) -> i32 {
        self.bodies.push(body);
        self.bodies.len() as i32 - 1
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        write::model(self)
    }
}
