//! What users made with release 0.1.0 goes on working: its scenes, and plugins built against it.
//!
//! `released/0.1.0.tar.gz` holds that release's schema and the sources that a plugin links, so that a
//! checkout needs no history. `docs/testing.md` says how it was made.

use std::collections::BTreeSet;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::{Value, json};
use troupe_demo::gltf::File;
use troupe_demo::vmd;

use crate::harness::models::{RED, slide, square};
use crate::harness::plugins::{install_c, install_python};
use crate::harness::watching::{aah, wav};
use crate::harness::{PROGRAMS, Show, Studio, model, succeeds};
use crate::plugins::{changes_the_dance, passes_its_check};

const SCENE: &str = include_str!("../released/format-1.toml");

/// The release, unpacked. Its files keep their dates, so what an earlier run built stays fresh.
static SOURCES: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = PROGRAMS.join("released");
    std::fs::create_dir_all(&folder).unwrap();
    let archive = Path::new(env!("CARGO_MANIFEST_DIR")).join("released/0.1.0.tar.gz");
    let mut tar = Command::new("tar");
    succeeds(tar.arg("-xzf").arg(archive).current_dir(&folder));
    let manifest = std::fs::read_to_string(folder.join("Cargo.toml")).unwrap();
    let mut manifest: toml::Table = manifest.parse().unwrap();
    let workspace = manifest["workspace"].as_table_mut().unwrap();
    workspace.remove("default-members");
    workspace["members"] = vec!["protocol/bindings/c", "protocol/bindings/rust"].into();
    std::fs::write(folder.join("Cargo.toml"), manifest.to_string()).unwrap();
    folder
});

/// The folder of its C library and its Rust example. Only what runs in each tick is optimised.
static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args("build --quiet -p troupe-c -p troupe-plugin --lib --example gaze".split(' '));
    let unoptimised = ["\"*\"", "troupe-import", "troupe-demo"];
    let settings = unoptimised.map(|package| format!("package.{package}.opt-level=0"));
    for setting in ["debug=false", "incremental=false"]
        .map(String::from)
        .into_iter()
        .chain(settings)
    {
        cargo.args(["--config", &format!("profile.dev.{setting}")]);
    }
    succeeds(
        cargo
            .args(["--target-dir", "target"])
            .current_dir(&*SOURCES),
    );
    SOURCES.join("target/debug")
});

fn binding(path: &str) -> PathBuf {
    SOURCES.join("protocol/bindings").join(path)
}

/// Whether the worker of model "a" runs the release's code, and not today's.
fn runs_the_release(show: &Show) -> bool {
    let maps = std::fs::read_to_string(format!("/proc/{}/maps", show.pid_of("a"))).unwrap();
    maps.contains("/released/target/debug/")
}

#[test]
fn the_released_rust_example_plays() {
    let program = BUILT.join("examples/gaze");
    let studio = Studio::new();
    symlink(program, studio.path("bin/troupe-plugin-gaze")).unwrap();
    passes_its_check(&studio, "gaze");
    assert!(changes_the_dance(&studio, "gaze", |show| {
        show.until("it to be live", |now| model(now, "a")["live"] == true);
        assert!(runs_the_release(show));
    }));
}

#[troupe_test::needs(cc)]
#[test]
fn the_released_c_example_plays_with_its_own_library_and_with_todays() {
    let (libraries, example) = (BUILT.display(), binding("c/examples/hop.c"));
    let studio = Studio::new();
    let mut cc = studio.program("cc");
    cc.arg(&example).arg("-I").arg(binding("c/include"));
    cc.args([format!("-L{libraries}"), format!("-Wl,-rpath,{libraries}")]);
    // Cargo points the loader at today's library, which only the older kind of path overrules.
    cc.args(["-Wl,--disable-new-dtags", "-ltroupe_c", "-lm"]);
    succeeds(cc.args(["-o", "bin/troupe-plugin-hop"]));
    let header = format!("\"{}\"", binding("c/include/troupe.h").display());
    let code = std::fs::read_to_string(example).unwrap();
    install_c(&studio, "relinked", &code.replace("<troupe.h>", &header));
    for name in ["hop", "relinked"] {
        passes_its_check(&studio, name);
        assert!(!changes_the_dance(&studio, name, |_| {}));
        assert!(changes_the_dance(&studio, name, |show| {
            assert_eq!(runs_the_release(show), name == "hop");
            show.tell(&studio, "set a hop 1");
        }));
    }
}

#[troupe_test::needs(python3)]
#[test]
fn the_released_python_example_plays() {
    // A wheel holds the library under this name.
    let packed = binding("python/troupe/troupe_c.library");
    let _ = std::fs::remove_file(&packed);
    symlink(BUILT.join("libtroupe_c.so"), packed).unwrap();
    let studio = Studio::new();
    // A package beside the script comes before the one that is installed.
    symlink(binding("python/troupe"), studio.path("troupe")).unwrap();
    let code = std::fs::read_to_string(binding("python/examples/jelly.py")).unwrap();
    install_python(&studio, "jelly", &code);
    passes_its_check(&studio, "jelly");
    assert!(changes_the_dance(&studio, "jelly", |show| {
        assert!(runs_the_release(show));
    }));
}

/// A scene's values, whatever its layout and however its numbers are spelt.
fn values(scene: &str) -> Value {
    fn plain(value: Value) -> Value {
        match value {
            Value::Number(number) => number.as_f64().into(),
            Value::Array(items) => items.into_iter().map(plain).collect(),
            Value::Object(keys) => (keys.into_iter().map(|(key, it)| (key, plain(it)))).collect(),
            other => other,
        }
    }
    plain(toml::from_str(scene).unwrap())
}

/// Notes each key of `value` that `rule` describes, as the name of its table's type and its own.
fn note_keys(value: &Value, rule: &Value, name: &str, schema: &Value, keys: &mut BTreeSet<String>) {
    if let Some(path) = rule["$ref"].as_str() {
        let name = path.rsplit('/').next().unwrap();
        return note_keys(value, &schema["$defs"][name], name, schema, keys);
    }
    for choice in rule["anyOf"].as_array().into_iter().flatten() {
        note_keys(value, choice, name, schema, keys);
    }
    for item in value.as_array().into_iter().flatten() {
        note_keys(item, &rule["items"], name, schema, keys);
    }
    for (key, inner) in value.as_object().into_iter().flatten() {
        if rule["properties"].is_object() {
            keys.insert(format!("{name}.{key}"));
        }
        let rule = rule["properties"]
            .get(key)
            .unwrap_or(&rule["additionalProperties"]);
        note_keys(inner, rule, name, schema, keys);
    }
}

#[test]
fn the_scene_has_every_key_of_the_released_schema_and_no_other() {
    let schema = std::fs::read(SOURCES.join("docs/scene.schema.json")).unwrap();
    let schema: Value = serde_json::from_slice(&schema).unwrap();
    let types = schema["$defs"].as_object().unwrap().iter();
    let types = types.map(|(name, rule)| (name.as_str(), rule));
    let mut expected = BTreeSet::new();
    for (name, rule) in types.chain([("Scene", &schema)]) {
        let keys = rule["properties"].as_object().into_iter().flatten();
        expected.extend(keys.map(|(key, _)| format!("{name}.{key}")));
    }
    let mut found = BTreeSet::new();
    note_keys(&values(SCENE), &schema, "Scene", &schema, &mut found);
    assert_eq!(found, expected);
}

/// A file that is written from nothing may also spell out defaults.
#[track_caller]
fn assert_holds(found: &Value, expected: &Value) {
    match (found, expected) {
        (Value::Object(_), Value::Object(keys)) => {
            (keys.iter()).for_each(|(key, expected)| assert_holds(&found[key], expected));
        }
        (Value::Array(found), Value::Array(items)) if found.len() == items.len() => {
            (found.iter().zip(items)).for_each(|(found, expected)| assert_holds(found, expected));
        }
        _ => assert_eq!(found, expected),
    }
}

/// The files that the scene names, beside the demo's.
fn studio_with_its_files() -> Studio {
    let studio = Studio::new();
    studio.write("red.pmx", square(RED));
    studio.write("step.vmd", slide("root", &[(0, 0.0, 0.0), (30, 1.0, 0.0)]));
    let camera = vmd::Motion {
        cameras: vec![vmd::CameraKey::default()],
        ..Default::default()
    };
    studio.write("camera.vmd", camera.to_bytes());
    studio.write("song.wav", wav(&aah(1.0)));
    let mut tile = File::default();
    let mesh = tile.square(0.16, json!({}));
    tile.node(None, json!({"name": "tile", "mesh": mesh}));
    for (clip, end) in [("slide", [0.3, 0.0, 0.0]), ("lift", [0.0, 0.3, 0.0])] {
        tile.add("animations", json!({"name": clip}));
        tile.channel(
            "/nodes/0/translation",
            "LINEAR",
            &[0.0, 1.0],
            &[[0.0; 3], end],
        );
    }
    studio.write("tile.glb", tile.to_bytes());
    studio
}

#[test]
fn a_scene_with_every_key_plays_and_is_saved_with_them_all() {
    let studio = studio_with_its_files();
    let mut show = studio.play(SCENE, "");
    let is_running = |now: &Value, name| model(now, name)["state"] == "running";
    show.until("all to run", |now| {
        ["lead", "prop", "guest"]
            .iter()
            .all(|name| is_running(now, name))
    });
    let status = show.play_frames(30);
    assert!(status["motion_frame"].as_f64().unwrap() > 0.0);
    assert_eq!(status["errors"], json!([]));
    assert_eq!(status["crowds"].as_array().unwrap().len(), 3, "{status}");
    assert_eq!(
        [&status["music"]["offset"], &status["music"]["volume"]],
        [-0.25, 0.5]
    );

    let saved = |name: &str| values(&studio.text(name));
    let mut expected = values(SCENE);
    show.tell(&studio, "save");
    assert_eq!(saved("scene.toml"), expected);
    show.tell(&studio, "change scale 2 --model lead");
    expected["model"][0]["scale"] = 2.0.into();
    show.tell(&studio, "save");
    assert_eq!(saved("scene.toml"), expected);
    // With no file left to take them from, the keys come from the show itself.
    std::fs::remove_file(studio.path("scene.toml")).unwrap();
    show.tell(&studio, "save anew.toml");
    let mut anew = saved("anew.toml");
    let switch = &mut anew["model"][1]["physics"];
    if *switch == json!({"enabled": false}) {
        *switch = false.into();
    }
    assert_holds(&anew, &expected);
    show.quit();
}

#[troupe_test::needs(gpu)]
#[test]
fn a_scene_with_every_key_is_drawn_as_it_is_with_the_other_spelling_of_colour() {
    let studio = studio_with_its_files();
    let picture = studio.render(SCENE, 10.0);
    assert!(picture == studio.render(SCENE.replace("colour", "color"), 10.0));
    assert!(picture != studio.render(SCENE, 25.0));
}
