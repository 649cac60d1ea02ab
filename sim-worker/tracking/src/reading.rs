//! What one packet says.

use glam::{EulerRot, Quat, Vec3};
use troupe_animation::HumanPose;

use crate::shapes::Shapes;

pub(crate) enum Reading {
    Face(Box<Face>),
    Body(Box<HumanPose>),
    /// The tracker sees nobody.
    Lost,
    /// It is of the format, and says nothing of the pose.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Face {
    pub shapes: Shapes,
    /// In radians: down, to the left, and towards the right shoulder.
    pub head: Vec3,
}

impl Face {
    /// `None` if some number is out of all reason.
    pub fn into_reading(self) -> Option<Reading> {
        let mut numbers = self.shapes.0.into_iter().chain(self.head.to_array());
        numbers
            .all(|it| it.abs() < 1e3)
            .then(|| Reading::Face(self.into()))
    }
}

pub(crate) fn turn_of(angles: Vec3) -> Quat {
    Quat::from_euler(EulerRot::YXZ, angles.y, angles.x, angles.z)
}

/// 350 degrees are −10.
pub(crate) fn radians(degrees: Vec3) -> Vec3 {
    degrees.map(|it| ((it + 180.0).rem_euclid(360.0) - 180.0).to_radians())
}
