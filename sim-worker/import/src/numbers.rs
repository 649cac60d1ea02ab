//! Repairs of floats. Each returns whether it changed anything worth a warning.

use bytemuck::Pod;
use glam::Vec4;
use troupe_protocol::Pose;

pub(crate) const INVALID: &str = "NaN and other impossible numbers were set to zero";

/// Zeroes the floats of `value` that no pose could hold.
pub(crate) fn zero_wild<T: Pod>(value: &mut T) -> bool {
    zero_beyond(value, Pose::MAX_VALUE)
}

/// For masses, springs and limits, which real rigs set to anything.
pub(crate) fn zero_non_finite<T: Pod>(value: &mut T) -> bool {
    zero_beyond(value, f32::MAX)
}

fn zero_beyond<T: Pod>(value: &mut T, most: f32) -> bool {
    let mut changed = false;
    for x in bytemuck::cast_slice_mut::<T, f32>(std::slice::from_mut(value)) {
        if x.is_nan() || x.abs() > most {
            *x = 0.0;
            changed = true;
        }
    }
    changed
}

/// Makes a quaternion of unit length. One that is already close keeps its bits.
pub(crate) fn repair_rotation(rotation: &mut [f32; 4]) -> bool {
    let quaternion = Vec4::from(*rotation);
    // glam would sum these in another order on ARM, and so give other bits there.
    let [x, y, z, w] = (quaternion * quaternion).to_array();
    let square = (x + z) + (y + w);
    if (square - 1.0).abs() < 1e-5 {
        return false;
    }
    let scale = Some(square.sqrt().recip()).filter(|it| it.is_finite() && *it > 0.0);
    *rotation = scale.map_or(Vec4::W, |it| quaternion * it).into();
    !quaternion.is_finite()
}
