//! Expressions, gaze, terms of use, and poses that are laid over any model.

use glam::{Quat, Vec3};
use serde_json::{Value, json};
use troupe_animation::{HumanPose, find_expression};
use troupe_demo::gltf::{File, Version, push};
use troupe_protocol::Pose;
use troupe_protocol::import::Wanted;
use troupe_protocol::pack::{HumanBone, Map, Rig, SurfaceValues};

use crate::samples::{self, VERSIONS};
use crate::support::{Player, assert_turned, position, rotation, turn};
use crate::{as_model, assert_near, assert_says, model, motion, open, warnings};

fn driven(rig: &Rig, pose: &HumanPose) -> Pose {
    let mut player = Player::merged(rig, &[]);
    player.simulation.drive(std::slice::from_ref(pose));
    player.tick(0).clone()
}

/// The channels after visibility. The first three are the face's targets: mouth, lids and smile.
fn showing(file: &File, weights: &[(&str, f32)]) -> Vec<f32> {
    let rig = model(file).rig;
    let found = |&(name, weight): &(&str, f32)| (find_expression(&rig, name).unwrap(), weight);
    let pose = HumanPose {
        expressions: weights.iter().map(found).collect(),
        ..HumanPose::default()
    };
    driven(&rig, &pose).channels()[1..].to_vec()
}

fn demo_dancer() -> Rig {
    let files = troupe_demo::files_for(troupe_demo::DANCER);
    let imported = troupe_import::open_in_memory(&files, troupe_demo::DANCER, Wanted::Model);
    as_model(imported.unwrap()).rig
}

pub fn on_stage(rig: &Rig, pose: &Pose, part: HumanBone) -> Vec3 {
    position(pose, rig.human_bone(part).unwrap()) * Vec3::from(rig.to_stage())
}

#[test]
fn expressions_answer_to_the_names_of_both_versions() {
    for file in VERSIONS.map(File::avatar) {
        assert_near(
            &showing(&file, &[("A", 0.4), ("blink", 7.0)])[..3],
            &[0.4, 1.0, 0.0],
        );
        assert_near(
            &showing(&file, &[("aa", -1.0), ("Joy", 0.3)])[..3],
            &[0.0, 0.0, 0.3],
        );
    }
}

#[test]
fn expressions_round_and_override() {
    let mut file = File::avatar(Version::New);
    let faces =
        |file: &File, smile| showing(file, &[("aa", 0.8), ("blink", 0.6), ("happy", smile)]);
    let set = |file: &mut File, name: &str, key: &str, value| {
        file.json["extensions"]["VRMC_vrm"]["expressions"]["preset"][name][key] = value;
    };
    set(&mut file, "happy", "overrideMouth", json!("blend"));
    set(&mut file, "happy", "overrideBlink", json!("block"));
    assert_near(&faces(&file, 0.0)[..3], &[0.8, 0.6, 0.0]);
    assert_near(&faces(&file, 0.25)[..3], &[0.6, 0.0, 0.25]);
    set(&mut file, "aa", "isBinary", json!(true));
    assert_near(&faces(&file, 0.0)[..3], &[1.0, 0.6, 0.0]);
    assert_near(&faces(&file, 0.25)[..3], &[0.0, 0.0, 0.25]);
    set(&mut file, "happy", "isBinary", json!(true));
    assert_near(&faces(&file, 0.25)[..3], &[1.0, 0.6, 0.0]);
    assert_near(&faces(&file, 0.75)[..3], &[0.0, 0.0, 1.0]);
}

#[test]
fn expressions_tint_materials_and_move_their_textures() {
    let [mut old, mut new] = VERSIONS.map(File::avatar);
    old.json["extensions"]["VRM"]["blendShapeMaster"]["blendShapeGroups"][2]["materialValues"] = json!([
        {"materialName": "skin", "propertyName": "_Color", "targetValue": [1, 0, 0, 1]},
        {"materialName": "skin", "propertyName": "_MainTex_ST", "targetValue": [1, 1, 0.5, -1]},
    ]);
    new.json["extensions"]["VRMC_vrm"]["expressions"]["preset"]["happy"] = json!({
        "materialColorBinds": [{"material": 0, "type": "color", "targetValue": [1, 0, 0, 1]}],
        "textureTransformBinds": [{"material": 0, "offset": [0.5, 1]}],
    });
    for file in [old, new] {
        let values: SurfaceValues =
            bytemuck::cast_slice(&showing(&file, &[("happy", 0.5)])[6..])[0];
        assert_near(&values.colour, &[1.0, 0.5, 0.5, 1.0]);
        assert_near(
            &[values.uv_offset, values.uv_scale].concat(),
            &[0.25, 0.5, 1.0, 1.0],
        );
    }
}

/// An old avatar whose smile has these material binds.
fn with_material_values(binds: Value) -> File {
    let mut file = File::avatar(Version::Old);
    let groups = &mut file.json["extensions"]["VRM"]["blendShapeMaster"]["blendShapeGroups"];
    groups[2]["materialValues"] = binds;
    file
}

fn smiling(file: &File) -> Vec<SurfaceValues> {
    bytemuck::cast_slice(&showing(file, &[("happy", 1.0)])[6..]).to_vec()
}

#[test]
fn an_old_expression_may_slide_a_texture_along_one_axis() {
    for (property, expected) in [
        ("_MainTex_ST_S", [0.5, 0.0, 2.0, 1.0]),
        ("_MainTex_ST_T", [0.0, -2.25, 1.0, 3.0]),
        ("_MainTex_ST", [0.5, -2.25, 2.0, 3.0]),
    ] {
        let bind = json!({"materialName": "skin", "propertyName": property, "targetValue": [2, 3, 0.5, 0.25]});
        let values = smiling(&with_material_values(json!([bind])))[0];
        assert_near(&[values.uv_offset, values.uv_scale].concat(), &expected);
    }
}

#[test]
fn an_old_expression_changes_every_material_of_a_name() {
    let bind =
        json!({"materialName": "skin", "propertyName": "_Color", "targetValue": [1, 0, 0, 1]});
    let mut file = with_material_values(json!([bind]));
    let mesh = file.square(1.0, json!({"name": "skin"}));
    file.node(None, json!({"mesh": mesh}));
    let colours = smiling(&file).into_iter().map(|values| values.colour);
    assert!(colours.eq([[1.0, 0.0, 0.0, 1.0]; 2]));
}

#[test]
fn a_material_bind_that_reaches_nothing_is_warned_about() {
    let of = |name, property| {
        let bind = json!({"materialName": name, "propertyName": property});
        warnings(&with_material_values(json!([bind])))
    };
    assert_says(&of("hair", "_Color"), &["material \"hair\""]);
    assert_says(&of("skin", "_FurColor"), &["\"_FurColor\""]);
    assert_eq!(of("skin", "_ShadeTexture_ST"), "");
}

#[test]
fn an_expression_moves_every_map_but_the_matcap() {
    let mut file = File::avatar(Version::New);
    file.json["textures"] = json!([{"source": 0}]);
    let tiled = json!({"index": 0, "extensions": {"KHR_texture_transform": {"scale": [2, 2]}}});
    file.json["materials"][0] = json!({
        "emissiveTexture": {"index": 0},
        "extensions": {"VRMC_materials_mtoon": {"shadeMultiplyTexture": tiled, "matcapTexture": {"index": 0}}},
    });
    let stays = |file: &File| {
        let maps = model(file).mesh.surfaces[0].maps;
        [Map::EMISSION, Map::SHADE, Map::MATCAP].map(|at| maps[at].flags & Map::OWN_TRANSFORM != 0)
    };
    assert_eq!(stays(&file), [false, true, true]);
    file.json["extensions"]["VRMC_vrm"]["expressions"]["preset"]["happy"] =
        json!({"textureTransformBinds": [{"material": 0, "offset": [0.5, 0]}]});
    assert_eq!(stays(&file), [false, false, true]);
}

#[test]
fn a_group_with_the_name_of_a_preset_is_that_preset_unless_another_is() {
    let mut file = File::avatar(Version::Old);
    let groups = &mut file.json["extensions"]["VRM"]["blendShapeMaster"]["blendShapeGroups"];
    groups[2]["presetName"] = "unknown".into();
    push(groups, json!({"name": "A", "presetName": "unknown"}));
    let rig = model(&file).rig;
    let names = rig.morphs[3..].iter().map(|morph| rig.name(morph.name));
    assert!(names.eq(["aa", "blink", "happy", "A"]));
}

#[test]
fn a_target_that_an_expression_drives_starts_from_zero() {
    let mut file = File::avatar(Version::New);
    file.json["meshes"][0]["weights"] = json!([1, 0, 1]);
    file.json["extensions"]["VRMC_vrm"]["expressions"]["preset"]["happy"] = json!({});
    assert_near(&showing(&file, &[("aa", 0.25)])[..3], &[0.25, 0.0, 1.0]);
}

#[test]
fn what_only_the_wearer_sees_is_not_drawn() {
    let [mut old, mut new] = VERSIONS.map(File::avatar);
    let face = new.find("_face");
    for (flag, corners) in [("FirstPersonOnly", 0), ("ThirdPersonOnly", 6)] {
        old.json["extensions"]["VRM"]["firstPerson"]["meshAnnotations"] =
            json!([{"mesh": 0, "firstPersonFlag": flag}]);
        let kind = flag[..1].to_lowercase() + &flag[1..];
        new.json["extensions"]["VRMC_vrm"]["firstPerson"] =
            json!({"meshAnnotations": [{"node": face, "type": kind}]});
        assert_eq!(
            [&old, &new].map(|file| model(file).mesh.indices.len()),
            [corners; 2]
        );
    }
}

#[test]
fn a_gaze_turns_the_eyes_or_weighs_expressions() {
    let mut file = File::avatar(Version::New);
    let gazing = |gaze: Quat| HumanPose {
        gaze: Some(gaze.to_array()),
        ..HumanPose::default()
    };
    file.json["extensions"]["VRMC_vrm"]["lookAt"]["rangeMapHorizontalInner"] =
        json!({"inputMaxValue": 30, "outputScale": 8});
    let rig = model(&file).rig;
    let pose = driven(&rig, &gazing(turn(Vec3::Y, 45.0)));
    for (eye, degrees) in [("leftEye", 5.0), ("rightEye", 8.0)] {
        let eye = file.find(eye);
        assert_turned(
            &pose,
            eye,
            turn(Vec3::Y, degrees) * rotation(&Pose::rest(&rig), eye),
        );
    }
    let vrm = &mut file.json["extensions"]["VRMC_vrm"];
    vrm["lookAt"] = json!({"type": "expression"});
    let presets = &mut vrm["expressions"]["preset"];
    (presets["lookRight"], presets["lookDown"]) = (presets["aa"].take(), presets["happy"].take());
    let pose = driven(
        &model(&file).rig,
        &gazing(turn(Vec3::Y, -45.0) * turn(Vec3::X, 18.0)),
    );
    assert_near(&pose.channels()[1..4], &[0.5, 0.0, 0.2]);
}

#[test]
fn an_old_avatars_gaze_follows_its_curves() {
    let mut file = File::avatar(Version::Old);
    // From (0, 0) to (1, 1), with slopes of 0 and 2: a square.
    file.json["extensions"]["VRM"]["firstPerson"]["lookAtHorizontalOuter"] =
        json!({"curve": [0, 0, 0, 0, 1, 1, 2, 2], "xRange": 90, "yRange": 20});
    let gazing = HumanPose {
        gaze: Some(turn(Vec3::Y, 45.0).to_array()),
        ..HumanPose::default()
    };
    let pose = driven(&model(&file).rig, &gazing);
    assert_turned(&pose, file.find("leftEye"), turn(Vec3::Y, 20.0 * 0.25));
    assert_turned(&pose, file.find("rightEye"), turn(Vec3::Y, 10.0 * 0.5));
}

#[test]
fn one_human_pose_looks_the_same_on_every_kind_of_model() {
    let [old, new] = VERSIONS.map(|version| model(&File::avatar(version)).rig);
    let mut pose = HumanPose {
        rotations: [Some(Quat::IDENTITY.to_array()); HumanBone::COUNT],
        hips: Some([0.8, 0.6, 0.4]),
        ..HumanPose::default()
    };
    pose.rotations[HumanBone::UPPER_ARMS[0].index()] = Some(turn(Vec3::Y, -90.0).to_array());
    pose.rotations[HumanBone::UPPER_LEGS[1].index()] = Some(turn(Vec3::X, -90.0).to_array());
    for rig in [old, new, demo_dancer()] {
        let posed = driven(&rig, &pose);
        let at = |part| on_stage(&rig, &posed, part);
        let points = |from, to, way: Vec3| (at(to) - at(from)).normalize().dot(way) > 0.99;
        let ([arm, other_arm], [forearm, other_forearm]) =
            (HumanBone::UPPER_ARMS, HumanBone::LOWER_ARMS);
        assert!(points(arm, forearm, -Vec3::Z) && points(other_arm, other_forearm, -Vec3::X));
        assert!(points(
            HumanBone::UPPER_LEGS[1],
            HumanBone::LOWER_LEGS[1],
            -Vec3::Z
        ));
        let [left, right] = HumanBone::UPPER_LEGS.map(at);
        let pelvis = at(HumanBone::HIPS).midpoint(left.midpoint(right));
        assert!(pelvis.distance(Vec3::new(10.0, 7.5, -5.0)) < 0.4);
    }
}

#[test]
fn a_vrma_moves_the_face_and_plays_on_an_mmd_model() {
    let clips = [motion(&samples::wave())];
    let (avatar, dancer) = (model(&File::avatar(Version::Old)).rig, demo_dancer());
    let [first, second] = [&avatar, &dancer].map(|rig| {
        assert!(troupe_animation::unbound_tracks(rig, &clips[0]).is_empty());
        let pose = Player::merged(rig, &clips).at(30.0).clone();
        assert_near(
            &[pose.channels()[1 + find_expression(rig, "aa").unwrap()]],
            &[0.8],
        );
        let [arm, forearm] = [HumanBone::UPPER_ARMS[0], HumanBone::LOWER_ARMS[0]];
        (on_stage(rig, &pose, forearm) - on_stage(rig, &pose, arm)).normalize()
    });
    assert!(first.dot(second) > 0.99, "{first} and {second}");
}

#[test]
fn the_terms_of_use_are_the_comment() {
    let [old, new] = VERSIONS.map(|version| {
        open(&File::avatar(version), Wanted::Anything)
            .unwrap()
            .summary
    });
    assert_says(
        &old.comment,
        &[
            "Author: Troupe",
            "Licence: CC0",
            "Commercial use: not allowed",
        ],
    );
    assert_says(
        &new.comment,
        &[
            "vrm.dev/licenses/1.0",
            "Redistribution: allowed",
            "as it: only the author",
        ],
    );
    for summary in [old, new] {
        assert_eq!((&*summary.kind, &*summary.name), ("vrm", "Pip"));
        assert_eq!(summary.warnings, [""; 0]);
    }
}
