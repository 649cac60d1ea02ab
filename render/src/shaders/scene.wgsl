// What every pass knows of the frame.

const CAMERA_VIEW = 0u;
const GROUND_VIEW = 1u;
const FIRST_SHADOW_VIEW = 2u;

struct View {
    matrix: mat4x4f,
    size: vec2f,
    samples: u32,
    // Where its pixels start in the raster buffer.
    rasterised: u32,
}

struct SceneUniform {
    views: array<View, 5>,
    to_light: mat4x4f,
    // For each shadow map: its centre, its side, and half the side that may be looked up.
    squares: array<vec4f, 3>,
    eye: vec4f,
    ahead: vec4f,
    right: vec3f,
    edge_width: f32,
    up: vec3f,
    shadow_reach: f32,
    light_colour: vec3f,
    shadow_depth: f32,
    towards_light: vec3f,
    cascades: u32,
    // The depth of the ground is this times (x, y, 1) in clip space.
    ground_depth: vec3f,
    raster: u32,
    // The height of what the camera sees, over clip-space w.
    view_height: f32,
    // What lies wholly below this height is not drawn.
    lowest: f32,
}

@group(0) @binding(0) var<uniform> scene: SceneUniform;
@group(0) @binding(1) var repeating: sampler;
@group(0) @binding(2) var clamped: sampler;

// `OutlineUnits` in surface.rs.
const EDGE_SIZES = 0u;
const WORLD_UNITS = 1u;

// Pushes a vertex out along its normal.
fn outline(clip: vec4f, normal_and_scale: vec4f, edge_size: f32, units: u32) -> vec4f {
    let size = edge_size * normal_and_scale.w;
    let on_screen = size * select(scene.view_height, scene.edge_width, units == EDGE_SIZES) * abs(clip.w);
    let width = select(on_screen, size, units == WORLD_UNITS);
    return clip + scene.views[CAMERA_VIEW].matrix * vec4f(normal_and_scale.xyz * width, 0.0);
}

// Where a point's shadow on a ground of this height is seen. What reaches under the ground must not
// throw a shadow towards the light.
fn on_ground(position: vec3f, ground: f32) -> vec4f {
    let above = vec4f(position.x, max(position.y - ground, 0.0), position.z, 1.0);
    return scene.views[GROUND_VIEW].matrix * above + scene.views[CAMERA_VIEW].matrix[1] * ground;
}

// The place in a picture that covers the frame and keeps its aspect.
fn covering_uv(corner: vec2f, picture_size: vec2u) -> vec2f {
    let zoom = scene.views[CAMERA_VIEW].size / vec2f(picture_size);
    return 0.5 + vec2f(0.5, -0.5) * corner * (zoom / max(zoom.x, zoom.y));
}

fn raster_index(view: View, point: vec2f) -> u32 {
    return view.rasterised + u32(point.y) * u32(view.size.x) + u32(point.x);
}

// A corner of a triangle that covers the whole view.
fn covering_corner(index: u32) -> vec2f {
    return vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0;
}

const GROUND_SHADOW = vec4f(0.0, 0.0, 0.0, 0.35);
