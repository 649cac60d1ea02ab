//! `troupe-worker run`, as a script sees it.

use std::process::{Command, Output};

use serde_json::Value;
use troupe_demo::vmd::Motion;

use crate::support::*;

/// Runs in a folder with `leg.pmx`, `walk.vmd` and `lift.vmd`.
fn run(args: &str) -> Output {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, bytes| std::fs::write(folder.path().join(name), bytes).unwrap();
    let motion = |bones| Motion {
        bones,
        ..Motion::default()
    };
    let walk = [(0, 0.0), (16, 2.0)].map(|(frame, z)| moved("センター", frame, [0.0, 0.0, z]));
    let lift = [moved("左足ＩＫ", 0, [0.0, 3.0, 0.0])];
    write("leg.pmx", leg().to_bytes());
    write("walk.vmd", motion(walk.into()).to_bytes());
    write("lift.vmd", motion(lift.into()).to_bytes());
    let mut command = Command::new(std::env::var_os("CARGO_BIN_EXE_troupe-worker").unwrap());
    command
        .current_dir(&folder)
        .arg("run")
        .args(args.split(' '));
    command.output().unwrap()
}

/// One coordinate of one bone, at each frame.
fn coordinates(args: &str, bone: usize, axis: usize) -> Vec<f64> {
    let output: Value = serde_json::from_slice(&run(args).stdout).unwrap();
    let frames = output["frames"].as_array().unwrap().iter();
    let coordinate = |frame: &Value| frame["bones"][bone]["position"][axis].as_f64().unwrap();
    frames.map(coordinate).collect()
}

#[test]
fn it_prints_every_bone_of_a_model_at_rest() {
    let output: Value = serde_json::from_slice(&run("leg.pmx --at 12.5").stdout).unwrap();
    let thigh = serde_json::json!({
        "name": "左足", "position": [1.0, 10.0, 0.0], "rotation": [0.0, 0.0, 0.0, 1.0]
    });
    assert_eq!(output["frames"][0]["frame"], 12.5);
    assert_eq!(output["frames"][0]["bones"][1], thigh);
    assert_eq!(output["frames"][0]["bones"].as_array().unwrap().len(), 5);
}

#[test]
fn frames_come_in_the_order_asked() {
    for (flags, last) in [
        ("--no-floor", 0.25),
        ("--no-physics", 0.28125),
        ("--no-physics --every-tick", 0.28125),
    ] {
        let depths = coordinates(&format!("leg.pmx walk.vmd --at 8,0,8,2.25 {flags}"), 0, 2);
        assert_eq!(depths, [1.0, 0.0, 1.0, last], "{flags}");
    }
}

#[test]
fn motions_merge_and_ik_can_be_switched_off() {
    let both = "leg.pmx walk.vmd lift.vmd --at 16";
    assert_eq!(coordinates(both, 0, 2), [2.0]);
    assert!((coordinates(both, ANKLE, 1)[0] - 4.0).abs() < 0.01);
    assert_eq!(coordinates(&format!("{both} --no-ik"), ANKLE, 1), [1.0]);
}

#[test]
fn mistakes_are_named() {
    for (args, status, named) in [
        ("leg.pmx", 2, "--at"),
        ("leg.pmx --at 1,nan", 2, "a frame is a number"),
        ("leg.pmx --at -1", 2, "a frame is a number"),
        ("absent.pmx --at 0", 1, "absent.pmx"),
        ("walk.vmd --at 0", 1, "walk.vmd"),
        ("leg.pmx leg.pmx --at 0", 1, "leg.pmx"),
    ] {
        let output = run(args);
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status), "{args}");
        assert!(message.contains(named), "{args}: {message}");
        assert!(output.stdout.is_empty());
    }
}
