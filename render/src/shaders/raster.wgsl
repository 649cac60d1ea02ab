// Brings the shadows that the cull pass rasterised into the attachments.

@group(1) @binding(0) var<storage> raster: array<u32>;

struct Texel {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) cascade: u32,
}

@vertex
fn map_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) cascade: u32) -> Texel {
    return Texel(vec4f(covering_corner(index), 0.0, 1.0), cascade);
}

@fragment
fn map_fragment(in: Texel) -> @builtin(frag_depth) f32 {
    let view = scene.views[FIRST_SHADOW_VIEW + in.cascade];
    return 1.0 - bitcast<f32>(raster[raster_index(view, in.clip.xy)]);
}

struct Darkened {
    @location(0) colour: vec4f,
    @builtin(sample_mask) samples: u32,
}

@vertex
fn ground_vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    let corner = covering_corner(index);
    return vec4f(corner, dot(scene.ground_depth, vec3f(corner, 1.0)), 1.0);
}

@fragment
fn ground_fragment(@builtin(position) clip: vec4f) -> Darkened {
    let samples = raster[raster_index(scene.views[GROUND_VIEW], clip.xy)];
    if samples == 0u {
        discard;
    }
    return Darkened(GROUND_SHADOW, samples);
}
