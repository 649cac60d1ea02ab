//! Boxes along the axes, each as its lowest and its highest corner.

use glam::{BVec3, Mat4, Vec3};

pub type Bounds = [Vec3; 2];

pub fn union(a: Bounds, b: Bounds) -> Bounds {
    [a[0].min(b[0]), a[1].max(b[1])]
}

pub fn corners([low, high]: Bounds) -> [Vec3; 8] {
    let is_high = |corner: usize| BVec3::new(corner & 1 > 0, corner & 2 > 0, corner & 4 > 0);
    std::array::from_fn(|corner| Vec3::select(is_high(corner), high, low))
}

/// The box around one that has been moved, turned and scaled.
pub fn transformed(bounds: Bounds, transform: Mat4) -> Bounds {
    let points = corners(bounds).map(|corner| [transform.transform_point3(corner); 2]);
    points.into_iter().fold(points[0], union)
}
