// What a fragment writes under a look: its colour with lamps, rim light, glow and fog, and the masks
// that later passes go by. Both are blended by its alpha, so what shows through it is treated as itself.
//
// Squaring stands in for decoding a colour. It is far cheaper, and undone exactly.

// A surface this near the floor's height is part of it.
const FLOOR_THICKNESS = 0.35;

struct Output {
    @location(0) colour: vec4f,
    // Blur, headroom, and whether it is floor. Blending turns the fourth into whether it is scenery.
    @location(1) masks: vec4f,
}

fn sky(towards: vec3f, roughness: f32) -> vec3f {
    if look.sky_strength == 0.0 {
        return plain_sky(towards);
    }
    // Each level is the sky as a rougher surface mirrors it.
    let level = f32(textureNumLevels(sky_light) - 1u) * pow(max(roughness, 1e-4), 0.6);
    return panorama_texel(sky_light, towards, level) * look.sky_strength;
}

fn lamps_on(point: SurfacePoint, albedo: vec3f, towards_eye: vec3f) -> vec3f {
    var sum = vec3f();
    for (var index = 0u; index < look.lamp_count; index++) {
        let lamp = look.lamps[index];
        let towards = normalize(lamp.position - point.position);
        let facing = dot(point.normal, towards);
        // A character keeps the flat light and the short edge of a toon.
        let lit = mix(0.8 * smoothstep(-0.05, 0.4, facing), saturate(facing), batch_layout.scenery);
        if lit > 0.0 {
            let aligned = max(dot(point.normal, normalize(towards + towards_eye)), 1e-20);
            let shine = point.gloss.rgb * pow(aligned, max(point.gloss.w, 1.0));
            sum += lamp_light(lamp, point.position, point.normal) * (albedo + shine) * lit;
        }
    }
    return sum;
}

// It comes from behind and above, and is strongest on the side that the scene's light leaves dark.
fn rim_on(point: SurfacePoint, albedo: vec3f, towards_eye: vec3f) -> vec3f {
    let edge_on = smoothstep(0.5, 0.92, 1.0 - abs(dot(point.normal, towards_eye)));
    let side = scene.right * select(1.0, -1.0, dot(scene.right, scene.towards_light) > 0.0);
    let facing = 0.25 + 0.75 * saturate(0.35 + dot(point.normal, 0.8 * side + vec3f(0.0, 0.6, 0.0)));
    return look.rim * (0.8 * albedo + 0.2 * sqrt(brightest(albedo))) * (edge_on * facing);
}

fn output(colour: vec3f, alpha: f32, point: SurfacePoint) -> Output {
    let covered = faded(alpha);
    let depth = dot(scene.ahead, vec4f(point.position, 1.0));
    let clear = exp2(-look.fog * max(depth - look.fog_start, 0.0));
    var light = saturate(colour) * saturate(colour);
    if ADDITIVE {
        return Output(vec4f(sqrt(clear * (light + point.glow * look.glow)) * covered, 0.0), vec4f());
    }
    let albedo = point.albedo * point.albedo;
    let towards_eye = normalize(scene.eye.xyz - point.position * scene.eye.w);
    light = light * look.lighting + point.glow * look.glow + lamps_on(point, albedo, towards_eye);
    if batch_layout.scenery == 0.0 {
        light += rim_on(point, albedo, towards_eye);
    }
    light = mix(look.fog_colour * look.fog_colour, light, clear);

    let peak = max(brightest(light), 1.0);
    let is_floor = abs(point.position.y - look.floor) < FLOOR_THICKNESS && abs(point.normal.y) > 0.7;
    let masks = vec3f(
        0.5 + 0.5 * blur_at(point.position),
        saturate(log2(peak) / HEADROOM),
        batch_layout.scenery * f32(is_floor),
    );
    return Output(vec4f(sqrt(light / peak), 1.0) * covered, vec4f(masks, 1.0) * covered);
}
