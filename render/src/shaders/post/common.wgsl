// What the passes after the colour pass share. Each has its inputs in group 1 and its outputs in group 2.

@group(3) @binding(0) var shadow_maps: texture_depth_2d_array;
@group(3) @binding(1) var shadow_sampler: sampler_comparison;

const GOLDEN_ANGLE = 2.3999632;
const LUMA = vec3f(0.2126, 0.7152, 0.0722);

// Both go on past white.
fn to_linear(gamma: vec3f) -> vec3f {
    return select(pow((max(gamma, vec3f()) + 0.055) / 1.055, vec3f(2.4)), gamma / 12.92, gamma < vec3f(0.04045));
}

fn to_gamma(linear: vec3f) -> vec3f {
    let curved = 1.055 * pow(max(linear, vec3f(1e-6)), vec3f(1.0 / 2.4)) - 0.055;
    return select(curved, 12.92 * linear, linear < vec3f(0.0031308));
}

// From 0 to 1. Its values are spread evenly over any few pixels, and are the same in every frame.
fn noise(pixel: vec2u) -> f32 {
    return fract(52.982918 * fract(dot(vec2f(pixel), vec2f(0.06711056, 0.00583715))));
}

// One of so many points that fill a disc of radius 1 evenly.
fn in_disc(index: u32, count: u32, turn: f32) -> vec2f {
    let angle = f32(index) * GOLDEN_ANGLE + turn * TAU;
    return vec2f(cos(angle), sin(angle)) * sqrt((f32(index) + 0.5) / f32(count));
}

fn uv_of(pixel: vec2u, size: vec2u) -> vec2f {
    return (vec2f(pixel) + 0.5) / vec2f(size);
}

fn within_picture(pixel: vec2i, size: vec2u) -> vec2u {
    return vec2u(clamp(pixel, vec2i(), vec2i(size) - 1));
}

fn unprojected(from_clip: mat4x4f, uv: vec2f, depth: f32) -> vec3f {
    let point = from_clip * vec4f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, depth, 1.0);
    return point.xyz / point.w;
}

struct Ray {
    origin: vec3f,
    direction: vec3f,
}

fn ray_through(uv: vec2f) -> Ray {
    let origin = unprojected(look.from_clip, uv, 1.0);
    return Ray(origin, normalize(unprojected(look.from_clip, uv, 0.001) - origin));
}

// Where a ray meets the floor from above. The fourth part is 0 if it does not.
fn on_floor(ray: Ray) -> vec4f {
    let meets = ray.direction.y < -1e-4 && ray.origin.y > look.floor;
    let reach = (look.floor - ray.origin.y) / min(ray.direction.y, -1e-4);
    return vec4f(ray.origin + ray.direction * reach, f32(meets));
}
