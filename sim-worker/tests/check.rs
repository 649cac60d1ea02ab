//! `troupe-worker check`, as scripts use it.

use std::fs;
use std::process::{Command, Output};

use serde_json::{Value, json};
use troupe_demo::{pmx, vmd};

/// Over the 15 bytes of a motion's name field.
const LONG_NAME: &str = "右スカート前揺れ先";

/// Runs in a folder with `model`, `dance` and `cut`.
fn worker(args: &[&str]) -> Output {
    let mut model = pmx::Model::triangle();
    model.name = "\x1b[2Jミク".into();
    model.add_bone(pmx::Bone::new(LONG_NAME, [0.0; 3], 0));
    let key = |name| vmd::BoneKey::new(name, 0, [0.0, 2.0, 0.0], [0.0, 0.0, 0.0, 1.0]);
    let dance = vmd::Motion {
        bones: vec![key(LONG_NAME), key("尻尾")],
        morphs: vec![vmd::MorphKey::new("笑い", 0, 1.0)],
        ..Default::default()
    };
    let folder = tempfile::tempdir().unwrap();
    let model = model.to_bytes();
    for (name, bytes) in [
        ("model", &*model),
        ("dance", &dance.to_bytes()),
        ("cut", &model[..100]),
    ] {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    let mut command = Command::new(std::env::var_os("CARGO_BIN_EXE_troupe-worker").unwrap());
    command.args(args).current_dir(&folder).output().unwrap()
}

fn report(args: &[&str]) -> Value {
    let output = worker(args);
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn a_model_has_a_kind_counts_and_warnings() {
    let report = report(&["check", "model", "--json"]);
    let counts = json!({
        "vertices": 3, "triangles": 1, "materials": 1, "bones": 2,
        "morphs": 0, "bodies": 0, "joints": 0,
    });
    assert_eq!(
        [&report["kind"], &report["counts"], &report["warnings"]],
        [&json!("pmx"), &counts, &json!([])]
    );
}

#[test]
fn a_cut_name_binds_and_tracks_that_do_not_are_listed() {
    for [first, second] in [["model", "dance"], ["dance", "model"]] {
        let report = report(&["check", first, second, "--json"]);
        assert_eq!(report["kind"], "pmx");
        assert_eq!(
            report["motions"][0]["unbound_tracks"],
            json!(["尻尾", "笑い"])
        );
    }
    let pose = report(&["run", "model", "dance", "--at", "0"]);
    assert_eq!(pose["frames"][0]["bones"][1]["position"][1], 2.0);
}

#[test]
fn the_text_is_safe_to_print() {
    let text = String::from_utf8(worker(&["check", "model", "dance"]).stdout).unwrap();
    assert!(
        text.contains("ミク") && text.contains("\"尻尾\", \"笑い\""),
        "{text}"
    );
    assert!(!text.contains('\x1b'));
}

#[test]
fn a_file_that_cannot_play_gives_one_line_and_status_1() {
    for (args, words) in [
        (&["check", "absent"][..], "absent: there is no such file"),
        (&["check", "cut", "--json"], "cut: the file is cut off"),
        (&["check", "model", "model"], "a motion is needed"),
    ] {
        let output = worker(args);
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
        assert!(
            message.contains(words) && message.lines().count() == 1,
            "{message}"
        );
    }
}
