// Copies from one picture to another. Each covers its target with the quad that effects draw.

@group(0) @binding(0) var<uniform> given: vec4f;
@group(2) @binding(0) var picture: texture_2d<f32>;
@group(2) @binding(1) var smoothly: sampler;
@group(2) @binding(2) var depths: texture_depth_multisampled_2d;

struct Input {
    @builtin(position) position: vec4f,
    @builtin(front_facing) is_front: bool,
    @location(0) l0: vec4f,
}

struct Output {
    @location(0) l0: vec4f,
}

fn fill(in: Input) -> vec4f {
    return given;
}

fn shrink(in: Input) -> vec4f {
    return textureSampleLevel(picture, smoothly, in.l0.xy, 0.0);
}

fn copy(in: Input) -> vec4f {
    return textureLoad(picture, vec2u(in.position.xy), 0);
}

// `given.x` is the least alpha. The result is premultiplied, so it is no brighter than that.
fn finish(in: Input) -> vec4f {
    let colour = textureLoad(picture, vec2u(in.position.xy), 0);
    let alpha = max(colour.a, given.x);
    return vec4f(min(colour.rgb, vec3f(alpha)), alpha);
}

// The share of a pixel's samples in which a plain model is seen.
fn coverage(pixel: vec2u) -> f32 {
    let all = vec4f(textureLoad(depths, pixel, 0), textureLoad(depths, pixel, 1), textureLoad(depths, pixel, 2), textureLoad(depths, pixel, 3));
    return dot(sign(all), vec4f(0.25));
}

// All of the plain picture but what `models.wgsl` would blend in a second time.
fn backdrop(in: Input) -> vec4f {
    let colour = textureLoad(picture, vec2u(in.position.xy), 0);
    if colour.a < 1.0 && coverage(vec2u(in.position.xy)) > 0.0 { discard; }
    return colour;
}
