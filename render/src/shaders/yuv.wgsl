// A picture as a video encoder takes it: BT.709 in limited range, in planes of Y, Cb and Cr at half the
// size, and then straight alpha. Each thread writes four bytes, wherever in the planes they fall.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var<storage, read_write> planes: array<u32>;

const LUMA = vec3f(0.2126, 0.7152, 0.0722);

fn texel(at: vec2i) -> vec4f {
    return textureLoad(picture, clamp(at, vec2i(), vec2i(textureDimensions(picture)) - 1), 0);
}

fn straight(premultiplied: vec4f) -> vec3f {
    return saturate(premultiplied.rgb / max(premultiplied.a, 1e-6));
}

fn place(index: u32, width: u32) -> vec2i {
    return vec2i(vec2u(index % width, index / width));
}

// Chroma lies on the left column of each pair, and between its two rows. Weighting by alpha keeps
// the colour of what is clear out of the edges.
fn colour_for_chroma(at: vec2i) -> vec3f {
    var sum = vec4f();
    for (var y = 0; y < 2; y++) {
        let middle = 2 * at + vec2i(0, y);
        sum += texel(middle - vec2i(1, 0)) + 2.0 * texel(middle) + texel(middle + vec2i(1, 0));
    }
    return straight(sum);
}

// From 0 to 255.
fn sample_at(index: u32) -> f32 {
    let size = textureDimensions(picture);
    let half = (size + 1u) / 2u;
    let luma = size.x * size.y;
    let chroma = half.x * half.y;
    if index < luma {
        return 16.0 + 219.0 * dot(LUMA, straight(texel(place(index, size.x))));
    }
    if index >= luma + 2u * chroma {
        return 255.0 * texel(place(index - luma - 2u * chroma, size.x)).a;
    }
    let colour = colour_for_chroma(place((index - luma) % chroma, half.x));
    let differences = 0.5 * (colour.br - dot(LUMA, colour)) / (1.0 - LUMA.br);
    return 128.0 + 224.0 * select(differences.y, differences.x, index < luma + chroma);
}

@compute @workgroup_size(64)
fn convert(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) size: vec3u) {
    let word = id.z * size.x * 64u + id.x;
    if word < arrayLength(&planes) {
        var samples = vec4f();
        for (var byte = 0u; byte < 4u; byte++) {
            samples[byte] = sample_at(4u * word + byte);
        }
        planes[word] = pack4x8unorm(samples / 255.0);
    }
}
