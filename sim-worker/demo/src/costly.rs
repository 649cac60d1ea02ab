//! Models that cost the GPU far too much, each in its own way, for the benchmark and the tests.
//!
//! All stand behind the origin, in view of MMD's usual camera.

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};

use crate::pmx::{Bone, Material, Model, Morph, NONE, Offsets, Vertex};

/// The morph that makes a model costly, if it is not so from the start.
pub const TRIGGER: &str = "all";
/// The name of the model among the files of a [`Kind`].
pub const MODEL: &str = "costly.pmx";

pub struct Kind {
    pub name: &'static str,
    pub files: fn() -> Vec<(String, Vec<u8>)>,
}

pub const KINDS: [Kind; 7] = [
    Kind {
        name: "100 sheets",
        files: || alone(&sheets(100)),
    },
    Kind {
        name: "2,000 sheets",
        files: || alone(&sheets(2000)),
    },
    Kind {
        name: "12 million triangles",
        files: || alone(&relief(2450)),
    },
    Kind {
        name: "16,000 materials",
        files: || alone(&mosaic(16_000)),
    },
    Kind {
        name: "65,000 morphs at once",
        files: || alone(&restless(65_000)),
    },
    Kind {
        name: "a morph to 2,000 sheets",
        files: || alone(&swelling(2000)),
    },
    Kind {
        name: "1.3 GB of textures",
        files: || gallery(4, 8192),
    },
];

fn alone(model: &Model) -> Vec<(String, Vec<u8>)> {
    vec![(MODEL.into(), model.to_bytes())]
}

fn empty() -> Model {
    let mut model = Model::default();
    model.add_bone(Bone::new("root", [0.0; 3], NONE));
    model
}

/// Adds a square of so many cells a side that faces the camera. Returns the number of its indices.
fn add_grid(model: &mut Model, [x, y, z]: [f32; 3], half: f32, cells: u32) -> u32 {
    let (first, side) = (model.vertices.len() as u32, cells + 1);
    model.vertices.extend((0..side * side).map(|at| {
        let uv @ [u, v] = [at % side, at / side].map(|step| step as f32 / cells as f32);
        let position = [x + half * (2.0 * u - 1.0), y + half * (1.0 - 2.0 * v), z];
        Vertex {
            uv,
            ..Vertex::new(position, 0)
        }
    }));
    let corners = (0..cells * cells).map(|cell| first + cell / cells * side + cell % cells);
    let quad = |at| [at, at + 1, at + side, at + 1, at + side + 1, at + side];
    model.indices.extend(corners.flat_map(quad));
    6 * cells * cells
}

fn add_material(model: &mut Model, colour: [f32; 4], indices: u32) {
    model.materials.push(Material {
        flags: Material::CASTS_SHADOW | Material::EDGE,
        ..Material::new("", colour, indices)
    });
}

fn stack(count: u32, half: f32) -> Model {
    let mut model = empty();
    for sheet in 0..count {
        let depth = 30.0 - 10.0 * sheet as f32 / count as f32;
        add_grid(&mut model, [0.0, 10.0, depth], half, 1);
    }
    (model.materials).push(Material::new("", [0.0, 0.3, 1.0, 0.02], 6 * count));
    model
}

/// See-through, and each fills the picture.
pub fn sheets(count: u32) -> Model {
    stack(count, 200.0)
}

/// A speck, until [`TRIGGER`] makes it [`sheets`].
pub fn swelling(count: u32) -> Model {
    let mut model = stack(count, 0.001);
    let pairs = model.vertices.iter().zip(sheets(count).vertices);
    let offset = |(small, large): (&Vertex, Vertex)| {
        std::array::from_fn(|axis| large.position[axis] - small.position[axis])
    };
    let offsets = Offsets::Vertex((0..).zip(pairs.map(offset)).collect());
    model.morphs.push(Morph::new(TRIGGER, offsets));
    model
}

/// A wavy wall with twice the square of `cells` triangles.
fn relief(cells: u32) -> Model {
    let mut model = empty();
    let indices = add_grid(&mut model, [0.0, 10.0, 20.0], 10.0, cells);
    for Vertex { position, .. } in &mut model.vertices {
        position[2] += position[0].sin() * position[1].sin();
    }
    add_material(&mut model, [0.0, 0.6, 0.2, 1.0], indices);
    model
}

/// Small tiles, each with a material of its own.
pub fn mosaic(tiles: u32) -> Model {
    let (mut model, side) = (empty(), tiles.isqrt() + 1);
    for tile in 0..tiles {
        let [x, y] = [tile % side, tile / side].map(|step| step as f32 / side as f32);
        let centre = [20.0 * x - 10.0, 20.0 * y, 20.0];
        let indices = add_grid(&mut model, centre, 9.0 / side as f32, 1);
        add_material(&mut model, [x, y, 0.5, 0.9], indices);
    }
    model
}

/// A small wall whose every vertex is in every morph. [`TRIGGER`] sets them all.
fn restless(morphs: u32) -> Model {
    let mut model = empty();
    let indices = add_grid(&mut model, [0.0, 10.0, 20.0], 10.0, 15);
    add_material(&mut model, [0.8, 0.6, 0.0, 1.0], indices);
    let nudge = |vertex| (vertex, [0.0, 1.0 / morphs as f32, 0.0]);
    let offsets = Vec::from_iter((0..model.vertices.len() as u32).map(nudge));
    let morph = |number: u32| Morph::new(&number.to_string(), Offsets::Vertex(offsets.clone()));
    model.morphs.extend((0..morphs).map(morph));
    let all = Offsets::Group((0..morphs as i32).map(|morph| (morph, 1.0)).collect());
    model.morphs.push(Morph::new(TRIGGER, all));
    model
}

/// A row of panels, each with a square texture of its own.
fn gallery(panels: u8, side: u32) -> Vec<(String, Vec<u8>)> {
    let (mut model, mut files) = (empty(), Vec::new());
    for panel in 0..panels {
        let x = 10.0 * f32::from(panel) - 5.0 * f32::from(panels - 1);
        let indices = add_grid(&mut model, [x, 10.0, 20.0], 4.5, 1);
        add_material(&mut model, [1.0; 4], indices);
        model.materials[usize::from(panel)].texture = panel.into();
        let name = format!("costly-{panel}.png");
        let (pixels, mut png) = (vec![40 + panel; (side * side) as usize], Vec::new());
        PngEncoder::new_with_quality(&mut png, CompressionType::Fast, FilterType::Up)
            .write_image(&pixels, side, side, ExtendedColorType::L8)
            .expect("the pixels fill the picture");
        model.textures.push(name.clone());
        files.push((name, png));
    }
    files.extend(alone(&model));
    files
}
