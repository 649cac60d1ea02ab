//! Live tracking, from a sender of our own.

use std::net::UdpSocket;

use serde_json::json;

use crate::harness::models::{FLAT_CAMERA, RED, STILL, assert_at, find};
use crate::harness::watching::free_port;
use crate::harness::{Studio, assert_mentions, dancer, model, wait_for};

struct Sender {
    socket: UdpSocket,
    port: u16,
}

impl Sender {
    /// For a port that is free.
    fn new() -> Self {
        Self {
            socket: UdpSocket::bind("127.0.0.1:0").unwrap(),
            port: free_port(),
        }
    }

    fn keys(&self) -> String {
        format!("plugin = 'vmc'\noptions.port = {}\n", self.port)
    }

    fn send(&self, packet: &[u8]) {
        let to = ("127.0.0.1", self.port);
        self.socket.send_to(packet, to).unwrap();
    }
}

fn padded(text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
    bytes
}

fn message(address: &str, name: &str, numbers: &[f32]) -> Vec<u8> {
    let mut bytes = padded(&format!("/VMC/Ext/{address}"));
    if name.is_empty() {
        return [bytes, padded(",")].concat();
    }
    bytes.extend(padded(&format!(",s{}", "f".repeat(numbers.len()))));
    bytes.extend(padded(name));
    bytes.extend(numbers.iter().flat_map(|number| number.to_be_bytes()));
    bytes
}

fn place(address: &str, name: &str, position: [f32; 3], rotation: [f32; 4]) -> Vec<u8> {
    message(address, name, &[&position[..], &rotation].concat())
}

fn bundle(packets: &[Vec<u8>]) -> Vec<u8> {
    let mut bytes = [padded("#bundle"), 1_u64.to_be_bytes().into()].concat();
    for packet in packets {
        bytes.extend((packet.len() as u32).to_be_bytes());
        bytes.extend(packet);
    }
    bytes
}

/// Hips two units up, with a red square two units to their left, which the vowel A lowers by four.
fn avatar(version: u32) -> Vec<u8> {
    let left = if version == 0 { -1.0 } else { 1.0 };
    let corners = [[1, -1], [3, -1], [3, 1], [1, -1], [3, 1], [1, 1]];
    let corners = corners.map(|[x, y]| [0.08 * left * x as f32, 0.08 * y as f32, 0.0]);
    let floats = [corners, [[0.0, -0.32, 0.0]; 6]];
    let data: &[u8] = bytemuck::bytes_of(&floats);
    let vectors = |offset| json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": 6, "type": "VEC3"});
    let extensions = match version {
        0 => json!({"VRM": {
            "humanoid": {"humanBones": [
                {"bone": "hips", "node": 0},
                {"bone": "leftUpperLeg", "node": 2},
                {"bone": "rightUpperLeg", "node": 3},
            ]},
            "blendShapeMaster": {"blendShapeGroups": [
                {"name": "A", "presetName": "a", "binds": [{"mesh": 0, "index": 0, "weight": 100}]},
            ]},
        }}),
        _ => json!({"VRMC_vrm": {
            "specVersion": "1.0",
            "humanoid": {"humanBones": {"hips": {"node": 0}, "leftUpperLeg": {"node": 2}, "rightUpperLeg": {"node": 3}}},
            "expressions": {"preset": {"aa": {"morphTargetBinds": [{"node": 1, "index": 0, "weight": 1}]}}},
        }}),
    };
    let mut text = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [
            {"translation": [0, 0.16, 0], "children": [1, 2, 3]},
            {"mesh": 0},
            {"translation": [0.04 * left, 0, 0]},
            {"translation": [-0.04 * left, 0, 0]},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "targets": [{"POSITION": 1}], "material": 0}]}],
        "materials": [{
            "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]},
            "doubleSided": true,
            "extensions": {"KHR_materials_unlit": {}},
        }],
        "accessors": [vectors(0), vectors(data.len() / 2)],
        "bufferViews": [{"buffer": 0, "byteLength": data.len()}],
        "buffers": [{"byteLength": data.len()}],
        "extensions": extensions,
    })
    .to_string()
    .into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let total = word(28 + text.len() + data.len());
    let head = [*b"glTF", word(2), total, word(text.len()), *b"JSON"];
    let middle = [word(data.len()), *b"BIN\0"];
    [head.as_flattened(), &text, middle.as_flattened(), data].concat()
}

#[troupe_test::needs(gpu)]
#[test]
fn avatars_of_both_versions_face_the_camera_and_show_expressions() {
    let studio = Studio::new();
    for version in [0, 1] {
        let sender = Sender::new();
        studio.write("avatar.vrm", avatar(version));
        let scene = format!("{FLAT_CAMERA}[[model]]\nname = 'a'\nfile = 'avatar.vrm'\n");
        studio.write("scene.toml", scene + &sender.keys());
        let show = studio.start("scene.toml --headless --size 160x120");
        show.until("it to be live", |now| model(now, "a")["live"] == true);
        let leads_to = |packets: &[Vec<u8>], place: [f32; 2]| {
            sender.send(&bundle(packets));
            show.until_at(&studio, RED, place);
        };
        let hips = |x| place("Bone/Pos", "Hips", [x, 0.24, 0.0], STILL);
        let root = |turn| place("Root/Pos", "root", [0.0; 3], turn);
        // Facing us, its left is our right.
        leads_to(&[root(STILL), hips(0.0)], [2.0, 3.0]);
        show.tell(&studio, "pause");
        leads_to(&[message("Blend/Val", "A", &[1.0]), hips(0.08)], [1.0, 3.0]);
        show.tell(&studio, "seek 50");
        leads_to(&[message("Blend/Apply", "", &[])], [1.0, -1.0]);
        leads_to(&[root([0.0, 1.0, 0.0, 0.0])], [-1.0, -1.0]);
    }
}

#[test]
fn an_mmd_model_is_tracked_through_noise_and_then_holds_its_pose() {
    let (studio, sender) = (Studio::new(), Sender::new());
    let scene = |name: &str, keys: &str| {
        let file = troupe_demo::DANCER;
        format!("[[model]]\nname = '{name}'\nfile = '{file}'\nphysics = false\n{keys}")
    };
    let mut show = studio.play(&(scene("plain", "") + &scene("a", &sender.keys())), "");
    show.until("it to be live", |now| model(now, "a")["live"] == true);
    let raised = place("Bone/Pos", "LeftUpperArm", [0.0; 3], [0.0, 0.0, -0.6, 0.8]);
    let mut random = fastrand::Rng::with_seed(9);
    for _ in 0..20 {
        let mut noise = bundle(&[place("Bone/Pos", "Tail", [0.0; 3], STILL)]);
        let at = random.usize(..noise.len());
        noise[at] = random.u8(..);
        sender.send(&noise);
        sender.send(&raised[..random.usize(..raised.len())]);
    }
    sender.send(&(0..3000).fold(Vec::new(), |inner, _| bundle(&[inner])));
    let arrays = format!(",{}{}", "[".repeat(30_000), "]".repeat(30_000));
    sender.send(&[padded("/VMC/Ext/Bone/Pos"), padded(&arrays)].concat());
    show.play_frames(10);
    sender.send(&raised);
    sender.send(&place("Bone/Pos", "LeftUpperArm", [0.0; 3], [f32::NAN; 4]));
    sender.send(&place("Bone/Pos", "Hips", [1e30; 3], STILL));
    sender.send(&place("Root/Pos", "root", [0.0; 3], [0.0; 4]));
    show.play_frames(40);

    let (report, trace) = show.quit();
    assert_eq!(model(&report, "a")["restarts"], 0, "{report}");
    let hashes = |name: &str| {
        let mut own: Vec<_> = trace.iter().filter(|(key, _)| key.0 == name).collect();
        own.sort();
        own.dedup_by_key(|(_, hash)| *hash);
        Vec::from_iter(own.into_iter().map(|(_, hash)| hash))
    };
    let (at_rest, tracked) = (hashes("plain"), hashes("a"));
    assert_eq!((tracked.len(), tracked[0]), (2, at_rest[0]));
}

#[test]
fn a_port_in_use_is_named_and_tried_again() {
    let (studio, sender) = (Studio::new(), Sender::new());
    let holder = UdpSocket::bind(("127.0.0.1", sender.port)).unwrap();
    let show = studio.play(&dancer("a", &sender.keys()), "");
    let status = show.until("the error", |now| model(now, "a")["last_error"].is_string());
    assert_mentions(
        model(&status, "a")["last_error"].as_str().unwrap(),
        &[&format!("port {} is in use", sender.port), "options.port"],
    );
    drop(holder);
    show.until("it to be live", |now| model(now, "a")["live"] == true);
}

#[troupe_test::needs(gpu)]
#[test]
fn what_is_tracked_is_recorded_and_plays_without_the_tracker() {
    let (studio, sender) = (Studio::new(), Sender::new());
    studio.write("avatar.vrm", avatar(1));
    studio.write(
        "scene.toml",
        format!(
            "{FLAT_CAMERA}[[model]]\nname = 'a'\nfile = 'avatar.vrm'\n{}",
            sender.keys()
        ),
    );
    let show = studio.start("scene.toml --headless --size 160x120");
    let lift = |height: f32| {
        wait_for("the tracked pose", || {
            sender.send(&place("Bone/Pos", "Hips", [0.0, 0.08 * height, 0.0], STILL));
            find(&show.screenshot(&studio), RED).filter(|(at, _)| (at[1] - height).abs() < 0.05)
        });
        show.play_frames(10);
    };
    lift(3.0);
    show.tell(&studio, "record a");
    show.until("the recording", |now| model(now, "a")["recording"] == true);
    show.play_frames(10);
    lift(1.0);
    show.tell(&studio, "record a --stop");
    let length = show.until("the motion", |now| model(now, "a")["live"] == false)["length"]
        .as_f64()
        .unwrap();
    show.tell(&studio, "save");
    let scene = studio.text("scene.toml");
    assert!(!scene.contains("vmc"), "{scene}");
    assert_at(&studio.render(&scene, 0.0), RED, [2.0, 3.0]);
    assert_at(&studio.render(&scene, length), RED, [2.0, 1.0]);
}
