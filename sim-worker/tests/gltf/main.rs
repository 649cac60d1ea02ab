//! glTF, VRM and VRMA, from files to packs and poses.

mod avatars;
mod corpus;
mod dances;
mod exporters;
mod failures;
mod materials;
mod meshes;
mod peers;
mod samples;
mod springs;
#[allow(dead_code, reason = "the tests of the pose use the rest")]
#[path = "../pose/support.rs"]
mod support;
mod tracks;

use troupe_demo::gltf::File;
use troupe_protocol::PoseShape;
use troupe_protocol::import::{Content, Imported, Model, Wanted};
use troupe_protocol::pack::Clip;

/// Holds whatever was imported to the checks that the host makes.
fn checked(imported: Imported) -> Imported {
    match &imported.content {
        Content::Model(model) => {
            model.rig.check().unwrap();
            model.mesh.check().unwrap();
            model.textures.check().unwrap();
            let pose = PoseShape::of(&model.rig);
            model.mesh.check_against(pose, &model.textures).unwrap();
            model.clips.iter().for_each(|clip| clip.check().unwrap());
        }
        Content::Motion(clip) => clip.check().unwrap(),
        _ => panic!("neither a model nor a motion"),
    }
    imported
}

/// Opens the first of the files.
fn open_among(files: &[(&str, Vec<u8>)], wanted: Wanted) -> Result<Imported, String> {
    let owned: Vec<_> = files
        .iter()
        .map(|(name, bytes)| (name.to_string(), bytes.clone()))
        .collect();
    let imported = troupe_import::open_in_memory(&owned, files[0].0, wanted);
    imported.map(checked).map_err(|error| error.to_string())
}

fn open(file: &File, wanted: Wanted) -> Result<Imported, String> {
    open_among(&[("file", file.to_bytes())], wanted)
}

fn warnings(file: &File) -> String {
    let summary = open(file, Wanted::Anything).unwrap().summary;
    summary.warnings.concat()
}

fn as_model(imported: Imported) -> Model {
    match imported.content {
        Content::Model(model) => *model,
        _ => panic!("not a model"),
    }
}

fn model(file: &File) -> Model {
    as_model(open(file, Wanted::Model).unwrap())
}

fn motion(file: &File) -> Clip {
    match open(file, Wanted::Motion).unwrap().content {
        Content::Motion(clip) => *clip,
        _ => panic!("not a motion"),
    }
}

#[track_caller]
fn assert_near(found: &[f32], expected: &[f32]) {
    let near = found
        .iter()
        .zip(expected)
        .all(|(a, b)| (a - b).abs() < 1e-3);
    assert!(
        near && found.len() == expected.len(),
        "{found:?}, not {expected:?}"
    );
}

#[track_caller]
fn assert_says(message: &str, words: &[&str]) {
    let all = words.iter().all(|word| message.contains(word));
    assert!(all, "{message:?} should hold {words:?}");
}
