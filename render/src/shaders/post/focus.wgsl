// Takes each pixel from the sharp picture or from the blurred one.

@group(1) @binding(0) var light: texture_2d<f32>;
@group(1) @binding(1) var blur: texture_2d<f32>;
@group(1) @binding(2) var blurred: texture_2d<f32>;
@group(1) @binding(3) var veiled: texture_2d<f32>;
@group(2) @binding(0) var focused: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(light)) {
        return;
    }
    let half = vec2f(textureDimensions(blurred));
    let uv = (vec2f(id.xy) + 0.5) / (2.0 * half);
    let radius = abs(textureLoad(blur, id.xy, 0).r);
    let share = max(smoothstep(0.6, 2.2, radius), textureSampleLevel(veiled, clamped, uv, 0.0).r);
    // A wide blur is smoothed over the gaps between its taps.
    let step = min(0.12 * radius, 0.8) / half;
    var soft = vec4f();
    for (var tap = 0u; tap < 4u; tap++) {
        let offset = (2.0 * vec2f(vec2u(tap & 1u, tap >> 1u)) - 1.0) * step;
        soft += 0.25 * textureSampleLevel(blurred, clamped, uv + offset, 0.0);
    }
    textureStore(focused, id.xy, mix(textureLoad(light, id.xy, 0), soft, share));
}
