// Counts how many times over each copy fills its views, and thins out one that is past its limit.
//
// No pose, morph or camera can therefore cost more than the limit, even for one frame.
// `fill.rs` has the same constants, and works out on the CPU what `thin` keeps.

const UNITS = 4096.0;
const MOST_UNITS = 0x20000000u;
const UNCOUNTED = 0xffffffffu;
const SHADOW_VIEWS = 4u;
// A copy's first three counts are for small, middling and large triangles in the picture.
const SIZES = 3u;
const SHADOWS = 3u;

// The index of the first word of a copy's counts.
fn tally_of(triangle: Triangle) -> u32 {
    return 2u * table.groups + 4u * ((triangle.entry.first_vertex & ~MIRRORED) / table.tally_vertices);
}

// The corners of the part of the view that a triangle may touch, from 0 to 1.
fn box_of(it: Footprint, view: u32) -> vec4f {
    return saturate(vec4f(it.low, it.high) / scene.views[view].size.xyxy);
}

// By its box and not its area, so that both halves of a quad are treated alike.
fn kind_of(it: Footprint, view: u32) -> u32 {
    let box = box_of(it, view);
    let share = (box.z - box.x) * (box.w - box.y);
    return select(SHADOWS, u32(share > 1.0 / 512.0) + u32(share > 1.0 / 16.0), view == CAMERA_VIEW);
}

// Numbers from 0 to 1 that are spread evenly, by the multiples of two irrationals.
fn spread(index: u32) -> vec2f {
    return vec2f(vec2u(index) * vec2u(0xc13fa9a9u, 0x91e10da5u)) / 4294967296.0;
}

// For a triangle that leaves the view, or passes the eye: the share of the view that it covers, from
// some points in its box.
fn sampled_share(triangle: Triangle, it: Footprint, seed: u32) -> f32 {
    const POINTS = 16u;
    let at = corners_of(triangle);
    let a = project(at.x, triangle);
    let b = project(at.y, triangle);
    let c = project(at.z, triangle);
    let edges = mat3x3f(cross(b.xyw, c.xyw), cross(c.xyw, a.xyw), cross(a.xyw, b.xyw));
    let volume = dot(edges[0], a.xyw);
    let box = box_of(it, triangle.run.view);
    var hits = 0u;
    for (var point = 0u; point < POINTS; point++) {
        let place = mix(box.xy, box.zw, spread(seed * POINTS + point));
        let weights = vec3f(2.0 * place.x - 1.0, 1.0 - 2.0 * place.y, 1.0) * edges * sign(volume);
        let depth = dot(weights, vec3f(a.z, b.z, c.z));
        hits += u32(all(weights > vec3f()) && depth >= 0.0 && depth <= abs(volume));
    }
    return (box.z - box.x) * (box.w - box.y) * f32(hits) / f32(POINTS);
}

fn count_fill(triangle: Triangle, it: Footprint, seed: u32) {
    let size = scene.views[triangle.run.view].size;
    var share = it.area / (size.x * size.y);
    if it.area < 0.0 {
        share = sampled_share(triangle, it, seed);
    }
    // Rounded at random, the sum is right although few small triangles add anything.
    let units = u32(share * UNITS + spread(seed).x);
    if units == 0u {
        return;
    }
    let kind = kind_of(it, triangle.run.view);
    let count = &marks.words[tally_of(triangle) + kind].mask;
    if atomicLoad(count) < MOST_UNITS {
        let most = select(table.fill_limit / SIZES, table.fill_limit * SHADOW_VIEWS, kind == SHADOWS);
        if atomicAdd(count, units) + units > most {
            atomicStore(&marks.overfilled, 1u);
        }
    }
}

// Smaller triangles are kept whole while they fit, since they make a model's shape. Of the others one
// quad in so many is kept. The stride is a power of two, so that it seldom changes.
fn is_kept(triangle: Triangle, kind: u32) -> bool {
    let tally = tally_of(triangle);
    if kind == SHADOWS {
        return atomicLoad(&marks.words[tally + SHADOWS].mask) <= table.fill_limit * SHADOW_VIEWS;
    }
    var left = table.fill_limit;
    var thinned = 0u;
    for (var size = 0u; size < SIZES; size++) {
        let units = atomicLoad(&marks.words[tally + size].mask);
        if thinned > 0u || units > left {
            thinned += units;
        } else if size == kind {
            return true;
        } else {
            left -= units;
        }
    }
    let stride = 2u << firstLeadingBit(max((thinned - 1u) / max(left, 1u), 1u));
    return (triangle.run.first_index / 3u + triangle.number) / 2u % stride == 0u;
}

// A few workgroups share out all the groups, since there is almost never anything to do.
@compute @workgroup_size(GROUP)
fn thin(thread: Thread) {
    if atomicLoad(&marks.overfilled) == 0u {
        return;
    }
    for (var group = thread.id.x; group < table.groups; group += thread.size.x) {
        let mask = &marks.words[2u * group + thread.lane / 32u].mask;
        if (atomicLoad(mask) & bit_of(thread)) != 0u {
            let triangle = triangle_at(group, thread.lane);
            if !is_kept(triangle, kind_of(footprint_of(triangle), triangle.run.view)) {
                atomicAnd(mask, ~bit_of(thread));
                atomicStore(&marks.no_occlusion, 1u);
            }
        }
    }
}
