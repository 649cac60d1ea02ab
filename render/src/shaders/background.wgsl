// A picture that covers the frame and keeps its aspect.

@group(1) @binding(0) var picture: texture_2d<f32>;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn background_vertex(@builtin(vertex_index) index: u32) -> Fragment {
    let corner = covering_corner(index);
    return Fragment(vec4f(corner, 0.0, 1.0), covering_uv(corner, textureDimensions(picture)));
}

@fragment
fn background_fragment(in: Fragment) -> @location(0) vec4f {
    let texel = textureSample(picture, clamped, in.uv);
    return vec4f(texel.rgb * texel.a, texel.a);
}
