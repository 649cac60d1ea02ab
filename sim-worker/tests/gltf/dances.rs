//! VMD motions on avatars.

use glam::Vec3;
use troupe_demo::gltf::File;
use troupe_demo::vmd::{MorphKey, Motion};
use troupe_protocol::Pose;
use troupe_protocol::pack::{HumanBone, Rig};

use crate::avatars::on_stage;
use crate::samples::VERSIONS;
use crate::support::{Player, clip, corpus, keyed, moved, open_clip, open_rig, rotation, turned};
use crate::{assert_near, model};

fn avatars() -> [Rig; 2] {
    VERSIONS.map(|version| model(&File::avatar(version)).rig)
}

fn limb(rig: &Rig, pose: &Pose, from: HumanBone, to: HumanBone) -> Vec3 {
    (on_stage(rig, pose, to) - on_stage(rig, pose, from)).normalize()
}

#[test]
fn feet_stay_planted_while_the_body_crouches() {
    let crouch = [
        moved("センター", 0, [1.0, -3.0, 0.5]),
        turned("下半身", 0, Vec3::Y, 20.0),
    ];
    let crouch = [keyed(crouch)];
    for rig in avatars() {
        let (rest, pose) = (
            Pose::rest(&rig),
            Player::merged(&rig, &crouch).at(0.0).clone(),
        );
        let shift = |part| on_stage(&rig, &pose, part) - on_stage(&rig, &rest, part);
        // The avatar's legs are 0.75 m long, and a dance is made for legs of 0.86 m.
        assert_near(
            &shift(HumanBone::HIPS).to_array(),
            &[1.0, -3.0, 0.5].map(|x| x * 0.75 / 0.86),
        );
        for (foot, knee) in HumanBone::FEET.into_iter().zip(HumanBone::LOWER_LEGS) {
            assert!(shift(foot).length() < 0.03, "{}", shift(foot));
            assert!(shift(knee).z < -1.5, "the knee bends forwards");
            let foot = rig.human_bone(foot).unwrap();
            assert!(rotation(&pose, foot).angle_between(rotation(&rest, foot)) < 0.25);
        }
    }
}

#[test]
fn arms_start_from_where_they_rest_in_mmd() {
    let raise = [keyed([turned("左腕", 0, Vec3::Z, 37.0)])];
    for rig in avatars() {
        let pose = Player::merged(&rig, &raise).at(0.0).clone();
        let arm = |side: usize| {
            limb(
                &rig,
                &pose,
                HumanBone::UPPER_ARMS[side],
                HumanBone::HANDS[side],
            )
        };
        assert_near(&arm(0).to_array(), &[1.0, 0.0, 0.0]);
        assert_near(&arm(1).to_array(), &[-0.7986, -0.6018, 0.0]);
        assert_eq!(
            Player::merged(&rig, &[]).at(0.0).bones(),
            Pose::rest(&rig).bones()
        );
    }
}

#[test]
fn lips_and_blinks_become_expressions() {
    let weights = [
        ("あ", 0.7),
        ("まばたき", 0.2),
        ("笑い", 0.3),
        ("にやり", 1.0),
    ];
    let face = [clip(&Motion {
        morphs: weights
            .map(|(name, weight)| MorphKey::new(name, 0, weight))
            .into(),
        ..Motion::default()
    })];
    for rig in avatars() {
        assert_near(
            &Player::merged(&rig, &face).at(0.0).channels()[1..4],
            &[0.7, 0.5, 0.0],
        );
        assert_eq!(troupe_animation::unbound_tracks(&rig, &face[0]), ["にやり"]);
    }
}

#[troupe_test::needs(corpus)]
#[test]
fn a_real_avatar_dances_as_a_real_mmd_model_does() {
    let corpus = corpus();
    let dance = [open_clip(&corpus.join("vmd/wavefile/wavefile_v2.vmd"))];
    let rigs = [
        "vrm/godette/Godette_vrm_v4.vrm",
        "pmx/appearance-miku/Appearance Miku.pmx",
    ];
    let rigs = rigs.map(|path| open_rig(&corpus.join(path)));
    let mut players = rigs.each_ref().map(|rig| Player::merged(rig, &dance));
    let rests = rigs.each_ref().map(Pose::rest);
    let (mut widest, mut planted, mut worst_lift) = (0.0_f32, 0, 0.0_f32);
    for frame in (0..2800).step_by(7) {
        let poses = players
            .each_mut()
            .map(|player| player.at(frame.into()).clone());
        for side in 0..2 {
            let arm = [
                HumanBone::UPPER_ARMS,
                HumanBone::LOWER_ARMS,
                HumanBone::HANDS,
            ]
            .map(|pair| pair[side]);
            for part in arm.windows(2) {
                let [ours, theirs] = [0, 1].map(|m| limb(&rigs[m], &poses[m], part[0], part[1]));
                widest = widest.max(ours.angle_between(theirs).to_degrees());
            }
            let height = |m: usize, pose| on_stage(&rigs[m], pose, HumanBone::FEET[side]).y;
            let [ours, theirs] = [0, 1].map(|m| height(m, &poses[m]) - height(m, &rests[m]));
            if theirs.abs() < 0.02 {
                planted += 1;
                worst_lift = worst_lift.max(ours.abs());
            }
        }
    }
    println!(
        "arms within {widest}°; {planted} planted feet within {worst_lift} units of the floor"
    );
    assert!(widest < 5.0 && planted > 100 && worst_lift < 0.25);
}
