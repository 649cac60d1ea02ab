// Blends two poses, then morphs and skins the vertices of each copy's level of detail.

const LINEAR = 0xffffffffu;
const DUAL_QUATERNION = 0xfffffffeu;
// The source of an offset whose weight is the level's error, which ends a record's header.
const BY_LEVEL = 0xfffffffcu;

struct RestVertex {
    position: vec3f,
    edge_scale: f32,
    normal: vec3f,
    skinning: u32,
    uvs: vec4f,
    weights: vec4f,
    joints: vec2u,
    first_offset: u32,
    end_offset: u32,
}

struct Offset {
    offset: vec3f,
    source: u32,
}

struct Joint {
    inverse_bind: mat3x4f,
    bone: u32,
    slot: u32,
}

struct Sdef {
    centre: vec4f,
    anchors: array<vec4f, 2>,
}

@group(0) @binding(0) var<uniform> batch_layout: BatchLayout;
@group(0) @binding(1) var<storage> records: array<vec4f>;
@group(0) @binding(2) var<storage> vertices: array<RestVertex>;
@group(0) @binding(3) var<storage> offsets: array<Offset>;
@group(0) @binding(4) var<storage> joints: array<Joint>;
@group(0) @binding(5) var<storage> sdefs: array<Sdef>;
@group(0) @binding(6) var<storage, read_write> palette: array<Skin>;
@group(0) @binding(7) var<storage, read_write> skinned: array<Skinned>;

fn rows_at(at: u32) -> mat3x4f {
    return mat3x4f(records[at], records[at + 1u], records[at + 2u]);
}

fn slerp(a: vec4f, b: vec4f, t: f32) -> vec4f {
    let near = select(b, -b, dot(a, b) < 0.0);
    let angle = acos(min(dot(a, near), 1.0));
    let weights = select(sin(vec2f(1.0 - t, t) * angle), vec2f(1.0 - t, t), angle < 0.05);
    return normalize(a * weights.x + near * weights.y);
}

// Mixing matrices would shrink a bone that turns fast, so its axes are put back on their arc.
fn blend_bones(a: mat3x4f, b: mat3x4f, t: f32) -> mat3x4f {
    var mixed = transpose(a + (b - a) * t);
    let a_axes = axes(a);
    let b_axes = axes(b);
    if min(determinant(a_axes), determinant(b_axes)) > 0.999 {
        let q = slerp(quaternion(a_axes), quaternion(b_axes), t);
        let a_columns = transpose(a);
        let b_columns = transpose(b);
        mixed[0] = rotate(q, vec3f(mix(length(a_columns[0]), length(b_columns[0]), t), 0.0, 0.0));
        mixed[1] = rotate(q, vec3f(0.0, mix(length(a_columns[1]), length(b_columns[1]), t), 0.0));
        mixed[2] = rotate(q, vec3f(0.0, 0.0, mix(length(a_columns[2]), length(b_columns[2]), t)));
    }
    return transpose(mixed);
}

@compute @workgroup_size(GROUP)
fn pose_joints(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= batch_layout.joints {
        return;
    }
    let joint = joints[id.x];
    let record = id.y * batch_layout.record;
    let blend = records[record + 3u].x;
    var bone = rows_at(record + batch_layout.from_bones + 3u * joint.slot);
    if blend > 0.0 {
        bone = blend_bones(bone, rows_at(record + batch_layout.to_bones + 3u * joint.slot), blend);
    }
    let matrix = composed(bone, joint.inverse_bind);
    palette[id.y * batch_layout.joints + id.x] = Skin(matrix, quaternion(axes(matrix)));
}

fn morph(rest: RestVertex, record: u32) -> RestVertex {
    var vertex = rest;
    for (var at = rest.first_offset; at < rest.end_offset; at++) {
        let source = offsets[at].source;
        let weights = select(batch_layout.weights + (source >> 4u), 3u, source == BY_LEVEL);
        let weight = records[record + weights][(source >> 2u) & 3u];
        if weight != 0.0 {
            let offset = weight * offsets[at].offset;
            let kind = source & 3u;
            vertex.position += select(vec3f(), offset, kind == 0u);
            vertex.normal += select(vec3f(), offset, kind == 3u);
            vertex.uvs += select(vec4f(), offset.xyxy, vec4u(kind) == vec4u(1u, 1u, 2u, 2u));
        }
    }
    return vertex;
}

fn skin(rest: RestVertex, first_joint: u32) -> RestVertex {
    var vertex = rest;
    let at = first_joint + ((rest.joints.xxyy >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xffffu));
    let w = rest.weights;
    if rest.skinning == LINEAR {
        let matrix = palette[at.x].matrix * w.x + palette[at.y].matrix * w.y
            + palette[at.z].matrix * w.z + palette[at.w].matrix * w.w;
        vertex.position = vec4f(rest.position, 1.0) * matrix;
        vertex.normal = vec4f(rest.normal, 0.0) * matrix;
    } else if rest.skinning == DUAL_QUATERNION {
        let first = palette[at.x].rotation;
        var real = vec4f();
        var dual = vec4f();
        for (var slot = 0u; slot < 4u; slot++) {
            let joint = palette[at[slot]];
            let q = joint.rotation * select(w[slot], -w[slot], dot(joint.rotation, first) < 0.0);
            let t = 0.5 * transpose(joint.matrix)[3];
            real += q;
            dual += vec4f(t * q.w + cross(t, q.xyz), -dot(t, q.xyz));
        }
        let scale = inverseSqrt(max(dot(real, real), 1e-30));
        real *= scale;
        dual *= scale;
        let shift = 2.0 * (dual.xyz * real.w - real.xyz * dual.w + cross(real.xyz, dual.xyz));
        vertex.position = rotate(real, rest.position) + shift;
        vertex.normal = rotate(real, rest.normal);
    } else {
        let sdef = sdefs[rest.skinning];
        let a = palette[at.x];
        let b = palette[at.y];
        let q = slerp(a.rotation, b.rotation, w.y);
        vertex.position = rotate(q, rest.position - sdef.centre.xyz)
            + w.x * (sdef.anchors[0] * a.matrix) + w.y * (sdef.anchors[1] * b.matrix);
        vertex.normal = rotate(q, rest.normal);
    }
    return vertex;
}

// Vertices run along x and on into z, since one axis may be too short for them.
@compute @workgroup_size(GROUP)
fn skin_vertices(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) size: vec3u) {
    let index = id.z * size.x * GROUP + id.x;
    let record = id.y * batch_layout.record;
    if index >= batch_layout.vertices - u32(records[record + 3u].y) {
        return;
    }
    let vertex = skin(morph(vertices[index], record), id.y * batch_layout.joints);
    let placement = rows_at(record);
    let normal = unit(vec4f(vertex.normal, 0.0) * placement);
    skinned[id.y * batch_layout.vertices + index] = Skinned(
        vec4f(vertex.position, 1.0) * placement,
        pack2x16float(vertex.uvs.zw),
        vec2u(pack2x16float(normal.xy), pack2x16float(vec2f(normal.z, vertex.edge_scale))),
        vertex.uvs.xy,
    );
}
