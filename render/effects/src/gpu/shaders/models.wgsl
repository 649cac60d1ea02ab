// Lays the plain models into the scene with their depth, sample by sample.

struct Sample {
    @location(0) colour: vec4f,
    @builtin(frag_depth) depth: f32,
}

// `given` turns the plain picture's depth into that of effects.
@fragment
fn main(in: Input, @builtin(sample_index) index: u32) -> Sample {
    let pixel = vec2u(in.position.xy);
    let depth = textureLoad(depths, pixel, index);
    if depth == 0.0 { discard; }
    let colour = textureLoad(picture, pixel, 0);
    return Sample(colour / max(coverage(pixel), colour.a), given.x + given.y * depth);
}
