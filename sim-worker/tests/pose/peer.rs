//! Agreement with babylon-mmd 1.3.0, whose positions for generated rigs are in `peer.json`.

use std::collections::BTreeMap;
use std::path::Path;

use glam::Vec3;
use troupe_demo::vmd::Motion;
use troupe_protocol::Simulation;
use troupe_worker::Builtin;

use crate::generated::{FRAMES, generate};
use crate::support::*;

#[test]
fn generated_rigs_pose_as_in_babylon_mmd() {
    let peer: BTreeMap<u64, [Vec<[f32; 3]>; FRAMES.len()]> =
        serde_json::from_str(include_str!("peer.json")).unwrap();
    assert!(!peer.is_empty());
    for (seed, poses) in peer {
        let (model, motion) = generate(seed);
        let (rig, clips) = (rig(&model), [clip(&motion)]);
        let mut player = Player::merged(&rig, &clips);
        player.simulation = Builtin::for_sampling(&rig);
        player.simulation.prepare(&player.plan, &clips);
        for (frame, expected) in FRAMES.into_iter().zip(poses) {
            let pose = player.at(frame);
            assert_eq!(pose.bones().len(), expected.len());
            for (bone, expected) in expected.into_iter().enumerate() {
                let gap = position(pose, bone).distance(expected.into());
                assert!(gap < 0.005, "rig {seed}, frame {frame}, bone {bone}: {gap}");
            }
        }
    }
}

fn crouch() -> Motion {
    Motion {
        bones: vec![
            moved("センター", 0, [0.5, -3.0, 1.0]),
            turned("左足", 0, Vec3::new(0.4, 1.0, 0.2), -50.0),
            turned("左ひざ", 0, Vec3::X, -20.0),
            moved("左足ＩＫ", 0, [1.0, 0.5, -1.5]),
        ],
        ..Default::default()
    }
}

#[test]
fn a_knee_under_a_keyed_thigh_lands_as_in_babylon_mmd() {
    let mut player = Player::merged(&rig(&leg()), &[clip(&crouch())]);
    assert_at(player.at(0.0), KNEE, [4.4796, 5.2415, -1.8844]);
}

#[test]
#[ignore = "writes the rigs to target/tmp/rigs, to be posed by another player"]
fn write_the_rigs() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("rigs");
    std::fs::create_dir_all(&folder).unwrap();
    let seeded = (0..400).map(|seed| (seed.to_string(), generate(seed)));
    for (name, (model, motion)) in seeded.chain([("leg".into(), (leg(), crouch()))]) {
        std::fs::write(folder.join(format!("{name}.pmx")), model.to_bytes()).unwrap();
        std::fs::write(folder.join(format!("{name}.vmd")), motion.to_bytes()).unwrap();
    }
}
