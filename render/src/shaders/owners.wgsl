// What a painted frame keeps in the raster buffer, after the shadows.

// A coat with these bits set is a colour.
const OPAQUE = 0xff000000u;

// Its word is not 0 if the rasteriser must draw everything after all.
fn veto_index() -> u32 {
    return scene.raster;
}

// Its word is the id of the nearest painted triangle, or 0.
fn owner_index(sample: u32) -> u32 {
    return scene.raster + 1u + sample;
}

// Its word is 0 while no veil lies before the owner, and later the owner's colour. Under a veil the
// rasteriser draws the sample, and needs every triangle up to this id, hidden or not.
fn coat_index(sample: u32) -> u32 {
    let size = vec2u(scene.views[CAMERA_VIEW].size);
    return owner_index(4u * size.x * size.y + sample);
}

// `TILE` in paintable.rs.
const TILE = 16u;
// In a tile's word, beside the bits of the draws that own some of it.
const VEILED = 0x80000000u;

fn tile_index(tile: vec2u) -> u32 {
    let size = vec2u(scene.views[CAMERA_VIEW].size);
    return coat_index(4u * size.x * size.y) + tile.y * (size.x / TILE + 1u) + tile.x;
}

// A pixel's samples lie in four rows.
fn samples_of(pixel: vec2u) -> vec4u {
    return (4u * pixel.y + vec4u(0u, 1u, 2u, 3u)) * u32(scene.views[CAMERA_VIEW].size.x) + pixel.x;
}
