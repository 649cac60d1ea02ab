// Colours the samples that the triangles of one draw own, as the rasteriser and `colour.wgsl` would.

override OUTLINE = false;

@group(4) @binding(0) var<storage> indices: array<u32>;
@group(4) @binding(1) var<storage> skinned: array<Skinned>;
@group(4) @binding(2) var<storage> table: Table;
@group(4) @binding(3) var<storage> run_entries: array<RunEntry>;
@group(5) @binding(0) var<storage, read_write> raster: array<u32>;

struct Draw {
    first_group: u32,
    groups: u32,
    bit: u32,
}

var<immediate> draw: Draw;

fn fragment_of(index: u32) -> Fragment {
    let it = skinned[index];
    let normal = vec4f(unpack2x16float(it.normal_and_edge_scale.x), unpack2x16float(it.normal_and_edge_scale.y));
    return at_vertex(Vertex(index, it.position, unpack2x16float(it.second_uv), normal, it.uv));
}

// The corners' shares at a point on the screen, which may lie outside them.
fn weights_at(point: vec2f, x: vec3f, y: vec3f, w: vec3f) -> vec3f {
    let weights = cross(x - point.x, y - point.y) / w;
    let sum = dot(weights, vec3f(1.0));
    return select(vec3f(1.0 / 3.0), weights / sum, abs(sum) > 1e-12);
}

fn colour_of(triangle: Triangle, centre: vec2f) -> vec3f {
    let corners = corners_of(triangle);
    let values = values_of(copy_of(corners.x));
    if OUTLINE {
        return values.edge_colour.rgb;
    }
    let a = fragment_of(corners.x);
    let b = fragment_of(corners.y);
    let c = fragment_of(corners.z);
    let size = scene.views[CAMERA_VIEW].size;
    let w = vec3f(a.clip.w, b.clip.w, c.clip.w);
    let x = (0.5 + 0.5 * vec3f(a.clip.x, b.clip.x, c.clip.x) / w) * size.x;
    let y = (0.5 - 0.5 * vec3f(a.clip.y, b.clip.y, c.clip.y) / w) * size.y;
    let weights = weights_at(centre, x, y, w);
    let all_uvs = mat3x4f(a.uvs, b.uvs, c.uvs);
    let uvs = all_uvs * weights;
    let across = all_uvs * weights_at(centre + vec2f(1.0, 0.0), x, y, w) - uvs;
    let down = all_uvs * weights_at(centre + vec2f(0.0, 1.0), x, y, w) - uvs;
    let texel = textureSampleGrad(base_texture, repeating, uvs.xy, across.xy, down.xy);
    let sphere = textureSampleGrad(sphere_texture, repeating, uvs.zw, across.zw, down.zw);
    let position = mat3x3f(a.position, b.position, c.position) * weights;
    let normal = mat3x3f(a.normal, b.normal, c.normal) * weights;
    return shade_surface(values, position, normal, texel.rgb, sphere.rgb).colour;
}

@compute @workgroup_size(TILE, TILE)
fn paint(@builtin(global_invocation_id) pixel: vec3u) {
    let is_there = (raster[tile_index(pixel.xy / TILE)] & draw.bit) != 0u;
    if !is_there || any(vec2f(pixel.xy) >= scene.views[CAMERA_VIEW].size) || raster[veto_index()] != 0u {
        return;
    }
    let samples = samples_of(pixel.xy);
    let first = id_of(draw.first_group, 0u);
    let count = draw.groups * GROUP;
    // Each counts from the draw's first triangle.
    var owners = vec4u(
        raster[owner_index(samples.x)],
        raster[owner_index(samples.y)],
        raster[owner_index(samples.z)],
        raster[owner_index(samples.w)],
    ) - first;
    loop {
        let owner = min(min(owners.x, owners.y), min(owners.z, owners.w));
        if owner >= count {
            return;
        }
        let triangle = triangle_at(draw.first_group + owner / GROUP, owner % GROUP);
        let colour = OPAQUE | pack4x8unorm(vec4f(colour_of(triangle, vec2f(pixel.xy) + 0.5), 0.0));
        for (var at = 0; at < 4; at++) {
            if owners[at] == owner && raster[coat_index(samples[at])] == 0u {
                raster[coat_index(samples[at])] = colour;
            }
        }
        owners = select(owners, vec4u(count), owners == vec4u(owner));
    }
}
