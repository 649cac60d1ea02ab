//! A VMD motion as plain data, and its bytes.
//!
//! Keys are written in the order given. A name is cut to its field, even within a
//! character, as MMD cuts it.
//!
//! ```
//! use troupe_demo::vmd::{BoneKey, Motion};
//!
//! let bones = vec![BoneKey::new("センター", 30, [0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0])];
//! let bytes = Motion { bones, ..Motion::default() }.to_bytes();
//! assert_eq!(bytes.len(), 50 + 6 * 4 + 111);
//! ```

use crate::bytes::Bytes;

/// The control points x1, y1, x2, y2 of the Bézier that leads to a key, each 0 to 127.
pub type Curve = [u8; 4];

pub const LINEAR: Curve = [20, 20, 107, 107];

/// What bytes 2 and 3 of a bone key's curves hold.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Physics {
    #[default]
    On,
    Off,
    /// Curve data, as in files older than the flag.
    Unmarked,
}

#[derive(Clone, Debug)]
pub struct BoneKey {
    pub name: String,
    pub frame: u32,
    pub translation: [f32; 3],
    pub rotation: [f32; 4],
    /// X, Y, Z and rotation.
    pub curves: [Curve; 4],
    pub physics: Physics,
}

impl BoneKey {
    pub fn new(name: &str, frame: u32, translation: [f32; 3], rotation: [f32; 4]) -> Self {
        Self {
            name: name.into(),
            frame,
            translation,
            rotation,
            curves: [LINEAR; 4],
            physics: Physics::On,
        }
    }

    /// Four rows of the same table, each begun one byte further on.
    fn curve_bytes(&self) -> [u8; 64] {
        let mut bytes = [0; 64];
        for (row, cells) in bytes.chunks_exact_mut(16).enumerate() {
            for (cell, source) in cells.iter_mut().zip(row..16) {
                *cell = self.curves[source % 4][source / 4];
            }
        }
        match self.physics {
            Physics::On => bytes[2..4].fill(0),
            Physics::Off => bytes[2..4].copy_from_slice(&[0x63, 0x0f]),
            Physics::Unmarked => {}
        }
        bytes
    }
}

impl Default for BoneKey {
    fn default() -> Self {
        Self::new("", 0, [0.0; 3], [0.0, 0.0, 0.0, 1.0])
    }
}

#[derive(Clone, Debug, Default)]
pub struct MorphKey {
    pub name: String,
    pub frame: u32,
    pub weight: f32,
}

impl MorphKey {
    pub fn new(name: &str, frame: u32, weight: f32) -> Self {
        Self {
            name: name.into(),
            frame,
            weight,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct CameraKey {
    pub frame: u32,
    /// Negative in front of the target.
    pub distance: f32,
    pub target: [f32; 3],
    pub angles: [f32; 3],
    /// X, Y, Z, angles, distance and field of view.
    pub curves: [Curve; 6],
    /// In degrees.
    pub fov: u32,
    pub orthographic: bool,
}

impl Default for CameraKey {
    fn default() -> Self {
        Self {
            frame: 0,
            distance: -45.0,
            target: [0.0, 10.0, 0.0],
            angles: [0.0; 3],
            curves: [LINEAR; 6],
            fov: 30,
            orthographic: false,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct LightKey {
    pub frame: u32,
    pub colour: [f32; 3],
    pub direction: [f32; 3],
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ShadowKey {
    pub frame: u32,
    /// 0 is off.
    pub mode: u8,
    pub distance: f32,
}

#[derive(Clone, Debug, Default)]
pub struct PropertyKey {
    pub frame: u32,
    pub hidden: bool,
    /// IK bones, and whether each is on.
    pub ik: Vec<(String, bool)>,
}

#[derive(Clone, Debug, Default)]
pub struct Motion {
    /// The first header, whose model name has 10 bytes in place of 20.
    pub version_1: bool,
    pub model_name: String,
    /// Fills a name's field after its NUL; MMD often leaves 0xFD there.
    pub padding: u8,
    /// How many of the six sections to leave off the end, as older tools do.
    pub omitted_sections: usize,
    pub bones: Vec<BoneKey>,
    pub morphs: Vec<MorphKey>,
    pub cameras: Vec<CameraKey>,
    pub lights: Vec<LightKey>,
    pub shadows: Vec<ShadowKey>,
    pub properties: Vec<PropertyKey>,
}

impl Motion {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Bytes::default();
        if self.version_1 {
            out.raw(b"Vocaloid Motion Data file\0\0\0\0\0")
                .raw(&self.field::<10>(&self.model_name));
        } else {
            out.raw(b"Vocaloid Motion Data 0002\0\0\0\0\0")
                .raw(&self.field::<20>(&self.model_name));
        }
        let sections = [
            Self::write_bones,
            Self::write_morphs,
            Self::write_cameras,
            Self::write_lights,
            Self::write_shadows,
            Self::write_properties,
        ];
        for write in &sections[..sections.len() - self.omitted_sections] {
            write(self, &mut out);
        }
        out.0
    }

    fn field<const N: usize>(&self, name: &str) -> [u8; N] {
        let (encoded, ..) = encoding_rs::SHIFT_JIS.encode(name);
        let mut bytes = encoded.iter().copied().chain([0]);
        std::array::from_fn(|_| bytes.next().unwrap_or(self.padding))
    }

    fn write_bones(&self, out: &mut Bytes) {
        out.list(&self.bones, |out, key| {
            out.raw(&self.field::<15>(&key.name))
                .word(key.frame)
                .floats(&key.translation)
                .floats(&key.rotation)
                .raw(&key.curve_bytes());
        });
    }

    fn write_morphs(&self, out: &mut Bytes) {
        out.list(&self.morphs, |out, key| {
            out.raw(&self.field::<15>(&key.name))
                .word(key.frame)
                .floats(&[key.weight]);
        });
    }

    fn write_cameras(&self, out: &mut Bytes) {
        out.list(&self.cameras, |out, key| {
            let curves = key.curves.map(|[x1, y1, x2, y2]| [x1, x2, y1, y2]);
            out.word(key.frame)
                .floats(&[key.distance])
                .floats(&key.target)
                .floats(&key.angles)
                .raw(curves.as_flattened())
                .word(key.fov)
                .byte(key.orthographic);
        });
    }

    fn write_lights(&self, out: &mut Bytes) {
        out.list(&self.lights, |out, key| {
            out.word(key.frame)
                .floats(&key.colour)
                .floats(&key.direction);
        });
    }

    fn write_shadows(&self, out: &mut Bytes) {
        out.list(&self.shadows, |out, key| {
            out.word(key.frame).byte(key.mode).floats(&[key.distance]);
        });
    }

    fn write_properties(&self, out: &mut Bytes) {
        out.list(&self.properties, |out, key| {
            out.word(key.frame)
                .byte(!key.hidden)
                .list(&key.ik, |out, (name, on)| {
                    out.raw(&self.field::<20>(name)).byte(*on);
                });
        });
    }
}
