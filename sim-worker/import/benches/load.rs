//! Load time and peak memory, on generated files as large as big real ones and many times that.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use fastrand::Rng;
use glam::{Vec2, Vec3};
use image::{Rgba, RgbaImage};
use troupe_demo::{pmx, vmd};
use troupe_protocol::import::Wanted;

const RUNS: usize = 7;
/// Makes this program load the file that it names, and print the milliseconds taken.
const LOAD_ONCE: &str = "TROUPE_BENCH_LOAD";

/// Makes a file at a scale, and writes those that it needs into a folder.
type Generator = fn(&Path, usize) -> Vec<u8>;

fn main() {
    if let Some(path) = env::var_os(LOAD_ONCE) {
        let start = Instant::now();
        load(path.as_ref());
        return print!("{}", start.elapsed().as_secs_f64() * 1e3);
    }
    let generators: [(_, Generator, &[usize]); 4] = [
        // The largest that gets levels of detail, and a million triangles.
        ("PMX", model, &[1, 8, 21]),
        ("textures", textured, &[1, 10]),
        ("VMD", motion, &[1, 10]),
        ("X text", accessory, &[1, 10]),
    ];
    println!("file      scale  files MB  time ms  peak MB");
    for (name, generate, scales) in generators {
        for &scale in scales {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("file");
            fs::write(&path, generate(folder.path(), scale)).unwrap();
            let sizes = fs::read_dir(&folder).unwrap();
            let bytes: u64 = sizes
                .map(|file| file.unwrap().metadata().unwrap().len())
                .sum();
            // The counter sees this thread, which allocates all but the decoders' scratch rows.
            let peak = allocation_counter::measure(|| load(&path)).bytes_max;
            let time = (0..RUNS)
                .map(|_| milliseconds(&path))
                .fold(f64::MAX, f64::min);
            println!(
                "{name:<9} {scale:>4}× {:>9.1} {:>8.1} {:>8.1}",
                bytes as f64 / 1e6,
                time,
                peak as f64 / 1e6
            );
        }
    }
}

fn load(path: &Path) {
    troupe_import::open(path, Wanted::Anything).unwrap();
}

/// In a fresh process, as in the player: a warm heap would flatter the small files.
fn milliseconds(path: &Path) -> f64 {
    let mut child = Command::new(env::current_exe().unwrap());
    let printed = child.env(LOAD_ONCE, path).output().unwrap().stdout;
    String::from_utf8(printed).unwrap().parse().unwrap()
}

fn model(_: &Path, scale: usize) -> Vec<u8> {
    let mut rng = Rng::with_seed(1);
    let (bones, bodies) = (230 * scale as i32, 100 * scale as i32);
    let mut model = pmx::Model::default();
    for bone in 0..bones {
        model.add_bone(pmx::Bone::new(&format!("髪{bone}"), [0.0; 3], bone - 1));
    }
    // A rippled sheet for each material, which gives the simplifier real work.
    for sheet in 0..15 * scale {
        let first = model.vertices.len() as u32;
        let (across, down) = (sheet % 15, sheet / 15);
        model.vertices.extend((0..41 * 41).map(|at| {
            let uv = Vec2::new((at % 41) as f32, (at / 41) as f32) / 40.0;
            let (ripple, slope) = (9.0 * (uv.x + uv.y * uv.y)).sin_cos();
            let place = Vec3::new(
                across as f32 + uv.x,
                15.0 * uv.y,
                down as f32 + 0.2 * ripple,
            );
            let bone = (15 * sheet) as i32 + at / 41 / 3;
            pmx::Vertex {
                uv: uv.into(),
                normal: Vec3::new(1.8 * slope, 0.0, -1.0).normalize().into(),
                skin: pmx::Skin::Bdef2 {
                    bones: [bone + 1, bone],
                    weight: (at / 41 % 3) as f32 / 3.0,
                },
                ..pmx::Vertex::new(place.into(), 0)
            }
        }));
        let corners = (0..40 * 40).map(|cell| first + cell / 40 * 41 + cell % 40);
        let cell = |at| [at, at + 41, at + 1, at + 1, at + 41, at + 42];
        model.indices.extend(corners.flat_map(cell));
    }
    model.materials = vec![pmx::Material::new("服", [1.0; 4], 9600); 15 * scale];
    model.morphs.resize_with(190 * scale, || {
        let first = rng.u32(..model.vertices.len() as u32 - 400);
        let offsets = (first..first + 400).map(|vertex| (vertex, [0.01; 3]));
        pmx::Morph::new("あ", pmx::Offsets::Vertex(offsets.collect()))
    });
    model.bodies = vec![pmx::Body::default(); bodies as usize];
    let joint = |n| pmx::Joint::new([n % bodies, (n + 1) % bodies], [0.0; 3], [0.5; 3]);
    model.joints = (0..bodies * 6 / 5).map(joint).collect();
    model.to_bytes()
}

/// Twelve PNG files of 1024 by 1024 at scale 1.
fn textured(folder: &Path, scale: usize) -> Vec<u8> {
    let mut rng = Rng::with_seed(1);
    let paint = |x: u32, y: u32| {
        let grain = if x.is_multiple_of(16) { rng.u8(..8) } else { 0 };
        Rgba([
            (x / 4) as u8,
            (y / 4) as u8,
            grain,
            if x < 900 { 255 } else { 0 },
        ])
    };
    let mut model = pmx::Model::triangle();
    model.textures = (0..12 * scale).map(|n| format!("{n}.png")).collect();
    let first = folder.join(&model.textures[0]);
    RgbaImage::from_fn(1024, 1024, paint).save(&first).unwrap();
    for name in &model.textures[1..] {
        fs::copy(&first, folder.join(name)).unwrap();
    }
    model.indices = model.indices.repeat(model.textures.len());
    let material = |texture| pmx::Material {
        texture,
        ..pmx::Material::new("", [1.0; 4], 3)
    };
    model.materials = (0..model.textures.len() as i32).map(material).collect();
    model.to_bytes()
}

fn motion(_: &Path, scale: usize) -> Vec<u8> {
    let mut rng = Rng::with_seed(1);
    let mut name_and_frame = || {
        (
            format!("髪{}", rng.u32(..150)),
            rng.u32(..6400 * scale as u32),
        )
    };
    let mut motion = vmd::Motion::default();
    motion.bones.resize_with(35_000 * scale, || {
        let (name, frame) = name_and_frame();
        vmd::BoneKey {
            name,
            frame,
            ..Default::default()
        }
    });
    motion.morphs.resize_with(6000 * scale, || {
        let (name, frame) = name_and_frame();
        vmd::MorphKey {
            name,
            frame,
            weight: 1.0,
        }
    });
    motion.to_bytes()
}

fn accessory(_: &Path, scale: usize) -> Vec<u8> {
    let mut rng = Rng::with_seed(1);
    let vertices = 36_000 * scale;
    let mut text = format!("xof 0302txt 0064\nMesh {{\n{vertices};\n");
    for _ in 0..vertices {
        writeln!(text, "{:.5};{:.5};{:.5};,", rng.f32(), rng.f32(), rng.f32()).unwrap();
    }
    writeln!(text, "{};", vertices - 2).unwrap();
    for first in 0..vertices - 2 {
        writeln!(text, "3;{first},{},{};,", first + 1, first + 2).unwrap();
    }
    (text + "}\n").into()
}
