// Puts the background under the models, and shadows, occlusion and the reflection on both.

@group(1) @binding(0) var colour: texture_2d<f32>;
@group(1) @binding(1) var masks: texture_2d<f32>;
@group(1) @binding(2) var depth: texture_2d<f32>;
@group(1) @binding(3) var shade: texture_2d<f32>;
@group(1) @binding(4) var reflection: texture_2d<f32>;
@group(1) @binding(5) var picture: texture_2d<f32>;
// Linear and premultiplied.
@group(2) @binding(0) var light: texture_storage_2d<rgba16float, write>;
@group(2) @binding(1) var blur: texture_storage_2d<r32float, write>;

// `Backdrop` in post/uniform.rs.
const GRADIENT = 1u;
const PICTURE = 2u;
const PANORAMA = 3u;

// What a full shadow and full occlusion leave of a gamma-encoded colour.
const SHADOW_TINT = vec3f(0.0, 0.03, 0.14);
const OCCLUSION_TINT = vec3f(0.42, 0.34, 0.42);
// How much of a lamp's light a floor that no model has gives back.
const BARE_ALBEDO = 0.3;

fn backdrop(uv: vec2f, ray: Ray, floor: vec4f) -> vec4f {
    let under = vec4f(look.background.rgb, 1.0) * look.background.a;
    switch look.backdrop {
        case GRADIENT: {
            let height = smoothstep(-0.22, 0.3, ray.direction.y);
            let pool = floor.w * exp2(-dot(floor.xz, floor.xz) / 500.0);
            let base = mix(look.background.rgb, look.backdrop_top, height);
            return vec4f(base + 0.45 * pool * base * (1.0 - base), 1.0);
        }
        case PICTURE: {
            let at = covering_uv((2.0 * uv - 1.0) * vec2f(1.0, -1.0), textureDimensions(picture));
            let zoom = vec2f(textureDimensions(picture)) / scene.views[CAMERA_VIEW].size;
            let texel = textureSampleLevel(picture, clamped, at, log2(min(zoom.x, zoom.y)));
            return vec4f(texel.rgb, 1.0) * texel.a + under * (1.0 - texel.a);
        }
        case PANORAMA: {
            return vec4f(to_gamma(min(panorama_texel(picture, ray.direction, 0.0) * look.sky_strength, vec3f(64.0))), 1.0);
        }
        default: {
            return under;
        }
    }
}

// The shadow and the occlusion, averaged over the neighbours that lie on the same surface.
fn smoothed_shade(pixel: vec2u) -> vec2f {
    let size = textureDimensions(shade);
    let own = textureLoad(depth, pixel, 0).r;
    var sums = vec4f();
    for (var tap = 0; tap < 25; tap++) {
        let offset = vec2i(tap % 5, tap / 5) - 2;
        let at = within_picture(vec2i(pixel) + offset, size);
        let other = textureLoad(depth, at, 0).r;
        let alike = saturate(1.0 - 40.0 * abs(other - own) / max(own, 1e-9));
        let near = exp2(-0.35 * f32(dot(offset, offset)));
        let value = textureLoad(shade, at, 0);
        sums += near * vec4f(value.rg * (alike + 0.01), value.b * alike, alike);
    }
    return sums.xz / max(sums.yw, vec2f(1e-6));
}

fn reflected(uv: vec2f) -> vec4f {
    let step = 0.0012 * vec2f(scene.views[CAMERA_VIEW].size.y / scene.views[CAMERA_VIEW].size.x, 2.0);
    var sum = vec4f();
    for (var tap = 0u; tap < 4u; tap++) {
        let offset = (2.0 * vec2f(vec2u(tap & 1u, tap >> 1u)) - 1.0) * step;
        sum += textureSampleLevel(reflection, clamped, vec2f(uv.x, 1.0 - uv.y) + offset, 0.0);
    }
    return sum * (look.mirror / 4.0);
}

fn lamps_on_floor(position: vec3f) -> vec3f {
    var sum = vec3f();
    for (var index = 0u; index < look.lamp_count; index++) {
        let lamp = look.lamps[index];
        let facing = saturate(normalize(lamp.position - position).y);
        sum += lamp_light(lamp, position, vec3f(0.0, 1.0, 0.0)) * facing;
    }
    return sum * BARE_ALBEDO;
}

// A shadow on a transparent background is black, and shows by its alpha.
fn darkened(under: vec4f, left: vec3f) -> vec4f {
    return vec4f(under.rgb * left, mix(1.0, under.a, dot(left, LUMA)));
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(light);
    if any(id.xy >= size) {
        return;
    }
    let uv = uv_of(id.xy, size);
    let ray = ray_through(uv);
    let floor = on_floor(ray);
    let own = textureLoad(masks, id.xy, 0);
    var models = textureLoad(colour, id.xy, 0);
    let covered = models.a;
    var under = backdrop(uv, ray, floor);
    let bare = floor.w * look.bare_floor;
    if look.lamp_count > 0u && bare * under.a > 0.0 && covered < 1.0 {
        under = vec4f(sqrt(under.rgb * under.rgb + lamps_on_floor(floor.xyz)), under.a);
    }
    if look.shadow + look.occlusion > 0.0 {
        let amounts = smoothed_shade(id.xy) * vec2f(look.shadow, look.occlusion);
        let stage = max(own.a, own.b) / max(covered, 1e-3);
        // Characters are painted with most of their shade already.
        let occlusion = mix(vec3f(1.0), OCCLUSION_TINT, saturate(amounts.y * mix(0.6, 1.0, stage)));
        models = vec4f(models.rgb * occlusion * mix(vec3f(1.0), SHADOW_TINT, amounts.x * stage), covered);
        let left = mix(vec3f(1.0), SHADOW_TINT, amounts.x * bare) * mix(vec3f(1.0), occlusion, bare);
        under = darkened(under, left);
    }
    var sum = models + under * (1.0 - covered);
    let floor_share = floor.w * (own.b + 1.0 - covered);
    if look.mirror * floor_share > 0.0 {
        let mirrored = reflected(uv) * floor_share;
        sum = sum * (1.0 - mirrored.a) + mirrored;
    }
    // Added light has no alpha of its own.
    let alpha = saturate(max(sum.a, brightest(sum.rgb)));
    textureStore(light, id.xy, vec4f(to_linear(sum.rgb / max(alpha, 1e-4)) * alpha, alpha));

    let far = min(look.far_blur, 1.0);
    let behind = select(far, blur_at(floor.xyz), floor.w > 0.0 && look.backdrop <= GRADIENT);
    textureStore(blur, id.xy, vec4f((2.0 * own.r - covered + behind * (1.0 - covered)) * look.widest_blur));
}
