// Finds the triangles of a batch. The file that uses it binds `indices`, `skinned`, `table` and `run_entries`.

// `Coat` in runs.rs.
const PAINTED = 1u;
const VEIL = 2u;

struct Run {
    first_group: u32,
    first_index: u32,
    triangles: u32,
    first_entry: u32,
    view: u32,
    facing: f32,
    raster_mode: u32,
    coat: u32,
    draw_bit: u32,
    outline_units: u32,
    groups_drawn: u32,
}

struct Table {
    len: u32,
    groups: u32,
    fill_limit: u32,
    // So many skinned vertices count towards each tally.
    tally_vertices: u32,
    ground: f32,
    // The groups of the batches that are drawn earlier, in a frame that is painted.
    groups_before: u32,
    runs: array<Run>,
}

struct Triangle {
    run: Run,
    entry: RunEntry,
    // The triangle's number within its material; past the end in the padding of a last group.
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
    let entry = run_entries[run.first_entry + within / per_copy];
    return Triangle(run, entry, (within % per_copy) * GROUP + lane);
}

fn corners_of(triangle: Triangle) -> vec3u {
    let at = triangle.run.first_index + 3u * triangle.number;
    let corners = vec3u(indices[at], indices[at + 1u], indices[at + 2u]);
    let first = triangle.entry.first_vertex;
    return (first & ~MIRRORED) + select(corners, corners.xzy, first >= MIRRORED);
}

fn project(vertex: u32, triangle: Triangle) -> vec4f {
    let view = triangle.run.view;
    let position = skinned[vertex].position;
    if view == GROUND_VIEW {
        return on_ground(position, table.ground);
    }
    let clip = scene.views[view].matrix * vec4f(position, 1.0);
    let edge_size = triangle.entry.edge_size;
    if edge_size == 0.0 {
        return clip;
    }
    let halves = skinned[vertex].normal_and_edge_scale;
    let normal_and_scale = vec4f(unpack2x16float(halves.x), unpack2x16float(halves.y));
    return outline(clip, normal_and_scale, edge_size, triangle.run.outline_units);
}

// It counts from 1, in the order in which the frame's triangles are drawn.
fn id_of(group: u32, lane: u32) -> u32 {
    return (table.groups_before + group) * GROUP + lane + 1u;
}
