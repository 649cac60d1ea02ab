use std::path::{Path, PathBuf};

use tempfile::TempDir;
use troupe_protocol::import::{Summary, Wanted};

use crate::samples::{self, images, shift_jis, textured, x, zip};
use crate::{as_model, assert_says, assert_warns, checked, error_at, folder};

#[track_caller]
fn textured_model(path: &Path) -> Summary {
    let imported = troupe_import::open(path, Wanted::Anything).unwrap();
    let (model, summary) = as_model(checked(imported));
    assert_eq!(model.textures.pixels[0], images::RED);
    summary
}

fn under<const N: usize>(root: &TempDir, paths: [&str; N]) -> [PathBuf; N] {
    paths.map(|path| root.path().join(path))
}

fn zipped_model() -> Vec<u8> {
    zip(&[("m.pmx", textured("a.png")), ("a.png", images::png())])
}

#[test]
fn the_one_model_in_a_folder_is_opened() {
    let root = folder([
        ("配布/ミク/m.pmx", textured("tex/a.png")),
        ("配布/ミク/tex/a.png", images::png()),
        ("配布/mic.x", shift_jis(x::TEXT)),
        (".trash/old.pmx", textured("")),
        ("dance.vmd", samples::full_motion().to_bytes()),
    ]);
    let summary = textured_model(root.path());
    assert_warns(&summary, &[]);
    assert_eq!(
        summary.sources,
        under(&root, ["配布/ミク/m.pmx", "配布/ミク/tex/a.png"])
    );
    let motion = troupe_import::open(root.path(), Wanted::Motion).unwrap();
    assert_eq!(motion.summary.sources, under(&root, ["dance.vmd"]));
    assert_says(
        &error_at(root.path(), Wanted::Sound),
        &["the folder holds no music"],
    );
}

#[test]
fn several_models_are_listed_with_those_in_archives() {
    let root = folder([
        ("a/m.pmx", textured("")),
        ("b/pack.zip", zip(&[("inner.zip", zipped_model())])),
        ("dance.vmd", samples::full_motion().to_bytes()),
        ("song.mp3", b"ID3\x04\0".into()),
        ("sky.png", images::png()),
        ("a/readme.txt", b"terms".into()),
    ]);
    let (loose, packed) = ("a/m.pmx", "b/pack.zip/inner.zip/m.pmx");
    assert_says(
        &error_at(root.path(), Wanted::Anything),
        &["folder holds 2 models", loose, packed],
    );

    let inventory = troupe_import::inventory(root.path());
    assert_eq!(inventory.choices, [loose, packed]);
    let contents = [
        ("dance.vmd", Wanted::Motion),
        ("song.mp3", Wanted::Sound),
        (loose, Wanted::Model),
        (packed, Wanted::Model),
    ];
    assert_eq!(
        inventory.contents,
        contents.map(|(path, kind)| (path.to_owned(), kind))
    );
    assert_eq!(inventory.readmes, [("a/readme.txt".into(), "terms".into())]);
    for (path, wanted) in inventory.contents.iter().filter(|it| it.1 != Wanted::Sound) {
        troupe_import::open(&root.path().join(path), *wanted).unwrap();
    }
    assert_eq!(
        textured_model(&root.path().join(packed)).sources,
        under(&root, ["b/pack.zip"])
    );
    let inner = troupe_import::inventory(&root.path().join("b/pack.zip/inner.zip"));
    assert_eq!(inner.choices, ["m.pmx"]);
}

#[test]
fn an_archive_that_cannot_be_searched_is_named() {
    let whole = zipped_model();
    let root = folder([("a/cut.zip", whole[..50].into()), ("b/whole.zip", whole)]);
    assert_warns(
        &textured_model(root.path()),
        &[&["could not be searched", "a/cut.zip"]],
    );
    assert_says(
        &error_at(&root.path().join("a"), Wanted::Model),
        &["\"cut.zip\"", "cannot be read"],
    );
}

#[test]
fn too_many_files_are_refused() {
    let empty = Vec::from_iter((0..40_000).map(|number| (number.to_string(), Vec::new())));
    let many = zip(&empty);
    let root = folder([("a.zip", many.clone()), ("b.zip", many)]);
    assert_says(
        &error_at(root.path(), Wanted::Model),
        &["more than 65535 files", "smaller folder"],
    );
}

#[test]
fn a_detour_leads_to_the_same_model() {
    let root = folder([
        ("models/m.pmx", textured("../common/a.png")),
        ("common/a.png", images::png()),
        ("scenes/pack.zip", zipped_model()),
    ]);
    for path in [
        "scenes/../models/m.pmx",
        "scenes/../models",
        "gone/../models/m.pmx",
        "scenes/pack.zip/x/../m.pmx",
    ] {
        textured_model(&root.path().join(path));
    }
}

#[cfg(unix)]
mod links {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_search_follows_links_but_not_round_or_up() {
        let root = folder([
            ("elsewhere/m.pmx", textured("a.png")),
            ("elsewhere/a.png", images::png()),
            ("other.pmx", textured("")),
            ("here/sub/note", Vec::new()),
        ]);
        let here = root.path().join("here");
        let links = [
            ("../elsewhere", "one"),
            ("../elsewhere", "two"),
            ("..", "up"),
            ("..", "sub/round"),
            ("gone", "dangling"),
        ];
        for (target, link) in links {
            symlink(target, here.join(link)).unwrap();
        }
        assert_warns(&textured_model(&here), &[]);
    }

    #[test]
    fn a_link_to_a_model_has_the_textures_beside_its_target() {
        let root = folder([
            ("real/m.pmx", textured("a.png")),
            ("real/a.png", images::png()),
        ]);
        symlink("real/m.pmx", root.path().join("link.pmx")).unwrap();
        let sources = textured_model(&root.path().join("link.pmx")).sources;
        let real = under(&root, ["real/m.pmx", "real/a.png"]);
        assert_eq!(sources, real.map(|path| path.canonicalize().unwrap()));
    }

    #[test]
    fn a_loop_of_links_is_no_missing_file() {
        let buffer = br#"{"asset": {"version": "2.0"}, "buffers": [{"uri": "loop"}]}"#;
        let root = folder([
            ("file.pmx", textured("loop")),
            ("folder.pmx", textured("loop/a.png")),
            ("buffer.gltf", buffer.into()),
        ]);
        let the_loop = root.path().join("loop");
        symlink("loop", &the_loop).unwrap();
        let cause = fs::metadata(the_loop).unwrap_err().to_string();
        for path in [
            "loop",
            "loop/m.pmx",
            "file.pmx",
            "folder.pmx",
            "buffer.gltf",
        ] {
            let message = error_at(&root.path().join(path), Wanted::Model);
            assert_says(&message, &["loop", "cannot be read", &cause]);
        }
    }
}
