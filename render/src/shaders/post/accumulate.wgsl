// Keeps the mean of a picture's samples, in linear light.

@group(1) @binding(0) var light: texture_2d<f32>;
@group(1) @binding(1) var before: texture_2d<f32>;
@group(2) @binding(0) var after: texture_storage_2d<rgba32float, write>;
@group(2) @binding(1) var mean: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(light)) {
        var value = textureLoad(light, id.xy, 0);
        if look.sample_weight < 1.0 {
            value = mix(textureLoad(before, id.xy, 0), value, look.sample_weight);
        }
        textureStore(after, id.xy, value);
        textureStore(mean, id.xy, value);
    }
}
