//! Real files, where this machine has them.

use std::path::{Path, PathBuf};

use troupe_protocol::import::{Content, Wanted};
use troupe_protocol::{Layer, Plan, Settings};

use crate::checked;
use crate::support::{Player, corpus};

fn files_under(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries
            .flat_map(|entry| files_under(&entry.unwrap().path()))
            .collect(),
        Err(_) => vec![path.into()],
    }
}

#[troupe_test::needs(corpus)]
#[test]
fn every_file_opens_without_a_repair_and_plays() {
    let corpus = corpus();
    let mut files = files_under(&corpus);
    files.retain(|path| {
        ["gltf", "glb", "vrm", "vrma"]
            .iter()
            .any(|e| path.extension() == Some(e.as_ref()))
    });
    assert!(!files.is_empty());
    for path in files {
        let imported = checked(troupe_import::open(&path, Wanted::Anything).unwrap());
        assert_eq!(imported.summary.warnings, [""; 0], "{}", path.display());
        if let Content::Model(model) = imported.content {
            assert!(!model.mesh.indices.is_empty(), "{}", path.display());
            for clip in 0..model.clips.len().max(1) as u32 {
                let plan = Plan::new(vec![Layer::of(clip)], Settings::default());
                let mut player = Player::new(&model.rig, plan, &model.clips);
                assert!((0..60).all(|tick| player.tick(tick).check().is_ok()));
            }
        }
    }
}
