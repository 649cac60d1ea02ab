// What the colour pass and the passes after it know of the look and the lamps.

struct Lamp {
    position: vec3f,
    range: f32,
    colour: vec3f,
    // Its first layer of `lamp_maps`, or -1.
    first_map: i32,
    direction: vec3f,
    // The cosine of half a spot's angle. A point light has -2.
    edge: f32,
}

// `LookUniform` in post/uniform.rs.
struct Look {
    from_clip: mat4x4f,
    from_mirror_clip: mat4x4f,
    lamp_views: array<mat4x4f, 48>,
    lamps: array<Lamp, 8>,
    faces: array<vec4f, 16>,
    background: vec4f,
    backdrop_top: vec3f,
    backdrop: u32,
    lighting: vec3f,
    glow: f32,
    rim: vec3f,
    floor: f32,
    fog_colour: vec3f,
    fog: f32,
    gain: vec3f,
    tone_mapping: u32,
    lamp_count: u32,
    face_count: u32,
    fog_start: f32,
    focus: f32,
    // The blur of what is infinitely far, as a share of `widest_blur`, which is a radius in pixels.
    far_blur: f32,
    widest_blur: f32,
    occlusion: f32,
    occlusion_radius: f32,
    shadow: f32,
    shadow_softness: f32,
    // 1 if shadows fall on the floor where no model has one.
    bare_floor: f32,
    mirror: f32,
    bloom: f32,
    bloom_threshold: f32,
    contrast: f32,
    saturation: f32,
    vignette: f32,
    lut: f32,
    sky_strength: f32,
    sky_turn: f32,
    sample_weight: f32,
    dither: f32,
}

@group(3) @binding(2) var<uniform> look: Look;
@group(3) @binding(3) var lamp_maps: texture_depth_2d_array;
@group(3) @binding(4) var sky_light: texture_2d<f32>;

// The masks hold how far a colour was beyond white, in stops over this many.
const HEADROOM = 5.0;
const TAU = 6.2831853;

fn brightest(colour: vec3f) -> f32 {
    return max(colour.r, max(colour.g, colour.b));
}

// From -1 in front of the focus to 1 behind it.
fn blur_at(position: vec3f) -> f32 {
    let depth = max(dot(scene.ahead, vec4f(position, 1.0)), 1e-3);
    return clamp(look.far_blur * (1.0 - look.focus / depth), -1.0, 1.0);
}

fn panorama_uv(towards: vec3f) -> vec2f {
    let around = atan2(towards.x, towards.z + 1e-9) / TAU + 0.5 + look.sky_turn;
    return vec2f(around, 2.0 * acos(clamp(towards.y, -1.0, 1.0)) / TAU);
}

// Longitude repeats, and latitude must not.
fn panorama_texel(panorama: texture_2d<f32>, towards: vec3f, level: f32) -> vec3f {
    let uv = panorama_uv(towards);
    let margin = 0.5 / f32(textureDimensions(panorama, u32(ceil(level))).y);
    return textureSampleLevel(panorama, repeating, vec2f(uv.x, clamp(uv.y, margin, 1.0 - margin)), level).rgb;
}

// A point light has a map for each of +X, -X, +Y, -Y, +Z and -Z.
fn lamp_visibility(lamp: Lamp, position: vec3f, normal: vec3f) -> f32 {
    let texel = 1.0 / f32(textureDimensions(lamp_maps).x);
    let lifted = position + normal * (0.03 + 5.0 * texel * distance(position, lamp.position));
    let away = lifted - lamp.position;
    var layer = lamp.first_map;
    if lamp.edge < -1.0 {
        let size = abs(away);
        let axis = select(select(2, 1, size.y >= size.z), 0, size.x >= max(size.y, size.z));
        layer += 2 * axis + i32(away[axis] < 0.0);
    }
    let clip = look.lamp_views[layer] * vec4f(lifted, 1.0);
    let at = clip.xyz / clip.w * vec3f(0.5, -0.5, 1.0) + vec3f(0.5, 0.5, 0.0);
    var sum = 0.0;
    for (var tap = 0u; tap < 4u; tap++) {
        let offset = (vec2f(vec2u(tap & 1u, tap >> 1u)) - 0.5) * 1.5 * texel;
        sum += textureSampleCompareLevel(lamp_maps, shadow_sampler, at.xy + offset, layer, at.z);
    }
    return sum / 4.0;
}

// The light of a lamp that arrives at a point, whichever way that faces.
fn lamp_light(lamp: Lamp, position: vec3f, normal: vec3f) -> vec3f {
    let away = position - lamp.position;
    let near = saturate(1.0 - dot(away, away) / (lamp.range * lamp.range));
    let aligned = dot(away, lamp.direction) * inverseSqrt(max(dot(away, away), 1e-12));
    let in_cone = smoothstep(lamp.edge, mix(lamp.edge, 1.0, 0.3), aligned);
    var share = near * near * in_cone;
    if share > 0.0 && lamp.first_map >= 0 {
        share *= lamp_visibility(lamp, position, normal);
    }
    return lamp.colour * share;
}
