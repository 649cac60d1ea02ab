//! Tiny models and motions whose pictures are easy to read.

use image::RgbaImage;
use troupe_demo::{pmx, vmd};

pub const RED: [f32; 3] = [1.0, 0.0, 0.0];
pub const BLUE: [f32; 3] = [0.0, 0.0, 1.0];
pub const STILL: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

/// Shows 16 by 12 units around the origin, which is ten pixels a unit at 160x120.
pub const FLAT_CAMERA: &str = "[camera]\ntarget = [0, 0, 0]\ndistance = 16\northographic = true\n";

/// A flat-coloured square of two units that faces the camera, on a bone "root" with a child "tip" at x = 3.
pub fn square(colour: [f32; 3]) -> Vec<u8> {
    square_model(colour).to_bytes()
}

/// A dancer that is a square with this texture. It is white without it.
pub fn textured_square(texture: &str) -> Vec<u8> {
    let mut model = square_model([1.0; 3]);
    model.textures.push(texture.into());
    model.materials[0].texture = 0;
    let hair = model.add_bone(pmx::Bone::new("hair", [0.0, 9.0, 0.0], 0));
    model.add_body(pmx::Body::new(
        hair,
        pmx::Mode::Dynamic,
        pmx::Shape::Sphere,
        [0.2; 3],
        [0.0, 9.0, 0.0],
    ));
    model.to_bytes()
}

pub fn png(colour: [f32; 3]) -> Vec<u8> {
    let pixel = image::Rgb(colour.map(|part| (part * 255.0) as u8));
    let mut bytes = std::io::Cursor::new(Vec::new());
    (image::RgbImage::from_pixel(4, 4, pixel).write_to(&mut bytes, image::ImageFormat::Png))
        .unwrap();
    bytes.into_inner()
}

/// A square that only physics moves. It hangs two units below the end of an arm, which reaches from
/// (-3, 2) to an IK target at (0, 2).
pub fn square_on_a_string(colour: [f32; 3]) -> Vec<u8> {
    let (mut model, top) = (square_model(colour), [0.0, 2.0, 0.0]);
    let arm = model.add_bone(pmx::Bone::new("arm", [-3.0, 2.0, 0.0], pmx::NONE));
    let hand = model.add_bone(pmx::Bone::new("hand", top, arm));
    let ik = pmx::Ik {
        effector: hand,
        loops: 20,
        unit_angle: 1.0,
        links: vec![pmx::IkLink::free(arm)],
    };
    model.add_bone(pmx::Bone {
        ik: Some(ik),
        ..pmx::Bone::new("goal", top, pmx::NONE)
    });
    let bodies = [
        (hand, pmx::Mode::Kinematic, top),
        (0, pmx::Mode::Dynamic, [0.0; 3]),
    ];
    let bodies = bodies.map(|(bone, mode, at)| {
        model.add_body(pmx::Body::new(bone, mode, pmx::Shape::Sphere, [0.2; 3], at))
    });
    model.joints.push(pmx::Joint::new(bodies, top, [1.0; 3]));
    model.to_bytes()
}

pub fn square_model(colour: [f32; 3]) -> pmx::Model {
    let mut model = pmx::Model::default();
    let root = model.add_bone(pmx::Bone::new("root", [0.0; 3], pmx::NONE));
    model.add_bone(pmx::Bone::new("tip", [3.0, 0.0, 0.0], root));
    model.vertices = [[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [1.0, -1.0]]
        .map(|[x, y]| pmx::Vertex::new([x, y, 0.0], root))
        .into();
    model.indices = vec![0, 1, 2, 0, 2, 3];
    let material = pmx::Material::new("flat", [0.0, 0.0, 0.0, 1.0], 6);
    model.materials.push(pmx::Material {
        ambient: colour,
        power: 0.0,
        flags: pmx::Material::TWO_SIDED,
        ..material
    });
    model
}

/// Moves a bone through (frame, x, y).
pub fn slide(bone: &str, keys: &[(u32, f32, f32)]) -> Vec<u8> {
    let bones = keys
        .iter()
        .map(|&(frame, x, y)| vmd::BoneKey::new(bone, frame, [x, y, 0.0], STILL))
        .collect();
    vmd::Motion {
        bones,
        ..Default::default()
    }
    .to_bytes()
}

/// The centre and the area of the pixels of one colour, in the units of `FLAT_CAMERA`.
pub fn find(picture: &RgbaImage, colour: [f32; 3]) -> Option<([f32; 2], f32)> {
    let matches = |pixel: &image::Rgba<u8>| {
        (0..3).all(|part| (f32::from(pixel[part]) / 255.0 - colour[part]).abs() < 0.5)
    };
    let found: Vec<_> = picture
        .enumerate_pixels()
        .filter(|(.., pixel)| matches(pixel))
        .map(|(x, y, _)| [x as f32, y as f32])
        .collect();
    let mean =
        |axis: usize| found.iter().map(|point| point[axis] + 0.5).sum::<f32>() / found.len() as f32;
    let scale = picture.width() as f32 / 16.0;
    (!found.is_empty()).then(|| {
        (
            [mean(0) / scale - 8.0, 6.0 - mean(1) / scale],
            found.len() as f32 / (scale * scale),
        )
    })
}

#[track_caller]
pub fn assert_at(picture: &RgbaImage, colour: [f32; 3], expected: [f32; 2]) {
    let (found, _) = find(picture, colour).expect("the square is not in the picture");
    assert!(
        (found[0] - expected[0]).hypot(found[1] - expected[1]) < 0.12,
        "at {found:?}, not {expected:?}"
    );
}
