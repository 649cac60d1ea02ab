// What a fragment writes when there is no look. `look_output.wgsl` has the same names.

struct Output {
    @location(0) colour: vec4f,
}

fn sky(towards: vec3f, roughness: f32) -> vec3f {
    return plain_sky(towards);
}

fn output(colour: vec3f, alpha: f32, point: SurfacePoint) -> Output {
    let covered = faded(alpha);
    let light = saturate(colour) * covered;
    if ADDITIVE {
        // Over a transparent background, light needs as much alpha as it is bright.
        return Output(vec4f(light, max(light.r, max(light.g, light.b))));
    }
    return Output(vec4f(light, covered));
}
