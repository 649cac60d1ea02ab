//! One small avatar, as each version of VRM writes it.

use glam::{EulerRot, Quat, Vec3};
use serde_json::{Value, json};

use super::{File, push};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Version {
    /// VRM 0.x. It faces −Z.
    Old,
    /// VRM 1.0. Every node is given axes of its own.
    New,
}

/// Name, parent and position, as VRM 1.0 has them. Those that start with "left" come in pairs.
const JOINTS: [(&str, &str, [f32; 3]); 18] = [
    ("root", "", [0.0, 0.0, 0.0]),
    ("hips", "root", [0.0, 0.8, 0.0]),
    ("spine", "hips", [0.0, 0.9, 0.0]),
    ("chest", "spine", [0.0, 1.05, 0.0]),
    ("head", "chest", [0.0, 1.3, 0.0]),
    ("leftEye", "head", [0.03, 1.36, 0.04]),
    ("leftUpperLeg", "hips", [0.08, 0.75, 0.0]),
    ("leftLowerLeg", "leftUpperLeg", [0.08, 0.42, 0.01]),
    ("leftFoot", "leftLowerLeg", [0.08, 0.08, -0.01]),
    ("leftUpperArm", "chest", [0.13, 1.2, 0.0]),
    ("leftLowerArm", "leftUpperArm", [0.37, 1.2, 0.0]),
    ("leftHand", "leftLowerArm", [0.6, 1.2, 0.0]),
    ("_face", "head", [0.0, 1.36, 0.08]),
    ("_hair0", "head", [0.0, 1.42, -0.1]),
    ("_hair1", "_hair0", [0.0, 1.32, -0.14]),
    ("_hair2", "_hair1", [0.01, 1.2, -0.15]),
    ("_hair3", "_hair2", [0.01, 1.08, -0.15]),
    ("_tip", "leftHand", [0.66, 1.21, 0.03]),
];

/// The targets of the face, in order, each with its expression's name in VRM 0.x.
const FACES: [(&str, &str); 3] = [("aa", "a"), ("blink", "blink"), ("happy", "joy")];

pub(super) fn build(version: Version) -> File {
    let mut file = File::default();
    let humans = add_joints(&mut file, version);
    let mesh = file.square(0.16, json!({"name": "skin"}));
    let target = |lift| json!({"POSITION": file.floats(&[[0.0, lift, 0.0]; 4])});
    let targets = [0.01, 0.02, 0.03].map(target);
    file.json["meshes"][mesh]["primitives"][0]["targets"] = json!(targets);
    let face = file.find("_face");
    file.json["nodes"][face]["mesh"] = mesh.into();
    file.json["extensions"] = match version {
        Version::Old => old_extensions(&file, &humans),
        Version::New => new_extensions(&file, &humans),
    };
    let used = file.json["extensions"].as_object().into_iter().flatten();
    file.json["extensionsUsed"] = used.map(|(name, _)| name.clone()).collect();
    file
}

/// Returns the human bones.
fn add_joints(file: &mut File, version: Version) -> Vec<(String, usize)> {
    let (mut rests, mut humans) = (Vec::<(Quat, Vec3)>::new(), Vec::new());
    for (name, parent, position) in JOINTS {
        let sides = [("left", 1.0), ("right", -1.0)];
        for (side, sign) in sides
            .into_iter()
            .take(1 + usize::from(name.starts_with("left")))
        {
            let name = name.replace("left", side);
            let parent = (!parent.is_empty()).then(|| file.find(&parent.replace("left", side)));
            let (n, position) = (
                rests.len() as f32,
                Vec3::from(position) * Vec3::new(sign, 1.0, 1.0),
            );
            let (axes, position) = match version {
                Version::Old => (Quat::IDENTITY, position * Vec3::new(-1.0, 1.0, -1.0)),
                Version::New => (
                    Quat::from_euler(EulerRot::XYZ, n, 0.3 * n, -0.7 * n),
                    position,
                ),
            };
            let (outer, origin) = parent.map_or((Quat::IDENTITY, Vec3::ZERO), |up| rests[up]);
            let node = json!({
                "name": name,
                "translation": turned(outer.inverse(), position - origin).to_array(),
                "rotation": (outer.inverse() * axes).to_array(),
            });
            let node = file.node(parent, node);
            rests.push((axes, position));
            if parent.is_some() && !name.starts_with('_') {
                humans.push((name, node));
            }
        }
    }
    humans
}

fn old_extensions(file: &File, humans: &[(String, usize)]) -> Value {
    let mut vrm = json!({
        "meta": {"title": "Pip", "author": "Troupe", "licenseName": "CC0", "commercialUssageName": "Disallow"},
        "firstPerson": {"lookAtTypeName": "Bone"},
        "secondaryAnimation": {
            "boneGroups": [{
                "bones": [file.find("_hair0")], "center": -1, "colliderGroups": [0], "stiffiness": 0.6,
                "dragForce": 0.3, "hitRadius": 0.02, "gravityPower": 0.4, "gravityDir": {"x": 0, "y": -1, "z": 0},
            }],
            "colliderGroups": [{
                "node": file.find("chest"),
                "colliders": [{"radius": 0.1, "offset": {"x": 0.01, "y": 0.05, "z": -0.03}}],
            }],
        },
    });
    for (name, node) in humans {
        push(
            &mut vrm["humanoid"]["humanBones"],
            json!({"bone": name, "node": node}),
        );
    }
    for (index, (_, name)) in FACES.into_iter().enumerate() {
        let binds = json!([{"mesh": 0, "index": index, "weight": 100}]);
        let group = json!({"name": name.to_uppercase(), "presetName": name, "binds": binds});
        push(&mut vrm["blendShapeMaster"]["blendShapeGroups"], group);
    }
    json!({"VRM": vrm})
}

fn new_extensions(file: &File, humans: &[(String, usize)]) -> Value {
    let mut vrm = json!({
        "specVersion": "1.0",
        "meta": {"name": "Pip", "authors": ["Troupe"], "licenseUrl": "https://vrm.dev/licenses/1.0/", "allowRedistribution": true},
        "lookAt": {"type": "bone"},
    });
    for (name, node) in humans {
        vrm["humanoid"]["humanBones"][name] = json!({"node": node});
    }
    for (index, (name, _)) in FACES.into_iter().enumerate() {
        let binds = json!([{"node": file.find("_face"), "index": index, "weight": 1}]);
        vrm["expressions"]["preset"][name] = json!({"morphTargetBinds": binds});
    }
    let joint = |index| {
        let node = file.find(&format!("_hair{index}"));
        json!({"node": node, "stiffness": 0.6, "dragForce": 0.3, "hitRadius": 0.02, "gravityPower": 0.4})
    };
    let capsule = json!({"offset": [0.03, 0.0, 0.0], "tail": [-0.03, 0.02, 0.04], "radius": 0.11});
    let springs = json!({
        "specVersion": "1.0",
        "colliders": [{"node": file.find("chest"), "shape": {"capsule": capsule}}],
        "colliderGroups": [{"colliders": [0]}],
        "springs": [{"joints": ([0, 1, 2, 3].map(joint)), "colliderGroups": [0]}],
    });
    json!({"VRMC_vrm": vrm, "VRMC_springBone": springs})
}

/// glam's own product gives other bits on ARM, and tests pin the hashes of these files.
fn turned(turn: Quat, vector: Vec3) -> Vec3 {
    let (axis, w) = (turn.xyz(), turn.w);
    vector * (w * w - axis.dot(axis))
        + axis * (vector.dot(axis) * 2.0)
        + axis.cross(vector) * (w * 2.0)
}
