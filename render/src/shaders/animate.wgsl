// From curves to skin matrices, with one workgroup for each member of a crowd.
//
// In `assets/crowd`, `table.rs` lays out the table and `cpu_animator.rs` does the same on the CPU.

// Nodes are posed this many at a time, parents first.
const TILE = 85u;
// Each node has a thread for its translation, one for its rotation and one for its scale.
const THREADS = 256u;
const NONE = 0xffffffffu;
const MOST_PLAYS = 4u;
const MEMBER_QUADS = 3u + MOST_PLAYS;
// The vec4s of a record before its values.
const HEADER = 4u;

const STEP = 0u;
const CUBIC = 2u;

// Where the parts of the table start, in quads, and how long they are.
struct TableLayout {
    nodes_at: u32,
    nodes: u32,
    joints_at: u32,
    joints: u32,
    values_at: u32,
    values: u32,
    surfaces_at: u32,
    surfaces: u32,
    tracks_at: u32,
    tracks_per_clip: u32,
    record: u32,
}

struct AnimateParams {
    table_layout: TableLayout,
    vertices: u32,
    first_member: u32,
    members: u32,
    // The clock: whole frames, and 65,536ths of one.
    frames: u32,
    fraction: u32,
    error: f32,
}

@group(0) @binding(0) var<storage> params: AnimateParams;
// One buffer, read in two ways.
@group(0) @binding(1) var<storage> quads: array<vec4u>;
@group(0) @binding(2) var<storage> floats: array<f32>;
@group(0) @binding(3) var<storage> members: array<vec4u>;
// Nodes in model space, for the tiles that follow.
@group(0) @binding(4) var<storage, read_write> posed: array<mat3x4f>;
@group(0) @binding(5) var<storage, read_write> records: array<f32>;
@group(0) @binding(6) var<storage, read_write> palette: array<Skin>;
@group(0) @binding(7) var<storage, read_write> run_entries: array<RunEntry>;

var<workgroup> parts: array<vec4f, THREADS>;
var<workgroup> locals: array<mat3x4f, TILE>;
var<workgroup> parents: array<u32, TILE>;

struct Play {
    first_track: u32,
    weight: f32,
    frame: f32,
}

// A lap of the clip is 2³², so that the clock wraps exactly however long the show has run.
fn play_of(member: u32, index: u32) -> Play {
    let play = members[member + 3u + index];
    let rate = play.z;
    let lap = play.w + rate * params.frames + (rate >> 16u) * params.fraction
        + (((rate & 0xffffu) * params.fraction) >> 16u);
    let last = floats[play.x];
    return Play(
        params.table_layout.tracks_at + play.x * params.table_layout.tracks_per_clip,
        bitcast<f32>(play.y),
        min(f32((lap >> 8u) + 1u) * (1.0 / 16777216.0) * last, last),
    );
}

// How many of a track's keys lie at or before a frame.
fn keys_passed(track: vec4u, frame: f32) -> u32 {
    var low = 0u;
    var left = track.y;
    while left > 0u {
        let half = left / 2u;
        let passed = floats[track.x + low + half] <= frame;
        low = select(low, low + half + 1u, passed);
        left = select(half, left - half - 1u, passed);
    }
    return low;
}

// A row is one float, or a quad if it has several curves. A component with none takes its usual value.
fn row_of(track: vec4u, row: u32, usual: vec4f) -> vec4f {
    let mask = track.w & 15u;
    let curves = countOneBits(mask);
    let at = track.z + row * select(curves, 4u, curves > 1u);
    let around = quad(at / 4u);
    let pair = select(around.xy, around.zw, (at & 2u) != 0u);
    let stored = select(vec4f(select(pair.x, pair.y, (at & 1u) != 0u)), around, curves > 1u);
    return select(usual, stored, (vec4u(mask) & vec4u(1u, 2u, 4u, 8u)) != vec4u());
}

const UNTURNED = vec4f(0.0, 0.0, 0.0, 1.0);

fn unit_turn(q: vec4f) -> vec4f {
    let square = dot(q, q);
    return select(UNTURNED, q * inverseSqrt(max(square, 1e-20)), square > 1e-20);
}

// A GPU's sine is too rough, so sin(tθ) / sin θ is summed as a series in cos θ − 1.
fn arc(a: vec4f, b: vec4f, t: f32) -> vec4f {
    let cosine = dot(a, b);
    let shares = vec2f(1.0 - t, t);
    var term = shares;
    var sum = shares;
    for (var i = 1.0; i < 24.0 && term.x + term.y > 1e-7; i += 1.0) {
        term *= (i * i - shares * shares) * ((1.0 - abs(cosine)) / (i * (2.0 * i + 1.0)));
        sum += term;
    }
    return a * sum.x + select(b, -b, cosine < 0.0) * sum.y;
}

// A track is where its frames start, how many keys it has, where its values start, and its form.
fn value_of(track: vec4u, frame: f32, usual: vec4f, turns: bool) -> vec4f {
    let interpolation = track.w >> 4u;
    let passed = keys_passed(track, frame);
    let keys = vec2u(max(passed, 1u) - 1u, min(passed, track.y - 1u));
    let rows = select(keys, 3u * keys + 1u, interpolation == CUBIC);
    let a = row_of(track, rows.x, usual);
    let b = row_of(track, rows.y, usual);
    if keys.x == keys.y || interpolation == STEP {
        return a;
    }
    let start = floats[track.x + keys.x];
    let span = floats[track.x + keys.y] - start;
    let t = (frame - start) / span;
    if interpolation == CUBIC {
        let slopes = row_of(track, rows.x + 1u, vec4f()) * (1.0 - t) - row_of(track, rows.y - 1u, vec4f()) * t;
        return a + (b - a) * (t * t * (3.0 - 2.0 * t)) + slopes * (span * t * (1.0 - t));
    }
    if turns {
        return arc(unit_turn(a), unit_turn(b), t);
    }
    return a + (b - a) * t;
}

fn quad(at: u32) -> vec4f {
    return bitcast<vec4f>(quads[at]);
}

// What the clips' weights leave of 1.
fn rest_weight(member: u32) -> f32 {
    let weights = vec4u(members[member + 3u].y, members[member + 4u].y, members[member + 5u].y, members[member + 6u].y);
    return max(1.0 - dot(bitcast<vec4f>(weights), vec4f(1.0)), 0.0);
}

// The weighted sum of one track over a member's clips.
fn blended(member: u32, index: u32, rest: vec4f, usual: vec4f, turns: bool) -> vec4f {
    var sum = rest * rest_weight(member);
    for (var at = 0u; at < MOST_PLAYS; at++) {
        let play = play_of(member, at);
        if play.weight == 0.0 {
            break;
        }
        let track = quads[play.first_track + index];
        var value = rest;
        if track.y > 0u {
            value = value_of(track, play.frame, usual, turns);
        }
        if turns {
            value = unit_turn(value);
            value = select(value, -value, dot(value, sum) < 0.0);
        }
        sum += play.weight * value;
    }
    return sum;
}

// `part` is 0 for the translation, 1 for the rotation and 2 for the scale.
fn part_of(member: u32, node: u32, part: u32) -> vec4f {
    let rest = quad(params.table_layout.nodes_at + 4u * node + 1u + part);
    let usual = select(vec4f(f32(part == 2u)), UNTURNED, part == 1u);
    return blended(member, 3u * node + part, rest, usual, part == 1u);
}

fn matrix_of(translation: vec4f, rotation: vec4f, scale: vec4f) -> mat3x4f {
    let q = unit_turn(rotation);
    return transpose(mat4x3f(
        rotate(q, vec3f(scale.x, 0.0, 0.0)),
        rotate(q, vec3f(0.0, scale.y, 0.0)),
        rotate(q, vec3f(0.0, 0.0, scale.z)),
        translation.xyz,
    ));
}

// A morph's weight or one of a material's values.
fn channel(member: u32, index: u32) -> f32 {
    let source = quads[params.table_layout.values_at + index];
    let rest = bitcast<f32>(source.x);
    if source.y == NONE {
        return rest;
    }
    return blended(member, source.y, vec4f(rest), vec4f(), false).x;
}

struct Joint {
    inverse_bind: mat3x4f,
    index: u32,
}

fn joint_of(place: u32) -> Joint {
    let at = params.table_layout.joints_at + 4u * place;
    return Joint(mat3x4f(quad(at), quad(at + 1u), quad(at + 2u)), quads[at + 3u].x);
}

// Tells the cull pass which of a copy's materials show, and how wide their outlines are.
fn write_run_entries(member: u32, copy: u32, index: u32) {
    let surface = quads[params.table_layout.surfaces_at + index];
    let rows = mat3x3f(
        bitcast<vec3f>(members[member].xyz),
        bitcast<vec3f>(members[member + 1u].xyz),
        bitcast<vec3f>(members[member + 2u].xyz),
    );
    var first_vertex = copy * params.vertices + select(0u, MIRRORED, determinant(rows) < 0.0);
    var edge_size = bitcast<f32>(surface.w);
    if surface.x != 0u {
        // Alpha, the outline's width and its alpha each end a vec4.
        let at = 4u * (surface.x - HEADER);
        first_vertex = select(first_vertex, HIDDEN, surface.y != 0u && channel(member, at + 3u) <= 0.0);
        edge_size = select(channel(member, at + 11u), 0.0, channel(member, at + 15u) <= 0.0);
    }
    edge_size *= select(1.0, length(rows[0]), surface.z != 0u);
    run_entries[2u * index * params.members + copy] = RunEntry(first_vertex, 0.0);
    run_entries[(2u * index + 1u) * params.members + copy] = RunEntry(select(first_vertex, HIDDEN, edge_size == 0.0), edge_size);
}

@compute @workgroup_size(THREADS)
fn animate(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let copy = group.x;
    let table_layout = params.table_layout;
    let member = (params.first_member + copy) * MEMBER_QUADS;
    let record = 4u * copy * table_layout.record;
    // The last threads are the likeliest to have no node.
    let spare = THREADS - 1u - lane;
    if spare < 12u {
        records[record + spare] = bitcast<f32>(members[member + spare / 4u][spare % 4u]);
    } else if spare == 15u {
        records[record + spare] = params.error;
    }
    for (var index = spare; index < table_layout.values; index += THREADS) {
        records[record + 4u * HEADER + index] = channel(member, index);
    }
    for (var index = spare; index < table_layout.surfaces; index += THREADS) {
        write_run_entries(member, copy, index);
    }

    for (var first = 0u; first < table_layout.nodes; first += TILE) {
        let count = min(TILE, table_layout.nodes - first);
        // The node's parent, and its first joint and the one after its last.
        let links = quads[table_layout.nodes_at + 4u * (first + min(lane, count - 1u))];
        if lane < 3u * count {
            parts[lane] = part_of(member, first + lane / 3u, lane % 3u);
        }
        workgroupBarrier();
        var joint: Joint;
        if lane < count {
            // Asked for early, so that it arrives while the hierarchy is walked.
            joint = joint_of(links.y);
            parents[lane] = links.x;
            locals[lane] = matrix_of(parts[3u * lane], parts[3u * lane + 1u], parts[3u * lane + 2u]);
        }
        workgroupBarrier();
        if lane < count {
            let node = first + lane;
            var matrix = locals[lane];
            var above = links.x;
            while above != NONE && above >= first {
                matrix = composed(locals[above - first], matrix);
                above = parents[above - first];
            }
            if above != NONE {
                matrix = composed(posed[copy * table_layout.nodes + above], matrix);
            }
            if first + TILE < table_layout.nodes {
                posed[copy * table_layout.nodes + node] = matrix;
            }
            for (var place = links.y; place < links.z; place++) {
                if place > links.y {
                    joint = joint_of(place);
                }
                let skin = composed(matrix, joint.inverse_bind);
                palette[copy * table_layout.joints + joint.index] = Skin(skin, quaternion(axes(skin)));
            }
        }
        if first + TILE < table_layout.nodes {
            storageBarrier();
            workgroupBarrier();
        }
    }
}
