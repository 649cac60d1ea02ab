// Depth of field at half the size: each pixel gathers those whose circles of confusion reach it.

@group(1) @binding(0) var light: texture_2d<f32>;
@group(1) @binding(1) var blur: texture_2d<f32>;
@group(2) @binding(0) var blurred: texture_storage_2d<rgba16float, write>;
// How much of the pixel is covered by blur from nearer things.
@group(2) @binding(1) var veiled: texture_storage_2d<rgba8unorm, write>;

const MOST_TAPS = 256.0;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(light);
    if any(id.xy >= size) {
        return;
    }
    let widest = 0.5 * look.widest_blur + 0.5;
    let taps = u32(clamp(1.3 * widest * widest, 8.0, MOST_TAPS));
    let own = textureLoad(blur, id.xy, 0).r;
    var mean = textureLoad(light, id.xy, 0);
    var veil = 0.0;
    // These are the points of `in_disc`, but each is turned from the last, which saves a sine and a cosine.
    let turn = mat2x2f(cos(GOLDEN_ANGLE), sin(GOLDEN_ANGLE), -sin(GOLDEN_ANGLE), cos(GOLDEN_ANGLE));
    var way = vec2f(1.0, 0.0);
    let area = widest * widest / f32(taps);
    for (var tap = 0u; tap < taps; tap++) {
        let away = sqrt((f32(tap) + 0.5) * area);
        let at = within_picture(vec2i(round(vec2f(id.xy) + way * away)), size);
        way = turn * way;
        let other = textureLoad(blur, at, 0).r;
        // What lies behind cannot spread over something sharper.
        let radius = select(abs(other), min(abs(other), 2.0 * abs(own)), other > own);
        let reaches = saturate(radius - away + 0.5);
        if reaches > 0.0 {
            mean = mix(mean, textureLoad(light, at, 0), reaches / f32(tap + 2u));
            veil += reaches * f32(other < min(own, 0.0) - 0.5);
        }
    }
    textureStore(blurred, id.xy, mean);
    textureStore(veiled, id.xy, vec4f(saturate(12.0 * veil / f32(taps))));
}
