//! The camera's matrix as one sample of a picture has it, and as a mirror does.

use glam::{Mat4, Vec2, Vec3, Vec4};

use super::frame::Frame;
use crate::camera::Camera;

/// It is moved by a part of a pixel, and looks from its own place on the lens.
pub(crate) fn of_sample(frame: &Frame, [width, height]: [u32; 2]) -> Mat4 {
    let (
        Frame {
            camera,
            sample,
            look,
            ..
        },
        size,
    ) = (frame, Vec2::new(width as f32, height as f32));
    let (aspect, matrix) = (size.x / size.y, camera.matrix(size.x / size.y));
    if sample.count == 1 && frame.shift == Vec2::ZERO {
        return matrix;
    }
    let blur = look.far_blur(camera, aspect) * (1.0 - sample.filtered_blur(camera));
    let lens = 2.0 * blur * sample.on_lens() / Vec2::new(aspect, 1.0);
    let shift = 2.0 * (sample.jitter() + frame.shift) / size + lens;
    // What is infinitely far moves by all of the lens's shift, and what is in focus by none of it.
    let mut moved = Mat4::from_translation(shift.extend(0.0)) * matrix;
    moved.w_axis -= (lens * look.focus).extend(0.0).extend(0.0);
    moved
}

/// What `matrix` sees in a floor of this height. The picture is upside down, so that triangles keep
/// their winding. Its near plane is the floor, which cuts off all that lies under that.
pub(crate) fn in_mirror(matrix: Mat4, camera: &Camera, aspect: f32, floor: f32) -> Mat4 {
    let flip = Mat4::from_scale(Vec3::new(1.0, -1.0, 1.0));
    let mut rows =
        (flip * matrix * Mat4::from_translation(2.0 * floor * Vec3::Y) * flip).transpose();
    // Depth falls with the height above the floor, too slowly to reach 0 along any ray.
    let steepest = match camera.orthographic {
        true => 1e4,
        false => 1.2 * camera.half_size(aspect, 1.0).extend(1.0).length(),
    };
    rows.z_axis = rows.w_axis - Vec4::new(0.0, 1.0, 0.0, -floor) / steepest;
    rows.transpose()
}
