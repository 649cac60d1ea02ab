//! A model's own clips.

use std::process::Command;

use serde_json::json;
use troupe_demo::gltf::File;
use troupe_protocol::import::find_clip;
use troupe_protocol::pack::{Map, MaterialValues, SurfaceValues};
use troupe_protocol::{Layer, Plan, Pose};

use crate::support::{Player, assert_at, plan};
use crate::{assert_near, assert_says, model, motion, samples};

fn one_node(clip: &str) -> File {
    let mut file = File::default();
    let mesh = file.square(1.0, json!({}));
    file.node(
        None,
        json!({"name": "box", "mesh": mesh, "translation": [0, 7, 0]}),
    );
    file.add("animations", json!({"name": clip}));
    file
}

#[test]
fn two_keys_at_one_time_are_a_step_and_the_ends_hold() {
    let mut file = one_node("hop");
    let places = [1.0, 2.0, 8.0, 9.0].map(|x| [x, 0.0, 0.0]);
    file.channel(
        "/nodes/0/translation",
        "LINEAR",
        &[1.0, 2.0, 2.0, 3.0],
        &places,
    );
    let model = model(&file);
    let mut player = Player::merged(&model.rig, &model.clips);
    for (frame, x) in [
        (0.0, 1.0),
        (45.0, 1.5),
        (60.0, 8.0),
        (75.0, 8.5),
        (500.0, 9.0),
    ] {
        assert_at(player.at(frame), 0, [x, 0.0, 0.0]);
    }
    assert_eq!(
        Player::merged(&model.rig, &[]).at(45.0).bones(),
        Pose::rest(&model.rig).bones()
    );
}

#[test]
fn clips_mix_by_weight_and_fade_into_each_other() {
    let mut file = one_node("left");
    file.channel("/nodes/0/translation", "STEP", &[0.0], &[[4.0, 7.0, 0.0]]);
    file.add("animations", json!({"name": "left"}));
    file.channel("/nodes/0/translation", "STEP", &[0.0], &[[0.0, 7.0, 8.0]]);
    let model = model(&file);
    assert_eq!(find_clip(&model.clips, "left_1"), Ok(1));
    let quarter = Layer {
        weight: 0.25,
        ..Layer::of(0)
    };
    let fading = Plan {
        outgoing: vec![quarter],
        fade_ticks: 10,
        ..plan([Layer::of(1)])
    };
    let mut player = Player::new(&model.rig, fading, &model.clips);
    assert_at(player.tick(0), 0, [1.0, 7.0, 0.0]);
    assert_at(player.tick(5), 0, [0.5, 7.0, 4.0]);
}

#[test]
fn morph_weights_rest_as_the_file_says_and_follow_their_keys() {
    let mut file = one_node("stretch");
    let target = json!({"POSITION": file.floats(&[[0.0, 1.0, 0.0]; 4])});
    file.json["meshes"][0]["primitives"][0]["targets"] = json!([target, target]);
    file.json["meshes"][0]["weights"] = json!([0.25, 0.5]);
    file.channel(
        "/nodes/0/weights",
        "LINEAR",
        &[0.0, 1.0],
        &[[0.0], [1.0], [1.0], [-1.0]],
    );
    file.add("animations", json!({}));
    file.channel("/nodes/0/weights/1", "STEP", &[0.0], &[[2.0]]);
    let model = model(&file);
    let weights = |clips| Player::merged(&model.rig, clips).at(7.5).channels()[1..].to_vec();
    assert_eq!(Pose::rest(&model.rig).channels()[1..], [0.25, 0.5]);
    assert_near(&weights(&[]), &[0.25, 0.5]);
    assert_near(&weights(&model.clips[..1]), &[0.25, 0.5]);
    assert_near(
        &Player::merged(&model.rig, &model.clips[..1])
            .at(30.0)
            .channels()[1..],
        &[1.0, -1.0],
    );
    assert_near(&weights(&model.clips[1..]), &[0.25, 2.0]);
}

#[test]
fn pointers_move_the_values_of_materials() {
    let mut file = one_node("glow");
    file.json["textures"] = json!([{"source": 0}]);
    file.json["materials"][0] = json!({
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicFactor": 0.3},
        "emissiveTexture": {"index": 0},
    });
    let (times, material) = ([0.0, 1.0], "/materials/0");
    let colours = [[1.0; 4], [0.0, 0.5, 1.0, 0.0]];
    file.channel(
        &format!("{material}/pbrMetallicRoughness/baseColorFactor"),
        "LINEAR",
        &times,
        &colours,
    );
    let offset = format!("{material}/emissiveTexture/extensions/KHR_texture_transform/offset");
    file.channel(&offset, "LINEAR", &times, &[[0.0; 2], [2.0, 4.0]]);
    let model = model(&file);
    let first = model.mesh.materials[0].first_channel as usize;
    let pose = Player::merged(&model.rig, &model.clips).at(15.0).clone();
    let channels = &pose.channels()[first..][..MaterialValues::CHANNELS];
    let values: SurfaceValues = bytemuck::cast_slice(channels)[0];
    assert_near(&values.colour, &[0.5, 0.75, 1.0, 0.5]);
    assert_near(&values.uv_offset, &[1.0, 2.0]);
    assert_eq!(values.metallic, 0.3);
    let stays = |map: usize| model.mesh.surfaces[0].maps[map].flags & Map::OWN_TRANSFORM != 0;
    assert!(stays(Map::COLOUR) && !stays(Map::EMISSION));
}

#[test]
fn a_clip_in_a_file_of_its_own_binds_by_name() {
    let mut file = File::default();
    for name in ["other", "box"] {
        file.node(None, json!({"name": name}));
    }
    file.add("animations", json!({}));
    file.channel("/nodes/0/scale", "STEP", &[0.0], &[[3.0; 3]]);
    file.channel("/nodes/1/translation", "STEP", &[0.0], &[[1.0, 2.0, 3.0]]);
    let (rig, clip) = (model(&one_node("")).rig, motion(&file));
    assert_eq!(troupe_animation::unbound_tracks(&rig, &clip), ["other"]);
    assert_at(Player::merged(&rig, &[clip]).at(0.0), 0, [1.0, 2.0, 3.0]);
}

#[test]
fn the_command_plays_a_clip_or_lists_them() {
    let folder = tempfile::tempdir().unwrap();
    let mut file = samples::machine();
    file.json["nodes"][0]["mesh"] = file.square(1.0, json!({})).into();
    std::fs::write(folder.path().join("a.glb"), file.to_bytes()).unwrap();
    let run = |args: &str| {
        let mut command = Command::new(std::env::var_os("CARGO_BIN_EXE_troupe-worker").unwrap());
        let output = command
            .current_dir(&folder)
            .args(args.split(' '))
            .output()
            .unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        (output.status.code(), text)
    };
    let (at_rest, moved) = (
        run("run a.glb --at 20"),
        run("run a.glb --at 20 --clip work"),
    );
    assert!(at_rest.0 == Some(0) && moved.0 == Some(0) && at_rest != moved);
    let base = r#"{"name":"base","position":[1.0,2.0,3.0],"rotation":[0.0,0.0,0.7071"#;
    assert_says(&moved.1, &[base]);
    let (status, message) = run("run a.glb --at 0 --clip wrok");
    assert_eq!(status, Some(1));
    assert_says(&message, &["a.glb", "\"wrok\"", "\"work\""]);
    assert_says(
        &run("check a.glb --json").1,
        &[r#""kind":"gltf""#, r#""clips":["work"]"#],
    );
}
