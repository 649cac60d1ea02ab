// The materials of glTF and VRM. They are lit in linear colour, and come out gamma-encoded.

override SHADING = 0u;
override ALPHA_MODE = 0u;
override OUTLINE_UNITS = 0u;

// As in the pack's `Surface`.
const UNLIT = 1u;
const MTOON = 2u;
const SPECULAR_GLOSSINESS = 3u;
const MASK = 1u;
const BLEND = 2u;

// Under the default light, which is this bright, the lit side of a toon shows its own colour.
const USUAL_LIGHT = 154.0 / 255.0;
const TOON_AMBIENT = 0.2;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uvs: vec4f,
    @location(3) colour: vec4f,
    @location(4) @interpolate(flat) copy: u32,
    @location(5) @interpolate(flat) u: vec3f,
    @location(6) @interpolate(flat) v: vec3f,
    @location(7) @interpolate(flat) motion: vec3f,
}

fn varyings_of(vertex: Vertex, clip: vec4f) -> Varyings {
    let transform = shared_transform(surface_values_of(copy_of(vertex.index)));
    return Varyings(
        clip,
        vertex.position,
        vertex.normal_and_edge_scale.xyz,
        vec4f(vertex.uv, vertex.second_uv),
        vertex_colour(vertex.index),
        copy_of(vertex.index),
        transform[0],
        transform[1],
        linear_material.uv_animation,
    );
}

fn coords_of(in: Varyings) -> TexCoords {
    return animated_coords(TexCoords(in.uvs, in.u, in.v), in.motion);
}

@vertex
fn linear_vertex(vertex: Vertex) -> Varyings {
    return varyings_of(vertex, scene.views[CAMERA_VIEW].matrix * vec4f(vertex.position, 1.0));
}

@vertex
fn linear_edge_vertex(vertex: Vertex) -> Varyings {
    var width = surface_values_of(copy_of(vertex.index)).shade_and_outline_width.w;
    if OUTLINE_UNITS == WORLD_UNITS {
        width *= length(records[vertex.index / batch_layout.vertices * batch_layout.record].xyz);
    }
    let clip = scene.views[CAMERA_VIEW].matrix * vec4f(vertex.position, 1.0);
    return varyings_of(vertex, outline(clip, vertex.normal_and_edge_scale, width, OUTLINE_UNITS));
}

@vertex
fn linear_caster_vertex(vertex: Vertex) -> Varyings {
    return varyings_of(vertex, to_map(vertex.position));
}

fn direction(v: vec3f) -> vec3f {
    return v * inverseSqrt(max(dot(v, v), 1e-36));
}

fn base_colour(in: Varyings, values: SurfaceValues, coords: TexCoords) -> vec4f {
    return values.colour * in.colour * texel_of(COLOUR, colour_map, colour_sampler, coords);
}

fn normal_at(in: Varyings, values: SurfaceValues, coords: TexCoords) -> vec3f {
    let normal = direction(in.normal);
    if !has(NORMAL) {
        return normal;
    }
    // The ways in which u grows and v falls, from how both change across the screen.
    let slopes = uv_slopes(NORMAL, coords);
    let across = slopes[0];
    let down = slopes[1];
    let side = sign(across.x * down.y - across.y * down.x);
    let right = side * (dpdx(in.position) * down.y - dpdy(in.position) * across.y);
    let up = side * (dpdx(in.position) * down.x - dpdy(in.position) * across.x);
    let bent = 2.0 * texel_of(NORMAL, normal_map, normal_sampler, coords).xyz - 1.0;
    let tilt = direction(right - normal * dot(normal, right)) * bent.x
        + direction(up - normal * dot(normal, up)) * bent.y;
    return direction(tilt * values.strengths.y + normal * bent.z);
}

struct Lighting {
    normal: vec3f,
    towards_eye: vec3f,
    light: vec3f,
    // The share of the light that no shadow stops.
    reached: f32,
}

// A fragment's linear colour, and its parts as in `SurfacePoint`.
struct Shaded {
    colour: vec3f,
    normal: vec3f,
    albedo: vec3f,
    gloss: vec4f,
    glow: vec3f,
}

// GGX with Smith's correlated visibility and Schlick's Fresnel term, as glTF describes it.
fn physical(base: vec3f, values: SurfaceValues, coords: TexCoords, at: Lighting) -> Shaded {
    let texel = texel_of(METALLIC_ROUGHNESS, metallic_map, metallic_sampler, coords);
    let specular_texel = texel_of(SHADE, shade_map, shade_sampler, coords);
    let specular = saturate(values.shade_and_outline_width.rgb * specular_texel.rgb);
    let brightest = max(specular.r, max(specular.g, specular.b));
    var metallic = saturate(values.rim_and_metallic.w * texel.b);
    var roughness = values.matcap_and_roughness.w * texel.g;
    var diffuse = base * (1.0 - metallic);
    if SHADING == SPECULAR_GLOSSINESS {
        metallic = 0.0;
        roughness = 1.0 - (1.0 - roughness) * specular_texel.a;
        // The Fresnel term below takes each channel's own share, where glTF takes the brightest's.
        diffuse = base * (1.0 - brightest) / max(1.0 - specular, vec3f(1e-4));
    }
    roughness = clamp(roughness, 0.08, 1.0);
    let head_on = mix(specular, base, metallic);
    // A surface that mirrors nothing head on has no sheen at its edges either.
    let edge_on = mix(saturate(50.0 * brightest), 1.0, metallic);

    let halfway = direction(at.towards_eye + scene.towards_light);
    let cosines = saturate(vec2f(dot(at.normal, scene.towards_light), dot(at.normal, at.towards_eye)));
    let aligned = saturate(dot(at.normal, halfway));
    let spread = roughness * roughness * roughness * roughness;
    let falloff = aligned * aligned * (spread - 1.0) + 1.0;
    let unmasked = 0.5 / max(dot(cosines.yx, sqrt(mix(cosines * cosines, vec2f(1.0), spread))), 1e-4);
    let fresnel = mix(head_on, vec3f(edge_on), grazing(dot(at.towards_eye, halfway)));
    let direct = mix(diffuse, vec3f(spread * unmasked / (falloff * falloff)), fresnel);

    let mirrored = mix(reflect(-at.towards_eye, at.normal), at.normal, roughness);
    let sheen = mix(head_on, max(head_on, vec3f(edge_on * (1.0 - roughness))), grazing(cosines.y));
    let open = mix(1.0, texel_of(OCCLUSION, occlusion_map, occlusion_sampler, coords).r, values.strengths.z);
    let ambient = diffuse * (1.0 - sheen) * sky(at.normal, 1.0) + sheen * sky(mirrored, roughness);
    let colour = direct * at.light * (0.7 * cosines.x * at.reached) + ambient * open;
    // The highlight that is as wide as GGX's, and as bright in all.
    let power = min(2.0 / spread, 2000.0);
    return Shaded(colour, at.normal, sqrt(diffuse), vec4f(head_on * (power / 8.0 + 0.25), power), vec3f());
}

fn grazing(cosine: f32) -> f32 {
    let rest = 1.0 - saturate(cosine);
    return rest * rest * rest * rest * rest;
}

fn mtoon(base: vec3f, values: SurfaceValues, coords: TexCoords, at: Lighting) -> vec3f {
    var facing = dot(at.normal, scene.towards_light) + values.toon.x;
    if has(SHADING_SHIFT) {
        facing += values.mixes.w * texel_of(SHADING_SHIFT, shift_map, shift_sampler, coords).r;
    }
    let lit = at.reached * saturate(0.5 + 0.5 * facing / max(1.0 - values.toon.y, 1e-3));
    let shade = values.shade_and_outline_width.rgb * texel_of(SHADE, shade_map, shade_sampler, coords).rgb;
    let light = at.light * (1.0 - TOON_AMBIENT);

    let edge_on = saturate(1.0 - dot(at.normal, at.towards_eye) + values.mixes.y);
    var rim = values.rim_and_metallic.rgb * pow(max(edge_on, 1e-20), max(values.mixes.x, 1e-3));
    if has(MATCAP) {
        let right = direction(cross(at.towards_eye, scene.up));
        let up = cross(right, at.towards_eye);
        let uv = vec3f(0.5 + 0.495 * vec2f(dot(right, at.normal), -dot(up, at.normal)), 1.0);
        let texel = textureSampleLevel(matcap_map, matcap_sampler, uv * linear_material.transforms[MATCAP], 0.0);
        rim += values.matcap_and_roughness.rgb * texel.rgb;
    }
    rim *= texel_of(RIM, rim_map, rim_sampler, coords).rgb * mix(vec3f(1.0), light + TOON_AMBIENT, values.toon.w);
    return mix(shade, base, lit) * light + base * TOON_AMBIENT + rim;
}

fn shaded(in: Varyings, side: f32, base: vec3f, values: SurfaceValues, coords: TexCoords) -> Shaded {
    if SHADING == UNLIT {
        return Shaded(base, side * direction(in.normal), sqrt(base), vec4f(), vec3f());
    }
    let towards_eye = direction(scene.eye.xyz - in.position * scene.eye.w);
    var at = Lighting(side * normal_at(in, values, coords), towards_eye, scene.light_colour / USUAL_LIGHT, 1.0);
    if SHADOWED {
        at.reached = visibility(in.position, side * direction(in.normal));
    }
    let glow = values.emission_and_cutoff.rgb * values.strengths.w
        * texel_of(EMISSION, emission_map, emission_sampler, coords).rgb;
    var it: Shaded;
    if SHADING == MTOON {
        it = Shaded(mtoon(base, values, coords, at), at.normal, sqrt(base), vec4f(), vec3f());
    } else {
        it = physical(base, values, coords, at);
    }
    it.colour += glow;
    // Faint emission is mostly there to lighten a toon's shade.
    it.glow = glow * smoothstep(0.2, 1.0, max(glow.r, max(glow.g, glow.b)));
    return it;
}

fn encoded(it: Shaded, position: vec3f, alpha: f32, values: SurfaceValues) -> Output {
    let colour = saturate(it.colour);
    let curved = 1.055 * pow(max(colour, vec3f(1e-6)), vec3f(1.0 / 2.4)) - 0.055;
    let gamma = select(curved, 12.92 * colour, colour < vec3f(0.0031308));
    if ALPHA_MODE == MASK && alpha < values.emission_and_cutoff.w {
        discard;
    }
    var covered = 1.0;
    if ALPHA_MODE == BLEND {
        if alpha < 0.5 / 255.0 {
            discard;
        }
        covered = saturate(alpha);
    }
    return output(gamma, covered, SurfacePoint(position, it.normal, it.albedo, it.gloss, it.glow));
}

@fragment
fn linear_fragment(in: Varyings, @builtin(front_facing) front: bool) -> Output {
    let values = surface_values_of(in.copy);
    let coords = coords_of(in);
    let base = base_colour(in, values, coords);
    return encoded(shaded(in, select(-1.0, 1.0, front), base.rgb, values, coords), in.position, base.a, values);
}

@fragment
fn linear_edge_fragment(in: Varyings) -> Output {
    let values = surface_values_of(in.copy);
    let coords = coords_of(in);
    let base = base_colour(in, values, coords);
    let lit = mix(vec3f(1.0), shaded(in, 1.0, base.rgb, values, coords).colour, values.mixes.z);
    let line = Shaded(values.outline_colour.rgb * lit, vec3f(), vec3f(), vec4f(), vec3f());
    return encoded(line, in.position, base.a, values);
}

@fragment
fn linear_caster_fragment(in: Varyings) {
    let values = surface_values_of(in.copy);
    let least = select(0.5, values.emission_and_cutoff.w, ALPHA_MODE == MASK);
    if base_colour(in, values, coords_of(in)).a < least {
        discard;
    }
}
