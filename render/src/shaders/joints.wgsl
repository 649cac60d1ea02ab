// Skin matrices. A mat3x4f holds the rows of an affine matrix, so a point goes on its left.

struct Skin {
    matrix: mat3x4f,
    rotation: vec4f,
}

fn unit(v: vec3f) -> vec3f {
    return v * inverseSqrt(max(dot(v, v), 1e-30));
}

// The directions of a matrix's columns.
fn axes(rows: mat3x4f) -> mat3x3f {
    let m = transpose(rows);
    return mat3x3f(unit(m[0]), unit(m[1]), unit(m[2]));
}

// Each row below is the quaternion times one of its own parts; the longest is the most exact.
fn quaternion(m: mat3x3f) -> vec4f {
    let sums = vec3f(m[1].z + m[2].y, m[2].x + m[0].z, m[0].y + m[1].x);
    let turns = vec3f(m[1].z - m[2].y, m[2].x - m[0].z, m[0].y - m[1].x);
    let x = vec4f(1.0 + m[0].x - m[1].y - m[2].z, sums.z, sums.y, turns.x);
    let y = vec4f(sums.z, 1.0 - m[0].x + m[1].y - m[2].z, sums.x, turns.y);
    let z = vec4f(sums.y, sums.x, 1.0 - m[0].x - m[1].y + m[2].z, turns.z);
    let w = vec4f(turns, 1.0 + m[0].x + m[1].y + m[2].z);
    let first = select(y, x, x.x > y.y);
    let second = select(w, z, z.z > w.w);
    return normalize(select(second, first, max(x.x, y.y) > max(z.z, w.w)));
}

fn rotate(q: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

// `inner`, then `outer`.
fn composed(outer: mat3x4f, inner: mat3x4f) -> mat3x4f {
    return mat4x4f(inner[0], inner[1], inner[2], vec4f(0.0, 0.0, 0.0, 1.0)) * outer;
}
