//! Which triangles of a material its texture lets anything through.
//!
//! Model files do not say, and many atlases are clear only between their islands, or at the tips of the hair.
//! A triangle that reads none of those texels is drawn without blending, and hides what lies behind it.

use std::collections::HashMap;

use glam::{IVec2, Vec2};
use troupe_protocol::pack::{Material, Mesh, MorphTarget, Textures};

/// Texels to look at for one model. Triangles beyond it count as clear, which is only slower.
const EFFORT: f32 = 5e7;
/// The side of a tile, in texels. A triangle whose tiles are all opaque takes no effort.
const TILE: i32 = 4;

pub(crate) struct Opacity<'a> {
    mesh: &'a Mesh,
    textures: &'a Textures,
    /// Whether each image has any texel that is not opaque.
    has_alpha: Vec<bool>,
    /// Whether a morph moves each vertex's UV.
    uv_moves: Vec<bool>,
    /// For each image that has been asked about, the counts of clear tiles above and left of each corner.
    tables: HashMap<usize, Vec<u32>>,
    effort_left: f32,
}

impl<'a> Opacity<'a> {
    pub fn new(mesh: &'a Mesh, textures: &'a Textures) -> Self {
        let mut uv_moves = vec![false; mesh.vertices.len()];
        for target in mesh
            .targets
            .iter()
            .filter(|target| target.attribute == MorphTarget::UV)
        {
            for offset in target.offsets.of(&mesh.target_offsets) {
                uv_moves[offset.vertex as usize] = true;
            }
        }
        let images = textures
            .images
            .iter()
            .map(|image| image.pixels.of(&textures.pixels));
        Self {
            mesh,
            textures,
            has_alpha: Vec::from_iter(images.map(|pixels| pixels.iter().any(|&[.., a]| a < 255))),
            uv_moves,
            tables: HashMap::new(),
            effort_left: EFFORT,
        }
    }

    /// For each triangle, whether it reads a texel that is not opaque.
    pub fn clear_triangles(&mut self, material: &Material, indices: &[u32]) -> Vec<bool> {
        let (number, triangles) = (material.texture as usize, indices.as_chunks::<3>().0);
        if self.has_alpha.get(number) != Some(&true) {
            return vec![false; triangles.len()];
        }
        let image = &self.textures.images[number];
        let pixels = image.pixels.of(&self.textures.pixels);
        let size = IVec2::new(image.width as i32, image.height as i32);
        let table = self
            .tables
            .entry(number)
            .or_insert_with(|| summed_tiles(pixels, size));
        let before = |x: i32, y: i32| table[(y * corners_of(size).x + x) as usize];
        Vec::from_iter(triangles.iter().map(|triangle| {
            if triangle.iter().any(|&at| self.uv_moves[at as usize]) {
                return true;
            }
            let uvs = triangle.map(|at| Vec2::from(self.mesh.vertices[at as usize].uv));
            let corners @ [a, b, c] = uvs.map(|uv| uv * size.as_vec2() - 0.5);
            let (low, high) = (a.min(b).min(c).floor(), a.max(b).max(c).ceil());
            if low.cmpge(Vec2::ZERO).all() && high.cmplt(size.as_vec2()).all() {
                let (from, to) = (low.as_ivec2() / TILE, high.as_ivec2() / TILE + 1);
                if before(to.x, to.y) + before(from.x, from.y)
                    == before(from.x, to.y) + before(to.x, from.y)
                {
                    return false;
                }
            }
            self.effort_left -= (high - low + 1.0).element_product();
            let is_affordable = self.effort_left > 0.0;
            let (low, high) = (low.as_ivec2(), high.as_ivec2());
            let rows = (low.y..=high.y).map(|y| (low.x..=high.x).map(move |x| IVec2::new(x, y)));
            !is_affordable
                || rows.flatten().any(|texel| {
                    let IVec2 { x, y } = texel.rem_euclid(size);
                    pixels[(y * size.x + x) as usize][3] < 255 && filters(corners, texel.as_vec2())
                })
        }))
    }
}

fn corners_of(size: IVec2) -> IVec2 {
    (size + TILE - 1) / TILE + 1
}

fn summed_tiles(pixels: &[[u8; 4]], size: IVec2) -> Vec<u32> {
    let [width, height] = corners_of(size).to_array().map(|it| it as usize);
    let mut table = vec![0; width * height];
    for (y, row) in (0..size.y).zip(pixels.chunks(size.x as usize)) {
        let tiles = &mut table[(y / TILE + 1) as usize * width + 1..];
        for (tile, texels) in tiles.iter_mut().zip(row.chunks(TILE as usize)) {
            *tile |= u32::from(texels.iter().any(|it| it[3] < 255));
        }
    }
    for at in (width..table.len()).filter(|at| at % width > 0) {
        table[at] += table[at - 1] + table[at - width] - table[at - width - 1];
    }
    table
}

/// Whether bilinear filtering in a triangle reaches a texel inside its bounding box.
fn filters([a, b, c]: [Vec2; 3], texel: Vec2) -> bool {
    let side = (b - a).perp_dot(c - a).signum();
    [(a, b), (b, c), (c, a)].iter().all(|&(start, end)| {
        let edge = end - start;
        side * edge.perp_dot(texel - start) >= -edge.abs().element_sum()
    })
}
