//! Load time and peak memory, on generated files as large as big real ones and ten times that.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use fastrand::Rng;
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
    let generators: [(_, Generator); 4] = [
        ("PMX", model),
        ("textures", textured),
        ("VMD", motion),
        ("X text", accessory),
    ];
    println!("file      scale  files MB  time ms  peak MB");
    for (name, generate) in generators {
        for scale in [1, 10] {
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
    let (vertices, bones, bodies) = (36_000 * scale, 230 * scale as i32, 100 * scale as i32);
    let mut model = pmx::Model::default();
    for bone in 0..bones {
        model.add_bone(pmx::Bone::new(&format!("髪{bone}"), [0.0; 3], bone - 1));
    }
    model.vertices.resize_with(vertices, || pmx::Vertex {
        skin: pmx::Skin::Bdef4 {
            bones: [(); 4].map(|()| rng.i32(0..bones)),
            weights: [0.25; 4],
        },
        ..pmx::Vertex::default()
    });
    let mut vertex = || rng.u32(..vertices as u32);
    model.indices.resize_with(15 * scale * 9600, &mut vertex);
    model.materials = vec![pmx::Material::new("服", [1.0; 4], 9600); 15 * scale];
    model.morphs.resize_with(190 * scale, || {
        let offsets = (0..400).map(|_| (vertex(), [0.1; 3])).collect();
        pmx::Morph::new("あ", pmx::Offsets::Vertex(offsets))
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
