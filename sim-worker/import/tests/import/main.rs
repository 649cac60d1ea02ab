//! Generated files in, packs and messages out.

mod accessories;
mod archives;
mod compressed;
mod corpus;
mod effects;
mod errors;
mod folders;
mod levels;
mod looks;
mod motions;
mod mutations;
mod pmd;
mod pmx;
mod projects;
mod repairs;
mod samples;
mod textures;
mod zips;

use std::fs;
use std::path::Path;

use tempfile::TempDir;
use troupe_import::ImportError;
use troupe_protocol::PoseShape;
use troupe_protocol::import::{Content, Imported, Model, Summary, Wanted};
use troupe_protocol::pack::Clip;

type Files = Vec<(String, Vec<u8>)>;

fn files<const N: usize>(files: [(&str, Vec<u8>); N]) -> Files {
    files.map(|(name, bytes)| (name.into(), bytes)).into()
}

fn write(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

fn folder<const N: usize>(files: [(&str, Vec<u8>); N]) -> TempDir {
    let root = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        write(root.path(), name, bytes);
    }
    root
}

/// Holds whatever was imported to the checks that the host makes.
fn checked(imported: Imported) -> Imported {
    match &imported.content {
        Content::Model(model) => {
            model.rig.check().unwrap();
            model.mesh.check().unwrap();
            model.textures.check().unwrap();
            let pose = PoseShape::of(&model.rig);
            model.mesh.check_against(pose, &model.textures).unwrap();
        }
        Content::Motion(clip) => clip.check().unwrap(),
        Content::Picture(picture) | Content::Panorama(picture) | Content::Lut(picture) => {
            picture.check().unwrap()
        }
        Content::Sound(sound) => sound.check().unwrap(),
        Content::Effect(file) => file.check().unwrap(),
        Content::Project(project) => {
            let clips = project.objects.iter().map(|it| &it.motion);
            clips
                .chain([&project.view])
                .for_each(|clip| clip.check().unwrap());
        }
        Content::Music | Content::Video | Content::EffectMap(_) => {}
    }
    imported
}

fn open_among(files: &Files, name: &str, wanted: Wanted) -> Result<Imported, ImportError> {
    troupe_import::open_in_memory(files, name, wanted).map(checked)
}

/// The name has no extension, since kinds are told by content.
fn open(bytes: &[u8]) -> Result<Imported, ImportError> {
    open_among(&files([("file", bytes.into())]), "file", Wanted::Anything)
}

fn error(bytes: &[u8]) -> String {
    open(bytes).expect_err("the file should fail").to_string()
}

fn error_at(path: &Path, wanted: Wanted) -> String {
    troupe_import::open(path, wanted).unwrap_err().to_string()
}

fn as_model(imported: Imported) -> (Model, Summary) {
    match imported.content {
        Content::Model(model) => (*model, imported.summary),
        _ => panic!("a {} is no model", imported.summary.kind),
    }
}

fn model(bytes: &[u8]) -> (Model, Summary) {
    as_model(open(bytes).unwrap())
}

fn motion(bytes: &[u8]) -> (Clip, Summary) {
    let Imported { summary, content } = open(bytes).unwrap();
    match content {
        Content::Motion(clip) => (*clip, summary),
        _ => panic!("a {} is no motion", summary.kind),
    }
}

#[track_caller]
fn assert_says(message: &str, words: &[&str]) {
    let all = words.iter().all(|word| message.contains(word));
    assert!(all, "{message:?} should hold {words:?}");
}

/// Asserts that there is one warning for each entry, in order, and that it holds those words.
#[track_caller]
fn assert_warns(summary: &Summary, expected: &[&[&str]]) {
    let warnings = &summary.warnings;
    assert_eq!(warnings.len(), expected.len(), "{warnings:#?}");
    for (warning, words) in warnings.iter().zip(expected) {
        assert_says(warning, words);
    }
}
