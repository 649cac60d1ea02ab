// From light to the finished picture: bloom, tone mapping, the grade, the LUT and the vignette.

@group(1) @binding(0) var light: texture_2d<f32>;
@group(1) @binding(1) var bloom: texture_2d<f32>;
// Squares of red and green, side by side for each level of blue.
@group(1) @binding(2) var lut: texture_2d<f32>;
@group(2) @binding(0) var picture: texture_storage_2d<rgba8unorm, write>;

// `ToneMapping` in look.rs.
const SOFT = 1u;
const FILMIC = 2u;

fn tone_mapped(light: vec3f) -> vec3f {
    if look.tone_mapping == 0u {
        return saturate(light);
    }
    // A very bright colour burns out to white.
    let burnt = light + 0.06 * max(brightest(light) - 1.5, 0.0);
    if look.tone_mapping == FILMIC {
        // A rational curve with a toe and a long shoulder. Middle grey stays as it is.
        let curved = pow(max(burnt, vec3f(1e-6)), vec3f(1.35));
        return curved / (curved + 0.45) * (1.0 + 0.2 * smoothstep(vec3f(0.18), vec3f(1.5), burnt));
    }
    const KNEE = 0.75;
    let shoulder = 1.0 - (1.0 - KNEE) * exp((KNEE - max(burnt, vec3f(KNEE))) / (1.0 - KNEE));
    return select(shoulder, burnt, burnt < vec3f(KNEE));
}

fn looked_up(colour: vec3f) -> vec3f {
    let side = f32(textureDimensions(lut).y);
    let at = colour * (side - 1.0);
    let slice = min(floor(at.b), side - 2.0);
    let uv = vec2f((slice * side + at.r + 0.5) / (side * side), (at.g + 0.5) / side);
    let low = textureSampleLevel(lut, clamped, uv, 0.0).rgb;
    return mix(low, textureSampleLevel(lut, clamped, uv + vec2f(1.0 / side, 0.0), 0.0).rgb, at.b - slice);
}

fn graded(light: vec3f) -> vec3f {
    var colour = saturate(to_gamma(tone_mapped(light * look.gain)));
    // Black and white stay, and the slope between them is the contrast.
    let from_end = max(min(colour, 1.0 - colour), vec3f(1e-6));
    let bent = 0.5 * pow(2.0 * from_end, vec3f(look.contrast));
    colour = select(1.0 - bent, bent, colour < vec3f(0.5));
    colour = saturate(mix(vec3f(dot(colour, LUMA)), colour, look.saturation));
    if look.lut > 0.0 {
        colour = mix(colour, looked_up(colour), look.lut);
    }
    return colour;
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(picture);
    if any(id.xy >= size) {
        return;
    }
    let uv = uv_of(id.xy, size);
    let own = textureLoad(light, id.xy, 0);
    var halo = vec3f();
    if look.bloom > 0.0 {
        halo = textureSampleLevel(bloom, clamped, uv, 0.0).rgb * look.bloom;
    }
    var colour = vec4f(graded(own.rgb / max(own.a, 1e-4) + halo), 1.0) * own.a;
    if own.a < 1.0 {
        // Over a transparent background, bloom has as much alpha as it is bright.
        let spilt = saturate(to_gamma(halo * look.gain) - 0.02);
        colour += vec4f(spilt, brightest(spilt)) * (1.0 - own.a);
    }
    let corner = smoothstep(0.3, 1.5, dot(2.0 * uv - 1.0, 2.0 * uv - 1.0) * 0.8);
    let grain = (noise(id.xy) - 0.5) * look.dither * colour.a;
    let finished = colour.rgb * (1.0 - look.vignette * corner) + grain;
    textureStore(picture, id.xy, vec4f(min(finished, vec3f(colour.a)), colour.a));
}
