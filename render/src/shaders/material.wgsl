// What every draw of a model binds.

// The material's values come from the pose.
override ANIMATED = false;
// The batch's opacity counts.
override FADED = false;
override ADDITIVE = false;

struct Values {
    diffuse: vec4f,
    // The fourth part is the power.
    specular: vec4f,
    // The fourth part is the edge size.
    ambient: vec4f,
    edge_colour: vec4f,
    tint_factors: array<vec4f, 3>,
    tint_terms: array<vec4f, 3>,
}

struct Material {
    values: Values,
    shade: vec4f,
    sphere_mode: u32,
    lambert: u32,
    // Where its values lie in a copy's record.
    animated: u32,
}

struct Vertex {
    @builtin(vertex_index) index: u32,
    @location(0) position: vec3f,
    @location(1) second_uv: vec2f,
    @location(2) normal_and_edge_scale: vec4f,
    @location(3) uv: vec2f,
}

// What a look needs to know of a fragment, beside its colour.
struct SurfacePoint {
    position: vec3f,
    normal: vec3f,
    // The gamma-encoded colour that more light would bring out.
    albedo: vec3f,
    // The colour of highlights, and their power.
    gloss: vec4f,
    // The light that it gives off.
    glow: vec3f,
}

@group(1) @binding(0) var<uniform> batch_layout: BatchLayout;
@group(1) @binding(1) var<storage> records: array<vec4f>;
@group(2) @binding(0) var<uniform> material: Material;
@group(2) @binding(1) var base_texture: texture_2d<f32>;
@group(2) @binding(2) var sphere_texture: texture_2d<f32>;
@group(2) @binding(3) var toon_texture: texture_2d<f32>;

fn copy_of(vertex: u32) -> u32 {
    if ANIMATED {
        return vertex / batch_layout.vertices;
    }
    return 0u;
}

fn values_of(copy: u32) -> Values {
    if ANIMATED {
        let at = copy * batch_layout.record + material.animated;
        return Values(
            records[at],
            records[at + 1u],
            records[at + 2u],
            records[at + 3u],
            array(records[at + 4u], records[at + 5u], records[at + 6u]),
            array(records[at + 7u], records[at + 8u], records[at + 9u]),
        );
    }
    return material.values;
}

fn faded(alpha: f32) -> f32 {
    if FADED {
        return alpha * batch_layout.opacity;
    }
    return alpha;
}

// The light from all around, where the scene has no panorama: brighter from above.
fn plain_sky(towards: vec3f) -> vec3f {
    return vec3f(0.36 + 0.16 * towards.y);
}
