// Makes one value for each pixel of what the colour pass left in its samples.

@group(1) @binding(0) var colour_samples: texture_multisampled_2d<f32>;
@group(1) @binding(1) var mask_samples: texture_multisampled_2d<f32>;
@group(1) @binding(2) var depth_samples: texture_depth_multisampled_2d;
@group(2) @binding(0) var colour: texture_storage_2d<rgba16float, write>;
@group(2) @binding(1) var masks: texture_storage_2d<rgba8unorm, write>;
@group(2) @binding(2) var depth: texture_storage_2d<r32float, write>;

struct Resolved {
    // Gamma-encoded and premultiplied. It may be brighter than white.
    colour: vec4f,
    masks: vec4f,
    // The nearest.
    depth: f32,
}

fn resolved(pixel: vec2u) -> Resolved {
    var it: Resolved;
    for (var sample = 0; sample < 4; sample++) {
        let masks = textureLoad(mask_samples, pixel, sample);
        let colour = textureLoad(colour_samples, pixel, sample);
        it.colour += 0.25 * vec4f(colour.rgb * exp2(masks.g * HEADROOM / 2.2), colour.a);
        it.masks += 0.25 * masks;
        it.depth = max(it.depth, textureLoad(depth_samples, pixel, sample));
    }
    return it;
}

@compute @workgroup_size(8, 8)
fn resolve(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(colour)) {
        let it = resolved(id.xy);
        textureStore(colour, id.xy, it.colour);
        textureStore(masks, id.xy, it.masks);
        textureStore(depth, id.xy, vec4f(it.depth));
    }
}

// A reflection is half as strong this far above the floor.
const REFLECTED_HEIGHT = 7.0;

@compute @workgroup_size(8, 8)
fn resolve_reflection(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(colour);
    if all(id.xy < size) {
        let it = resolved(id.xy);
        let height = unprojected(look.from_mirror_clip, uv_of(id.xy, size), it.depth).y - look.floor;
        let fade = select(exp2(-abs(height) / REFLECTED_HEIGHT), 0.5, it.depth == 0.0);
        textureStore(colour, id.xy, it.colour * fade);
    }
}
