// Rasterises an effect's quad in a compute shader. It follows a vertex or a pixel shader, whose `main`
// has become `shade`.

struct Corner {
    clip: vec4f,
    varyings: array<vec4f, 15>,
}

// Top left, top right, bottom left and bottom right.
@group(3) @binding(0) var<storage, read_write> corners: array<Corner, 4>;

var<private> is_discarded = false;

// A point in one of the quad's two triangles, which share the corners 1 and 2.
struct Fragment {
    position: vec4f,
    is_front: bool,
    is_covered: bool,
    third: u32,
    weights: vec3f,
}

// In pixels, on the grid that GPUs snap vertices to.
fn on_target(corner: u32, size: vec2f) -> vec2f {
    let clip = corners[corner].clip;
    return round((clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * size * 256.0) / 256.0;
}

fn side(a: vec2f, b: vec2f, point: vec2f) -> f32 {
    return (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x);
}

fn rasterise(pixel: vec2u, size: vec2u) -> Fragment {
    let centre = vec2f(pixel) + 0.5;
    // A centre that lies on an edge belongs to a top or a left one.
    let nudged = centre + 1.0 / 1024.0;
    let a = on_target(1u, vec2f(size));
    let b = on_target(2u, vec2f(size));
    let third = select(3u, 0u, side(a, b, nudged) * side(a, b, on_target(0u, vec2f(size))) >= 0.0);
    let c = on_target(third, vec2f(size));
    let area = side(a, b, c);
    let flat = vec3f(side(b, c, centre), side(c, a, centre), side(a, b, centre)) / area;
    let is_inside = min(side(b, c, nudged) / area, side(c, a, nudged) / area) > 0.0;
    let w = vec3f(corners[1].clip.w, corners[2].clip.w, corners[third].clip.w);
    let depth = dot(flat, vec3f(corners[1].clip.z, corners[2].clip.z, corners[third].clip.z) / w);
    let is_covered = is_inside && all(pixel < size) && all(w > vec3f(0.0)) && abs(depth - 0.5) <= 0.500001;
    let weights = flat / w / dot(flat, 1.0 / w);
    return Fragment(vec4f(centre, depth, 1.0), (area > 0.0) == (third == 0u), is_covered, third, weights);
}

fn varying_at(it: Fragment, index: u32) -> vec4f {
    let own = corners[it.third].varyings[index];
    return own + it.weights.x * (corners[1].varyings[index] - own) + it.weights.y * (corners[2].varyings[index] - own);
}
