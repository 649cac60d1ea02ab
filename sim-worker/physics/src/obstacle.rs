//! The bodies of other models, which push hair and cloth and are not pushed back.

use troupe_lanes::{Quat, Vec3};
use troupe_protocol::BoneMatrix;
use troupe_protocol::pack::{Body, Collider, Rig};

use crate::bodies::is_solid;
use crate::layout::is_dynamic;
use crate::transform::Transform;

/// A shape that follows a bone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Obstacle {
    /// With none, it stays where it is in its model.
    pub bone: u32,
    /// From the shape's own frame to its bone's.
    pub offset: BoneMatrix,
    /// As a body's.
    shape: u32,
    size: [f32; 3],
    friction: f32,
}

impl Obstacle {
    /// The limbs of a character, or the walls and floors of a stage.
    pub fn all_of(rig: &Rig) -> Vec<Self> {
        let bodies = rig
            .bodies
            .iter()
            .filter(|it| !is_dynamic(it) && is_solid(it) && it.mask as u16 != 0);
        let colliders = rig
            .colliders
            .iter()
            .filter(|it| it.shape == Collider::CAPSULE && it.radius > 0.0);
        let bodies = bodies.map(|body| Self::of_body(rig, body));
        bodies.chain(colliders.map(Self::of_collider)).collect()
    }

    fn of_body(rig: &Rig, body: &Body) -> Self {
        let bone = rig
            .bones
            .get(body.bone as usize)
            .map_or([0.0; 3], |it| it.position);
        let position = Vec3::from(body.position) - bone.into();
        Self {
            bone: body.bone,
            offset: Transform::placed(position.to_array(), body.rotation).to_rows(),
            shape: body.shape,
            size: body.size,
            friction: body.friction,
        }
    }

    fn of_collider(collider: &Collider) -> Self {
        let [start, end] = collider.points.map(Vec3::from);
        let place = Transform {
            position: (start + end) * 0.5,
            rotation: Quat::between(Vec3::new(0.0, 1.0, 0.0), end - start),
        };
        Self {
            bone: collider.bone,
            offset: place.to_rows(),
            shape: Body::CAPSULE,
            size: [collider.radius, (end - start).length(), 0.0],
            friction: 0.0,
        }
    }

    pub fn scaled(self, factor: f32) -> Self {
        Self {
            size: self.size.map(|it| it * factor),
            ..self
        }
    }

    /// A kinematic body at the origin of this bone.
    pub(crate) fn as_body(&self, bone: u32) -> Body {
        Body {
            bone,
            mask: u16::MAX.into(),
            shape: self.shape,
            size: self.size,
            friction: self.friction,
            mode: Body::KINEMATIC,
            ..bytemuck::Zeroable::zeroed()
        }
    }
}
