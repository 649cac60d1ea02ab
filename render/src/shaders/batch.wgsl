// How a batch lays out its copies.

// The first four say where things lie in a copy's record, counted in vec4s.
struct BatchLayout {
    weights: u32,
    from_bones: u32,
    to_bones: u32,
    record: u32,
    // Each copy has room for the vertices of the finest level in the batch.
    vertices: u32,
    joints: u32,
    opacity: f32,
    ground: f32,
    // 1 for a stage, and 0 for a character or a prop.
    scenery: f32,
}

// A vertex in the world. The packed fields are pairs of half floats.
struct Skinned {
    position: vec3f,
    second_uv: u32,
    normal_and_edge_scale: vec2u,
    uv: vec2f,
}

// A copy's part in a run.
struct RunEntry {
    first_vertex: u32,
    edge_size: f32,
}

// Added to a first vertex when the copy is a mirror image, whose triangles wind the other way.
const MIRRORED = 0x80000000u;
// In place of a first vertex, for a member of a crowd that does not show the material.
const HIDDEN = 0xffffffffu;

const GROUP = 64u;
