//! The body's colliders, and the chains of bodies that swing from it.

use glam::{EulerRot, Quat, Vec3, vec3};

use super::Figure;
use super::skeleton::{ANKLE, ELBOW, HEAD_CENTRE, HIP, KNEE, WRIST, blend};
use crate::pmx::{Body, Bone, Joint, Mode, Model, Shape, Skin};

/// Collision groups.
#[derive(Clone, Copy)]
pub(super) enum Group {
    Trunk,
    Arms,
    Legs,
    Hair,
    /// Short, stiff locks, which an arm would tear from their joints.
    Wisps,
    Skirt,
}

impl Group {
    pub(super) fn enrol(self, body: Body) -> Body {
        let meets: &[Self] = match self {
            Self::Trunk => &[Self::Hair, Self::Wisps],
            Self::Arms => &[Self::Hair],
            Self::Legs => &[Self::Hair, Self::Skirt],
            Self::Hair => &[Self::Trunk, Self::Arms, Self::Legs],
            Self::Wisps => &[Self::Trunk],
            Self::Skirt => &[Self::Legs],
        };
        let mask = meets.iter().map(|&group| 1 << group as u16).sum();
        Body {
            group: self as u8,
            mask,
            friction: 0.0,
            ..body
        }
    }
}

/// A rotation as the angles that bodies and joints store.
pub(super) fn angles(rotation: Quat) -> [f32; 3] {
    let (y, x, z) = rotation.to_euler(EulerRot::YXZ);
    [x, y, z]
}

fn capsule(model: &Model, bone: i32, mode: Mode, [from, to]: [Vec3; 2], radius: f32) -> Body {
    let upwards = (from - to).normalize();
    let size = [radius, from.distance(to), 0.0];
    Body {
        name: model.bones[bone as usize].name.clone(),
        rotation: angles(Quat::from_rotation_arc(
            Vec3::Y,
            upwards * upwards.y.signum(),
        )),
        ..Body::new(bone, mode, Shape::Capsule, size, from.midpoint(to).into())
    }
}

pub(super) fn add_colliders(figure: &mut Figure) {
    let (model, bones) = (&mut figure.kit.model, &figure.bones);
    let mut add = |group: Group, bone, ends, radius| {
        model.add_body(group.enrol(capsule(model, bone, Mode::Kinematic, ends, radius)));
    };
    add(
        Group::Trunk,
        bones.head,
        [HEAD_CENTRE + 0.3 * Vec3::Y, HEAD_CENTRE],
        2.7,
    );
    add(
        Group::Trunk,
        bones.chest,
        [12.3 * Vec3::Y, 10.4 * Vec3::Y],
        1.4,
    );
    // As wide as the skirt, so that long hair lies on it.
    add(
        Group::Trunk,
        bones.hips,
        [7.8 * Vec3::Y, 7.2 * Vec3::Y],
        2.5,
    );
    for limbs in &bones.limbs {
        let (arm, leg) = (limbs.side.arm(), limbs.side.leg());
        add(Group::Arms, limbs.arm, [arm.at(0.3), arm.at(ELBOW)], 0.6);
        add(
            Group::Arms,
            limbs.elbow,
            [arm.at(ELBOW), arm.at(WRIST)],
            0.45,
        );
        add(
            Group::Legs,
            limbs.thigh,
            [leg.at(HIP - 0.4), leg.at(KNEE)],
            0.95,
        );
        add(Group::Legs, limbs.knee, [leg.at(KNEE), leg.at(ANKLE)], 0.7);
    }
}

/// The body that follows a bone.
pub(super) fn body_of(model: &Model, bone: i32) -> i32 {
    let index = model.bodies.iter().position(|body| body.bone == bone);
    index.expect("whatever swings hangs from a bone with a body") as i32
}

/// How a chain is made and how freely it swings.
#[derive(Clone, Copy)]
pub(super) struct Swing {
    pub(super) group: Group,
    /// Where along its curve, from 0 to 1, the chain begins.
    pub(super) from: f32,
    pub(super) links: usize,
    pub(super) radius: f32,
    /// The most that a joint bends, in degrees.
    pub(super) limit: f32,
    pub(super) spring: f32,
}

/// Bones that physics moves, laid along a curve.
pub(super) struct Chain {
    parent: i32,
    joints: Vec<(f32, i32)>,
    link_length: f32,
}

impl Chain {
    pub(super) fn new(
        model: &mut Model,
        name: &str,
        parent: i32,
        swing: Swing,
        curve: impl Fn(f32) -> Vec3,
    ) -> Self {
        let link_length = (1.0 - swing.from) / swing.links as f32;
        let (mut bone, mut body) = (parent, body_of(model, parent));
        let mut joints = Vec::new();
        for link in 0..swing.links {
            let place = swing.from + link as f32 * link_length;
            let ends = [curve(place), curve(place + link_length)];
            let name = format!("{name}{}", link + 1);
            // Each link is lighter and softer than the one that carries it.
            let share = 0.6_f32.powi(link as i32);
            bone = model.add_bone(Bone::new(&name, ends[0].into(), bone));
            let above = body;
            body = model.add_body(swing.group.enrol(Body {
                mass: share,
                linear_damping: 0.98,
                angular_damping: 0.9999,
                ..capsule(model, bone, Mode::Dynamic, ends, swing.radius)
            }));
            let limits = vec3(1.0, 0.2, 1.0) * swing.limit.to_radians();
            model.joints.push(Joint {
                name,
                angular_spring: [swing.spring * share; 3],
                ..Joint::new([above, body], ends[0].into(), limits.into())
            });
            joints.push((place, bone));
        }
        Self {
            parent,
            joints,
            link_length,
        }
    }

    /// The weights at a place along the curve.
    pub(super) fn skin(&self, place: f32) -> Skin {
        blend(self.parent, &self.joints, 0.5 * self.link_length, place)
    }
}
