// Spreads what is bright: down through smaller and smaller pictures, and up again.

@group(1) @binding(0) var source: texture_2d<f32>;
// On the way up, the picture of this size from the way down.
@group(1) @binding(1) var same_size: texture_2d<f32>;
@group(2) @binding(0) var result: texture_storage_2d<rgba16float, write>;

// The share of each size's bloom that comes from the smaller ones.
const SCATTER = 0.68;

fn bright_part(light: vec3f) -> vec3f {
    let threshold = look.bloom_threshold * look.bloom_threshold;
    let peak = min(brightest(light), 32.0);
    let knee = 0.3 * threshold + 1e-4;
    let into = clamp(peak - threshold + knee, 0.0, 2.0 * knee);
    return light * (max(peak - threshold, into * into / (4.0 * knee)) / max(brightest(light), 1e-4));
}

// Three by three taps, weighted as a tent.
fn filtered(uv: vec2f, is_first: bool) -> vec3f {
    let step = 1.0 / vec2f(textureDimensions(source));
    var sum = vec3f();
    for (var tap = 0; tap < 9; tap++) {
        let offset = vec2f(vec2i(tap % 3, tap / 3) - 1);
        let light = textureSampleLevel(source, clamped, uv + offset * step, 0.0).rgb;
        sum += select(light, bright_part(light), is_first) * (2.0 - abs(offset.x)) * (2.0 - abs(offset.y));
    }
    return sum / 16.0;
}

@compute @workgroup_size(8, 8)
fn pick(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(result);
    if all(id.xy < size) {
        textureStore(result, id.xy, vec4f(filtered(uv_of(id.xy, size), true), 1.0));
    }
}

@compute @workgroup_size(8, 8)
fn shrink(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(result);
    if all(id.xy < size) {
        textureStore(result, id.xy, vec4f(filtered(uv_of(id.xy, size), false), 1.0));
    }
}

@compute @workgroup_size(8, 8)
fn grow(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(result);
    if all(id.xy < size) {
        let own = textureLoad(same_size, id.xy, 0).rgb;
        textureStore(result, id.xy, vec4f(mix(own, filtered(uv_of(id.xy, size), false), SCATTER), 1.0));
    }
}
