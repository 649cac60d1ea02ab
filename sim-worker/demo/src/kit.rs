//! Gathers meshes, their materials and their pictures into a model's files.

use glam::{Vec2, vec2};

use crate::mesh::Mesh;
use crate::paint::{Colour, WHITE, picture, ramp};
use crate::pmx::{Material, Model, Toon};

/// How a mesh looks.
#[derive(Clone, Copy)]
pub(crate) struct Finish {
    /// The toon ramp.
    pub(crate) shade: Toon,
    pub(crate) outline: Option<Colour>,
    pub(crate) flags: u8,
}

impl Finish {
    /// No shade, outline or shadow: for what is drawn on another surface.
    pub(crate) const DECAL: Self = Self {
        shade: Toon::Texture(crate::pmx::NONE),
        outline: None,
        flags: Material::TWO_SIDED,
    };

    pub(crate) fn two_sided(self) -> Self {
        Self {
            flags: self.flags | Material::TWO_SIDED,
            ..self
        }
    }
}

pub(crate) struct Kit {
    pub(crate) model: Model,
    pictures: Vec<Vec<u8>>,
}

impl Kit {
    pub(crate) fn new(name: &str) -> Self {
        let model = Model {
            name: name.into(),
            english_name: name.into(),
            comment: "Made by Troupe. MIT or Apache-2.0.".into(),
            ..Model::default()
        };
        Self {
            model,
            pictures: Vec::new(),
        }
    }

    /// An outlined finish that turns `shade` where it faces away from the light.
    pub(crate) fn toon(&mut self, name: &str, shade: Colour, outline: Colour) -> Finish {
        let ramp = picture([2, 64], |uv| WHITE.lerp(shade, ramp(0.47, 0.55, uv.y)));
        Finish {
            shade: Toon::Texture(self.texture(&format!("{name}-toon"), ramp)),
            outline: Some(outline),
            flags: Material::CASTS_SHADOW,
        }
    }

    pub(crate) fn plain(&mut self, name: &str, mesh: Mesh, finish: Finish, colour: Colour) {
        self.add(
            mesh,
            finish,
            Material::new(name, colour.extend(1.0).into(), 0),
        );
    }

    pub(crate) fn textured(&mut self, name: &str, mesh: Mesh, finish: Finish, png: Vec<u8>) {
        let texture = self.texture(name, png);
        self.add(
            mesh,
            finish,
            Material {
                texture,
                ..Material::new(name, [1.0; 4], 0)
            },
        );
    }

    /// Paints a mesh as seen from the front: `colour` is given model-space X and Y.
    pub(crate) fn projected(
        &mut self,
        name: &str,
        mut mesh: Mesh,
        finish: Finish,
        size: [u32; 2],
        colour: impl Fn(Vec2) -> Colour,
    ) {
        let places = || {
            mesh.vertices
                .iter()
                .map(|vertex| Vec2::from_slice(&vertex.position))
        };
        // The margin keeps the sampler from wrapping to the far side.
        let low = places().fold(Vec2::MAX, Vec2::min) - 0.2;
        let high = places().fold(Vec2::MIN, Vec2::max) + 0.2;
        let (corner, span) = (vec2(low.x, high.y), (high - low) * vec2(1.0, -1.0));
        for vertex in &mut mesh.vertices {
            vertex.uv = ((Vec2::from_slice(&vertex.position) - corner) / span).into();
        }
        self.textured(
            name,
            mesh,
            finish,
            picture(size, |uv| colour(corner + uv * span)),
        );
    }

    pub(crate) fn into_files(self) -> Vec<(String, Vec<u8>)> {
        let mut files = vec![(format!("{}.pmx", self.model.name), self.model.to_bytes())];
        files.extend(self.model.textures.into_iter().zip(self.pictures));
        files
    }

    fn texture(&mut self, name: &str, png: Vec<u8>) -> i32 {
        self.model
            .textures
            .push(format!("{}-{name}.png", self.model.name));
        self.pictures.push(png);
        self.pictures.len() as i32 - 1
    }

    fn add(&mut self, mesh: Mesh, finish: Finish, material: Material) {
        let first = self.model.vertices.len() as u32;
        self.model.materials.push(Material {
            toon: finish.shade,
            flags: finish.flags | finish.outline.map_or(0, |_| Material::EDGE),
            edge_colour: finish.outline.unwrap_or_default().extend(1.0).into(),
            edge_size: 1.25,
            index_count: mesh.indices.len() as u32,
            ..material
        });
        self.model
            .indices
            .extend(mesh.indices.iter().map(|index| first + index));
        self.model.vertices.extend(mesh.vertices);
    }
}
