//! Generated rigs of the size and awkwardness that models bring, and motions to shake them.

use std::f32::consts::{PI, TAU};

use troupe_demo::pmx::{Body, Bone, Joint, Mode, Model, Shape};
use troupe_demo::vmd::{BoneKey, Motion};
use troupe_lanes::sin_cos;
use troupe_protocol::import::{Content, Wanted};
use troupe_protocol::pack::{Clip, Rig};

pub const CENTRE: &str = "センター";
/// Minimum and maximum of axes that are free.
pub const FREE: ([f32; 3], [f32; 3]) = ([1.0; 3], [-1.0; 3]);

#[derive(Clone)]
pub struct Case {
    pub name: &'static str,
    pub model: Model,
    pub motion: Motion,
}

impl Case {
    pub fn import(&self) -> (Rig, Clip) {
        import(&self.model, &self.motion)
    }
}

pub fn import(model: &Model, motion: &Motion) -> (Rig, Clip) {
    let files = [
        ("rig.pmx".into(), model.to_bytes()),
        ("dance.vmd".into(), motion.to_bytes()),
    ];
    let open = |name| {
        troupe_import::open_in_memory(&files, name, Wanted::Anything)
            .unwrap()
            .content
    };
    match (open("rig.pmx"), open("dance.vmd")) {
        (Content::Model(model), Content::Motion(clip)) => (model.rig, *clip),
        _ => panic!("these are not a model and a motion"),
    }
}

/// A body on a new bone, which is at `top`.
pub fn add(model: &mut Model, parent: i32, top: [f32; 3], body: Body) -> i32 {
    let bone = model.add_bone(Bone::new(&format!("b{}", model.bones.len()), top, parent));
    model.add_body(Body { bone, ..body })
}

/// A kinematic ball on the centre bone that collides with nothing.
pub fn anchor(model: &mut Model, position: [f32; 3]) -> i32 {
    model.add_body(Body {
        mask: 0,
        ..Body::new(0, Mode::Kinematic, Shape::Sphere, [0.3; 3], position)
    })
}

/// Capsules of length 1 that hang straight down from `top`, colliding with group 0 alone.
pub fn strand(
    model: &mut Model,
    mut above: i32,
    top: [f32; 3],
    links: usize,
    tune: impl Fn(usize, &mut Body, &mut Joint),
) {
    for link in 0..links {
        let [x, y, z] = [top[0], top[1] - link as f32, top[2]];
        let capsule = Body::new(
            0,
            Mode::Dynamic,
            Shape::Capsule,
            [0.2, 0.7, 0.0],
            [x, y - 0.5, z],
        );
        let mut body = Body {
            group: 1,
            mask: 1,
            linear_damping: 0.9,
            angular_damping: 0.99,
            friction: 0.0,
            ..capsule
        };
        let mut joint = Joint::new(
            [above, model.bodies.len() as i32],
            [x, y, z],
            [0.6, 0.1, 0.6],
        );
        tune(link, &mut body, &mut joint);
        above = add(model, model.bodies[above as usize].bone, [x, y, z], body);
        model.joints.push(joint);
    }
}

pub fn hanging(links: usize, tune: impl Fn(usize, &mut Body, &mut Joint)) -> Model {
    let mut model = Model::triangle();
    let top = [0.0, links as f32 + 10.0, 0.0];
    let above = anchor(&mut model, top);
    strand(&mut model, above, top, links, tune);
    model
}

pub fn turn(axis: usize, angle: f32) -> [f32; 4] {
    let (sin, cos) = sin_cos(0.5 * angle);
    let mut rotation = [0.0, 0.0, 0.0, cos];
    rotation[axis] = sin;
    rotation
}

/// A key on every frame, from a function of the phase of a two-second cycle.
pub fn keys(bone: &str, frames: u32, pose: impl Fn(f32) -> ([f32; 3], [f32; 4])) -> Vec<BoneKey> {
    let key = |frame| {
        let (translation, rotation) = pose((frame % 60) as f32 * (TAU / 60.0));
        BoneKey::new(bone, frame, translation, rotation)
    };
    (0..=frames).map(key).collect()
}

/// Steps from side to side, bobs and twists in a two-second cycle, and swings any legs.
pub fn sway(frames: u32) -> Motion {
    let ease = |phase: f32| 1.0 - sin_cos(phase).1;
    let mut bones = keys(CENTRE, frames, |phase| {
        (
            [
                2.0 * ease(phase),
                -0.3 * ease(2.0 * phase),
                0.6 * ease(2.0 * phase),
            ],
            turn(1, 0.5 * ease(phase)),
        )
    });
    for (leg, sign) in [("left", 1.0), ("right", -1.0)] {
        bones.extend(keys(leg, frames, |phase| {
            (
                [0.0; 3],
                turn(0, 0.7 * sign * sin_cos(phase).0 * 0.5 * ease(phase)),
            )
        }));
    }
    Motion {
        bones,
        ..Motion::default()
    }
}

/// Hips, and two legs that [`sway`] swings. Returns the hips.
fn legs(model: &mut Model, x: f32) -> i32 {
    for (name, side) in [("left", 0.9), ("right", -0.9)] {
        let known = model.bones.iter().position(|bone| bone.name == name);
        let bone = known.map_or_else(
            || model.add_bone(Bone::new(name, [side, 11.0, 0.0], 0)),
            |bone| bone as i32,
        );
        for (radius, y) in [(0.85, 8.6), (0.65, 3.6)] {
            model.add_body(Body::new(
                bone,
                Mode::Kinematic,
                Shape::Capsule,
                [radius, 3.6, 0.0],
                [x + side, y, 0.0],
            ));
        }
    }
    model.add_body(Body::new(
        0,
        Mode::Kinematic,
        Shape::Sphere,
        [1.5; 3],
        [x, 11.3, 0.0],
    ))
}

/// Panels that flare from the waist, jointed downwards and sideways.
fn skirt(model: &mut Model, hips: i32, columns: i32, rows: i32) {
    const FLARE: f32 = 0.35;
    let (x, first) = (
        model.bodies[hips as usize].position[0],
        model.bodies.len() as i32,
    );
    let (height, (outwards, downwards)) = (6.0 / rows as f32, sin_cos(FLARE));
    let radius = |row: f32| 2.0 + row * height * outwards;
    let angle = |column: f32| column * TAU / columns as f32;
    let at = |column: f32, row: f32| {
        let (sin, cos) = sin_cos(angle(column));
        [
            x + radius(row) * sin,
            12.0 - row * height * downwards,
            radius(row) * cos,
        ]
    };
    for row in 0..rows {
        for column in 0..columns {
            let (c, r, body) = (column as f32, row as f32, first + row * columns + column);
            let above = if row == 0 { hips } else { body - columns };
            let size = [radius(r + 0.5) * PI / columns as f32, 0.5 * height, 0.1];
            let rotation = [-FLARE, angle(c), 0.0];
            let panel = Body::new(0, Mode::Dynamic, Shape::Box, size, at(c, r + 0.5));
            let mass = (rows - row) as f32 * 0.5;
            let panel = Body {
                group: 2,
                mask: 1,
                rotation,
                mass,
                linear_damping: 0.9,
                angular_damping: 0.99,
                friction: 0.0,
                ..panel
            };
            add(model, model.bodies[above as usize].bone, at(c, r), panel);
            model.joints.push(Joint {
                rotation,
                angular_spring: [10.0; 3],
                ..Joint::new([above, body], at(c, r), [1.2, 0.1, 0.3])
            });
            let beside = first + row * columns + (column + 1) % columns;
            model.joints.push(Joint {
                rotation: [-FLARE, angle(c + 0.5), 0.0],
                linear_min: [-0.3, -0.1, -0.1],
                linear_max: [0.2, 0.1, 0.1],
                ..Joint::new([body, beside], at(c + 0.5, r + 0.5), [0.7; 3])
            });
        }
    }
}

pub fn skirted(columns: i32, rows: i32) -> Model {
    let mut model = Model::triangle();
    let hips = legs(&mut model, 0.0);
    skirt(&mut model, hips, columns, rows);
    model
}

/// Figures side by side in one model, each of 350 bodies and 550 joints.
pub fn lavish(figures: usize) -> Model {
    let mut model = Model::triangle();
    for figure in 0..figures {
        // Along the axis that the legs swing about, and on both sides of the one that the figure turns about.
        let x = 12.0 * (figure as f32 - (figures / 2) as f32);
        let hips = legs(&mut model, x);
        skirt(&mut model, hips, 24, 9);
        let mut part = |shape, size, [dx, y, z]: [f32; 3]| {
            model.add_body(Body::new(0, Mode::Kinematic, shape, size, [x + dx, y, z]))
        };
        part(Shape::Box, [1.1, 1.0, 0.7], [0.0, 15.0, 0.0]);
        part(Shape::Capsule, [0.9, 1.0, 0.0], [0.0, 13.4, 0.0]);
        part(Shape::Capsule, [0.35, 0.6, 0.0], [0.0, 16.6, 0.0]);
        for side in [-1.0, 1.0] {
            for [dx, y, z] in [
                [0.9, 16.0, 0.0],
                [1.7, 15.2, 0.0],
                [2.3, 14.2, -0.3],
                [2.8, 13.4, -0.8],
            ] {
                part(Shape::Capsule, [0.4, 0.8, 0.0], [side * dx, y, z]);
            }
            part(Shape::Box, [0.2, 0.4, 0.3], [side * 3.2, 12.6, -1.2]);
        }
        part(Shape::Sphere, [0.8; 3], [0.0, 17.4, -0.4]);
        let head = part(Shape::Sphere, [1.2; 3], [0.0, 18.0, 0.0]);
        let first = model.bodies.len() as i32;
        for lock in 0..19 {
            let (sin, cos) = sin_cos((lock - 9) as f32 * 0.14);
            let top = [x + 1.45 * sin, 18.8, 1.45 * cos];
            strand(&mut model, head, top, 6, |link, body, joint| {
                body.mass = 2.0 - 0.3 * link as f32;
                body.friction = 0.2;
                joint.angular_spring = [20.0; 3];
            });
        }
        for lock in [2, 6, 11, 15] {
            let body = first + 6 * lock + 2;
            let tie = Joint::new(
                [body, body + 6],
                model.bodies[body as usize].position,
                [1.0; 3],
            );
            model.joints.push(Joint {
                linear_min: [-0.3; 3],
                linear_max: [0.3; 3],
                ..tie
            });
        }
    }
    assert_eq!(
        (model.bodies.len(), model.joints.len()),
        (350 * figures, 550 * figures)
    );
    model
}

/// Strands of every shape that start inside each other and inside the head.
fn tangled() -> Model {
    let mut model = Model::triangle();
    let head = model.add_body(Body::new(
        0,
        Mode::Kinematic,
        Shape::Sphere,
        [1.3; 3],
        [0.0, 18.0, 0.0],
    ));
    for lock in 0..6 {
        let (sin, cos) = sin_cos(lock as f32 * 0.25);
        strand(&mut model, head, [sin, 18.6, cos], 5, |link, body, _| {
            (body.group, body.mask) = (1 + lock, !(2 << lock));
            (body.shape, body.size) = match (usize::from(lock) + link) % 3 {
                0 => (Shape::Sphere, [0.35; 3]),
                1 => (Shape::Box, [0.25, 0.45, 0.15]),
                _ => (Shape::Capsule, [0.25, 0.5, 0.0]),
            };
        });
    }
    model
}

/// Rigs unlike those of any model at hand.
pub fn awkward() -> Vec<Case> {
    let limits = hanging(12, |link, _, joint| match link % 4 {
        0 => (joint.angular_min, joint.angular_max) = FREE,
        1 => (joint.angular_min, joint.angular_max) = ([0.0; 3], [0.0; 3]),
        2 => (joint.angular_min, joint.angular_max) = ([0.5, 0.0, 0.2], [-0.5, 0.0, 0.2]),
        _ => {
            (
                joint.linear_min[1],
                joint.linear_max[1],
                joint.linear_spring[1],
            ) = (1.0, -1.0, 800.0)
        }
    });
    let models = [
        ("long chain", hanging(40, |_, _, _| {})),
        (
            "sprung chain",
            hanging(10, |_, _, joint| joint.angular_spring = [200.0; 3]),
        ),
        (
            "heavy end",
            hanging(6, |link, body, _| {
                body.mass = if link == 5 { 100.0 } else { 1.0 }
            }),
        ),
        (
            "light end",
            hanging(8, |link, body, _| {
                body.mass = 1e4 / (1 << (3 * link)) as f32
            }),
        ),
        ("locked and reversed limits", limits),
        ("tangled", tangled()),
        ("skirt", skirted(12, 5)),
        ("350 bodies", lavish(1)),
    ];
    models
        .map(|(name, model)| Case {
            name,
            model,
            motion: sway(600),
        })
        .into()
}
