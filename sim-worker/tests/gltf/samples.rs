//! Generated files that move.

use glam::{Quat, Vec3};
use serde_json::json;
use troupe_demo::gltf::{File, Version, push};

use crate::support::turn;

pub const VERSIONS: [Version; 2] = [Version::Old, Version::New];

pub fn rest_rotation(file: &File, node: usize) -> Quat {
    let rotation = serde_json::from_value(file.json["nodes"][node]["rotation"].clone());
    Quat::from_array(rotation.unwrap())
}

/// A chain of nodes, whose clip has every property in every interpolation.
pub fn machine() -> File {
    let mut file = File::default();
    let tilted = [
        0.0, 2.0, 0.0, 0.0, -1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.5, 0.0, 1.0, 2.0, 3.0, 1.0,
    ];
    let mut last = file.node(None, json!({"name": "base", "matrix": tilted}));
    file.add("animations", json!({"name": "work"}));
    let times = [0.2, 0.5, 1.3];
    for (interpolation, values) in [("STEP", 3), ("LINEAR", 3), ("CUBICSPLINE", 9)] {
        last = file.node(
            Some(last),
            json!({"name": interpolation, "translation": [1, 0, 0]}),
        );
        let wave =
            |key: usize| Vec3::from([1.0, 1.7, 2.9].map(|rate| (rate * (key + last) as f32).sin()));
        let keys = 0..values;
        let moves: Vec<_> = keys.clone().map(|key| wave(key).to_array()).collect();
        let scales: Vec<_> = keys
            .clone()
            .map(|key| (1.0 + 0.4 * wave(key)).to_array())
            .collect();
        let turns: Vec<_> = keys
            .map(|key| turn(wave(key), 130.0 * key as f32).to_array())
            .collect();
        file.channel(
            &format!("/nodes/{last}/translation"),
            interpolation,
            &times,
            &moves,
        );
        file.channel(
            &format!("/nodes/{last}/scale"),
            interpolation,
            &times,
            &scales,
        );
        file.channel(
            &format!("/nodes/{last}/rotation"),
            interpolation,
            &times,
            &turns,
        );
    }
    file.node(
        Some(last),
        json!({"name": "tip", "translation": [0.3, 0.5, 0.7]}),
    );
    file
}

/// The avatar, with a clip of two seconds that ends as it begins.
pub fn swaying(version: Version) -> File {
    let mut file = File::avatar(version);
    file.add("animations", json!({"name": "sway"}));
    let times = [0.0, 0.5, 1.0, 1.5, 2.0];
    let steps = [0.0, 0.2, 0.0, -0.2, 0.0].map(|x| [x, 0.0, 0.5 * x]);
    file.channel("/nodes/0/translation", "LINEAR", &times, &steps);
    for (name, axis) in [("head", Vec3::new(1.0, 0.5, 0.2)), ("leftHand", Vec3::ONE)] {
        let node = file.find(name);
        let rest = rest_rotation(&file, node);
        let nods = [0.0, 30.0, -20.0, 10.0, 0.0].map(|angle| (rest * turn(axis, angle)).to_array());
        file.channel(&format!("/nodes/{node}/rotation"), "LINEAR", &times, &nods);
    }
    file
}

/// Springs that keep their inertia in the root's space.
pub fn centred() -> File {
    let mut file = swaying(Version::New);
    file.json["extensions"]["VRMC_springBone"]["springs"][0]["center"] = 0.into();
    file
}

/// Hair inside a sphere and above a plane.
pub fn enclosed() -> File {
    let mut file = swaying(Version::New);
    let name = "VRMC_springBone_extended_collider";
    let shapes = [
        json!({"sphere": {"offset": [0, 1.25, -0.1], "radius": 0.2, "inside": true}}),
        json!({"plane": {"offset": [0, 1.2, -0.12], "normal": [0, 0.6, -0.8]}}),
    ];
    let springs = &mut file.json["extensions"]["VRMC_springBone"];
    springs["colliders"] = json!(shapes.map(|shape| {
        let fallback = json!({"sphere": {"radius": 0}});
        json!({"node": 0, "shape": fallback, "extensions": {name: {"specVersion": "1.0", "shape": shape}}})
    }));
    springs["colliderGroups"] = json!([{"colliders": [0, 1]}]);
    push(&mut file.json["extensionsUsed"], name.into());
    file
}

/// A constraint of each kind; the first follows the second, which comes later in the file.
pub fn constrained() -> File {
    let mut file = swaying(Version::New);
    let (hand, tip) = (file.find("leftHand"), file.find("_tip"));
    let constraints = [
        json!({"rotation": {"source": tip + 3, "weight": 0.7}}),
        json!({"roll": {"source": hand, "rollAxis": "Y", "weight": 0.5}}),
        json!({"aim": {"source": tip, "aimAxis": "NegativeZ", "weight": 0.9}}),
    ];
    for (index, constraint) in constraints.into_iter().enumerate() {
        let node = json!({
            "translation": [0.1, 0.2, 0.0],
            "rotation": turn(Vec3::new(1.0, 2.0, index as f32), 50.0).to_array(),
            "extensions": {"VRMC_node_constraint": {"specVersion": "1.0", "constraint": constraint}},
        });
        let node = file.node(Some(file.find("head")), node);
        file.node(
            Some(node),
            json!({"name": "_pointer", "translation": [0.3, 0.2, 0.1]}),
        );
    }
    push(
        &mut file.json["extensionsUsed"],
        "VRMC_node_constraint".into(),
    );
    file
}

/// A VRMA of one second, made on a skeleton of twice the avatar's size.
pub fn wave() -> File {
    let mut file = File::avatar(Version::New);
    let humanoid = file.json["extensions"]["VRMC_vrm"]["humanoid"].take();
    file.json["nodes"][0]["scale"] = json!([2, 2, 2]);
    let [mouth, gaze] = ["mouth", "gaze"].map(|name| file.node(None, json!({"name": name})));
    file.json["extensionsUsed"] = json!(["VRMC_vrm_animation"]);
    file.json["extensions"] = json!({"VRMC_vrm_animation": {
        "specVersion": "1.0",
        "humanoid": humanoid,
        "expressions": {"preset": {"aa": {"node": mouth}}},
        "lookAt": {"node": gaze},
    }});
    file.add("animations", json!({}));
    let times = [0.0, 1.0];
    for name in [
        "hips",
        "chest",
        "leftUpperArm",
        "leftLowerArm",
        "leftHand",
        "rightLowerLeg",
    ] {
        let node = file.find(name);
        let rest = rest_rotation(&file, node);
        let turns = [rest, rest * turn(Vec3::new(1.0, node as f32, -3.0), 50.0)];
        file.channel(
            &format!("/nodes/{node}/rotation"),
            "LINEAR",
            &times,
            &turns.map(Into::into),
        );
    }
    file.channel(
        "/nodes/1/translation",
        "LINEAR",
        &times,
        &[[0.0, 0.8, 0.0], [0.3, 0.6, 0.2]],
    );
    file.channel(
        &format!("/nodes/{mouth}/translation"),
        "LINEAR",
        &times,
        &[[0.0; 3], [0.8, 0.0, 0.0]],
    );
    let glances = [0.0, 45.0].map(|angle| turn(Vec3::Y, angle).to_array());
    file.channel(
        &format!("/nodes/{gaze}/rotation"),
        "LINEAR",
        &times,
        &glances,
    );
    file
}
