// MMD's shading, on gamma-encoded values. Outputs are premultiplied.

override SEE_THROUGH = false;
override SPHERE = false;
override SHADOWED = false;

const SPHERE_OFF = 0u;
const SPHERE_ADD = 2u;
const SPHERE_SECOND_UV = 3u;

@group(3) @binding(0) var shadow_maps: texture_depth_2d_array;
@group(3) @binding(1) var shadow_sampler: sampler_comparison;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    // The UVs of the texture and of the sphere map.
    @location(2) uvs: vec4f,
    @location(3) @interpolate(flat) copy: u32,
}

@vertex
fn surface_vertex(vertex: Vertex) -> Fragment {
    return at_vertex(vertex);
}

fn at_vertex(vertex: Vertex) -> Fragment {
    let normal = vertex.normal_and_edge_scale.xyz;
    var uvs = vec4f(vertex.uv, 0.0, 0.0);
    if SPHERE {
        let by_normal = 0.5 + vec2f(0.5 * dot(normal, scene.right), -0.5 * dot(normal, scene.up));
        let own = material.sphere_mode == SPHERE_SECOND_UV;
        uvs = vec4f(vertex.uv, select(by_normal, vertex.second_uv, own));
    }
    let clip = scene.views[CAMERA_VIEW].matrix * vec4f(vertex.position, 1.0);
    return Fragment(clip, vertex.position, normal, uvs, copy_of(vertex.index));
}

fn tinted(texel: vec3f, factor: vec4f, term: vec4f) -> vec3f {
    if ANIMATED {
        let scaled = mix(vec3f(1.0), texel * factor.rgb, factor.a);
        return saturate(scaled + (scaled - 1.0) * term.a) + term.rgb;
    }
    return texel;
}

fn within(square: vec4f, point: vec2f) -> bool {
    return all(abs(point - square.xy) < square.ww);
}

// The share of the light that reaches a point.
fn visibility(position: vec3f, normal: vec3f) -> f32 {
    let point = (scene.to_light * vec4f(position, 1.0)).xyz;
    let first = within(scene.squares[0], point.xy);
    let second = within(scene.squares[1], point.xy);
    let layer = select(select(2, 1, second), 0, first);
    let square = select(select(scene.squares[2], scene.squares[1], second), scene.squares[0], first);

    // Looking up a little off the surface keeps it from shadowing itself.
    let texels = scene.views[FIRST_SHADOW_VIEW].size.x;
    let texel = square.z / texels;
    let lifted = point + (scene.to_light * vec4f(normal * (1.5 * texel), 0.0)).xyz;
    let depth = lifted.z - (0.03 + texel) / scene.shadow_depth;

    // Four bilinear comparisons, placed and weighted to make a tent three texels wide.
    let at = (lifted.xy - square.xy) * vec2f(1.0, -1.0) / texel + 0.5 * texels;
    let corner = floor(at + 0.5);
    let part = at + 0.5 - corner;
    let low_weight = 3.0 - 2.0 * part;
    let high_weight = 1.0 + 2.0 * part;
    let low = (corner - 1.5 + (2.0 - part) / low_weight) / texels;
    let high = (corner + 0.5 + part / high_weight) / texels;
    let taps = vec4f(
        textureSampleCompareLevel(shadow_maps, shadow_sampler, low, layer, depth),
        textureSampleCompareLevel(shadow_maps, shadow_sampler, vec2f(high.x, low.y), layer, depth),
        textureSampleCompareLevel(shadow_maps, shadow_sampler, vec2f(low.x, high.y), layer, depth),
        textureSampleCompareLevel(shadow_maps, shadow_sampler, high, layer, depth),
    );
    let across = vec2f(low_weight.x, high_weight.x);
    let lit = dot(taps, vec4f(across * low_weight.y, across * high_weight.y)) / 16.0;

    let fade = saturate(5.0 * dot(scene.ahead, vec4f(position, 1.0)) / scene.shadow_reach - 4.0);
    return select(1.0, max(lit, fade), within(square, point.xy));
}

struct Toned {
    colour: vec3f,
    point: SurfacePoint,
}

fn shade_surface(values: Values, position: vec3f, bent: vec3f, texel: vec3f, sphere_texel: vec3f) -> Toned {
    let normal = bent * inverseSqrt(max(dot(bent, bent), 1e-20));
    let facing = dot(normal, scene.towards_light);

    var reached = 1.0;
    var lit = 1.0;
    var toon: vec3f;
    if SHADOWED {
        reached = visibility(position, normal);
        lit = min(reached, saturate(3.0 * facing));
        let shade = tinted(material.shade.rgb, values.tint_factors[2], values.tint_terms[2]);
        toon = mix(shade, vec3f(1.0), lit);
    } else {
        let ramp = textureSampleLevel(toon_texture, clamped, vec2f(0.0, 0.5 - 0.5 * facing), 0.0);
        toon = tinted(ramp.rgb, values.tint_factors[2], values.tint_terms[2]);
    }

    let lambert = 0.5 + reached * max(facing, 0.0) / 0.6;
    let light = scene.light_colour * select(1.0, lambert, material.lambert != 0u);
    let painted = tinted(texel, values.tint_factors[0], values.tint_terms[0]);
    var colour = saturate(values.diffuse.rgb * light + values.ambient.rgb) * painted;
    var albedo = saturate(0.6 * values.diffuse.rgb + values.ambient.rgb) * painted;
    if SPHERE {
        let sphere = tinted(sphere_texel, values.tint_factors[1], values.tint_terms[1]);
        let mapped = select(colour * sphere, colour + sphere, material.sphere_mode == SPHERE_ADD);
        colour = select(mapped, colour, material.sphere_mode == SPHERE_OFF);
        albedo *= select(sphere, vec3f(1.0), material.sphere_mode == SPHERE_OFF || material.sphere_mode == SPHERE_ADD);
    }
    colour *= toon;

    let power = values.specular.w;
    if power > 0.0 {
        let towards_eye = normalize(scene.eye.xyz - position * scene.eye.w);
        let halfway = normalize(towards_eye + scene.towards_light);
        let shine = pow(max(dot(normal, halfway), 1e-20), power);
        colour += values.specular.rgb * scene.light_colour * (shine * lit);
    }

    let gloss = vec4f(values.specular.rgb * f32(power > 0.0), power);
    return Toned(colour, SurfacePoint(position, normal, albedo, gloss, glow_of(values, painted)));
}

@fragment
fn surface_fragment(in: Fragment) -> Output {
    let values = values_of(in.copy);
    let texel = textureSample(base_texture, repeating, in.uvs.xy);
    var sphere = vec3f();
    if SPHERE {
        sphere = textureSample(sphere_texture, repeating, in.uvs.zw).rgb;
    }
    let shaded = shade_surface(values, in.position, in.normal, texel.rgb, sphere);
    var alpha = 1.0;
    if SEE_THROUGH {
        alpha = saturate(values.diffuse.a * texel.a);
        if alpha < 0.5 / 255.0 {
            discard;
        }
    }
    return output(shaded.colour, alpha, shaded.point);
}

// By AutoLuminous's convention a material glows if it has no highlight colour and a power over 100.
// 110 is the usual strength.
fn glow_of(values: Values, painted: vec3f) -> vec3f {
    let colour = saturate(values.diffuse.rgb + 0.5 * values.ambient.rgb) * painted;
    let is_matt = dot(values.specular.rgb, values.specular.rgb) < 1e-4;
    return colour * colour * (f32(is_matt) * max(values.specular.w - 100.0, 0.0) / 10.0);
}

struct Edge {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) colour: vec4f,
    @location(1) position: vec3f,
}

@vertex
fn edge_vertex(vertex: Vertex) -> Edge {
    let values = values_of(copy_of(vertex.index));
    let clip = scene.views[CAMERA_VIEW].matrix * vec4f(vertex.position, 1.0);
    return Edge(
        outline(clip, vertex.normal_and_edge_scale, values.ambient.w, EDGE_SIZES),
        saturate(values.edge_colour),
        vertex.position,
    );
}

@fragment
fn edge_fragment(in: Edge) -> Output {
    return output(in.colour.rgb, in.colour.a, SurfacePoint(in.position, vec3f(), vec3f(), vec4f(), vec3f()));
}

@vertex
fn ground_vertex(@location(0) position: vec3f) -> @builtin(position) vec4f {
    return on_ground(position, batch_layout.ground);
}

@fragment
fn ground_fragment() -> @location(0) vec4f {
    return GROUND_SHADOW;
}
