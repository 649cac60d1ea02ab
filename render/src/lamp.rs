//! Point and spot lights.

use glam::camera::lh::proj::directx;
use glam::{Mat4, Quat, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lamp {
    pub position: Vec3,
    /// Linear, and as bright as it is.
    pub colour: Vec3,
    /// The distance at which its light has faded out.
    pub range: f32,
    pub spot: Option<Spot>,
    pub casts_shadow: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    /// Of unit length.
    pub direction: Vec3,
    /// Across the whole cone.
    pub degrees: f32,
}

impl Lamp {
    /// A frame's lamps past this many are left out.
    pub const MOST: usize = 8;
    /// What is nearer, such as the bulb around it or the hand that holds it, casts no shadow.
    const NEAR: f32 = 1.0;

    /// From the world to the clip space of each of its shadow maps.
    pub(crate) fn shadow_views(&self) -> Vec<Mat4> {
        let view = |direction: Vec3, degrees: f32| {
            // A little more than the light covers leaves room for the filter.
            let fov = (degrees + 2.0).min(175.0).to_radians();
            directx::perspective(fov, 1.0, Self::NEAR, self.range.max(2.0 * Self::NEAR))
                * Mat4::from_quat(Quat::from_rotation_arc(direction, Vec3::Z))
                * Mat4::from_translation(-self.position)
        };
        let sides = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        match self.spot {
            _ if !self.casts_shadow => Vec::new(),
            Some(spot) => vec![view(spot.direction, spot.degrees)],
            None => sides.map(|side| view(side, 90.0)).collect(),
        }
    }
}
