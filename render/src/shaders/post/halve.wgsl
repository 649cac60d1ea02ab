// The picture and its blur at half the size, for the lens.

@group(1) @binding(0) var light: texture_2d<f32>;
@group(1) @binding(1) var blur: texture_2d<f32>;
@group(2) @binding(0) var half_light: texture_storage_2d<rgba16float, write>;
@group(2) @binding(1) var half_blur: texture_storage_2d<r32float, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(half_light)) {
        return;
    }
    var sum = vec4f();
    var radii = vec2f();
    for (var tap = 0u; tap < 4u; tap++) {
        let at = min(2u * id.xy + vec2u(tap & 1u, tap >> 1u), textureDimensions(light) - 1u);
        let radius = textureLoad(blur, at, 0).r;
        // What is sharp counts for less, or it would leave a halo in the blur around it.
        let weight = 0.5 + abs(radius);
        sum += textureLoad(light, at, 0) * weight;
        radii += vec2f(radius, 1.0) * weight;
    }
    textureStore(half_light, id.xy, sum / radii.y);
    textureStore(half_blur, id.xy, vec4f(0.5 * radii.x / radii.y));
}
