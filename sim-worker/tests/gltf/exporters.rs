//! Files that break glTF's rules in the ways that real exporters do.

use serde_json::{Value, json};
use troupe_demo::gltf::{File, Version, push};
use troupe_protocol::PoseShape;
use troupe_protocol::import::{Content, Wanted};
use troupe_protocol::pack::{HumanBone, Spline};

use crate::support::{Player, position};
use crate::{assert_near, assert_says, model, motion, open_among, samples, warnings};

/// One mesh of two squares. Each primitive gets targets that lift it by so much.
fn two_squares(lifts: [&[f32]; 2]) -> File {
    let mut file = File::default();
    for lifts in lifts {
        let mesh = file.square(1.0, json!({}));
        let target = |&lift: &f32| json!({"POSITION": file.floats(&[[0.0, lift, 0.0]; 4])});
        let targets: Value = lifts.iter().map(target).collect();
        file.json["meshes"][mesh]["primitives"][0]["targets"] = targets;
    }
    let second = file.json["meshes"][1]["primitives"][0].clone();
    push(&mut file.json["meshes"][0]["primitives"], second);
    file.node(None, json!({"name": "squares", "mesh": 0}));
    file
}

fn primitive(file: &mut File, index: usize) -> &mut Value {
    &mut file.json["meshes"][0]["primitives"][index]
}

/// Asserts each morph's name, and how far it lifts the first corner of each square.
#[track_caller]
fn assert_lifts(file: &File, expected: &[(&str, [f32; 2])]) {
    assert_eq!(warnings(file), "");
    let model = model(file);
    let mesh = &model.mesh;
    let lift = |morph: usize, square: usize| {
        let corner = mesh.materials[square].indices.of(&mesh.indices)[0];
        let channel = (PoseShape::FIRST_MORPH + morph) as u32;
        let targets = mesh.targets.iter().filter(|it| it.channel == channel);
        let offsets = targets.flat_map(|target| target.offsets.of(&mesh.target_offsets));
        offsets
            .filter(|it| it.vertex == corner)
            .map(|it| it.offset[1])
            .sum::<f32>()
    };
    let morphs = model.rig.morphs.iter().enumerate();
    let found = morphs.map(|(at, morph)| (model.rig.name(morph.name), [lift(at, 0), lift(at, 1)]));
    assert_eq!(Vec::from_iter(found), expected);
}

#[test]
fn a_morph_may_be_on_any_one_primitive() {
    for (lifts, expected) in [([&[1.0][..], &[]], [1.0, 0.0]), ([&[], &[1.0]], [0.0, 1.0])] {
        let mut file = two_squares(lifts);
        file.json["meshes"][0]["extras"] = json!({"targetNames": ["lift"]});
        file.json["meshes"][0]["weights"] = json!([0.5]);
        assert_lifts(&file, &[("lift", expected)]);
        assert_eq!(*model(&file).rig.rest_weights, [0.5]);
    }
}

#[test]
fn primitives_that_disagree_about_their_targets_are_matched_by_name() {
    let named = |lifts, names: [Value; 2]| {
        let mut file = two_squares(lifts);
        for (index, names) in names.into_iter().enumerate() {
            primitive(&mut file, index)["extras"] = json!({"targetNames": names});
        }
        file
    };
    let fewer = named([&[1.0, 2.0], &[3.0]], [json!(["a", "b"]), json!(["b"])]);
    assert_lifts(&fewer, &[("a", [1.0, 0.0]), ("b", [2.0, 3.0])]);
    let other = named([&[1.0], &[2.0, 3.0]], [json!(["c"]), json!(["a", "b"])]);
    assert_lifts(
        &other,
        &[("a", [0.0, 2.0]), ("b", [0.0, 3.0]), ("c", [1.0, 0.0])],
    );
    let lifts: [&[f32]; 2] = [&[1.0, 2.0], &[3.0, 4.0]];
    let swapped = named(lifts, [json!(["a", "b"]), json!(["b", "a"])]);
    assert_lifts(&swapped, &[("a", [1.0, 4.0]), ("b", [2.0, 3.0])]);
    let renamed = named(lifts, [json!(["a", "b"]), json!(["a.001", "b.001"])]);
    assert_lifts(&renamed, &[("a", [1.0, 3.0]), ("b", [2.0, 4.0])]);
}

#[test]
fn primitives_that_share_their_vertices_move_together() {
    let mut file = two_squares([&[], &[1.0]]);
    primitive(&mut file, 0)["attributes"] = primitive(&mut file, 1)["attributes"].clone();
    assert_lifts(&file, &[("squares.0", [1.0, 1.0])]);
}

#[test]
fn early_univrm_names_targets_inside_them_and_writes_minus_one_for_none() {
    let mut file = two_squares([&[1.0], &[2.0]]);
    let first = primitive(&mut file, 0);
    first["targets"][0]["extras"] = json!({"name": "lift"});
    first["targets"][0]["NORMAL"] = json!(-1);
    for unused in ["TEXCOORD_0", "COLOR_0", "JOINTS_0", "WEIGHTS_0"] {
        first["attributes"][unused] = json!(-1);
    }
    assert_lifts(&file, &[("lift", [1.0, 2.0])]);
}

#[test]
fn a_track_with_too_few_weights_plays_those_that_it_has() {
    let mut file = two_squares([&[1.0], &[1.0, 2.0]]);
    file.add("animations", json!({}));
    file.channel("/nodes/0/weights", "LINEAR", &[0.0, 1.0], &[[0.0], [1.0]]);
    assert_says(&warnings(&file), &["too few", "/nodes/0/weights"]);
    let model = model(&file);
    let mut player = Player::merged(&model.rig, &model.clips);
    assert_near(&player.at(15.0).channels()[1..], &[0.5, 0.0]);
}

#[test]
fn nan_and_infinity_in_the_json_are_taken_as_absent() {
    let mut file = File::avatar(Version::Old);
    file.json["nodes"][0]["name"] = r#"NaN, \" NaN"#.into();
    file.json["nodes"][0]["scale"] = json!([1, 12_345, 1]);
    let text = String::from_utf8(file.to_text("a.bin")).unwrap();
    for word in ["NaN", "-Infinity", "inf", "-nan(ind)", "1.#QNAN", "1e999"] {
        let files = [
            ("a", text.replace("12345", word).into()),
            ("a.bin", file.buffer.clone()),
        ];
        let imported = open_among(&files, Wanted::Model).unwrap();
        assert_says(
            &imported.summary.warnings.concat(),
            &["not JSON", "\"scale\""],
        );
        let Content::Model(model) = imported.content else {
            panic!("not a model");
        };
        assert_eq!(model.rig.nodes[0].scale, [1.0; 3]);
        assert_eq!(model.rig.name(model.rig.bones[0].name), r#"NaN, \" NaN"#);
    }
}

#[test]
fn geometry_that_is_left_out_is_warned_about() {
    let mut other_scene = two_squares([&[], &[]]);
    let prop = other_scene.add("nodes", json!({"name": "prop", "mesh": 1}));
    other_scene.add("scenes", json!({"nodes": [prop]}));
    assert_says(&warnings(&other_scene), &["main scene", "\"prop\""]);

    let mut tinted = two_squares([&[1.0], &[]]);
    let target = &mut primitive(&mut tinted, 0)["targets"][0];
    target["COLOR_0"] = target["POSITION"].clone();
    assert_says(&warnings(&tinted), &["morphs of vertex colours"]);

    let skinned = |fifth_joint: u8, fifth_weight: f32| {
        let mut file = two_squares([&[], &[]]);
        file.json["nodes"][0]["skin"] =
            file.add("skins", json!({"joints": [0, 0, 0, 0, 0]})).into();
        let sets = [
            ([0, 1, 2, 3], [0.22; 4]),
            ([fifth_joint, 0, 0, 0], [fifth_weight, 0.0, 0.0, 0.0]),
        ];
        for (set, (joints, weights)) in sets.into_iter().enumerate() {
            let (joints, weights) = (
                file.accessor(5121, &[joints; 4]),
                file.floats(&[weights; 4]),
            );
            let attributes = &mut primitive(&mut file, 0)["attributes"];
            attributes[format!("JOINTS_{set}")] = joints.into();
            attributes[format!("WEIGHTS_{set}")] = weights.into();
        }
        warnings(&file)
    };
    assert_says(&skinned(4, 0.12), &["four heaviest joints"]);
    assert_says(&skinned(9, 0.12), &["does not have", "joints of mesh 0"]);
    assert_eq!(skinned(4, 0.01) + &skinned(9, 0.0), "");
}

/// A VRMA whose hips rest at this height and are keyed at those. Its feet lie 0.81 below them.
fn hips_motion(rest: f32, keys: [f32; 2], has_feet: bool) -> File {
    let mut file = File::default();
    let hips = file.node(None, json!({"translation": [0, rest, 0]}));
    let mut bones = json!({"hips": {"node": hips}});
    if has_feet {
        let foot = file.node(Some(hips), json!({"translation": [0.1, -0.81, 0]}));
        bones["leftFoot"] = json!({"node": foot});
    }
    file.json["extensions"] = json!({"VRMC_vrm_animation": {"humanoid": {"humanBones": bones}}});
    file.add("animations", json!({}));
    file.channel(
        "/nodes/0/translation",
        "LINEAR",
        &[0.0, 1.0],
        &keys.map(|y| [0.0, y, 0.0]),
    );
    file
}

#[test]
fn a_vrma_whose_hips_rest_near_the_floor_keeps_an_avatar_on_it() {
    let rig = model(&File::avatar(Version::New)).rig;
    let heights = |file: &File| {
        let mut player = Player::merged(&rig, &[motion(file)]);
        let hips = rig.human_bone(HumanBone::HIPS).unwrap();
        [0.0, 30.0].map(|frame| position(player.at(frame), hips).y)
    };
    for file in [
        hips_motion(0.02, [0.9, 0.45], false),
        hips_motion(0.02, [0.9, 0.45], true),
        hips_motion(0.0, [0.9, 0.45], true),
        hips_motion(0.0, [0.0, -0.45], true),
    ] {
        assert_near(&heights(&file), &[0.8, 0.4]);
        assert_says(&warnings(&file), &["standing height", "0.90"]);
    }
    let flight = hips_motion(0.9, [4.5, 9.0], true);
    assert_near(&heights(&flight), &[4.0, 8.0]);
    assert_eq!(warnings(&flight), "");
}

#[test]
fn a_vrma_warns_of_movement_that_is_not_played() {
    let with_keys = |pointer: &str, last: f32| {
        let mut file = samples::wave();
        file.channel(
            pointer,
            "LINEAR",
            &[0.0, 1.0],
            &[[1.0; 3], [1.0, 1.0, last]],
        );
        let hips = |spline: &&Spline| spline.property == Spline::HIPS;
        assert_eq!(motion(&file).splines.iter().filter(hips).count(), 1);
        warnings(&file)
    };
    assert_says(
        &with_keys("/nodes/0/translation", 3.0),
        &["translation of node 0 \"root\""],
    );
    assert_says(
        &with_keys("/nodes/2/scale", 3.0),
        &["scale of node 2 \"spine\""],
    );
    assert_eq!(with_keys("/nodes/2/translation", 1.0), "");
    let mut two = samples::wave();
    two.add("animations", json!({"name": "bow"}));
    assert_says(&warnings(&two), &["first animation", "\"bow\""]);
}
