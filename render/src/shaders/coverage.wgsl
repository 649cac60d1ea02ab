// Which samples a triangle touches, allowing for the rasteriser's rounding either way.

// In pixels; twice as far as rounding to 8 bits can move a corner.
const SLACK = 0.004;
// A triangle wider or taller than this is not searched for samples.
override LARGEST_SEARCHED: f32;

const NOWHERE = 0u;
const LARGE = 1u;
const SMALL = 2u;

// A triangle on the screen. Each vec3f holds a value for its three corners, or edges.
struct Footprint {
    extent: u32,
    x: vec3f,
    y: vec3f,
    z: vec3f,
    dx: vec3f,
    dy: vec3f,
    // 0 for a level edge.
    per_dy: vec3f,
    slack: vec3f,
    // How depth follows `insides`, and how far off that may be.
    rise: vec3f,
    depth_error: f32,
    low: vec2f,
    high: vec2f,
    // In pixels; negative if it reaches out of the view.
    area: f32,
}

fn least(v: vec3f) -> f32 {
    return min(v.x, min(v.y, v.z));
}

fn most(v: vec3f) -> f32 {
    return max(v.x, max(v.y, v.z));
}

fn outside(clip: vec4f) -> vec4<bool> {
    return vec4f(clip.xy, -clip.xy) > clip.wwww;
}

// `facing` is 1 to see only front faces, -1 only back faces, and 0 both.
fn footprint(a: vec4f, b: vec4f, c: vec4f, size: vec2f, facing: f32) -> Footprint {
    var it: Footprint;
    if any(outside(a) & outside(b) & outside(c)) {
        return it;
    }
    let w = vec3f(a.w, b.w, c.w);
    let z = vec3f(a.z, b.z, c.z);
    if any(z >= w) || any(z <= vec3f()) {
        // It will be clipped, but this still tells which side faces the eye.
        let turn = determinant(mat3x3f(a.xyw, b.xyw - a.xyw, c.xyw - a.xyw));
        it.extent = select(NOWHERE, LARGE, facing * turn <= 0.0);
        it.high = size;
        it.area = -1.0;
        return it;
    }
    let x = (0.5 + 0.5 * vec3f(a.x, b.x, c.x) / w) * size.x;
    let y = (0.5 - 0.5 * vec3f(a.y, b.y, c.y) / w) * size.y;
    let area = (x.y - x.x) * (y.z - y.x) - (y.y - y.x) * (x.z - x.x);
    let side = select(facing, select(1.0, -1.0, area < 0.0), facing == 0.0);
    let dx = side * (x.yzx - x);
    let dy = side * (y.yzx - y);
    let slack = SLACK * (abs(dx) + abs(dy));
    let low = vec2f(least(x), least(y)) - SLACK;
    let high = vec2f(most(x), most(y)) + SLACK;
    let small = all(high - low < vec2f(LARGEST_SEARCHED));
    let faces = side * area >= -dot(slack, vec3f(1.0));
    let extent = select(NOWHERE, select(LARGE, SMALL, small), faces);
    let per_dy = select(1.0 / dy, vec3f(), abs(dy) < vec3f(1e-6));
    let steady = side * area > 4.0 * dot(slack, vec3f(1.0));
    let depth = z / w;
    let rise = select(vec3f(), (depth.zxy - depth.x) / (side * area), steady);
    let depth_error = select(1.0, 2.0 * dot(slack, abs(rise)), steady);
    let within = select(-1.0, 0.5 * abs(area), all(low >= vec2f()) && all(high <= size));
    return Footprint(extent, x, y, depth, dx, dy, per_dy, slack, rise, depth_error, low, high, within);
}

// Samples lie in rows: one to a pixel's height, or four in the standard multisampling pattern.
// Returns the first and the last row to search.
fn rows_of(it: Footprint, view: View) -> vec2i {
    let rows = f32(view.samples);
    let span = vec2f(max(it.low.y, 0.0), min(it.high.y, view.size.y)) * rows - 0.5;
    return vec2i(i32(ceil(span.x)), i32(floor(span.y)));
}

// The samples of a row that the triangle may touch: the first one's x and y, and the greatest x.
fn span_of(it: Footprint, view: View, row: i32) -> vec3f {
    let y = (f32(row) + 0.5) * select(1.0, 0.25, view.samples == 4u);
    let crossings = it.x + (it.dx * (y - it.y) + it.slack) * it.per_dy;
    let left = most(select(vec3f(it.low.x), crossings, it.per_dy < vec3f()));
    let right = least(select(vec3f(it.high.x), crossings, it.per_dy > vec3f()));
    let shift = select(0.5, 0.125 * f32((0x5173u >> (4u * u32(row & 3))) & 7u), view.samples == 4u);
    let first = ceil(max(left, max(it.low.x, 0.0)) - shift) + shift;
    return vec3f(first, y, min(right, min(it.high.x, view.size.x)));
}

// How far inside each edge a point lies, times that edge's length.
fn insides(it: Footprint, point: vec2f) -> vec3f {
    return it.dx * (point.y - it.y) - it.dy * (point.x - it.x);
}

fn depth_at(it: Footprint, inside: vec3f) -> f32 {
    return clamp(it.z.x + dot(inside, it.rise), least(it.z), most(it.z));
}

// The least and the greatest depth that the rasteriser may find at a point.
fn depths(it: Footprint, inside: vec3f) -> vec2f {
    let depth = it.z.x + dot(inside, it.rise);
    let range = vec2f(max(depth - it.depth_error, least(it.z)), min(depth + it.depth_error, most(it.z)));
    return range * vec2f(0.999996, 1.000004);
}

// The most that depth changes from one pixel to the next.
fn slope(it: Footprint) -> f32 {
    return max(abs(dot(it.rise, it.dx)), abs(dot(it.rise, it.dy)));
}
