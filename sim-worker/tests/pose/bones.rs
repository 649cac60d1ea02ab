//! Append, fixed axes, IK, and the order in which bones are updated.

use glam::Vec3;
use troupe_animation::{Animator, Drive};
use troupe_demo::pmx::{Append, Bone, Model};
use troupe_demo::vmd::{Motion, PropertyKey};
use troupe_protocol::{Layer, Plan, Pose, Settings};

use crate::support::*;

#[test]
fn with_no_motion_a_model_stands_at_rest() {
    let rig = rig(&leg());
    let mut player = Player::merged(&rig, &[]);
    assert!(distance(player.at(10.0), &Pose::rest(&rig)) < 1e-5);
    assert_eq!(player.pose.channels(), Pose::rest(&rig).channels());
}

#[test]
fn an_append_takes_any_ratio() {
    for ratio in [-2.0, -1.0, 0.0, 0.5, 1.0, 20.0] {
        let mut model = with_bones(&["source", "follower"]);
        model.bones[2].append = Some(Append::rotation(1, ratio));
        let clip = keyed([turned("source", 0, Vec3::Z, 30.0)]);
        let mut player = Player::merged(&rig(&model), &[clip]);
        assert_turned(player.at(0.0), 2, turn(Vec3::Z, 30.0 * ratio));
    }
}

#[test]
fn a_fixed_axis_keeps_the_whole_angle() {
    let mut model = with_bones(&["twist"]);
    model.bones[1].fixed_axis = Some([2.0, 0.0, 0.0]);
    let clip = keyed([turned("twist", 0, Vec3::new(-1.0, 1.0, 0.0), 40.0)]);
    let mut player = Player::merged(&rig(&model), &[clip]);
    assert_turned(player.at(0.0), 1, turn(Vec3::X, -40.0));
}

#[test]
fn rotations_take_the_short_way_at_an_even_speed() {
    let keys = [(0, 100.0), (40, -100.0)].map(|(frame, to)| turned("a", frame, Vec3::Y, to));
    let mut player = Player::merged(&rig(&with_bones(&["a"])), &[keyed(keys)]);
    for (frame, degrees) in [(10.0, 140.0), (99.0, 260.0), (35.0, 240.0)] {
        assert_turned(player.at(frame), 1, turn(Vec3::Y, degrees));
    }
}

const LIFTED: [f32; 3] = [1.0, 4.0, -1.0];
const DOWN: [f32; 3] = [1.0, 1.0, 0.0];

/// The goal is lifted throughout, and the chain is off from frame 10 to frame 20.
fn switched() -> Motion {
    let switch = |frame, on| PropertyKey {
        frame,
        hidden: false,
        ik: vec![("左足ＩＫ".into(), on)],
    };
    Motion {
        bones: vec![moved("左足ＩＫ", 0, [0.0, 3.0, -1.0])],
        properties: vec![switch(10, false), switch(20, true)],
        ..Motion::default()
    }
}

#[test]
fn ik_follows_its_keys_and_can_be_forced_off() {
    let (rig, clips) = (rig(&leg()), [clip(&switched())]);
    let mut player = Player::merged(&rig, &clips);
    for (frame, ankle) in [(9.5, LIFTED), (10.0, DOWN), (19.5, DOWN), (20.0, LIFTED)] {
        assert_at(player.at(frame), ANKLE, ankle);
    }
    let mut forced = plan([Layer::of(0)]);
    forced.settings.ik = false;
    assert_at(Player::new(&rig, forced, &clips).at(0.0), ANKLE, DOWN);
}

#[test]
fn a_fade_to_a_motion_without_ik_lets_the_leg_down_smoothly() {
    let off = Motion {
        bones: Vec::new(),
        ..switched()
    };
    let layer = Layer {
        start: -10.0,
        fade_in: 19.0,
        ..Layer::of(1)
    };
    let clips = [keyed(switched().bones), clip(&off)];
    let mut player = Player::new(&rig(&leg()), plan([Layer::of(0), layer]), &clips);
    let heights: Vec<_> = (0..=18)
        .map(|t| position(player.tick(t), ANKLE).y)
        .collect();
    assert!(heights[0] > 1.5, "{heights:?}");
    assert!(heights.windows(2).all(|h| (h[0] - h[1]).abs() < 0.15));
    assert_at(&player.pose, ANKLE, DOWN);
}

#[test]
fn bones_follow_the_ones_that_physics_drives() {
    let mut model = Model::triangle();
    let hair = model.add_bone(Bone::new("hair", [0.0, 5.0, 0.0], 0));
    let tip = model.add_bone(Bone::new("tip", [0.0, 4.0, 0.0], hair));
    model.add_bone(Bone::new("bead", [0.0, 3.0, 0.0], tip));
    model.add_bone(Bone {
        after_physics: true,
        append: Some(Append {
            local: true,
            ..Append::translation(tip, 1.0)
        }),
        ..Bone::new("shadow", [0.0; 3], 0)
    });
    let rig = rig(&model);
    let mut animator = Animator::new(&rig);
    animator.set_drive(1, Drive::Whole);
    animator.set_drive(3, Drive::Rotation);
    animator.prepare(&Plan::new(Vec::new(), Settings::default()), &[]);
    animator.animate(0.0, 1.0);
    animator.simulate(|bones, _| {
        let [x, y, z] = [[0.0, -1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]];
        bones[1] = [(x, 2.0), (y, 5.0), (z, 0.0)].map(|([a, b, c], at)| [a, b, c, at]);
    });
    let mut pose = Pose::rest(&rig);
    animator.write(&mut pose);
    assert_at(&pose, 2, [3.0, 5.0, 0.0]);
    assert_at(&pose, 3, [4.0, 5.0, 0.0]);
    assert_turned(&pose, 3, turn(Vec3::Z, 0.0));
    assert_at(&pose, 4, [3.0, 1.0, 0.0]);
}

#[test]
fn a_bone_that_is_updated_before_its_parent_hangs_from_it_with_physics_or_without() {
    let mut model = Model::triangle();
    model.add_bone(Bone::new("child", [0.0, 9.0, 0.0], 2));
    model.add_bone(Bone::new("parent", [0.0, 10.0, 0.0], 0));
    let plan = Plan::new(vec![Layer::of(0)], Settings::default());
    let clips = [keyed([moved("parent", 0, [2.0, 0.0, 0.0])])];
    let mut player = Player::new(&rig(&model), plan, &clips);
    assert_at(player.at(0.0), 1, [2.0, 9.0, 0.0]);
    let mut player = Player::merged(&rig(&model), &clips);
    assert_at(player.at(0.0), 1, [2.0, 9.0, 0.0]);
}

#[test]
fn chains_that_are_solved_together_land_as_each_does_alone() {
    let with_legs = |legs: std::ops::Range<i32>| {
        let (mut model, mut keys) = (Model::triangle(), Vec::new());
        for number in legs {
            let shift = model.bones.len() as i32 - 1;
            for mut bone in leg().bones.into_iter().skip(1) {
                bone.name = format!("{}{number}", bone.name);
                bone.parent += if bone.parent > 0 { shift } else { 0 };
                if let Some(ik) = &mut bone.ik {
                    ik.effector += shift;
                    ik.links.iter_mut().for_each(|link| link.bone += shift);
                    let lift = number as f32 - 2.0;
                    keys.push(moved(&bone.name, 0, [0.3 * lift, lift, lift - 4.0]));
                }
                model.add_bone(bone);
            }
        }
        let mut player = Player::merged(&rig(&model), &[keyed(keys)]);
        player.at(0.0).bones()[1..].to_vec()
    };
    let alone: Vec<_> = (0..11).flat_map(|leg| with_legs(leg..leg + 1)).collect();
    assert_eq!(with_legs(0..11), alone);
}
