//! A bone's three rows, as glam's matrix and back.

use glam::{Affine3A, Mat4, Vec4};
use troupe_protocol::BoneMatrix;

pub(crate) fn from_rows(rows: &BoneMatrix) -> Affine3A {
    let [x, y, z] = rows.map(Vec4::from);
    Affine3A::from_mat4(Mat4::from_cols(x, y, z, Vec4::W).transpose())
}

pub(crate) fn to_rows(matrix: Affine3A) -> BoneMatrix {
    [0, 1, 2].map(|row| Mat4::from(matrix).row(row).into())
}
