// What a material that is lit in linear colour binds, and how its maps are read.

// A bit for each map that it has.
override MAPS = 0u;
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
struct Finish {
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
    trim: vec4f,
}

struct Placing {
    u: vec3f,
    second_uv: u32,
    v: vec3f,
    own_transform: u32,
}

struct Look {
    finish: Finish,
    uv_motion: vec3f,
    // Where its values lie in a copy's record.
    animated: u32,
    maps: array<Placing, 11>,
}

@group(2) @binding(0) var<storage> look: Look;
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

fn finish_of(copy: u32) -> Finish {
    if ANIMATED {
        let at = copy * shape.record + look.animated;
        return Finish(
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
    return look.finish;
}

fn vertex_colour(vertex: u32) -> vec4f {
    if VERTEX_COLOURS {
        let halves = vertex_colours[vertex % shape.vertices];
        return vec4f(unpack2x16unorm(halves.x), unpack2x16unorm(halves.y));
    }
    return vec4f(1.0);
}

// Where a fragment's maps are read.
struct Spot {
    // The first and the second pair.
    uvs: vec4f,
    // The rows of the transform that maps share.
    u: vec3f,
    v: vec3f,
}

fn has(map: u32) -> bool {
    return (MAPS & (1u << map)) != 0u;
}

fn uv_of(map: u32, spot: Spot) -> vec2f {
    let placing = look.maps[map];
    let uv = vec3f(select(spot.uvs.xy, spot.uvs.zw, placing.second_uv != 0u), 1.0);
    let own = vec2f(dot(placing.u, uv), dot(placing.v, uv));
    return select(vec2f(dot(spot.u, uv), dot(spot.v, uv)), own, placing.own_transform != 0u);
}

// A map that is absent is white.
fn texel_of(map: u32, image: texture_2d<f32>, filtering: sampler, spot: Spot) -> vec4f {
    if has(map) {
        return textureSample(image, filtering, uv_of(map, spot));
    }
    return vec4f(1.0);
}

fn turned(uv: vec2f, angle: f32) -> vec2f {
    return uv * cos(angle) + vec2f(uv.y, -uv.x) * sin(angle);
}

fn spot_at(uvs: vec4f, finish: Finish) -> Spot {
    let frame = finish.uv_offset_and_scale;
    let along_u = turned(vec2f(frame.z, 0.0), finish.strengths.x);
    let along_v = turned(vec2f(0.0, frame.w), finish.strengths.x);
    var spot = Spot(uvs, vec3f(along_u.x, along_v.x, frame.x), vec3f(along_u.y, along_v.y, frame.y));
    if UV_MOTION {
        let mask = texel_of(UV_MOTION_MASK, motion_map, motion_sampler, spot).b;
        let moved = look.uv_motion * (scene.seconds * mask);
        let angle = moved.z % 6.2831853;
        spot.uvs = vec4f(turned(uvs.xy - 0.5, angle), turned(uvs.zw - 0.5, angle)) + 0.5 + moved.xyxy;
    }
    return spot;
}
