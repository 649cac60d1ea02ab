diagnostic(off, derivative_uniformity);

struct Draw { size: vec2f, alpha_test: f32, alpha_reference: f32, edge: vec4f }

override tests_alpha = true;
override writes_srgb = false;

// On Direct3D 9 zero times anything is zero, so NaN is rare. Here one in a target would spread with every blur.
fn encoded(given: vec4f) -> vec4f {
    let is_nan = (bitcast<vec4u>(given) & vec4u(0x7fffffffu)) > vec4u(0x7f800000u);
    let colour = select(given, vec4f(), is_nan);
    if !writes_srgb { return colour; }
    let it = saturate(colour.rgb);
    return vec4f(select(1.055 * pow(it, vec3f(1.0 / 2.4)) - 0.055, 12.92 * it, it < vec3f(0.0031308)), colour.a);
}

fn decoded(texel: vec4f, is_srgb: bool) -> vec4f {
    if !is_srgb { return texel; }
    let it = texel.rgb;
    return vec4f(select(pow((it + 0.055) / 1.055, vec3f(2.4)), it / 12.92, it < vec3f(0.04045)), texel.a);
}

// The cases are those of `Channels`.
fn filled(texel: vec4f, channels: u32) -> vec4f {
    switch channels {
        case 1u: { return vec4f(texel.r, 1.0, 1.0, 1.0); }
        case 2u: { return vec4f(texel.rg, 1.0, 1.0); }
        case 3u: { return vec4f(texel.rgb, 1.0); }
        case 4u: { return vec4f(0.0, 0.0, 0.0, texel.a); }
        case 5u: { return vec4f(texel.rrr, 1.0); }
        case 6u: { return texel.rrra; }
        default: { return texel; }
    }
}

// A quad's pixels lie just between texels, where Direct3D 9 takes the later one despite any rounding.
fn nudged(at: vec2f, image: texture_2d<f32>, is_nearest: bool) -> vec2f {
    if !is_nearest { return at; }
    return at + 1.0 / (512.0 * vec2f(textureDimensions(image)));
}

// Not every GPU has a border of any colour, so the sampler clamps and this mixes the border in.
fn bordered(texel: vec4f, image: texture_2d<f32>, at: vec2f, borders: u32, colour: u32) -> vec4f {
    if borders == 0u { return texel; }
    let soft = saturate((0.5 - abs(at - 0.5)) * vec2f(textureDimensions(image)) + 0.5);
    let inside = select(vec2f((at >= vec2f(0.0)) & (at < vec2f(1.0))), soft, (borders & 4u) != 0u);
    let share = select(vec2f(1.0), inside, (vec2u(borders) & vec2u(1u, 2u)) != vec2u(0u));
    return mix(unpack4x8unorm(colour).bgra, texel, share.x * share.y);
}
