// What a material that is lit in linear colour binds, and how its maps are read.

// The first three have a bit for each map.
override MAPS = 0u;
override OWN_TRANSFORMS = 0u;
override SECOND_UVS = 0u;
override VERTEX_COLOURS = false;
override UV_MOTION = false;

// As in the pack's `Map`.
const COLOUR = 0u;
const EMISSION = 1u;
const SHADE = 2u;
const MATCAP = 3u;
const RIM = 4u;
const NORMAL = 5u;
const METALLIC_ROUGHNESS = 6u;
const OCCLUSION = 7u;
const SHADING_SHIFT = 8u;
const UV_MOTION_MASK = 10u;

// The pack's `SurfaceValues`.
struct SurfaceValues {
    colour: vec4f,
    emission_and_cutoff: vec4f,
    shade_and_outline_width: vec4f,
    outline_colour: vec4f,
    rim_and_metallic: vec4f,
    matcap_and_roughness: vec4f,
    uv_offset_and_scale: vec4f,
    // The UVs' rotation, and the strengths of normal, occlusion and emission.
    strengths: vec4f,
    // Shift, toony, GI equalisation and the rim's lighting mix.
    toon: vec4f,
    // The rim's power and lift, the outline's lighting mix, and the scale of the shift map.
    mixes: vec4f,
}

struct LinearUniform {
    values: SurfaceValues,
    // How far its maps have moved by now: along U and V, and as an angle.
    uv_animation: vec3f,
    // Where its values lie in a copy's record.
    animated: u32,
    transforms: array<mat2x3f, 11>,
}

@group(2) @binding(0) var<storage> linear_material: LinearUniform;
@group(2) @binding(1) var<storage> vertex_colours: array<vec2u>;
@group(2) @binding(2) var colour_map: texture_2d<f32>;
@group(2) @binding(3) var colour_sampler: sampler;
@group(2) @binding(4) var emission_map: texture_2d<f32>;
@group(2) @binding(5) var emission_sampler: sampler;
@group(2) @binding(6) var shade_map: texture_2d<f32>;
@group(2) @binding(7) var shade_sampler: sampler;
@group(2) @binding(8) var matcap_map: texture_2d<f32>;
@group(2) @binding(9) var matcap_sampler: sampler;
@group(2) @binding(10) var rim_map: texture_2d<f32>;
@group(2) @binding(11) var rim_sampler: sampler;
@group(2) @binding(12) var normal_map: texture_2d<f32>;
@group(2) @binding(13) var normal_sampler: sampler;
@group(2) @binding(14) var metallic_map: texture_2d<f32>;
@group(2) @binding(15) var metallic_sampler: sampler;
@group(2) @binding(16) var occlusion_map: texture_2d<f32>;
@group(2) @binding(17) var occlusion_sampler: sampler;
@group(2) @binding(18) var shift_map: texture_2d<f32>;
@group(2) @binding(19) var shift_sampler: sampler;
@group(2) @binding(20) var motion_map: texture_2d<f32>;
@group(2) @binding(21) var motion_sampler: sampler;

fn surface_values_of(copy: u32) -> SurfaceValues {
    if ANIMATED {
        let at = copy * batch_layout.record + linear_material.animated;
        return SurfaceValues(
            records[at],
            records[at + 1u],
            records[at + 2u],
            records[at + 3u],
            records[at + 4u],
            records[at + 5u],
            records[at + 6u],
            records[at + 7u],
            records[at + 8u],
            records[at + 9u],
        );
    }
    return linear_material.values;
}

fn vertex_colour(vertex: u32) -> vec4f {
    if VERTEX_COLOURS {
        let halves = vertex_colours[vertex % batch_layout.vertices];
        return vec4f(unpack2x16unorm(halves.x), unpack2x16unorm(halves.y));
    }
    return vec4f(1.0);
}

// Where a fragment's maps are read.
//
// It all comes from the vertices. Mesa's software driver reads no buffer for the pixels just outside
// a triangle, so a UV that depends on one has no sound derivative along the triangle's edges.
struct TexCoords {
    // The first and the second pair.
    uvs: vec4f,
    // The rows of the transform that maps share.
    u: vec3f,
    v: vec3f,
}

fn has(map: u32) -> bool {
    return (MAPS & (1u << map)) != 0u;
}

fn has_own_transform(map: u32) -> bool {
    return (OWN_TRANSFORMS & (1u << map)) != 0u;
}

// `whole` is 1 for a place, and 0 for a difference between two.
fn transformed(map: u32, coords: TexCoords, uvs: vec4f, whole: f32) -> vec2f {
    let uv = vec3f(select(uvs.xy, uvs.zw, (SECOND_UVS & (1u << map)) != 0u), whole);
    if has_own_transform(map) {
        return uv * linear_material.transforms[map];
    }
    return vec2f(dot(coords.u, uv), dot(coords.v, uv));
}

// How a map's UV changes across the screen, and down it.
fn uv_slopes(map: u32, coords: TexCoords) -> mat2x2f {
    return mat2x2f(transformed(map, coords, dpdx(coords.uvs), 0.0), transformed(map, coords, dpdy(coords.uvs), 0.0));
}

// A map that is absent is white.
fn texel_of(map: u32, image: texture_2d<f32>, filtering: sampler, coords: TexCoords) -> vec4f {
    if !has(map) {
        return vec4f(1.0);
    }
    let uv = transformed(map, coords, coords.uvs, 1.0);
    if has_own_transform(map) {
        let slopes = uv_slopes(map, coords);
        return textureSampleGrad(image, filtering, uv, slopes[0], slopes[1]);
    }
    return textureSample(image, filtering, uv);
}

fn turned(uv: vec2f, angle: f32) -> vec2f {
    return uv * cos(angle) + vec2f(uv.y, -uv.x) * sin(angle);
}

fn shared_transform(values: SurfaceValues) -> mat2x3f {
    let frame = values.uv_offset_and_scale;
    let along_u = turned(vec2f(frame.z, 0.0), values.strengths.x);
    let along_v = turned(vec2f(0.0, frame.w), values.strengths.x);
    return transpose(mat3x2f(along_u, along_v, frame.xy));
}

// `motion` is a shift along U and V, and an angle.
fn animated_coords(coords: TexCoords, motion: vec3f) -> TexCoords {
    if !UV_MOTION {
        return coords;
    }
    let by = motion * texel_of(UV_MOTION_MASK, motion_map, motion_sampler, coords).b;
    let angle = by.z % 6.2831853;
    let uvs = vec4f(turned(coords.uvs.xy - 0.5, angle), turned(coords.uvs.zw - 0.5, angle));
    return TexCoords(uvs + 0.5 + by.xyxy, coords.u, coords.v);
}
