// Drops the triangles that would touch no sample, and packs the rest in their order.
//
// A group is 64 triangles of one copy in one run. `mark` sets a bit for each that stays, `count`
// finds where each word of bits starts in the output, and `gather` writes the indices.

struct Run {
    first_group: u32,
    first_index: u32,
    triangles: u32,
    first_member: u32,
    members: u32,
    view: u32,
    facing: f32,
}

struct Table {
    len: u32,
    groups: u32,
    runs: array<Run>,
}

struct Member {
    first_vertex: u32,
    edge_size: f32,
}

struct Arguments {
    indices: u32,
    instances: u32,
    first_index: u32,
    base_vertex: u32,
    first_instance: u32,
}

@group(1) @binding(0) var<storage> indices: array<u32>;
@group(1) @binding(1) var<storage> skinned: array<Skinned>;
@group(1) @binding(2) var<storage> table: Table;
@group(1) @binding(3) var<storage> members: array<Member>;
@group(1) @binding(4) var<storage, read_write> masks: array<atomic<u32>>;
@group(1) @binding(5) var<storage, read_write> starts: array<u32>;
@group(1) @binding(6) var<storage, read_write> kept: array<u32>;
@group(1) @binding(7) var<storage, read_write> arguments: array<Arguments>;

// In pixels; more than the rasteriser's rounding can move a corner.
const SLACK = 0.01;
// A triangle wider or taller than this is taken to touch a sample.
override LARGEST_TESTED: f32;

struct Triangle {
    run: Run,
    member: Member,
    // Within its material; past the end in the padding of a last group.
    number: u32,
}

fn triangle_at(group: u32, lane: u32) -> Triangle {
    var low = 0u;
    var high = table.len;
    while high - low > 1u {
        let middle = (low + high) / 2u;
        if table.runs[middle].first_group <= group {
            low = middle;
        } else {
            high = middle;
        }
    }
    let run = table.runs[low];
    let per_copy = (run.triangles + GROUP - 1u) / GROUP;
    let within = group - run.first_group;
    let member = members[run.first_member + within / per_copy];
    return Triangle(run, member, (within % per_copy) * GROUP + lane);
}

fn corners_of(triangle: Triangle) -> vec3u {
    let at = triangle.run.first_index + 3u * triangle.number;
    return triangle.member.first_vertex + vec3u(indices[at], indices[at + 1u], indices[at + 2u]);
}

fn project(vertex: u32, matrix: mat4x4f, edge_size: f32) -> vec4f {
    let clip = matrix * vec4f(skinned[vertex].position, 1.0);
    if edge_size == 0.0 {
        return clip;
    }
    let halves = skinned[vertex].normal_and_edge_scale;
    return outline(clip, vec4f(unpack2x16float(halves.x), unpack2x16float(halves.y)), edge_size);
}

fn outside(clip: vec4f) -> vec4<bool> {
    return vec4f(clip.xy, -clip.xy) > clip.wwww;
}

fn may_show(a: vec4f, b: vec4f, c: vec4f, view: View, facing: f32) -> bool {
    if any(outside(a) & outside(b) & outside(c)) {
        return false;
    }
    if min(a.w, min(b.w, c.w)) < 0.1 {
        // It has no outline on the screen, but this still tells which side faces the eye.
        return facing * determinant(mat3x3f(a.xyw, b.xyw - a.xyw, c.xyw - a.xyw)) <= 0.0;
    }
    let w = vec3f(a.w, b.w, c.w);
    let x = (0.5 + 0.5 * vec3f(a.x, b.x, c.x) / w) * view.size.x;
    let y = (0.5 - 0.5 * vec3f(a.y, b.y, c.y) / w) * view.size.y;
    let area = (x.y - x.x) * (y.z - y.x) - (y.y - y.x) * (x.z - x.x);
    let side = select(facing, select(1.0, -1.0, area < 0.0), facing == 0.0);
    let dx = side * (x.yzx - x);
    let dy = side * (y.yzx - y);
    let slack = SLACK * (abs(dx) + abs(dy));
    if side * area < -(slack.x + slack.y + slack.z) {
        return false;
    }
    let low = vec2f(min(x.x, min(x.y, x.z)), min(y.x, min(y.y, y.z))) - SLACK;
    let high = vec2f(max(x.x, max(x.y, x.z)), max(y.x, max(y.y, y.z))) + SLACK;
    if !all(high - low < vec2f(LARGEST_TESTED)) {
        return true;
    }
    // The standard pattern has one sample in each quarter of a pixel's height.
    let rows = f32(view.samples);
    let shifts = select(vec4f(0.5), vec4f(0.375, 0.875, 0.125, 0.625), view.samples == 4u);
    for (var row = ceil(low.y * rows - 0.5); row <= high.y * rows - 0.5; row += 1.0) {
        let shift = shifts[i32(row) & 3];
        let across = dx * ((row + 0.5) / rows - y) + slack;
        for (var at = ceil(low.x - shift) + shift; at <= high.x; at += 1.0) {
            if all(across >= dy * (at - x)) {
                return true;
            }
        }
    }
    return false;
}

@compute @workgroup_size(GROUP)
fn mark(
    @builtin(workgroup_id) id: vec3u,
    @builtin(num_workgroups) size: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let group = id.z * size.x + id.x;
    if group >= table.groups {
        return;
    }
    let triangle = triangle_at(group, lane);
    if triangle.number >= triangle.run.triangles {
        return;
    }
    let corners = corners_of(triangle);
    let view = scene.views[triangle.run.view];
    let a = project(corners.x, view.matrix, triangle.member.edge_size);
    let b = project(corners.y, view.matrix, triangle.member.edge_size);
    let c = project(corners.z, view.matrix, triangle.member.edge_size);
    if may_show(a, b, c, view, triangle.run.facing) {
        atomicOr(&masks[2u * group + lane / 32u], 1u << (lane % 32u));
    }
}

const COUNTERS = 256u;
var<workgroup> totals: array<u32, COUNTERS>;

// One workgroup for each run, whose words its threads share out.
@compute @workgroup_size(COUNTERS)
fn count(
    @builtin(workgroup_id) id: vec3u,
    @builtin(num_workgroups) size: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let index = id.z * size.x + id.x;
    let run = table.runs[min(index, table.len - 1u)];
    let words = 2u * run.members * ((run.triangles + GROUP - 1u) / GROUP);
    let share = (words + COUNTERS - 1u) / COUNTERS;
    let first = 2u * run.first_group + min(lane * share, words);
    let end = 2u * run.first_group + min((lane + 1u) * share, words);
    var total = 0u;
    for (var word = first; word < end; word++) {
        total += countOneBits(atomicLoad(&masks[word]));
    }
    totals[lane] = total;
    workgroupBarrier();
    if index >= table.len {
        return;
    }
    let first_triangle = run.first_group * GROUP;
    var start = first_triangle;
    for (var before = 0u; before < lane; before++) {
        start += totals[before];
    }
    for (var word = first; word < end; word++) {
        starts[word] = start;
        start += countOneBits(atomicLoad(&masks[word]));
    }
    if lane == COUNTERS - 1u {
        arguments[index] = Arguments(3u * (start - first_triangle), 1u, 3u * first_triangle, 0u, 0u);
    }
}

@compute @workgroup_size(GROUP)
fn gather(
    @builtin(workgroup_id) id: vec3u,
    @builtin(num_workgroups) size: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let group = id.z * size.x + id.x;
    if group >= table.groups {
        return;
    }
    let word = 2u * group + lane / 32u;
    let bit = 1u << (lane % 32u);
    let mask = atomicLoad(&masks[word]);
    if (mask & bit) == 0u {
        return;
    }
    let corners = corners_of(triangle_at(group, lane));
    let at = 3u * (starts[word] + countOneBits(mask & (bit - 1u)));
    kept[at] = corners.x;
    kept[at + 1u] = corners.y;
    kept[at + 2u] = corners.z;
}
