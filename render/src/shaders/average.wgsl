// The mean of each pixel's four samples.

@group(0) @binding(0) var samples: texture_multisampled_2d<f32>;
@group(0) @binding(1) var resolved: texture_storage_2d<rgba8unorm, write>;

@compute @workgroup_size(8, 8)
fn average(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(resolved)) {
        var sum = vec4f();
        for (var sample = 0; sample < 4; sample++) {
            sum += textureLoad(samples, id.xy, sample);
        }
        textureStore(resolved, id.xy, 0.25 * sum);
    }
}
