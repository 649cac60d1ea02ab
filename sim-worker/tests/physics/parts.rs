//! Rigs of one or two moving bodies, each of which shows one of Bullet's habits.

use troupe_demo::pmx::{Body, Joint, Mode, Model, Shape};
use troupe_demo::vmd::{BoneKey, Motion, Physics};

use crate::rigs::{CENTRE, Case, FREE, add, hanging, keys, sway};

fn still() -> Motion {
    Motion {
        bones: vec![BoneKey::new(CENTRE, 0, [0.0; 3], [0.0, 0.0, 0.0, 1.0])],
        ..Motion::default()
    }
}

/// One link, whose body lies askew and to one side of its joint.
fn pendulum(tune: impl Fn(&mut Body, &mut Joint)) -> Model {
    hanging(1, |_, body, joint| {
        (body.position, body.rotation) = ([0.8, 10.2, 0.3], [0.3, 0.2, 0.7]);
        (body.linear_damping, body.angular_damping) = (0.5, 0.5);
        (joint.angular_min, joint.angular_max) = FREE;
        joint.rotation = [0.2, 0.4, -0.1];
        tune(body, joint);
    })
}

/// A loose body above a kinematic one.
fn dropped(
    ground: (Shape, [f32; 3]),
    shape: (Shape, [f32; 3]),
    tune: impl Fn(&mut Body, &mut Body),
) -> Model {
    let mut model = Model::triangle();
    let mut ground = Body::new(0, Mode::Kinematic, ground.0, ground.1, [0.0, 5.0, 0.0]);
    let mut body = Body::new(0, Mode::Dynamic, shape.0, shape.1, [0.1, 6.7, 0.05]);
    tune(&mut ground, &mut body);
    model.add_body(ground);
    add(&mut model, 0, body.position, body);
    model
}

/// Two links, of which those named have their physics keyed off from frame 15 to 40.
pub fn switched(bones: &[&str]) -> (Model, Motion) {
    let mut motion = sway(60);
    for bone in bones {
        for (frame, physics) in [
            (0, Physics::On),
            (15, Physics::Off),
            (40, Physics::On),
            (60, Physics::On),
        ] {
            motion.bones.push(BoneKey {
                frame,
                physics,
                ..BoneKey::new(bone, 0, [0.0; 3], [0.0, 0.0, 0.0, 1.0])
            });
        }
    }
    (hanging(2, |_, _, _| {}), motion)
}

pub fn all() -> Vec<Case> {
    let (slab, ball) = ((Shape::Box, [20.0, 1.0, 20.0]), (Shape::Sphere, [0.5; 3]));
    let (brick, rod) = (
        (Shape::Box, [0.7, 0.4, 0.5]),
        (Shape::Capsule, [0.3, 1.2, 0.0]),
    );
    let loose = |damping: f32| {
        dropped(slab, ball, |_, body| {
            (body.mask, body.linear_damping) = (0, damping)
        })
    };
    let limit = |joint: &mut Joint, swing: f32| {
        (joint.angular_min, joint.angular_max) = ([-swing, -0.1, -swing], [swing, 0.1, 0.5 * swing])
    };
    let blocked = |shape: Shape, size: [f32; 3], own: (Shape, [f32; 3])| {
        let mut model = pendulum(|body, joint| {
            (
                body.shape,
                body.size,
                body.linear_damping,
                body.angular_damping,
            ) = (own.0, own.1, 0.99, 0.99);
            limit(joint, 1.5);
        });
        model.add_body(Body {
            rotation: [1.4, 0.1, 0.0],
            ..Body::new(0, Mode::Kinematic, shape, size, [-0.3, 9.3, 0.2])
        });
        model
    };
    let shove = Motion {
        bones: keys(CENTRE, 60, |phase| {
            ([0.2 * phase * phase, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0])
        }),
        ..Motion::default()
    };
    let (switched, mut stays_off) = switched(&["b1", "b2"]);
    stays_off
        .bones
        .retain(|key| key.name == CENTRE || key.frame <= 15);
    let cases = [
        ("free fall", loose(0.0), still()),
        ("damped fall", loose(0.99), still()),
        ("full damping", loose(1.0), still()),
        ("ball joint", pendulum(|_, _| {}), still()),
        (
            "box on a ball joint",
            pendulum(|body, _| (body.shape, body.size) = brick),
            still(),
        ),
        (
            "sphere on a ball joint",
            pendulum(|body, _| (body.shape, body.size) = ball),
            still(),
        ),
        (
            "angular damping",
            pendulum(|body, _| body.angular_damping = 1.0),
            sway(60),
        ),
        (
            "angular limits",
            pendulum(|_, joint| limit(joint, 0.5)),
            sway(60),
        ),
        (
            "weld",
            pendulum(|_, joint| (joint.angular_min, joint.angular_max) = ([0.0; 3], [0.0; 3])),
            sway(60),
        ),
        (
            "linear limits",
            pendulum(|_, joint| (joint.linear_min, joint.linear_max) = ([-0.3; 3], [0.4; 3])),
            still(),
        ),
        (
            "angular spring",
            pendulum(|_, joint| joint.angular_spring = [150.0; 3]),
            sway(60),
        ),
        (
            "weak spring",
            pendulum(|body, joint| (body.mass, joint.angular_spring) = (0.002, [0.5; 3])),
            sway(60),
        ),
        (
            "spring within limits",
            pendulum(|_, joint| {
                limit(joint, 0.8);
                joint.angular_spring = [300.0; 3]
            }),
            sway(60),
        ),
        (
            "linear spring",
            pendulum(|_, joint| {
                (joint.linear_min, joint.linear_max) = FREE;
                joint.linear_spring = [200.0; 3]
            }),
            still(),
        ),
        (
            "kinematic body second",
            pendulum(|_, joint| {
                limit(joint, 0.5);
                joint.bodies.reverse()
            }),
            sway(60),
        ),
        ("two links", hanging(2, |_, _, _| {}), sway(60)),
        (
            "rotation only",
            pendulum(|body, joint| {
                body.mode = Mode::Aligned;
                joint.linear_min = [-0.5; 3]
            }),
            sway(60),
        ),
        (
            "rotation only, in a chain",
            hanging(2, |_, body, _| body.mode = Mode::Aligned),
            sway(60),
        ),
        ("keyed off", switched, stays_off),
        ("sphere lands", dropped(slab, ball, |_, _| {}), still()),
        (
            "sphere bounces",
            dropped(slab, ball, |ground, body| {
                (ground.restitution, body.restitution) = (0.9, 0.8)
            }),
            still(),
        ),
        (
            "sphere rolls",
            dropped(slab, ball, |ground, _| ground.rotation[2] = 0.05),
            still(),
        ),
        (
            "sphere off a sphere",
            dropped((Shape::Sphere, [1.0; 3]), ball, |_, body| {
                body.linear_damping = 1.0
            }),
            still(),
        ),
        (
            "deep overlap",
            dropped(slab, ball, |_, body| body.position[1] = 6.05),
            still(),
        ),
        (
            "capsule lands",
            dropped(slab, rod, |_, body| {
                (body.rotation[2], body.friction) = (1.3, 0.0)
            }),
            still(),
        ),
        (
            "box lands",
            dropped(slab, brick, |_, body| body.rotation = [0.1, 0.3, 0.2]),
            still(),
        ),
        (
            "box is dragged",
            dropped(slab, brick, |_, body| body.position[1] = 6.4),
            shove,
        ),
        (
            "masks that do not meet",
            dropped(slab, ball, |ground, body| {
                (ground.mask, body.group) = (1, 3)
            }),
            still(),
        ),
        (
            "capsule on a capsule",
            blocked(Shape::Capsule, [0.8, 3.0, 0.0], rod),
            still(),
        ),
        (
            "box on a capsule",
            blocked(Shape::Capsule, [0.8, 3.0, 0.0], brick),
            still(),
        ),
        (
            "capsule on a box",
            blocked(Shape::Box, [0.7, 2.0, 0.7], rod),
            still(),
        ),
        (
            "box on a box",
            blocked(Shape::Box, [0.7, 2.0, 0.7], brick),
            still(),
        ),
    ];
    cases
        .map(|(name, model, motion)| Case {
            name,
            model,
            motion,
        })
        .into()
}
