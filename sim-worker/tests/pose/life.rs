//! What a model does by itself, and what is laid over it by ticks.

use glam::Vec3;
use troupe_animation::{Humanoid, find_expression};
use troupe_demo::gltf::{File, Version};
use troupe_protocol::import::{Content, Wanted};
use troupe_protocol::pack::{HumanBone, Rig};
use troupe_protocol::{Layer, Life, Overlay, Plan, Pose, PoseShape};

use crate::support::*;

fn rigs() -> [Rig; 3] {
    let Content::Model(dancer) =
        troupe_worker::import(troupe_demo::DANCER.as_ref(), true, Wanted::Model)
            .unwrap()
            .content
    else {
        panic!()
    };
    let avatar = |version| through_file("a.vrm", &File::avatar(version).to_bytes(), open_rig);
    [dancer.rig, avatar(Version::Old), avatar(Version::New)]
}

fn alive(seed: u32, layers: &[Layer]) -> Plan {
    Plan {
        life: Life {
            breathes: true,
            blinks: true,
            listens: false,
            seed,
        },
        ..plan(layers.to_vec())
    }
}

/// Where a part's axis points, in the figure's axes.
fn pointing(rig: &Rig, pose: &Pose, part: HumanBone, axis: Vec3) -> Vec3 {
    let humanoid = Humanoid::of(rig).unwrap();
    let (turns, at) = (
        humanoid.figure(pose).1,
        humanoid.limbs.iter().position(|it| it.part == part),
    );
    std::iter::successors(at, |&it| humanoid.limbs[it].parent).fold(axis, |way, it| turns[it] * way)
}

#[test]
fn it_stands_at_ease_and_blinks_as_its_seed_alone_decides() {
    for rig in rigs() {
        let (mut player, blink) = (
            Player::new(&rig, alive(1, &[]), &[]),
            PoseShape::FIRST_MORPH + find_expression(&rig, "blink").unwrap(),
        );
        let poses = Vec::from_iter((0..3600).map(|tick| player.tick(tick).clone()));
        let arm = pointing(&rig, &poses[0], HumanBone::UPPER_ARMS[0], Vec3::X);
        assert!(arm.y < -0.85 && arm.x > 0.2, "{arm}");
        assert!(poses.windows(2).all(|it| it[0] != it[1]));
        let blinks = poses
            .windows(2)
            .filter(|it| it[0].channels()[blink] < 0.9 && it[1].channels()[blink] >= 0.9)
            .count();
        assert!(
            (12..=22).contains(&blinks) && poses[0].channels()[blink] == 0.0,
            "{blinks}"
        );
        assert_eq!(
            Player::new(&rig, alive(1, &[]), &[]).tick(2345),
            &poses[2345]
        );
        assert_ne!(
            Player::new(&rig, alive(2, &[]), &[]).tick(2345),
            &poses[2345]
        );
    }
}

#[test]
fn head_and_eyes_turn_to_a_point_unless_a_motion_holds_the_head() {
    for (rig, side) in rigs()
        .into_iter()
        .flat_map(|rig| [(rig.clone(), 1.0), (rig, -1.0)])
    {
        // On the stage a model faces −Z, with its left at +X.
        let point = Vec3::new(400.0 * side, 16.0, -600.0) / Vec3::from(rig.to_stage());
        let gazing = |layers: &[Layer]| Plan {
            gaze: vec![(0.0, point.into())],
            ..plan(layers.to_vec())
        };
        let sight = |pose: &Pose| {
            [HumanBone::HEAD, HumanBone::EYES[0]]
                .map(|it| pointing(&rig, pose, it, Vec3::Z).x * side)
        };
        // The demo's dancer has painted eyes.
        let is_painted = rig.nodes.is_empty();
        let [head, eye] = sight(Player::new(&rig, gazing(&[]), &[]).tick(0));
        assert!(
            (0.3..0.45).contains(&head) && (is_painted || eye > head + 0.02),
            "{head} {eye}"
        );
        let held = keyed(["首", "頭"].map(|it| turned(it, 0, Vec3::X, 1.0)));
        let [head, eye] = sight(Player::new(&rig, gazing(&[Layer::of(0)]), &[held]).tick(0));
        assert!(
            head.abs() < 1e-3 && (is_painted || eye > 0.08),
            "{head} {eye}"
        );
    }
}

#[test]
fn a_gesture_plays_by_ticks_even_in_a_pause_and_leaves_no_trace() {
    for (rig, is_alive) in rigs()
        .into_iter()
        .flat_map(|rig| [(rig.clone(), true), (rig, false)])
    {
        let mut before = if is_alive { alive(1, &[]) } else { plan([]) };
        before.time.speed = 0.0;
        let raised = keyed([0, 30].map(|frame| turned("左腕", frame, Vec3::Z, 100.0)));
        let during = Plan {
            overlays: vec![Overlay {
                clip: 0,
                start: 10,
                end: 70,
                fade: 20,
            }],
            ..before.clone()
        };
        let (mut plain, mut player) = (
            Player::new(&rig, before, &[]),
            Player::new(&rig, during, &[raised]),
        );
        let poses = Vec::from_iter((0..100).map(|tick| player.tick(tick).clone()));
        let heights = Vec::from_iter(
            poses
                .iter()
                .map(|it| pointing(&rig, it, HumanBone::UPPER_ARMS[0], Vec3::X).y),
        );
        assert!(
            heights[50] > 0.7 && heights.windows(2).all(|it| (it[0] - it[1]).abs() < 0.25),
            "{heights:?}"
        );
        let height = pointing(&rig, plain.tick(0), HumanBone::UPPER_ARMS[0], Vec3::X).y;
        assert!(
            [10, 90]
                .iter()
                .all(|&tick| (heights[tick] - height).abs() < 1e-3),
            "{height} {heights:?}"
        );
    }
}
