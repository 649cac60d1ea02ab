// In a painted frame, settles which triangle each sample shows, and leaves the rasteriser only the rest.
//
// `mark` has found the nearest painted depth. `claim` finds whose it is, `veil` where something
// translucent lies before it, and `sift` drops the triangles that the rasteriser no longer needs.

const CLAIM = 0u;
const LAY_VEIL = 1u;
const SIFT = 2u;
// In a depth's last bit. Two pipelines may round it differently.
const DEPTH_PLAY = 8u;

// Takes one of the three steps at a sample. Returns whether the triangle counts there.
fn visit_sample(step: u32, it: Footprint, coat: u32, id: u32, sample: u32, point: vec2f) -> bool {
    var needed_up_to = 0u;
    if step == SIFT {
        needed_up_to = atomicLoad(&raster[coat_index(sample)]);
        if coat == PAINTED && needed_up_to == 0u {
            return false;
        }
    }
    let nearest = atomicLoad(&raster[sample]);
    let inside = insides(it, point);
    if step == CLAIM {
        let is_nearest = bitcast<u32>(depth_at(it, inside)) + DEPTH_PLAY >= nearest;
        if is_nearest {
            atomicMax(&raster[owner_index(sample)], id);
        }
        return is_nearest;
    }
    let is_in_front = bitcast<u32>(depths(it, inside).y) >= nearest;
    if step == LAY_VEIL && is_in_front {
        // A veil that is drawn before the owner keeps it out, and shows what was there by then.
        atomicMax(&raster[coat_index(sample)], select(1u, id, id < atomicLoad(&raster[owner_index(sample)])));
    }
    return is_in_front || id <= needed_up_to;
}

fn visit(step: u32, it: Footprint, coat: u32, thread: Thread) -> bool {
    let view = scene.views[CAMERA_VIEW];
    let rows = rows_of(it, view);
    let id = id_of(group_of(thread), thread.lane);
    var counts = false;
    for (var row = rows.x; row <= rows.y && !(step == SIFT && counts); row++) {
        let span = span_of(it, view, row);
        for (var x = span.x; x <= span.z; x += 1.0) {
            let here = visit_sample(step, it, coat, id, u32(row) * u32(view.size.x) + u32(x), vec2f(x, span.y));
            counts = counts || here;
        }
    }
    return counts;
}

// Sets these bits in the tiles that a triangle may touch, and returns those that were set in any.
fn mark_tiles(it: Footprint, bits: u32) -> u32 {
    let size = scene.views[CAMERA_VIEW].size;
    let first = vec2u(clamp(it.low, vec2f(), size)) / TILE;
    let last = vec2u(clamp(it.high, vec2f(), size)) / TILE;
    var found = 0u;
    for (var y = first.y; y <= last.y; y++) {
        for (var x = first.x; x <= last.x; x++) {
            let word = atomicLoad(&raster[tile_index(vec2u(x, y))]);
            if (word & bits) != bits {
                atomicOr(&raster[tile_index(vec2u(x, y))], bits);
            }
            found |= word;
        }
    }
    return found;
}

@compute @workgroup_size(GROUP)
fn claim(thread: Thread) {
    // What was thinned out has left its depths behind.
    if group_of(thread) == 0u && atomicLoad(&marks.no_occlusion) != 0u {
        atomicStore(&raster[veto_index()], 1u);
    }
    if !is_marked(thread) {
        return;
    }
    let triangle = triangle_at(group_of(thread), thread.lane);
    if triangle.run.coat == PAINTED {
        let it = footprint_of(triangle);
        if it.extent == SMALL && visit(CLAIM, it, PAINTED, thread) {
            mark_tiles(it, triangle.run.draw_bit);
        }
    }
}

@compute @workgroup_size(GROUP)
fn veil(thread: Thread) {
    if !is_marked(thread) {
        return;
    }
    let triangle = triangle_at(group_of(thread), thread.lane);
    if triangle.run.coat == VEIL {
        let it = footprint_of(triangle);
        if any(it.high - it.low >= vec2f(LARGEST_TRANSLUCENT)) {
            atomicStore(&raster[veto_index()], 1u);
        } else if visit(LAY_VEIL, it, VEIL, thread) {
            mark_tiles(it, VEILED);
        }
    }
}

@compute @workgroup_size(GROUP)
fn sift(thread: Thread) {
    if !is_marked(thread) || atomicLoad(&raster[veto_index()]) != 0u {
        return;
    }
    let triangle = triangle_at(group_of(thread), thread.lane);
    if triangle.run.view == CAMERA_VIEW {
        let it = footprint_of(triangle);
        let coat = triangle.run.coat;
        if it.extent == SMALL && !((coat != PAINTED || (mark_tiles(it, 0u) & VEILED) != 0u) && visit(SIFT, it, coat, thread)) {
            atomicAnd(&marks.words[word_of(thread)].mask, ~bit_of(thread));
        }
    }
}
