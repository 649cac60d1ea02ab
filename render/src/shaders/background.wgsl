// A picture that covers the frame and keeps its aspect.

@group(0) @binding(2) var clamped: sampler;
@group(1) @binding(0) var picture: texture_2d<f32>;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn background_vertex(@builtin(vertex_index) index: u32) -> Fragment {
    let corner = covering_corner(index);
    let zoom = scene.views[CAMERA_VIEW].size / vec2f(textureDimensions(picture));
    let shown = zoom / max(zoom.x, zoom.y);
    return Fragment(vec4f(corner, 0.0, 1.0), 0.5 + vec2f(0.5, -0.5) * corner * shown);
}

@fragment
fn background_fragment(in: Fragment) -> @location(0) vec4f {
    let texel = textureSample(picture, clamped, in.uv);
    return vec4f(texel.rgb * texel.a, texel.a);
}
