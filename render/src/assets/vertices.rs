//! Vertices at rest, as the skin pass reads them.

use bytemuck::{Pod, Zeroable};
use glam::{FloatExt, Vec2};
use troupe_protocol::pack::{self, Map, Material, Mesh, Textures};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct RestVertex {
    position: [f32; 3],
    edge_scale: f32,
    normal: [f32; 3],
    skinning: u32,
    uvs: [[f32; 2]; 2],
    weights: [f32; 4],
    joints: [u16; 4],
    first_offset: u32,
    end_offset: u32,
}

/// What one morph does to one vertex.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Offset {
    offset: [f32; 3],
    /// The channel times 4, plus the attribute; or [`BY_LEVEL`].
    source: u32,
}

/// The source of an offset that is weighted by the level's error, as in `skin.wgsl`.
const BY_LEVEL: u32 = !3;

/// The vertices in the mesh's order, and the offsets that they point into.
pub(crate) fn at_rest(mesh: &Mesh, textures: &Textures) -> (Vec<RestVertex>, Vec<Offset>) {
    let (mut vertices, offsets) = with_offsets(mesh);
    scale_outlines(&mut vertices, mesh, textures);
    (vertices, offsets)
}

/// Regroups the morphs' offsets by vertex, so that one thread adds them in a fixed order.
fn with_offsets(mesh: &Mesh) -> (Vec<RestVertex>, Vec<Offset>) {
    let all_offsets = || {
        let by_level = mesh.level_offsets.iter().map(|offset| (BY_LEVEL, offset));
        by_level.chain(mesh.targets.iter().flat_map(|target| {
            let offsets = target.offsets.of(&mesh.target_offsets).iter();
            offsets.map(|offset| (target.channel << 2 | target.attribute, offset))
        }))
    };
    let mut counts = vec![0; mesh.vertices.len()];
    all_offsets().for_each(|(_, offset)| counts[offset.vertex as usize] += 1);
    let mut total = 0;
    let mut vertices = Vec::from_iter(mesh.vertices.iter().zip(counts).map(|(vertex, count)| {
        let first_offset = total;
        total += count;
        RestVertex {
            position: vertex.position,
            edge_scale: vertex.edge_scale,
            normal: vertex.normal,
            skinning: vertex.skinning,
            uvs: [vertex.uv, vertex.second_uv],
            weights: vertex.weights,
            joints: vertex.joints,
            first_offset,
            end_offset: first_offset,
        }
    }));
    let mut offsets = vec![Offset::zeroed(); total as usize];
    for (source, offset) in all_offsets() {
        let end = &mut vertices[offset.vertex as usize].end_offset;
        offsets[*end as usize] = Offset {
            offset: offset.offset,
            source,
        };
        *end += 1;
    }
    (vertices, offsets)
}

fn scale_outlines(vertices: &mut [RestVertex], mesh: &Mesh, textures: &Textures) {
    let all = mesh.materials.iter().zip(mesh.surfaces.iter());
    for (material, linear) in all.filter(|(material, _)| material.flags & Material::EDGE != 0) {
        for &index in material.indices.of(&mesh.indices) {
            let vertex = &mesh.vertices[index as usize];
            let Some(scale) = outline_scale(linear, material.values.into(), textures, vertex)
            else {
                break;
            };
            vertices[index as usize].edge_scale = scale;
        }
    }
}

/// The share of its width that an outline has at a vertex.
fn outline_scale(
    linear: &pack::Surface,
    values: pack::SurfaceValues,
    textures: &Textures,
    vertex: &pack::Vertex,
) -> Option<f32> {
    let map = &linear.maps[Map::OUTLINE_WIDTH];
    let image = textures.images.get(map.image as usize)?;
    let [u, v] = match map.flags & Map::SECOND_UV {
        0 => vertex.uv,
        _ => vertex.second_uv,
    };
    let uv = if map.flags & Map::OWN_TRANSFORM != 0 {
        map.transform.map(|row| row[0] * u + row[1] * v + row[2])
    } else {
        let scaled = Vec2::new(u, v) * Vec2::from(values.uv_scale);
        let turned = Vec2::from_angle(-values.uv_rotation).rotate(scaled);
        (turned + Vec2::from(values.uv_offset)).into()
    };
    let (size, pixels) = (
        [image.width, image.height],
        image.pixels.of(&textures.pixels),
    );
    let green = |texel: Vec2| {
        let [x, y] = [0, 1].map(|axis| {
            let (at, side) = (texel[axis] as i64, i64::from(size[axis]));
            match map.wrap[axis] {
                Map::CLAMP => at.clamp(0, side - 1),
                Map::MIRROR => at.rem_euclid(2 * side).min((!at).rem_euclid(2 * side)),
                _ => at.rem_euclid(side),
            }
        });
        f32::from(pixels[(y * i64::from(image.width) + x) as usize][1]) / 255.0
    };
    let at = Vec2::from(uv) * Vec2::from(size.map(|side| side as f32));
    if map.flags & Map::NEAREST != 0 {
        return Some(green(at.floor()));
    }
    let (corner, share) = ((at - 0.5).floor(), (at - 0.5).fract_gl());
    let row = |start: Vec2| green(start).lerp(green(start + Vec2::X), share.x);
    Some(row(corner).lerp(row(corner + Vec2::Y), share.y))
}
