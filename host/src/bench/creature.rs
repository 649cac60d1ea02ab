//! Generated stand-ins for the crowd benchmarks: a tube on a skeleton, with random clips.

use std::f32::consts::TAU;
use std::sync::Arc;

use bytemuck::Zeroable;
use fastrand::Rng;
use glam::{Quat, Vec3};
use troupe_protocol::pack::*;
use troupe_render::{CrowdClips, PreparedModel};

pub const LENGTH: f32 = 20.0;
const RADIUS: f32 = 3.0;
/// Two triangles for each of these make 576, with no corner shared: the counts of glTF's sample Fox.
const RINGS: u32 = 24;
const SIDES: u32 = 12;

/// Every joint has keys for translation, rotation and scale on each frame of every clip.
pub fn creature(joints: u32, clips: u32) -> Arc<CrowdClips> {
    // A spine, and limbs of six joints from it: the deepest joint has eleven above it.
    let parent = |bone: u32| match bone {
        0 => NONE,
        _ if bone >= 6 && bone.is_multiple_of(6) => bone / 6 % 6,
        _ => bone - 1,
    };
    let rest = Node {
        translation: [0.0; 3],
        rotation: Quat::IDENTITY.into(),
        scale: [1.0; 3],
    };
    let rig = Rig {
        bones: Array::from_iter((0..joints).map(|bone| Bone {
            parent: parent(bone),
            ..Bone::zeroed()
        })),
        nodes: vec![rest; joints as usize].into(),
        ..Rig::default()
    };
    let model = PreparedModel::new(&mesh(joints, &rest), &Textures::default());
    let mut rng = Rng::with_seed(1);
    let clips = Vec::from_iter((0..clips).map(|_| clip(joints, &mut rng)));
    Arc::new(CrowdClips::new(model.into(), &rig, &clips))
}

fn mesh(joints: u32, rest: &Node) -> Mesh {
    let vertex = |(ring, side): (u32, u32)| {
        let (along, angle) = (ring as f32 / RINGS as f32, TAU * side as f32 / SIDES as f32);
        let normal = Vec3::new(angle.cos(), angle.sin(), 0.0);
        let girth = RADIUS * (0.5 * TAU * along).sin().abs().sqrt();
        let middle = Vec3::new(0.0, 2.0 * RADIUS, LENGTH * (along - 0.5));
        Vertex {
            position: (middle + girth * normal).into(),
            normal: normal.into(),
            skinning: Vertex::LINEAR,
            joints: [0, 1, 2, 3].map(|next| ((ring + next) % joints) as u16),
            weights: [0.4, 0.3, 0.2, 0.1],
            ..Vertex::zeroed()
        }
    };
    let cells = (0..RINGS).flat_map(|ring| (0..SIDES).map(move |side| (ring, side)));
    let corners = cells.flat_map(|(ring, side)| {
        [(0, 0), (0, 1), (1, 0), (1, 0), (0, 1), (1, 1)].map(|(r, s)| (ring + r, side + s))
    });
    let vertices = Array::from_iter(corners.map(vertex));
    let len = vertices.len() as u32;
    let values = SurfaceValues {
        colour: [0.8, 0.3, 0.05, 1.0],
        roughness: 0.6,
        ..SurfaceValues::zeroed()
    };
    Mesh {
        vertices,
        indices: (0..len).collect(),
        skin_joints: Array::from_iter((0..joints).map(|bone| SkinJoint {
            bone,
            inverse_bind: rest.matrix(),
        })),
        materials: Array::from(vec![Material {
            indices: Span { start: 0, len },
            flags: Material::GROUND_SHADOW | Material::CASTS_SHADOW | Material::RECEIVES_SHADOW,
            texture: NONE,
            sphere: NONE,
            toon: NONE,
            sphere_mode: Material::SPHERE_OFF,
            first_channel: NONE,
            values: values.into(),
        }]),
        surfaces: Array::from(vec![Surface {
            maps: [Map::ABSENT; 11],
            ..Surface::zeroed()
        }]),
        ..Mesh::default()
    }
}

/// From one to three seconds long.
fn clip(joints: u32, rng: &mut Rng) -> Clip {
    let keys = rng.u32(30..=90);
    let (mut splines, mut frames, mut values) = (Vec::new(), Vec::new(), Vec::new());
    for target in 0..joints {
        for property in [Spline::TRANSLATION, Spline::ROTATION, Spline::SCALE] {
            let start = values.len() as u32;
            for _ in 0..keys {
                let noise = 0.1 * (Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5);
                match property {
                    Spline::ROTATION => values.extend(noise.extend(1.0).normalize().to_array()),
                    Spline::SCALE => values.extend((1.0 + noise).to_array()),
                    _ => values.extend(noise.to_array()),
                }
            }
            splines.push(Spline {
                property,
                target,
                name: Span::default(),
                interpolation: Spline::LINEAR,
                frames: Span::append(&mut frames, (0..keys).map(|key| key as f32)),
                values: Span {
                    start,
                    len: values.len() as u32 - start,
                },
            });
        }
    }
    Clip {
        splines: splines.into(),
        spline_frames: frames.into(),
        spline_values: values.into(),
        ..Clip::default()
    }
}
