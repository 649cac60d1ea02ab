// From curves to skin matrices, with one workgroup for each member of a crowd.
//
// `crowd/table.rs` lays out the table, and `crowd/twin.rs` is the same work on the CPU.

// Nodes are posed this many at a time, parents first.
const TILE = 128u;
const NONE = 0xffffffffu;
const MOST_PLAYS = 4u;
const EXTRA_QUADS = 3u + MOST_PLAYS;

const STEP = 0u;
const CUBIC = 2u;

// Where the parts of the table start, in quads, and how long they are.
struct Contents {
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

struct Call {
    contents: Contents,
    vertices: u32,
    first_extra: u32,
    extras: u32,
    // The clock: whole frames, and 65,536ths of one.
    frames: u32,
    fraction: u32,
    error: f32,
}

@group(0) @binding(0) var<storage> call: Call;
// One buffer, read in two ways.
@group(0) @binding(1) var<storage> quads: array<vec4u>;
@group(0) @binding(2) var<storage> floats: array<f32>;
@group(0) @binding(3) var<storage> extras: array<vec4u>;
// Nodes in model space, for the tiles that follow.
@group(0) @binding(4) var<storage, read_write> posed: array<mat3x4f>;
@group(0) @binding(5) var<storage, read_write> records: array<f32>;
@group(0) @binding(6) var<storage, read_write> palette: array<Skin>;
@group(0) @binding(7) var<storage, read_write> members: array<Member>;

var<workgroup> locals: array<mat3x4f, TILE>;
var<workgroup> parents: array<u32, TILE>;

struct Play {
    first_track: u32,
    weight: f32,
    frame: f32,
}

// A lap of the clip is 2³², so that the clock wraps exactly however long the show has run.
fn play_of(extra: u32, index: u32) -> Play {
    let play = extras[extra + 3u + index];
    let rate = play.z;
    let lap = play.w + rate * call.frames + (rate >> 16u) * call.fraction
        + (((rate & 0xffffu) * call.fraction) >> 16u);
    let last = floats[play.x];
    return Play(
        call.contents.tracks_at + play.x * call.contents.tracks_per_clip,
        bitcast<f32>(play.y),
        min(f32((lap >> 8u) + 1u) * (1.0 / 16777216.0) * last, last),
    );
}

// How many keys lie at or before a frame. Three searches go together, to share their waits for memory.
fn keys_passed(frames_at: vec3u, keys: vec3u, frame: f32) -> vec3u {
    var low = vec3u();
    var left = keys;
    while any(left > vec3u()) {
        let half = left / 2u;
        let at = frames_at + low + half;
        let passed = (vec3f(floats[at.x], floats[at.y], floats[at.z]) <= vec3f(frame)) & (left > vec3u());
        low = select(low, low + half + 1u, passed);
        left = select(half, left - half - 1u, passed);
    }
    return low;
}

// A component that has no curve takes its usual value.
fn row_of(track: vec4u, row: u32, usual: vec4f) -> vec4f {
    let mask = track.w & 15u;
    let at = track.z + row * countOneBits(mask) + countOneBits(vec4u(mask) & vec4u(0u, 1u, 3u, 7u));
    let stored = vec4f(floats[at.x], floats[at.y], floats[at.z], floats[at.w]);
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

// The keys on either side of a frame.
struct Segment {
    a: vec4f,
    b: vec4f,
    rows: vec2u,
    start: f32,
    end: f32,
}

// A track is where its frames start, how many keys it has, where its values start, and its form.
// Nothing here branches, so that the reads for several tracks can all be under way at once.
fn segment_of(track: vec4u, passed: u32, usual: vec4f) -> Segment {
    let keys = vec2u(max(passed, 1u) - 1u, min(passed, track.y - 1u));
    let rows = select(keys, 3u * keys + 1u, track.w >> 4u == CUBIC);
    return Segment(
        row_of(track, rows.x, usual),
        row_of(track, rows.y, usual),
        rows,
        floats[track.x + keys.x],
        floats[track.x + keys.y],
    );
}

fn value_of(track: vec4u, it: Segment, frame: f32, rest: vec4f, turns: bool) -> vec4f {
    let interpolation = track.w >> 4u;
    if it.rows.x == it.rows.y || interpolation == STEP {
        return select(it.a, rest, track.y == 0u);
    }
    let span = it.end - it.start;
    let t = (frame - it.start) / span;
    if interpolation == CUBIC {
        let slopes = row_of(track, it.rows.x + 1u, vec4f()) * (1.0 - t) - row_of(track, it.rows.y - 1u, vec4f()) * t;
        return it.a + (it.b - it.a) * (t * t * (3.0 - 2.0 * t)) + slopes * (span * t * (1.0 - t));
    }
    if turns {
        return arc(unit_turn(it.a), unit_turn(it.b), t);
    }
    return it.a + (it.b - it.a) * t;
}

fn quad(at: u32) -> vec4f {
    return bitcast<vec4f>(quads[at]);
}

// What the clips' weights leave of 1.
fn rest_weight(extra: u32) -> f32 {
    let weights = vec4u(extras[extra + 3u].y, extras[extra + 4u].y, extras[extra + 5u].y, extras[extra + 6u].y);
    return max(1.0 - dot(bitcast<vec4f>(weights), vec4f(1.0)), 0.0);
}

fn local_matrix(extra: u32, node: u32) -> mat3x4f {
    let at = call.contents.nodes_at + 4u * node;
    let rest = mat3x4f(quad(at + 1u), quad(at + 2u), quad(at + 3u));
    var sum = rest * rest_weight(extra);
    for (var index = 0u; index < MOST_PLAYS; index++) {
        let play = play_of(extra, index);
        if play.weight == 0.0 {
            break;
        }
        let first = play.first_track + 3u * node;
        let moves = quads[first];
        let turns = quads[first + 1u];
        let grows = quads[first + 2u];
        let passed = keys_passed(vec3u(moves.x, turns.x, grows.x), vec3u(moves.y, turns.y, grows.y), play.frame);
        let moving = segment_of(moves, passed.x, vec4f());
        let turning = segment_of(turns, passed.y, UNTURNED);
        let growing = segment_of(grows, passed.z, vec4f(1.0));
        let turn = unit_turn(value_of(turns, turning, play.frame, rest[1], true));
        sum[0] += play.weight * value_of(moves, moving, play.frame, rest[0], false);
        sum[1] += play.weight * select(turn, -turn, dot(turn, sum[1]) < 0.0);
        sum[2] += play.weight * value_of(grows, growing, play.frame, rest[2], false);
    }
    let q = unit_turn(sum[1]);
    return transpose(mat4x3f(
        rotate(q, vec3f(sum[2].x, 0.0, 0.0)),
        rotate(q, vec3f(0.0, sum[2].y, 0.0)),
        rotate(q, vec3f(0.0, 0.0, sum[2].z)),
        sum[0].xyz,
    ));
}

// A morph's weight or one of a material's values.
fn channel(extra: u32, index: u32) -> f32 {
    let source = quads[call.contents.values_at + index];
    let rest = bitcast<f32>(source.x);
    if source.y == NONE {
        return rest;
    }
    var sum = rest * rest_weight(extra);
    for (var at = 0u; at < MOST_PLAYS; at++) {
        let play = play_of(extra, at);
        if play.weight == 0.0 {
            break;
        }
        let track = quads[play.first_track + source.y];
        let passed = keys_passed(track.xxx, track.yyy, play.frame).x;
        sum += play.weight * value_of(track, segment_of(track, passed, vec4f()), play.frame, vec4f(rest), false).x;
    }
    return sum;
}

struct Joint {
    inverse_bind: mat3x4f,
    index: u32,
}

fn joint_of(place: u32) -> Joint {
    let at = call.contents.joints_at + 4u * place;
    return Joint(mat3x4f(quad(at), quad(at + 1u), quad(at + 2u)), quads[at + 3u].x);
}

// Tells the cull pass which of a copy's materials show, and how wide their outlines are.
fn enrol(extra: u32, copy: u32, index: u32) {
    let surface = quads[call.contents.surfaces_at + index];
    let rows = mat3x3f(
        bitcast<vec3f>(extras[extra].xyz),
        bitcast<vec3f>(extras[extra + 1u].xyz),
        bitcast<vec3f>(extras[extra + 2u].xyz),
    );
    var first_vertex = copy * call.vertices + select(0u, MIRRORED, determinant(rows) < 0.0);
    var edge_size = bitcast<f32>(surface.w);
    if surface.x != 0u {
        // Alpha, the outline's width and its alpha each end a vec4.
        let at = 4u * (copy * call.contents.record + surface.x);
        first_vertex = select(first_vertex, HIDDEN, surface.y != 0u && records[at + 3u] <= 0.0);
        edge_size = select(records[at + 11u], 0.0, records[at + 15u] <= 0.0);
    }
    edge_size *= select(1.0, length(rows[0]), surface.z != 0u);
    members[2u * index * call.extras + copy] = Member(first_vertex, 0.0);
    members[(2u * index + 1u) * call.extras + copy] = Member(select(first_vertex, HIDDEN, edge_size == 0.0), edge_size);
}

@compute @workgroup_size(TILE)
fn animate(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let copy = group.x;
    let contents = call.contents;
    let extra = (call.first_extra + copy) * EXTRA_QUADS;
    let record = 4u * copy * contents.record;
    // The last threads are the likeliest to have no node.
    let spare = TILE - 1u - lane;
    if spare < 12u {
        records[record + spare] = bitcast<f32>(extras[extra + spare / 4u][spare % 4u]);
    } else if spare == 15u {
        records[record + spare] = call.error;
    }
    for (var index = spare; index < contents.values; index += TILE) {
        records[record + 16u + index] = channel(extra, index);
    }

    for (var first = 0u; first < contents.nodes; first += TILE) {
        let node = first + lane;
        // Its parent, and its first joint and the one after its last.
        var links = vec4u();
        var joint: Joint;
        if node < contents.nodes {
            links = quads[contents.nodes_at + 4u * node];
            // Asked for early, so that it arrives while keys are searched for.
            joint = joint_of(links.y);
            parents[lane] = links.x;
            locals[lane] = local_matrix(extra, node);
        }
        storageBarrier();
        workgroupBarrier();
        for (var index = spare; first == 0u && index < contents.surfaces; index += TILE) {
            enrol(extra, copy, index);
        }
        if node < contents.nodes {
            var matrix = locals[lane];
            var above = links.x;
            while above != NONE && above >= first {
                matrix = composed(locals[above - first], matrix);
                above = parents[above - first];
            }
            if above != NONE {
                matrix = composed(posed[copy * contents.nodes + above], matrix);
            }
            if first + TILE < contents.nodes {
                posed[copy * contents.nodes + node] = matrix;
            }
            for (var place = links.y; place < links.z; place++) {
                if place > links.y {
                    joint = joint_of(place);
                }
                let skin = composed(matrix, joint.inverse_bind);
                palette[copy * contents.joints + joint.index] = Skin(skin, quaternion(axes(skin)));
            }
        }
        workgroupBarrier();
    }
}
