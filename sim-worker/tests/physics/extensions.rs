//! What PMX 2.1 adds: motors, impulse morphs and soft bodies.

use glam::Vec3;
use troupe_demo::pmx::{
    self, Body, Impulse, Joint, JointKind, Mode, Model, Morph, Offsets, Shape, SoftBody,
};
use troupe_demo::vmd::{MorphKey, Motion};
use troupe_protocol::import::{Content, Wanted};
use troupe_protocol::{BoneMatrix, Settings};

use crate::play::{Player, no_floor, position};
use crate::rigs::{add, anchor, import};

const PIVOT: [f32; 3] = [0.0, 10.0, 0.0];
/// Vertices along each side of the sheet.
const SIDE: u32 = 21;

fn weightless(model: Model, motion: Motion) -> Player {
    let model = Model {
        version_2_1: true,
        ..model
    };
    let (rig, clip) = import(&model, &motion);
    let settings = Settings {
        gravity: [0.0; 3],
        ..no_floor()
    };
    Player::new(&rig, &[clip], settings)
}

/// An undamped ball of mass 2 on bone 1. It is body 1.
fn ball() -> Model {
    let mut model = Model::triangle();
    anchor(&mut model, PIVOT);
    let body = Body {
        mass: 2.0,
        linear_damping: 0.0,
        angular_damping: 0.0,
        ..Body::new(0, Mode::Dynamic, Shape::Sphere, [1.0; 3], PIVOT)
    };
    add(&mut model, 0, PIVOT, body);
    model
}

fn driven(kind: JointKind, tune: impl FnOnce(&mut Joint)) -> Player {
    let (mut model, mut joint) = (ball(), Joint::new([0, 1], PIVOT, [-1.0; 3]));
    joint.kind = kind;
    tune(&mut joint);
    model.joints.push(joint);
    weightless(model, Motion::default())
}

fn ball_after(player: &mut Player, ticks: u64) -> BoneMatrix {
    player.play(ticks);
    player.pose.bones()[1]
}

#[test]
fn a_hinges_motor_turns_at_its_speed_for_as_long_as_it_is_on() {
    for (switch, expected) in [(1.0, 1.0), (0.0, 0.0)] {
        let mut player = driven(JointKind::Hinge, |it| {
            it.angular_spring = [switch, 2.0, 50.0]
        });
        let mut x_axis = |ticks| Vec3::from(ball_after(&mut player, ticks).map(|row| row[0]));
        // Long after a still rig would have been put to sleep.
        let (before, after) = (x_axis(600), x_axis(30));
        let turned = before.angle_between(after);
        assert!((turned - expected).abs() < 0.02, "it turned by {turned}");
        assert!(after.z.abs() < 1e-3);
    }
}

#[test]
fn a_sliders_motor_drives_it_to_the_end_of_its_range() {
    let mut player = driven(JointKind::Slider, |joint| {
        (joint.linear_min[0], joint.linear_max[0]) = (-1.0, 12.0);
        joint.linear_spring = [1.0, 3.0, 1e4];
    });
    let mut x = |ticks| position(&ball_after(&mut player, ticks)).x;
    let (before, after) = (x(5), x(20));
    assert!((after - before - 1.0).abs() < 0.02, "{before} to {after}");
    assert!((x(600) - 12.0).abs() < 0.1);
}

#[test]
fn a_cones_motor_seeks_its_angle() {
    let mut player = driven(JointKind::ConeTwist, |joint| {
        joint.angular_min = [1.0; 3];
        (joint.linear_min[2], joint.linear_max[2]) = (1.0, 50.0);
        joint.angular_spring = [0.0, 0.0, 0.5];
    });
    let x_axis = Vec3::from(ball_after(&mut player, 120).map(|row| row[0]));
    assert!(
        (x_axis.angle_between(Vec3::X) - 0.5).abs() < 0.02,
        "{x_axis}"
    );
}

#[test]
fn an_impulse_morph_pushes_a_body_and_one_of_zeros_stops_it() {
    let impulse = |name, velocity| {
        let impulse = Impulse {
            body: 1,
            velocity,
            ..Impulse::default()
        };
        Morph::new(name, Offsets::Impulse(vec![impulse]))
    };
    let model = Model {
        morphs: vec![impulse("push", [3.0, 0.0, 0.0]), impulse("stop", [0.0; 3])],
        ..ball()
    };
    // The weights of three ticks add up to 2.
    let pulse = |name, at: u32| {
        [(at - 1, 0.0), (at, 1.0), (at + 1, 0.0)].map(|(at, it)| MorphKey::new(name, at, it))
    };
    let motion = Motion {
        morphs: [pulse("push", 200), pulse("stop", 230)].concat(),
        ..Motion::default()
    };
    let mut player = weightless(model, motion);
    let mut x = |ticks| position(&ball_after(&mut player, ticks)).x;
    assert_eq!(x(395), 0.0);
    let (before, after) = (x(15), x(30));
    assert!((after - before - 1.5).abs() < 0.01, "{before} to {after}");
    assert_eq!(x(40), x(40));
}

/// A level sheet of 10 by 10 at a height of 12, which is pinned along its edge at x = 0.
fn sheet() -> Model {
    let mut model = Model {
        version_2_1: true,
        ..Model::default()
    };
    let root = model.add_bone(pmx::Bone::new("root", [0.0; 3], pmx::NONE));
    for at in 0..SIDE * SIDE {
        let [x, z] = [at / SIDE, at % SIDE].map(|it| 0.5 * it as f32);
        model.vertices.push(pmx::Vertex {
            normal: [0.0, 1.0, 0.0],
            ..pmx::Vertex::new([x, 12.0, z - 5.0], root)
        });
        if at / SIDE > 0 && at % SIDE > 0 {
            let [a, b, c, d] = [at - SIDE - 1, at - SIDE, at, at - 1];
            model.indices.extend([a, b, c, a, c, d]);
        }
    }
    let material = pmx::Material::new("cloth", [1.0; 4], model.indices.len() as _);
    model.materials.push(material);
    let mut settings = [0; 30];
    // The mass, the damping, and the stiffness against stretching.
    for (at, value) in [(2, 1.0_f32), (6, 0.05), (27, 1.0)] {
        settings[at] = value.to_bits();
    }
    model.soft_bodies.push(SoftBody {
        mask: u16::MAX,
        settings,
        pins: (0..SIDE).collect(),
        ..SoftBody::default()
    });
    model
}

/// Where the vertices are after five seconds.
fn draped(model: &Model) -> Vec<Vec3> {
    let files = [("sheet.pmx".into(), model.to_bytes())];
    let opened = troupe_import::open_in_memory(&files, "sheet.pmx", Wanted::Anything).unwrap();
    let Content::Model(model) = opened.content else {
        panic!("it is not a model")
    };
    let mut player = Player::new(&model.rig, &[], no_floor());
    player.play(300);
    let skinned = model.mesh.vertices.iter().map(|vertex| {
        let moved = vertex.joints.map(|bone| {
            let rest = Vec3::from(model.rig.bones[bone as usize].position);
            let local = (Vec3::from(vertex.position) - rest).extend(1.0);
            Vec3::from(player.pose.bones()[bone as usize].map(|row| local.dot(row.into())))
        });
        moved
            .iter()
            .zip(vertex.weights)
            .map(|(at, it)| *at * it)
            .sum()
    });
    skinned.collect()
}

#[test]
fn a_soft_body_hangs_from_its_pins_and_keeps_its_length() {
    let vertices = draped(&sheet());
    let lowest = vertices.iter().map(|it| it.y).fold(f32::MAX, f32::min);
    assert!((0.5..3.0).contains(&lowest), "it hangs down to {lowest}");
    assert!(
        vertices
            .iter()
            .all(|it| it.x.abs() < 2.0 && it.z.abs() < 6.0)
    );
    let pinned = vertices.iter().filter(|it| (it.x, it.y) == (0.0, 12.0));
    assert_eq!(pinned.count(), SIDE as usize);
}

#[test]
fn a_soft_body_lies_on_a_rigid_one() {
    let mut model = sheet();
    let (size, at) = ([6.0, 1.0, 8.0], [7.0, 9.0, 0.0]);
    model.add_body(Body::new(0, Mode::Kinematic, Shape::Box, size, at));
    let vertices = draped(&model);
    let far = Vec::from_iter(vertices.iter().filter(|it| it.x > 5.0));
    assert!(
        far.len() > 100 && far.iter().all(|it| (9.7..10.6).contains(&it.y)),
        "{far:?}"
    );
}
