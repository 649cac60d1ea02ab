//! Moves values between the records of single bodies and eight lanes, four floats at a time.

use troupe_lanes::{LANES, Vec3, Wide};

/// A vector and one more value, as the lanes are gathered and scattered.
pub(crate) type Quad = [f32; 4];

pub(crate) fn quad(vector: Vec3<f32>, last: f32) -> Quad {
    [vector.x, vector.y, vector.z, last]
}

pub(crate) fn vector(&[x, y, z, _]: &Quad) -> Vec3<f32> {
    Vec3::new(x, y, z)
}

/// One quad of each of eight items, as a wide vector and a wide value.
#[inline(always)]
pub(crate) fn gather<F: Wide, T>(items: [&T; LANES], quad: impl Fn(&T) -> &Quad) -> (Vec3<F>, F) {
    let [a, b, c, d, e, f, g, h] = items;
    let [x, y, z, last] = F::from_rows([
        quad(a),
        quad(b),
        quad(c),
        quad(d),
        quad(e),
        quad(f),
        quad(g),
        quad(h),
    ]);
    (Vec3::new(x, y, z), last)
}

#[inline(always)]
pub(crate) fn quads<F: Wide>(vector: Vec3<F>, last: F) -> [Quad; LANES] {
    F::to_rows([vector.x, vector.y, vector.z, last])
}

#[inline(always)]
pub(crate) fn pick<'a, T>(items: &'a [T], indices: &[u32; LANES]) -> [&'a T; LANES] {
    let [a, b, c, d, e, f, g, h] = *indices;
    let at = |index: u32| &items[index as usize];
    [at(a), at(b), at(c), at(d), at(e), at(f), at(g), at(h)]
}
