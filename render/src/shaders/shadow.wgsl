// Depth as the light sees it.

@group(3) @binding(0) var<uniform> cascade: u32;

fn to_map(position: vec3f) -> vec4f {
    return scene.views[FIRST_SHADOW_VIEW + cascade].matrix * vec4f(position, 1.0);
}

@vertex
fn solid_vertex(@location(0) position: vec3f) -> @builtin(position) vec4f {
    return to_map(position);
}

struct Cutout {
    @builtin(position) clip: vec4f,
    @location(0) uv_and_alpha: vec3f,
}

@vertex
fn cutout_vertex(vertex: Vertex) -> Cutout {
    let alpha = values_of(copy_of(vertex.index)).diffuse.a;
    return Cutout(to_map(vertex.position), vec3f(vertex.uv, alpha));
}

@fragment
fn cutout_fragment(in: Cutout) {
    if in.uv_and_alpha.z * textureSample(base_texture, repeating, in.uv_and_alpha.xy).a < 0.5 {
        discard;
    }
}
