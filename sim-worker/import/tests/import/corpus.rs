//! Real files, if there are any beside the workspace.

use std::fs;
use std::path::{Path, PathBuf};

use troupe_protocol::import::Wanted;

use crate::{as_model, assert_warns, checked, model};

fn corpus() -> PathBuf {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus");
    folder.canonicalize().expect("there is no corpus")
}

#[troupe_test::needs(corpus)]
#[test]
fn every_file_opens_whole_as_what_it_claims() {
    let corpus = corpus();
    let (mut paths, mut opened) = (vec![corpus], 0);
    while let Some(path) = paths.pop() {
        let extension = path.extension().unwrap_or_default();
        if path.is_dir() {
            paths.extend(
                fs::read_dir(path)
                    .unwrap()
                    .map(|entry| entry.unwrap().path()),
            );
        } else if ["pmx", "pmd", "vmd", "vpd"]
            .iter()
            .any(|kind| extension == *kind)
        {
            let summary = checked(troupe_import::open(&path, Wanted::Anything).unwrap()).summary;
            assert_eq!(extension, summary.kind.as_str());
            assert!(!summary.incomplete, "{path:?}: {:?}", summary.warnings);
            opened += 1;
        }
    }
    assert!(opened > 0);
}

#[troupe_test::needs(corpus)]
#[test]
fn a_model_that_ends_inside_its_last_joint_loads() {
    let corpus = corpus();
    let bytes = fs::read(corpus.join("pmx/small-babylon/constraint_test.pmx")).unwrap();
    let (model, summary) = model(&bytes[..bytes.len() - 12]);
    assert_eq!(model.rig.joints[0].angular_spring, [0.0; 3]);
    assert_warns(&summary, &[&["ends early", "joints"]]);
}

#[troupe_test::needs(corpus)]
#[test]
fn a_model_saved_as_pmd_matches_its_pmx() {
    let corpus = corpus();
    let [pmx, pmd] = ["pmx", "pmd"].map(|extension| {
        let path = corpus.join("pmx/gene/Gene_light").with_extension(extension);
        as_model(troupe_import::open_without_textures(&path, Wanted::Model).unwrap()).0
    });
    assert!(*pmx.mesh.indices == *pmd.mesh.indices);
    for (a, b) in pmx.rig.bones.iter().zip(pmd.rig.bones.iter()) {
        assert_eq!((a.parent, a.position), (b.parent, b.position));
    }
    for (a, b) in pmx.rig.bodies.iter().zip(pmd.rig.bodies.iter()) {
        assert!(glam::Vec3::from(a.position).distance(b.position.into()) < 1e-4);
    }
}
