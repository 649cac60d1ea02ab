// Soft shadows on the floor and on scenery, and ambient occlusion. Both come out noisy, and the
// next pass smooths them.

@group(1) @binding(0) var colour: texture_2d<f32>;
@group(1) @binding(1) var masks: texture_2d<f32>;
@group(1) @binding(2) var depth: texture_2d<f32>;
// The shadow, whether that is known here, and the occlusion.
@group(2) @binding(0) var shade: texture_storage_2d<rgba8unorm, write>;

const SEARCH_TAPS = 12u;
const SHADOW_TAPS = 16u;
const OCCLUSION_TAPS = 14u;
// At a softness of 1, a penumbra's radius is this share of the way from its caster.
const SPREAD = 0.035;
// Shadows get no softer past this many units from their casters.
const SOFTEST_AT = 24.0;

fn position_at(pixel: vec2i) -> vec3f {
    let size = textureDimensions(depth);
    let z = textureLoad(depth, within_picture(pixel, size), 0).r;
    return unprojected(look.from_clip, (vec2f(pixel) + 0.5) / vec2f(size), max(z, 1e-7));
}

// The shorter of the steps to two neighbours is the likelier to stay on the same surface.
fn step_along(pixel: vec2i, way: vec2i, here: vec3f) -> vec3f {
    let on = position_at(pixel + way) - here;
    let back = here - position_at(pixel - way);
    return select(back, on, dot(on, on) < dot(back, back));
}

fn normal_at(pixel: vec2i, here: vec3f) -> vec3f {
    let across = cross(step_along(pixel, vec2i(1, 0), here), step_along(pixel, vec2i(0, 1), here));
    return across * inverseSqrt(max(dot(across, across), 1e-36));
}

// How much of the light is stopped: sharp beside its caster, and softer farther from it.
fn shadow_at(position: vec3f, normal: vec3f, turn: f32) -> f32 {
    let facing = saturate(4.0 * dot(normal, scene.towards_light));
    let widest = SPREAD * look.shadow_softness * SOFTEST_AT;
    var point = (scene.to_light * vec4f(position, 1.0)).xyz;
    var layer = -1;
    for (var index = i32(scene.cascades) - 1; index >= 0; index--) {
        let square = scene.squares[index];
        let margin = select(0.0, widest, layer >= 0);
        layer = select(layer, index, all(abs(point.xy - square.xy) < square.ww - margin));
    }
    if layer < 0 || facing == 0.0 {
        return 0.0;
    }
    let square = scene.squares[layer];
    let texels = textureDimensions(shadow_maps);
    let texel = square.z / f32(texels.x);
    let tilt = (scene.to_light * vec4f(normal, 0.0)).xyz;
    point += tilt * (1.5 * texel);
    let centre = (point.xy - square.xy) * vec2f(1.0, -1.0) / square.z + 0.5;
    // The surface's own depth at an offset across the light, less a margin that grows with that.
    let slope = clamp(tilt.xy / max(-tilt.z * scene.shadow_depth, 0.1), vec2f(-4.0), vec2f(4.0)) * vec2f(1.0, -1.0);
    let surface = point.z * scene.shadow_depth - 0.04 - texel;

    var casters = vec2f();
    for (var tap = 0u; tap <= SEARCH_TAPS; tap++) {
        let offset = select(in_disc(tap, SEARCH_TAPS, turn), vec2f(), tap == SEARCH_TAPS) * (widest + texel);
        let at = within_picture(vec2i((centre + offset / square.z) * vec2f(texels)), texels);
        let nearest = textureLoad(shadow_maps, at, layer, 0);
        let gap = surface + dot(slope, offset) - 0.3 * length(offset) - nearest * scene.shadow_depth;
        casters += vec2f(gap, 1.0) * f32(gap > 0.0 && nearest < 1.0);
    }
    if casters.y == 0.0 {
        return 0.0;
    }
    let radius = texel + widest * min(casters.x / casters.y / SOFTEST_AT, 1.0);
    var lit = 0.0;
    for (var tap = 0u; tap < SHADOW_TAPS; tap++) {
        let offset = in_disc(tap, SHADOW_TAPS, turn) * radius;
        let own = min((surface + dot(slope, offset) - 0.3 * length(offset)) / scene.shadow_depth, 1.0);
        lit += textureSampleCompareLevel(shadow_maps, shadow_sampler, centre + offset / square.z, layer, own);
    }
    let fade = saturate(5.0 - 5.0 * dot(scene.ahead, vec4f(position, 1.0)) / scene.shadow_reach);
    return (1.0 - lit / f32(SHADOW_TAPS)) * facing * fade;
}

// 0 on a face, and 1 away from all.
fn clear_of_faces(position: vec3f) -> f32 {
    var clear = 1.0;
    for (var index = 0u; index < look.face_count; index++) {
        let face = look.faces[index];
        clear = min(clear, smoothstep(face.w, 1.4 * face.w, distance(position, face.xyz)));
    }
    return clear;
}

fn occlusion_at(pixel: vec2u, position: vec3f, normal: vec3f, turn: f32) -> f32 {
    let clear = clear_of_faces(position);
    if clear == 0.0 {
        return 0.0;
    }
    let size = textureDimensions(depth);
    let w = (scene.views[CAMERA_VIEW].matrix * vec4f(position, 1.0)).w;
    let pixels = min(look.occlusion_radius / (scene.view_height * w), 0.12) * f32(size.y);
    var sum = 0.0;
    for (var tap = 0u; tap < OCCLUSION_TAPS; tap++) {
        // More of the taps lie near, where creases are.
        let offset = in_disc(tap, OCCLUSION_TAPS, turn);
        let at = vec2i(floor(vec2f(pixel) + 0.5 + offset * length(offset) * pixels));
        let way = position_at(at) - position;
        let reach = length(way);
        // Shallow angles are left out, since they are mostly the facets of a smooth surface.
        let rise = saturate((dot(way, normal) - 0.02) / max(reach, 1e-6) - 0.2);
        let solid = textureLoad(colour, within_picture(at, size), 0).a;
        sum += rise * solid * saturate(1.5 - reach / look.occlusion_radius);
    }
    return saturate(2.2 * sum / f32(OCCLUSION_TAPS)) * clear;
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(shade);
    if any(id.xy >= size) {
        return;
    }
    let own = textureLoad(masks, id.xy, 0);
    let covered = textureLoad(colour, id.xy, 0).a;
    let floor = on_floor(ray_through(uv_of(id.xy, size)));
    let bare = (1.0 - covered) * look.bare_floor;
    let floor_share = floor.w * (own.b + bare);
    let turn = noise(id.xy);
    // Where something covers part of the floor, depth is that thing's, but the floor's place is known.
    let is_stage = own.b > 0.98 || (own.a > 0.98 && floor_share < 0.02);
    var position = floor.xyz;
    var normal = vec3f(0.0, 1.0, 0.0);
    var result = vec4f();
    if !is_stage && floor_share > 0.0 && look.shadow > 0.0 {
        result = vec4f(shadow_at(position, normal, turn), 1.0, 0.0, 0.0);
    }
    let is_solid = is_stage || (covered > 0.5 && floor_share < 0.5);
    if is_solid {
        position = position_at(vec2i(id.xy));
        normal = normal_at(vec2i(id.xy), position);
    }
    if is_stage && look.shadow > 0.0 {
        result = vec4f(shadow_at(position, normal, turn), 1.0, 0.0, 0.0);
    }
    if look.occlusion > 0.0 && (is_solid || floor_share > 0.0) {
        result.b = occlusion_at(id.xy, position, normal, turn);
    }
    textureStore(shade, id.xy, result);
}
