//! Holds generated files to the positions that three.js 0.188 and three-vrm 3.5.5 give their nodes.
//!
//! three-vrm's springs were first settled for 90 ticks, as Troupe's are. It measures a bone's length
//! to where its child was a step before; here it was given the child's current place.

use std::collections::BTreeMap;
use std::path::Path;

use troupe_demo::gltf::{File, Version};
use troupe_protocol::{Layer, Plan, Settings};

use crate::support::{Player, position};
use crate::{model, motion, samples};

const FRAMES: [f64; 5] = [0.0, 9.5, 22.0, 37.5, 58.0];

/// For each case and the index of a node, its position at each of the frames.
type Figures = BTreeMap<String, BTreeMap<String, [[f32; 3]; FRAMES.len()]>>;

/// Those whose names start with "wave" play the VRMA; those with "springs" have physics.
fn cases() -> [(&'static str, File); 8] {
    [
        ("machine", samples::machine()),
        ("constraints", samples::constrained()),
        ("wave-old", File::avatar(Version::Old)),
        ("wave-new", File::avatar(Version::New)),
        ("springs-old", samples::swaying(Version::Old)),
        ("springs-new", samples::swaying(Version::New)),
        ("springs-centred", samples::centred()),
        ("springs-enclosed", samples::enclosed()),
    ]
}

#[test]
fn nodes_lie_where_the_peers_put_them() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/gltf/peers.json");
    let figures: Figures = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    for (case, file) in cases() {
        let model = model(&file);
        let clips = match case.starts_with("wave") {
            true => vec![motion(&samples::wave())],
            false => model.clips.clone(),
        };
        let settings = Settings {
            physics: case.starts_with("springs"),
            ..Settings::default()
        };
        let mut player = Player::new(&model.rig, Plan::new(vec![Layer::of(0)], settings), &clips);
        let poses: Vec<_> = (0..120).map(|tick| player.tick(tick).clone()).collect();
        assert!(!figures[case].is_empty());
        for (node, places) in &figures[case] {
            let node = node.parse().unwrap();
            for (frame, &expected) in FRAMES.into_iter().zip(places) {
                let gap = position(&poses[(frame * 2.0) as usize], node).distance(expected.into());
                assert!(
                    gap < 1e-4,
                    "{case}: node {node} is {gap} off at frame {frame}"
                );
            }
        }
    }
}

#[test]
#[ignore = "writes the files to target/tmp/gltf, for the peers to play"]
fn write_the_files() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("gltf");
    std::fs::create_dir_all(&folder).unwrap();
    for (name, file) in cases().into_iter().chain([("motion", samples::wave())]) {
        std::fs::write(folder.join(format!("{name}.glb")), file.to_bytes()).unwrap();
    }
}
