//! Holds the solver to babylon-mmd 1.3.0 and its Bullet, on generated rigs.
//!
//! `bullet.json` has what that computed. To record it again, name a program that puts babylon-mmd
//! behind the command line of `troupe worker` and takes `--hz`:
//!
//!     TROUPE_BULLET="node …" cargo test --release -p troupe-worker --test physics -- --ignored record

use std::collections::BTreeMap;
use std::process::Command;

use glam::{Affine3A, Quat, Vec3};
use serde::{Deserialize, Serialize};
use troupe_animation::affine;
use troupe_demo::vmd::Motion;
use troupe_lanes::InstructionSet;
use troupe_protocol::pack::{Body, Rig};
use troupe_protocol::{Pose, Settings};

use crate::play::{
    Player, Unsettled, corpus, dynamic_bones, gaps, mean, no_floor, position, shared,
};
use crate::rigs::Case;
use crate::{parts, rigs};

/// Every bone, at each of some frames.
type Track = Vec<Vec<Affine3A>>;

#[derive(Deserialize)]
struct Recording {
    /// Where a point on the last bone goes.
    paths: BTreeMap<String, Vec<[f32; 3]>>,
    /// At 60 and at 120 steps a second.
    figures: BTreeMap<String, [Figures; 2]>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Figures {
    /// The mean distance of a dynamic bone from where it would be without physics.
    swing: f32,
    /// The 99th percentile of the change in its distance from its parent.
    stretch: f32,
    /// Its mean speed from 5 to 10 s of standing still.
    rest: f32,
    /// How far the deepest corner or centre of a dynamic body is inside a kinematic capsule, on average.
    intrusion: f32,
}

fn frames(first: u32, last: u32, step: usize) -> Vec<u32> {
    (first..=last).step_by(step).collect()
}

fn path_frames() -> Vec<u32> {
    frames(4, 56, 4)
}

fn bones(pose: &Pose) -> Vec<Affine3A> {
    pose.bones().iter().map(affine).collect()
}

fn path(track: &Track) -> Vec<[f32; 3]> {
    let point = |bones: &Vec<Affine3A>| {
        bones
            .last()
            .unwrap()
            .transform_point3(Vec3::new(0.3, -0.8, 0.2))
            .to_array()
    };
    track.iter().map(point).collect()
}

fn ours(case: &Case, frames: &[u32], settings: Settings) -> Track {
    let (rig, clip) = case.import();
    let mut player = Player::new(&rig, &[clip], settings);
    let at = |&frame: &u32| {
        player.play(u64::from(2 * frame + 1) - player.tick);
        bones(&player.pose)
    };
    frames.iter().map(at).collect()
}

fn figures(case: &Case, play: impl Fn(&Case, &[u32]) -> Track) -> Figures {
    let (rig, dancing) = (case.import().0, frames(150, 600, 7));
    let (moving, rigid) = (
        play(case, &dancing),
        ours(
            case,
            &dancing,
            Settings {
                physics: false,
                ..no_floor()
            },
        ),
    );
    let resting = play(
        &Case {
            motion: Motion::default(),
            ..case.clone()
        },
        &frames(150, 300, 3),
    );
    let dynamic = dynamic_bones(&rig);
    let apart = |(a, b): (&Vec<Affine3A>, &Vec<Affine3A>)| {
        mean(
            dynamic
                .iter()
                .map(|&bone| a[bone].translation.distance(b[bone].translation)),
        )
    };
    let mut stretches = Vec::new();
    for (moving, rigid) in moving.iter().zip(&rigid) {
        for &bone in &dynamic {
            let length = |bones: &[Affine3A]| {
                bones[bone]
                    .translation
                    .distance(bones[rig.bones[bone].parent as usize].translation)
            };
            stretches.push((length(moving) - length(rigid)).abs());
        }
    }
    stretches.sort_by(f32::total_cmp);
    Figures {
        swing: mean(moving.iter().zip(&rigid).map(apart)),
        stretch: stretches[stretches.len() * 99 / 100],
        rest: 10.0 * mean(resting.iter().zip(&resting[1..]).map(apart)),
        intrusion: mean(moving.iter().map(|bones| intrusion(&rig, bones))),
    }
}

fn intrusion(rig: &Rig, bones: &[Affine3A]) -> f32 {
    let place = |body: &Body| {
        let ([x, y, z], bone) = (body.rotation, body.bone as usize);
        let offset = Vec3::from(body.position) - Vec3::from(rig.bones[bone].position);
        bones[bone]
            * Affine3A::from_rotation_translation(
                Quat::from_euler(glam::EulerRot::YXZ, y, x, z),
                offset,
            )
    };
    let mut deepest = 0.0_f32;
    for limb in rig
        .bodies
        .iter()
        .filter(|body| body.mode == Body::KINEMATIC && body.shape == Body::CAPSULE)
    {
        for body in rig
            .bodies
            .iter()
            .filter(|body| body.mode != Body::KINEMATIC)
        {
            let (into_limb, [radius, length, _]) = (place(limb).inverse() * place(body), limb.size);
            let half = if body.shape == Body::BOX {
                body.size.into()
            } else {
                Vec3::ZERO
            };
            for sample in 0..27 {
                let signs = Vec3::from(
                    [sample % 3, sample / 3 % 3, sample / 9].map(|step| step as f32 - 1.0),
                );
                let point = into_limb.transform_point3(half * signs);
                deepest = deepest.max(
                    radius - point.distance(Vec3::Y * point.y.clamp(-0.5 * length, 0.5 * length)),
                );
            }
        }
    }
    deepest
}

fn recording() -> Recording {
    serde_json::from_str(include_str!("bullet.json")).unwrap()
}

#[test]
fn each_part_follows_the_path_that_bullet_takes() {
    let (recording, mut strays) = (recording(), Vec::new());
    for case in parts::all() {
        // Bullet finds the normal of a box against a round shape by iteration, and rolling adds up its error.
        let tolerance = match case.name {
            "sphere rolls" => 0.1,
            _ => 0.005,
        };
        let (rig, clip) = case.import();
        let mut player = Unsettled::new(&rig, &clip, InstructionSet::best());
        player.world.is_restless = true;
        let track = path_frames()
            .into_iter()
            .map(|frame| bones(player.play_to(frame, &no_floor())))
            .collect();
        let (path, bullet) = (path(&track), &recording.paths[case.name]);
        let errors: Vec<_> = path
            .iter()
            .zip(bullet)
            .map(|(&a, &b)| Vec3::from(a).distance(b.into()))
            .collect();
        println!(
            "{:28} {:.4}",
            case.name,
            errors.iter().copied().fold(0.0, f32::max)
        );
        if !errors.iter().all(|&gap| gap <= tolerance) {
            strays.push(case.name);
        }
    }
    assert!(strays.is_empty(), "{strays:?} left Bullet's path");
}

#[test]
fn awkward_rigs_swing_stretch_and_rest_as_under_bullet() {
    let (recording, mut misses) = (recording(), Vec::new());
    for case in rigs::awkward() {
        let ([slow, fast], found) = (
            recording.figures[case.name],
            figures(&case, |case, frames| ours(case, frames, no_floor())),
        );
        println!(
            "{}\n  Troupe         {found:.4?}\n  Bullet, 60 Hz  {slow:.4?}\n  Bullet, 120 Hz {fast:.4?}",
            case.name
        );
        // The margins are those by which Bullet's players differ among themselves on real models.
        let checks = [
            (
                "swing",
                (0.8 * slow.swing..=1.2 * slow.swing).contains(&found.swing),
            ),
            (
                "stretch",
                found.stretch <= 1.15 * slow.stretch.max(fast.stretch),
            ),
            ("rest", found.rest <= slow.rest.max(fast.rest).max(0.02)),
            ("intrusion", found.intrusion <= 1.15 * slow.intrusion),
        ];
        misses.extend(
            checks
                .into_iter()
                .filter(|(_, holds)| !holds)
                .map(|(figure, _)| (case.name, figure)),
        );
    }
    assert!(misses.is_empty(), "{misses:?}");
}

#[troupe_test::needs(corpus)]
#[test]
fn real_models_swing_as_under_bullet() {
    /// The median of several players.
    #[derive(Deserialize)]
    struct Reference {
        model: String,
        motion: String,
        frames: Vec<u64>,
        bones: Vec<usize>,
        positions: Vec<Vec<[f32; 3]>>,
        limits: BTreeMap<String, [f32; 2]>,
    }
    for name in ["gene-galaxias", "miku-wavefile"] {
        let path = shared(&format!("reference/physics-{name}.json")).unwrap();
        let reference: Reference = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        let (rig, clips) = corpus(&reference.model, &[&reference.motion]).unwrap();
        let [moving, rigid] = [true, false].map(|physics| {
            let (mut player, mut found) = (
                Player::new(
                    &rig,
                    &clips,
                    Settings {
                        physics,
                        ..no_floor()
                    },
                ),
                Vec::new(),
            );
            for frame in &reference.frames {
                player.play(2 * frame + 1 - player.tick);
                found.extend(
                    reference
                        .bones
                        .iter()
                        .map(|&bone| position(&player.pose.bones()[bone])),
                );
            }
            found
        });
        let expected: Vec<_> = reference
            .positions
            .concat()
            .into_iter()
            .map(Vec3::from)
            .collect();
        for (figure, other) in [("swing", rigid), ("distance", expected)] {
            let (found, [low, high]) = (mean(gaps(&moving, &other)), reference.limits[figure]);
            assert!((low..=high).contains(&found), "{name}: {figure} is {found}");
        }
    }
}

fn theirs(case: &Case, frames: &[u32], rate: &str) -> Track {
    let folder = tempfile::tempdir().unwrap();
    let (model, motion) = (
        folder.path().join("rig.pmx"),
        folder.path().join("dance.vmd"),
    );
    std::fs::write(&model, case.model.to_bytes()).unwrap();
    std::fs::write(&motion, case.motion.to_bytes()).unwrap();
    let program =
        std::env::var("TROUPE_BULLET").expect("TROUPE_BULLET names the program to record");
    let mut words = program.split_whitespace();
    let at: Vec<_> = frames.iter().map(u32::to_string).collect();
    let mut command = Command::new(words.next().unwrap());
    command
        .args(words)
        .arg("run")
        .arg(model)
        .args((!case.motion.bones.is_empty()).then_some(motion));
    let output = command
        .args(["--at", &at.join(","), "--hz", rate])
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );

    #[derive(Deserialize)]
    struct Bone {
        position: [f32; 3],
        rotation: [f32; 4],
    }
    #[derive(Deserialize)]
    struct Frame {
        bones: Vec<Bone>,
    }
    let mut printed: BTreeMap<String, Vec<Frame>> = serde_json::from_slice(&output.stdout).unwrap();
    let affine = |bone: &Bone| {
        Affine3A::from_rotation_translation(Quat::from_array(bone.rotation), bone.position.into())
    };
    printed
        .remove("frames")
        .unwrap()
        .iter()
        .map(|frame| frame.bones.iter().map(affine).collect())
        .collect()
}

#[test]
#[ignore = "needs babylon-mmd, and rewrites bullet.json"]
fn record() {
    fn lines<T: Serialize>(entries: impl Iterator<Item = (&'static str, T)>) -> String {
        let line =
            |(name, value)| format!("    {name:?}: {}", serde_json::to_string(&value).unwrap());
        entries.map(line).collect::<Vec<_>>().join(",\n")
    }
    let paths = lines(
        parts::all()
            .into_iter()
            .map(|case| (case.name, path(&theirs(&case, &path_frames(), "60")))),
    );
    let at_both_rates = |case: Case| {
        (
            case.name,
            ["60", "120"].map(|rate| figures(&case, |case, frames| theirs(case, frames, rate))),
        )
    };
    let figures = lines(rigs::awkward().into_iter().map(at_both_rates));
    let text =
        format!("{{\n  \"paths\": {{\n{paths}\n  }},\n  \"figures\": {{\n{figures}\n  }}\n}}\n");
    std::fs::write(
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/physics/bullet.json"),
        text,
    )
    .unwrap();
}
