//! Vertices, materials and morphs.

use super::NONE;

#[derive(Clone, Copy, Debug)]
pub enum Skin {
    Bdef1(i32),
    /// `weight` is the first bone's.
    Bdef2 {
        bones: [i32; 2],
        weight: f32,
    },
    Bdef4 {
        bones: [i32; 4],
        weights: [f32; 4],
    },
    Sdef {
        bones: [i32; 2],
        weight: f32,
        c: [f32; 3],
        r0: [f32; 3],
        r1: [f32; 3],
    },
    Qdef {
        bones: [i32; 4],
        weights: [f32; 4],
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub uv: [f32; 2],
    pub extra: [[f32; 4]; 4],
    pub skin: Skin,
    pub edge_scale: f32,
}

impl Vertex {
    /// A vertex that faces −Z and follows one bone.
    pub fn new(position: [f32; 3], bone: i32) -> Self {
        Self {
            position,
            normal: [0.0, 0.0, -1.0],
            uv: [0.0; 2],
            extra: [[0.0; 4]; 4],
            skin: Skin::Bdef1(bone),
            edge_scale: 1.0,
        }
    }
}

impl Default for Vertex {
    fn default() -> Self {
        Self::new([0.0; 3], 0)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Toon {
    /// One of MMD's ten ramps, from 0.
    Shared(u8),
    Texture(i32),
}

#[derive(Clone, Debug)]
pub struct Material {
    pub name: String,
    pub english_name: String,
    pub diffuse: [f32; 4],
    pub specular: [f32; 3],
    pub power: f32,
    pub ambient: [f32; 3],
    pub flags: u8,
    pub edge_colour: [f32; 4],
    pub edge_size: f32,
    pub texture: i32,
    pub sphere: i32,
    /// 0 off, 1 multiply, 2 add, 3 multiply at the first extra UV.
    pub sphere_mode: u8,
    pub toon: Toon,
    pub memo: String,
    pub index_count: u32,
}

impl Material {
    pub const TWO_SIDED: u8 = 0x1;
    pub const CASTS_SHADOW: u8 = 0x4;
    pub const RECEIVES_SHADOW: u8 = 0x8;
    pub const EDGE: u8 = 0x10;

    /// A flat colour, whose ambient part makes it show as given under MMD's default light.
    pub fn new(name: &str, colour: [f32; 4], index_count: u32) -> Self {
        Self {
            name: name.into(),
            english_name: String::new(),
            diffuse: colour,
            specular: [0.0; 3],
            power: 0.0,
            ambient: [0, 1, 2].map(|channel| colour[channel] * (1.0 - 154.0 / 255.0)),
            flags: 0,
            edge_colour: [0.0, 0.0, 0.0, 1.0],
            edge_size: 1.0,
            texture: NONE,
            sphere: NONE,
            sphere_mode: 0,
            toon: Toon::Texture(NONE),
            memo: String::new(),
            index_count,
        }
    }
}

impl Default for Material {
    fn default() -> Self {
        Self::new("", [1.0; 4], 0)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct MaterialOffset {
    /// [`NONE`] means every material.
    pub material: i32,
    /// Adds its values, or else multiplies by them.
    pub add: bool,
    pub diffuse: [f32; 4],
    pub specular: [f32; 3],
    pub power: f32,
    pub ambient: [f32; 3],
    pub edge_colour: [f32; 4],
    pub edge_size: f32,
    pub texture_tint: [f32; 4],
    pub sphere_tint: [f32; 4],
    pub toon_tint: [f32; 4],
}

impl MaterialOffset {
    /// Adds zero to everything.
    pub fn add(material: i32) -> Self {
        Self {
            material,
            add: true,
            ..Self::default()
        }
    }

    /// Multiplies everything by one.
    pub fn multiply(material: i32) -> Self {
        Self {
            material,
            add: false,
            diffuse: [1.0; 4],
            specular: [1.0; 3],
            power: 1.0,
            ambient: [1.0; 3],
            edge_colour: [1.0; 4],
            edge_size: 1.0,
            texture_tint: [1.0; 4],
            sphere_tint: [1.0; 4],
            toon_tint: [1.0; 4],
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Impulse {
    pub body: i32,
    pub local: bool,
    pub velocity: [f32; 3],
    pub torque: [f32; 3],
}

#[derive(Clone, Debug)]
pub enum Offsets {
    /// Morph and ratio.
    Group(Vec<(i32, f32)>),
    Vertex(Vec<(u32, [f32; 3])>),
    /// Bone, translation and rotation.
    Bone(Vec<(i32, [f32; 3], [f32; 4])>),
    /// Set 0 is the UV; 1 to 4 are the extra ones.
    Uv {
        set: u8,
        offsets: Vec<(u32, [f32; 4])>,
    },
    Material(Vec<MaterialOffset>),
    /// Morph and ratio.
    Flip(Vec<(i32, f32)>),
    Impulse(Vec<Impulse>),
}

#[derive(Clone, Debug)]
pub struct Morph {
    pub name: String,
    pub english_name: String,
    /// 1 brow, 2 eye, 3 lip, 4 other.
    pub panel: u8,
    pub offsets: Offsets,
}

impl Morph {
    pub fn new(name: &str, offsets: Offsets) -> Self {
        Self {
            name: name.into(),
            english_name: String::new(),
            panel: 4,
            offsets,
        }
    }
}

impl Default for Morph {
    fn default() -> Self {
        Self::new("", Offsets::Vertex(Vec::new()))
    }
}
