//! Whether a material's texture lets anything through.
//!
//! Model files do not say, and many atlases are clear only between their islands. A material that
//! reads none of those texels is drawn without blending, and hides what lies behind it.

use glam::{IVec2, Vec2};
use troupe_protocol::pack::{Material, Mesh, MorphTarget, Textures};

/// Texels to look at for one model. Materials beyond it count as clear, which is only slower.
const EFFORT: f32 = 5e7;

pub(crate) struct Opacity<'a> {
    mesh: &'a Mesh,
    textures: &'a Textures,
    /// Whether each image has any texel that is not opaque.
    has_alpha: Vec<bool>,
    /// Whether a morph moves each vertex's UV.
    uv_moves: Vec<bool>,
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
            effort_left: EFFORT,
        }
    }

    pub fn has_clear_texels(&mut self, material: &Material) -> bool {
        let image = material.texture as usize;
        if self.has_alpha.get(image) != Some(&true) {
            return false;
        }
        let image = &self.textures.images[image];
        let pixels = image.pixels.of(&self.textures.pixels);
        let size = IVec2::new(image.width as i32, image.height as i32);
        let triangles = material.indices.of(&self.mesh.indices).as_chunks::<3>().0;
        triangles.iter().any(|triangle| {
            let uvs = triangle.map(|at| Vec2::from(self.mesh.vertices[at as usize].uv));
            let corners @ [a, b, c] = uvs.map(|uv| uv * size.as_vec2() - 0.5);
            let (low, high) = (a.min(b).min(c).floor(), a.max(b).max(c).ceil());
            self.effort_left -= (high - low + 1.0).element_product();
            let affordable = self.effort_left > 0.0;
            if !affordable || triangle.iter().any(|&at| self.uv_moves[at as usize]) {
                return true;
            }
            let (low, high) = (low.as_ivec2(), high.as_ivec2());
            let rows = (low.y..=high.y).map(|y| (low.x..=high.x).map(move |x| IVec2::new(x, y)));
            rows.flatten().any(|texel| {
                let IVec2 { x, y } = texel.rem_euclid(size);
                pixels[(y * size.x + x) as usize][3] < 255 && filters(corners, texel.as_vec2())
            })
        })
    }
}

/// Whether bilinear filtering in a triangle reaches a texel inside its bounding box.
fn filters([a, b, c]: [Vec2; 3], texel: Vec2) -> bool {
    let side = (b - a).perp_dot(c - a).signum();
    [(a, b), (b, c), (c, a)].iter().all(|&(start, end)| {
        let edge = end - start;
        side * edge.perp_dot(texel - start) >= -edge.abs().element_sum()
    })
}
