//! Gravity, wind, the floor, the switches, and pausing.

use glam::Vec3;
use troupe_demo::pmx::{Body, JointKind, Mode, Model, Shape};
use troupe_demo::vmd::Motion;
use troupe_protocol::Settings;

use crate::parts::switched;
use crate::play::{Player, corpus, gaps, mean, no_floor, position};
use crate::rigs::{FREE, add, hanging, import, sway};

fn player(model: Model, motion: Motion, settings: Settings) -> Player {
    let (rig, clip) = import(&model, &motion);
    Player::new(&rig, &[clip], settings)
}

/// A player without physics, and one with.
fn keyed_and_simulated((model, motion): (Model, Motion)) -> [Player; 2] {
    [false, true].map(|physics| {
        let settings = Settings {
            physics,
            ..no_floor()
        };
        player(model.clone(), motion.clone(), settings)
    })
}

/// The direction in which a loose chain comes to hang.
fn hang(settings: Settings) -> Vec3 {
    let model = hanging(3, |_, _, joint| {
        (joint.angular_min, joint.angular_max) = FREE
    });
    let bones = player(model, Motion::default(), settings).play(600);
    (bones[2] - bones[0]).normalize()
}

#[test]
fn hair_hangs_along_gravity() {
    for gravity in [[0.0, -98.0, 0.0], [40.0, -40.0, 0.0], [0.0, 5.0, -30.0]] {
        let found = hang(Settings {
            gravity,
            ..no_floor()
        });
        assert!(
            found.distance(Vec3::from(gravity).normalize()) < 0.02,
            "{found} under {gravity:?}"
        );
    }
}

#[test]
fn hair_leans_further_in_a_stronger_wind() {
    let [breeze, gale] = [10.0, 60.0].map(|speed| {
        hang(Settings {
            wind: [0.0, 0.0, speed],
            ..no_floor()
        })
    });
    assert!(
        (0.1..0.3).contains(&breeze.z) && gale.z > 0.7 && gale.x.abs() < 0.01,
        "{breeze} and {gale}"
    );
}

#[test]
fn a_model_that_has_long_stood_still_swings_as_freely_as_before() {
    let [soon, late] = [300, 3000].map(|wait| {
        let mut player = player(hanging(5, |_, _, _| {}), Motion::default(), no_floor());
        player.play(wait);
        player.replan(|plan| plan.settings.wind = [40.0, 0.0, 0.0]);
        player.play(30)[4]
    });
    assert!(
        soon.x > 1.0 && soon.distance(late) < 0.01,
        "{soon} and {late}"
    );
}

#[test]
fn every_shape_lands_on_the_floor_unless_it_is_taken_away() {
    for (shape, size, height) in [
        (Shape::Sphere, [0.5; 3], 0.5),
        (Shape::Box, [1.0, 0.3, 1.0], 0.3),
        (Shape::Capsule, [0.4, 2.0, 0.0], 0.4),
    ] {
        let mut model = Model::triangle();
        let body = Body {
            rotation: [0.1, 0.0, 0.3],
            mask: 2,
            angular_damping: 0.99,
            ..Body::new(0, Mode::Dynamic, shape, size, [0.0, 3.0, 0.0])
        };
        add(&mut model, 0, body.position, body);
        let [with, without] = [Settings::default(), no_floor()]
            .map(|settings| player(model.clone(), Motion::default(), settings).play(240)[0].y);
        assert!(
            (with - height).abs() < 0.02 && without < -100.0,
            "{shape:?}: {with} and {without}"
        );
    }
}

#[test]
fn physics_can_be_switched_off_and_on_while_playing() {
    let [mut keyed, mut switching] = keyed_and_simulated((hanging(5, |_, _, _| {}), sway(120)));
    assert!(keyed.play(50)[4].distance(switching.play(50)[4]) > 0.2);
    switching.replan(|plan| plan.settings.physics = false);
    assert_eq!(keyed.play(40), switching.play(40));

    // It starts again from the pose of the moment, not from where it left off.
    switching.replan(|plan| plan.settings.physics = true);
    assert!(gaps(&keyed.play(1), &switching.play(1)).all(|gap| gap < 0.1));
    assert!(keyed.play(20)[4].distance(switching.play(20)[4]) > 0.2);
}

#[test]
fn a_chain_follows_its_keys_while_they_switch_its_physics_off() {
    let [mut keyed, mut simulated] = keyed_and_simulated(switched(&["b1", "b2"]));
    for (ticks, off) in [(25, false), (30, true), (20, true), (25, false)] {
        let gap = keyed.play(ticks)[1].distance(simulated.play(ticks)[1]);
        assert_eq!(gap < 1e-4, off, "{gap} at tick {}", keyed.tick);
    }
}

#[test]
fn a_body_keyed_off_under_a_simulated_one_is_steered_towards_its_keys() {
    let gap = |bones: &[&str]| {
        let [mut keyed, mut simulated] = keyed_and_simulated(switched(bones));
        let mut gap = |ticks| {
            keyed.play(ticks);
            simulated.play(ticks);
            let down = |player: &Player| Vec3::from(player.pose.bones()[2].map(|row| row[1]));
            down(&keyed).distance(down(&simulated))
        };
        gap(40);
        mean((0..40).map(|_| gap(1)))
    };
    let (steered, free) = (gap(&["b2"]), gap(&[]));
    assert!(
        steered > 1e-3 && steered < 0.4 * free,
        "{steered} against {free}"
    );
}

#[test]
fn a_pause_freezes_the_swing() {
    let start = || player(hanging(5, |_, _, _| {}), sway(120), no_floor());
    let mut paused = start();
    paused.play(40);
    paused.replan(|plan| plan.time.speed = 0.0);
    let frozen = paused.play(1);
    assert_eq!(frozen, start().play(41));
    assert_eq!(frozen, paused.play(100));
}

#[test]
fn the_later_kinds_of_joint_hold_and_turn_as_their_names_say() {
    // Where the second bone comes to rest under a gravity that pulls it along X and Z.
    let rest = |kind| {
        let mut model = hanging(2, |_, _, joint| {
            joint.kind = kind;
            (joint.angular_min, joint.angular_max) = if kind == JointKind::ConeTwist {
                ([0.2; 3], [0.0; 3])
            } else {
                ([-1.5, 0.0, 0.0], [1.5, 0.0, 0.0])
            };
            (joint.linear_min[0], joint.linear_max[0]) = (-2.0, 2.0);
        });
        model.version_2_1 = true;
        player(
            model,
            Motion::default(),
            Settings {
                gravity: [50.0, -50.0, 50.0],
                ..no_floor()
            },
        )
        .play(600)[1]
            - Vec3::new(0.0, 12.0, 0.0)
    };
    let half = 0.5_f32.sqrt();
    for (kind, expected) in [
        (
            JointKind::PointToPoint,
            Vec3::new(1.0, -1.0, 1.0).normalize(),
        ),
        (JointKind::Hinge, Vec3::new(half, -half, 0.0)),
        (JointKind::ConeTwist, Vec3::new(0.2, -0.96, 0.2)),
        (JointKind::Slider, Vec3::new(4.0, -half, half)),
        (JointKind::SixDof, Vec3::new(4.0, -half, half)),
    ] {
        assert!(
            rest(kind).distance(expected) < 0.15,
            "{kind:?} rests at {}",
            rest(kind)
        );
    }
}

#[test]
fn layers_are_mixed_before_the_one_step() {
    let mut model = hanging(5, |_, _, _| {});
    model.bones[0].position = [0.0, 1.0, 0.0];
    let (rig, clip) = import(&model, &sway(120));
    let real = corpus(
        "pmx/gene/Gene_light.pmx",
        &["vmd/gene/stand.vmd", "vmd/gene/22_apology.vmd"],
    );
    for (rig, clips) in real.into_iter().chain([(rig, vec![clip])]) {
        // Laying the same motions over themselves changes no pose, so it must change no swing.
        let twice = [&clips[..], &clips].concat();
        let [mut once, mut twice] =
            [clips, twice].map(|clips| Player::new(&rig, &clips, no_floor()));
        for _ in 0..150 {
            let bones = once.step().bones().iter().zip(twice.step().bones());
            assert!(
                bones
                    .into_iter()
                    .all(|(a, b)| position(a).distance(position(b)) < 1e-4)
            );
        }
    }
}
