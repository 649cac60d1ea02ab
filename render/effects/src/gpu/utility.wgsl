// Copies from one picture to another. Each covers its target with the quad that effects draw.

@group(0) @binding(0) var<uniform> given: vec4f;
@group(2) @binding(0) var picture: texture_2d<f32>;
@group(2) @binding(1) var smoothly: sampler;
@group(2) @binding(2) var depths: texture_depth_multisampled_2d;

struct Point {
    @builtin(position) at: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn cover(@location(0) at: vec4f, @location(2) uv: vec2f) -> Point {
    return Point(at, uv);
}

@fragment
fn shrink(in: Point) -> @location(0) vec4f {
    return textureSampleLevel(picture, smoothly, in.uv, 0.0);
}

@fragment
fn copy(in: Point) -> @location(0) vec4f {
    return textureLoad(picture, vec2u(in.at.xy), 0);
}

// `given.x` is the least alpha. The result is premultiplied, so it is no brighter than that.
@fragment
fn finish(in: Point) -> @location(0) vec4f {
    let colour = textureLoad(picture, vec2u(in.at.xy), 0);
    let alpha = max(colour.a, given.x);
    return vec4f(min(colour.rgb, vec3f(alpha)), alpha);
}

// The share of a pixel's samples in which a plain model is seen.
fn coverage(pixel: vec2u) -> f32 {
    let all = vec4f(textureLoad(depths, pixel, 0), textureLoad(depths, pixel, 1), textureLoad(depths, pixel, 2), textureLoad(depths, pixel, 3));
    return dot(sign(all), vec4f(0.25));
}

// All of the plain picture but what `models` would blend in a second time.
@fragment
fn backdrop(in: Point) -> @location(0) vec4f {
    let colour = textureLoad(picture, vec2u(in.at.xy), 0);
    if colour.a < 1.0 && coverage(vec2u(in.at.xy)) > 0.0 { discard; }
    return colour;
}

struct Sample {
    @location(0) colour: vec4f,
    @builtin(frag_depth) depth: f32,
}

// `given` turns the plain picture's depth into that of effects.
@fragment
fn models(in: Point, @builtin(sample_index) index: u32) -> Sample {
    let pixel = vec2u(in.at.xy);
    let depth = textureLoad(depths, pixel, index);
    if depth == 0.0 { discard; }
    let colour = textureLoad(picture, pixel, 0);
    return Sample(colour / max(coverage(pixel), colour.a), given.x + given.y * depth);
}
