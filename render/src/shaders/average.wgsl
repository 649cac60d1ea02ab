// The mean of each pixel's four samples, of which each is the nearer of the painted and the rasterised.

@group(1) @binding(0) var<storage, read_write> raster: array<u32>;
@group(2) @binding(0) var colours: texture_multisampled_2d<f32>;
@group(2) @binding(1) var depths: texture_depth_multisampled_2d;
@group(2) @binding(2) var resolved: texture_storage_2d<rgba8unorm, write>;

@compute @workgroup_size(TILE, TILE)
fn average(@builtin(global_invocation_id) pixel: vec3u) {
    if all(pixel.xy < textureDimensions(resolved)) {
        let samples = samples_of(pixel.xy);
        var sum = vec4f();
        for (var at = 0; at < 4; at++) {
            let coat = raster[coat_index(samples[at])];
            if coat >= OPAQUE && bitcast<f32>(raster[samples[at]]) >= textureLoad(depths, pixel.xy, at) {
                sum += unpack4x8unorm(coat);
            } else {
                sum += textureLoad(colours, pixel.xy, at);
            }
        }
        textureStore(resolved, pixel.xy, 0.25 * sum);
    }
}
