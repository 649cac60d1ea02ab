//! Damaged files, and files that ask for what Troupe does not do.

use fastrand::Rng;
use serde_json::{Value, json};
use troupe_demo::gltf::{File, Version};
use troupe_protocol::import::{Content, Wanted};
use troupe_protocol::{Layer, Plan, Settings};

use crate::support::Player;
use crate::{assert_says, open, open_among, samples};

fn error(bytes: Vec<u8>) -> String {
    open_among(&[("a.gltf", bytes)], Wanted::Model).unwrap_err()
}

fn changed(pointer: &str, value: Value) -> File {
    let mut file = samples::swaying(Version::New);
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    file.json.pointer_mut(parent).unwrap()[key] = value;
    file
}

#[test]
fn a_message_names_the_cause() {
    let cases = [
        (
            "/extensionsRequired",
            json!(["EXT_texture_avif"]),
            "requires the extension \"EXT_texture_avif",
        ),
        ("/asset/version", json!("1.0"), "not of version 2"),
        (
            "/accessors/0/count",
            json!(5),
            "accessor 0 runs past the end",
        ),
        (
            "/accessors/0/count",
            json!(4e9),
            "vertices, and the limit is 8000000",
        ),
        (
            "/accessors/1/count",
            json!(3),
            "accessor 1 has 3 elements where 4",
        ),
        (
            "/accessors/0/type",
            json!("VEC2"),
            "accessor 0 is of the wrong type",
        ),
        (
            "/bufferViews/0/byteOffset",
            json!(1_000_000),
            "buffer view 0 runs past",
        ),
        (
            "/meshes/0/primitives/0/indices",
            json!(99),
            "accessor 99 is needed, but missing",
        ),
    ];
    for (pointer, value, cause) in cases {
        assert_says(
            &error(changed(pointer, value).to_bytes()),
            &["a.gltf: ", cause],
        );
    }
    let file = File::avatar(Version::Old);
    let (whole, text) = (file.to_bytes(), file.to_text("gone.bin"));
    assert_says(&error(whole[..100].into()), &["cut off", "JSON chunk"]);
    assert_says(
        &error(whole[..whole.len() - 9].into()),
        &["cut off", "binary chunk"],
    );
    assert_says(&error(text[..200].into()), &["cut off", "JSON"]);
    assert_says(&error(text), &["buffer \"gone.bin\" is missing"]);
    assert_says(
        &error(b"{\"asset\":\n{,}}".into()),
        &["JSON is not valid", "line 2"],
    );
    assert_says(&error(file.to_text("data:;base64,*")), &["not base64"]);
    assert_says(
        &error(samples::wave().to_bytes()),
        &["a motion (VRMA), but a model is needed"],
    );
    assert_says(
        &open(&file, Wanted::Motion).unwrap_err(),
        &["a motion is needed"],
    );
}

#[test]
fn nothing_is_fetched() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let address = format!("http://{}/a", listener.local_addr().unwrap());
    let mut file = changed("/images", json!([{"uri": address}]));
    assert_says(
        &error(file.to_text(&address)),
        &[&address, "fetches nothing"],
    );
    file.json["textures"] = json!([{"source": 0}]);
    file.json["materials"][0]["emissiveTexture"] = json!({"index": 0});
    let warnings = open(&file, Wanted::Model).unwrap().summary.warnings;
    assert_says(&warnings.concat(), &[&address, "never fetched"]);
    assert!(listener.accept().is_err());
}

#[test]
fn what_can_be_repaired_is() {
    let cases = [
        (
            "/extensionsUsed",
            json!(["KHR_materials_sheen"]),
            "ignored: \"KHR_materials_sheen\"",
        ),
        ("/nodes/4/children", json!([0]), "in a circle"),
        ("/nodes/3/mesh", json!(5), "mesh 5"),
        (
            "/nodes/3/mesh",
            json!("0"),
            "as text were ignored: \"mesh\"",
        ),
        ("/meshes/0/primitives/0/mode", json!(1), "points and lines"),
        (
            "/animations/0/channels/0/target/path",
            json!("colour"),
            "/nodes/0/colour",
        ),
        (
            "/extensions/VRMC_vrm/humanoid/humanBones/hips",
            json!({}),
            "lacks: hips",
        ),
    ];
    for (pointer, value, repair) in cases {
        let summary = open(&changed(pointer, value), Wanted::Model)
            .unwrap()
            .summary;
        assert_says(&summary.warnings.concat(), &[repair]);
    }
}

/// Puts another value somewhere in the tree.
fn damage(value: &mut Value, rng: &mut Rng) {
    let children: Vec<&mut Value> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(entries) => entries.values_mut().collect(),
        _ => Vec::new(),
    };
    let count = children.len();
    match children.into_iter().nth(rng.usize(..count.max(1))) {
        Some(child) if rng.u8(..16) > 0 => damage(child, rng),
        _ => {
            let odd = json!([
                null,
                -1,
                0,
                1,
                rng.u8(..30),
                rng.u8(..30),
                1e-30,
                9e6,
                1e300,
                u32::MAX,
                "",
                [],
                {}
            ]);
            *value = odd[rng.usize(..13)].clone();
        }
    }
}

#[test]
fn whatever_is_damaged_a_pack_that_plays_or_a_message_comes_out() {
    let files = [
        samples::swaying(Version::Old),
        samples::constrained(),
        samples::enclosed(),
        samples::wave(),
    ];
    let (mut opened, mut refused) = (0, 0);
    for seed in 0..2000 {
        let (mut file, mut rng) = (
            files[seed % files.len()].clone(),
            Rng::with_seed(seed as u64),
        );
        for _ in 0..rng.u8(1..6) {
            let keys = [
                "nodes",
                "extensions",
                "extensions",
                "accessors",
                "bufferViews",
                "meshes",
                "animations",
            ];
            damage(&mut file.json[keys[rng.usize(..keys.len())]], &mut rng);
            let at = rng.usize(..file.buffer.len());
            file.buffer[at] = [0x7f, 0xff, 0][rng.usize(..3)];
        }
        let play = || {
            if let Content::Model(model) = open(&file, Wanted::Anything)?.content {
                let plan = Plan::new(vec![Layer::of(0)], Settings::default());
                Player::new(&model.rig, plan, &model.clips).tick(9);
            }
            Ok::<_, String>(())
        };
        match std::panic::catch_unwind(play) {
            Ok(Ok(())) => opened += 1,
            Ok(Err(_)) => refused += 1,
            Err(_) => panic!("seed {seed} panicked"),
        }
    }
    assert!(
        opened > 100 && refused > 100,
        "{opened} opened, {refused} refused"
    );
}
