// Drops the triangles that would change no sample, and packs the rest in their order.
//
// A group is 64 triangles of one copy in one run. `mark` sets a bit for each that touches a sample,
// `occlude` clears it again if others cover all of those, `count` finds where each word of bits starts
// in the output, and `gather` writes the indices.

// In a dense frame, `mark` writes occluders' depths for `occlude` to test, and rasterises small shadows.
override RASTERISING = false;
// The occluders are then the triangles that will be painted. See `claim.wgsl`.
override PAINTING = false;
override SHADOW_SLOPE_BIAS: f32;

// `RasterMode` in runs.rs.
const SHADOW = 1u;
const OCCLUDER = 2u;
const TRANSLUCENT = 3u;

// A depth that hides nothing and that no other replaces.
const NO_OCCLUSION = 0xffffffffu;
// In pixels. One thread would take too long to mark a larger translucent triangle.
const LARGEST_TRANSLUCENT = 64.0;

struct Word {
    mask: atomic<u32>,
    start: u32,
}

struct Marks {
    // A translucent triangle was too large to mark sample by sample, so nothing may be occluded.
    no_occlusion: atomic<u32>,
    // Some copy may be over its fill limit.
    overfilled: atomic<u32>,
    // Two for each group. The tallies of `fill.wgsl` follow.
    words: array<Word>,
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
@group(1) @binding(3) var<storage> run_entries: array<RunEntry>;
@group(1) @binding(4) var<storage, read_write> marks: Marks;
@group(1) @binding(5) var<storage, read_write> kept: array<u32>;
@group(1) @binding(6) var<storage, read_write> arguments: array<Arguments>;
// For each of the camera's samples, the bits of the nearest occluder's depth. Then the shadows.
@group(2) @binding(0) var<storage, read_write> raster: array<atomic<u32>>;

// What lies no higher than this is ground itself, and casts no shadow on it.
const GROUND_HEIGHT = 0.05;

fn footprint_of(triangle: Triangle) -> Footprint {
    let at = corners_of(triangle);
    let heights = vec3f(skinned[at.x].position.y, skinned[at.y].position.y, skinned[at.z].position.y);
    if most(heights) < select(scene.lowest, table.ground + GROUND_HEIGHT, triangle.run.view == GROUND_VIEW) {
        return Footprint();
    }
    return footprint(
        project(at.x, triangle),
        project(at.y, triangle),
        project(at.z, triangle),
        scene.views[triangle.run.view].size,
        triangle.run.facing,
    );
}

// Whether a small triangle touches a sample; with `testing`, one where no occluder is nearer.
fn search(it: Footprint, run: Run, testing: bool) -> bool {
    let view = scene.views[run.view];
    let writing = RASTERISING && !testing && select((run.raster_mode >= OCCLUDER), (run.coat == PAINTED), PAINTING);
    let rows = rows_of(it, view);
    var touches = false;
    for (var row = rows.x; row <= rows.y; row++) {
        let span = span_of(it, view, row);
        touches = touches || span.x <= span.z;
        if !writing && !testing {
            if touches {
                break;
            }
            continue;
        }
        for (var x = span.x; x <= span.z; x += 1.0) {
            let inside = insides(it, vec2f(x, span.y));
            let depth_range = bitcast<vec2u>(depths(it, inside));
            let sample = u32(row) * u32(view.size.x) + u32(x);
            if testing {
                let nearest = atomicLoad(&raster[sample]);
                if nearest <= depth_range.y || nearest == NO_OCCLUSION {
                    return true;
                }
            } else if PAINTING {
                atomicMax(&raster[sample], bitcast<u32>(depth_at(it, inside)));
            } else if run.raster_mode == TRANSLUCENT || all(inside > it.slack) {
                atomicMax(&raster[sample], select(depth_range.x, NO_OCCLUSION, run.raster_mode == TRANSLUCENT));
            }
        }
    }
    return touches && !testing;
}

// Does the rasteriser's work for a small shadow. `raster.wgsl` reads the result.
fn rasterise_shadow(it: Footprint, run: Run) {
    let view = scene.views[run.view];
    let bias = SHADOW_SLOPE_BIAS * slope(it);
    let rows = rows_of(it, view);
    for (var row = rows.x; row <= rows.y; row++) {
        let span = span_of(it, view, row);
        for (var x = span.x; x <= span.z; x += 1.0) {
            let pixel = &raster[raster_index(view, vec2f(x, span.y))];
            if run.view == GROUND_VIEW {
                atomicOr(pixel, 1u << u32(row & 3));
            } else {
                let depth = depths(it, insides(it, vec2f(x, span.y))).y + bias;
                atomicMax(pixel, bitcast<u32>(max(1.0 - depth, 0.0)));
            }
        }
    }
}

struct Thread {
    @builtin(workgroup_id) id: vec3u,
    @builtin(num_workgroups) size: vec3u,
    @builtin(local_invocation_index) lane: u32,
}

// Workgroups run along x and on into z, since one axis may be too short for them.
fn group_of(thread: Thread) -> u32 {
    return thread.id.z * thread.size.x + thread.id.x;
}

fn word_of(thread: Thread) -> u32 {
    return 2u * group_of(thread) + thread.lane / 32u;
}

fn bit_of(thread: Thread) -> u32 {
    return 1u << (thread.lane % 32u);
}

fn is_marked(thread: Thread) -> bool {
    return group_of(thread) < table.groups
        && (atomicLoad(&marks.words[word_of(thread)].mask) & bit_of(thread)) != 0u;
}

@compute @workgroup_size(GROUP)
fn mark(thread: Thread) {
    if group_of(thread) >= table.groups {
        return;
    }
    let triangle = triangle_at(group_of(thread), thread.lane);
    if triangle.number >= triangle.run.triangles || triangle.entry.first_vertex == HIDDEN {
        return;
    }
    let it = footprint_of(triangle);
    if RASTERISING && !PAINTING && it.extent == LARGE && triangle.run.raster_mode == TRANSLUCENT {
        if all(it.high - it.low < vec2f(LARGEST_TRANSLUCENT)) {
            search(it, triangle.run, false);
        } else {
            atomicStore(&marks.no_occlusion, 1u);
        }
    }
    if RASTERISING && it.extent == SMALL && triangle.run.raster_mode == SHADOW {
        rasterise_shadow(it, triangle.run);
    } else if it.extent == LARGE || (it.extent == SMALL && search(it, triangle.run, false)) {
        atomicOr(&marks.words[word_of(thread)].mask, bit_of(thread));
        if table.fill_limit != UNCOUNTED {
            count_fill(triangle, it, group_of(thread) * GROUP + thread.lane);
        }
    }
}

@compute @workgroup_size(GROUP)
fn occlude(thread: Thread) {
    if !is_marked(thread) {
        return;
    }
    let triangle = triangle_at(group_of(thread), thread.lane);
    let run = triangle.run;
    if run.view != CAMERA_VIEW || atomicLoad(&marks.no_occlusion) != 0u {
        return;
    }
    let it = footprint_of(triangle);
    if it.extent == SMALL && !search(it, run, true) {
        atomicAnd(&marks.words[word_of(thread)].mask, ~bit_of(thread));
    }
}

const COUNTERS = 256u;
var<workgroup> totals: array<u32, COUNTERS>;

// One workgroup for each run. Its threads share out the words of the draw call that starts there.
@compute @workgroup_size(COUNTERS)
fn count(thread: Thread) {
    let index = group_of(thread);
    let lane = thread.lane;
    let run = table.runs[min(index, table.len - 1u)];
    let words = 2u * run.groups_drawn;
    let share = (words + COUNTERS - 1u) / COUNTERS;
    let first = 2u * run.first_group + min(lane * share, words);
    let end = 2u * run.first_group + min((lane + 1u) * share, words);
    var total = 0u;
    for (var word = first; word < end; word++) {
        total += countOneBits(atomicLoad(&marks.words[word].mask));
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
    // The words of shadows that were rasterised here are nearly all empty.
    for (var word = first; word < end && total > 0u; word++) {
        marks.words[word].start = start;
        start += countOneBits(atomicLoad(&marks.words[word].mask));
    }
    if lane == COUNTERS - 1u {
        arguments[index] = Arguments(3u * (start - first_triangle), 1u, 3u * first_triangle, 0u, 0u);
    }
}

// One thread for each word.
@compute @workgroup_size(GROUP)
fn gather(thread: Thread) {
    let word = group_of(thread) * GROUP + thread.lane;
    if word >= 2u * table.groups {
        return;
    }
    let first = triangle_at(word / 2u, 32u * (word % 2u));
    var at = 3u * marks.words[word].start;
    for (var mask = atomicLoad(&marks.words[word].mask); mask != 0u; mask &= mask - 1u) {
        let corners = corners_of(Triangle(first.run, first.entry, first.number + firstTrailingBit(mask)));
        kept[at] = corners.x;
        kept[at + 1u] = corners.y;
        kept[at + 2u] = corners.z;
        at += 3u;
    }
}
