//! Small files that use every part of their formats.

pub mod archives;
pub mod compressed;
pub mod images;
pub mod pmd;
pub mod pmm;
pub mod x;

use std::io::Write;

use flate2::write::DeflateEncoder;
use flate2::{Compression, Crc};
use troupe_demo::{pmx, vmd};

pub const IDENTITY: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

pub const VPD: &str = "Vocaloid Pose Data file

ミク.osm;\t\t// 親ファイル名
2;\t\t\t\t// 総ポーズボーン数

Bone0{センター
  1.000000,-2.500000,0.000000;\t\t// trans x,y,z
  0.000000,0.000000,0.000000,1.000000;\t// Quaternion x,y,z,w
}

Bone1{左手捩ボーン
  0.000000,0.000000,0.000000;
  0.600000,0.000000,0.000000,0.800000;
}

Morph0{笑い
  0.500000;
}
";

pub fn shift_jis(text: &str) -> Vec<u8> {
    encoding_rs::SHIFT_JIS.encode(text).0.into()
}

/// Little-endian fields, one after another.
#[derive(Default)]
pub struct Writer(pub Vec<u8>);

impl Writer {
    pub fn put<T: bytemuck::Pod>(&mut self, value: T) -> &mut Self {
        self.raw(bytemuck::bytes_of(&value))
    }

    pub fn raw(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend(bytes);
        self
    }

    /// With junk after its NUL, as MMD leaves.
    pub fn text(&mut self, text: &str, width: usize) -> &mut Self {
        let mut field = shift_jis(text);
        field.push(0);
        field.resize(width, 0xfd);
        self.raw(&field)
    }
}

/// One triangle with that texture.
pub fn textured(path: &str) -> Vec<u8> {
    let mut model = pmx::Model::triangle();
    model.textures = vec![path.into()];
    model.materials[0].texture = 0;
    model.to_bytes()
}

/// Two bodies and a joint between them, whose springs end the file.
pub fn jointed() -> pmx::Model {
    let mut model = pmx::Model::triangle();
    model.bodies = vec![pmx::Body::default(); 2];
    model.joints.push(pmx::Joint {
        linear_min: [-1.0, -2.0, -3.0],
        linear_max: [4.0, 5.0, 6.0],
        angular_min: [-0.1, -0.2, -0.3],
        angular_max: [0.4, 0.5, 0.6],
        linear_spring: [7.0; 3],
        angular_spring: [8.0; 3],
        ..pmx::Joint::new([0, 1], [0.0; 3], [0.0; 3])
    });
    model
}

pub fn full_model() -> pmx::Model {
    use pmx::{Bone, MaterialOffset, Morph, Offsets, Skin};
    let mut model = jointed();
    model.extra_uvs = 2;
    model.add_bone(Bone {
        append: Some(pmx::Append::rotation(0, -2.0)),
        fixed_axis: Some([1.0, 0.0, 0.0]),
        local_axes: Some([[1.0; 3]; 2]),
        external_parent: Some(3),
        after_physics: true,
        layer: 2,
        ..Bone::new("ひざ", [1.0, 2.0, 3.0], 0)
    });
    model.add_bone(Bone {
        tail: pmx::Tail::Bone(0),
        ik: Some(pmx::Ik {
            effector: 0,
            loops: 40,
            unit_angle: 2.0,
            links: vec![pmx::IkLink::knee(1), pmx::IkLink::free(0)],
        }),
        ..Bone::new("足ＩＫ", [0.0; 3], pmx::NONE)
    });
    let (bones, weights) = ([0, 1, 2, pmx::NONE], [0.5, 0.25, 0.25, 0.0]);
    model.vertices[0].skin = Skin::Bdef4 { bones, weights };
    model.vertices[1].skin = Skin::Qdef { bones, weights };
    model.vertices[2].skin = Skin::Sdef {
        bones: [1, 2],
        weight: 0.75,
        c: [0.0, 1.0, 0.0],
        r0: [4.0, 0.0, 0.0],
        r1: [-4.0, 0.0, 0.0],
    };
    model.vertices[2].extra[0] = [0.25, 0.5, 9.0, 9.0];
    model.materials.push(pmx::Material::default());
    model.materials[0].toon = pmx::Toon::Shared(2);
    let tinted = |offset| MaterialOffset {
        texture_tint: [0.5; 4],
        ..offset
    };
    let uv = |set| Offsets::Uv {
        set,
        offsets: vec![(1, [0.1, 0.2, 0.3, 0.4])],
    };
    let offsets = [
        Offsets::Vertex(vec![(2, [1.0, 2.0, 3.0])]),
        uv(0),
        uv(1),
        uv(2),
        Offsets::Bone(vec![(1, [0.0, 1.0, 0.0], IDENTITY)]),
        Offsets::Material(
            [MaterialOffset::multiply(1), MaterialOffset::add(1)]
                .map(tinted)
                .into(),
        ),
        Offsets::Group(vec![(0, 0.5)]),
        Offsets::Flip(vec![(0, 1.0), (6, 1.0)]),
    ];
    model.morphs = offsets.map(|offsets| Morph::new("あ", offsets)).into();
    model.display_frames.push(pmx::DisplayFrame {
        items: vec![pmx::DisplayItem::Bone(0), pmx::DisplayItem::Morph(0)],
        ..Default::default()
    });
    model
}

pub fn full_motion() -> vmd::Motion {
    vmd::Motion {
        model_name: "ミク".into(),
        padding: 0xfd,
        bones: vec![vmd::BoneKey {
            curves: [
                [1, 2, 3, 4],
                [5, 6, 7, 8],
                [9, 10, 11, 12],
                [13, 14, 15, 16],
            ],
            physics: vmd::Physics::Off,
            ..vmd::BoneKey::new("センター", 3, [1.0, 2.0, 3.0], IDENTITY)
        }],
        morphs: vec![vmd::MorphKey::new("あ", 4, 0.5)],
        cameras: vec![vmd::CameraKey {
            curves: [[1, 2, 3, 4]; 6],
            orthographic: true,
            ..Default::default()
        }],
        lights: vec![vmd::LightKey {
            frame: 6,
            colour: [0.5; 3],
            direction: [0.0, -1.0, 0.0],
        }],
        shadows: vec![vmd::ShadowKey {
            frame: 7,
            mode: 2,
            distance: 0.01125,
        }],
        properties: vec![vmd::PropertyKey {
            frame: 8,
            hidden: true,
            ik: vec![("左足ＩＫ".into(), false)],
        }],
        ..Default::default()
    }
}

pub fn deflate(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A zip whose names are raw bytes with no mark of their encoding, which the `zip` crate cannot write.
pub fn zip(files: &[(impl AsRef<[u8]>, Vec<u8>)]) -> Vec<u8> {
    let (mut body, mut directory) = (Writer::default(), Writer::default());
    for (name, bytes) in files {
        let (name, packed) = (name.as_ref(), deflate(bytes));
        let mut crc = Crc::new();
        crc.update(bytes);
        let mut header = Writer::default();
        header.put([20u16, 0, 8, 0, 0x21]);
        header.put([crc.sum(), packed.len() as u32, bytes.len() as u32]);
        header.put([name.len() as u16, 0]);
        directory.raw(b"PK\x01\x02").put(20u16).raw(&header.0);
        directory.put([0u8; 10]).put(body.0.len() as u32).raw(name);
        body.raw(b"PK\x03\x04")
            .raw(&header.0)
            .raw(name)
            .raw(&packed);
    }
    let (count, place) = (files.len() as u16, [directory.0.len(), body.0.len()]);
    body.raw(&directory.0)
        .raw(b"PK\x05\x06")
        .put([0, 0, count, count]);
    body.put(place.map(|bytes| bytes as u32)).put(0u16);
    body.0
}
