use std::fs;

use troupe_protocol::import::{Content, Wanted};

use crate::samples::{self, images};
use crate::{assert_says, error, error_at, files, open, open_among};

#[test]
fn a_missing_file_is_explained() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("miku.pmx"), samples::textured("")).unwrap();
    assert_says(
        &error_at(&folder.path().join("rin.pmx"), Wanted::Anything),
        &["rin.pmx: ", "no such file"],
    );
    assert_says(
        &error_at(&folder.path().join("miku.pmx/inner"), Wanted::Anything),
        &["no such file"],
    );
}

#[test]
fn a_path_typed_for_windows_finds_its_file() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("Models")).unwrap();
    let real = folder.path().join("Models").join("Miku.pmx");
    fs::write(&real, samples::textured("")).unwrap();
    let typed = folder.path().join(r"models\MIKU.PMX");
    let summary = troupe_import::open(&typed, Wanted::Model).unwrap().summary;
    assert_eq!(
        summary.sources[0].canonicalize().unwrap(),
        real.canonicalize().unwrap()
    );
}

#[test]
fn a_file_of_the_wrong_kind_is_named_for_what_it_is() {
    let files = files([
        ("a.pmx", samples::full_motion().to_bytes()),
        ("b.vmd", images::png()),
    ]);
    let error = |name, wanted| open_among(&files, name, wanted).unwrap_err().to_string();
    assert_says(
        &error("a.pmx", Wanted::Model),
        &["a.pmx: ", "a motion (VMD)", "a model is needed"],
    );
    assert_says(
        &error("b.vmd", Wanted::Motion),
        &["an image (PNG)", "a motion is needed"],
    );
}

#[test]
fn files_that_cannot_play_say_what_they_are() {
    let cases: [(&[u8], _); 10] = [
        (b"", "empty"),
        (b"PMX is the format of this model.", "no model, motion"),
        (b"Polygon Movie maker 0002\0", "cut off"),
        (b"version = 1\n[[model]]\nfile = 'a.pmx'", "a scene"),
        (b"// Glow\nfloat4x4 world : WORLD;", "MikuMikuEffect"),
        (b"Rar!\x1a\x07\0", "archive cannot be read"),
        (b"7z\xbc\xaf\x27\x1c", "archive cannot be read"),
        (b"glTF\x02\0\0\0", "cut off"),
        (br#"{ "asset": {} }"#, "asset.version"),
        (b"<!DOCTYPE html>", "web page"),
    ];
    for (bytes, what) in cases {
        assert_says(&error(bytes), &["file: ", what]);
    }
}

#[test]
fn music_is_recognised() {
    let cases: [(&[u8], _); 6] = [
        (b"RIFF\0\0\0\0WAVEfmt ", "wav"),
        (b"ID3\x04\0", "mp3"),
        (b"\xff\xfb\x90\0", "mp3"),
        (b"OggS\0", "ogg"),
        (b"fLaC\0", "flac"),
        (b"\0\0\0\x20ftypM4A ", "m4a"),
    ];
    for (bytes, kind) in cases {
        let imported = open(bytes).unwrap();
        assert!(matches!(imported.content, Content::Music));
        assert_eq!(imported.summary.kind, kind);
    }
}

#[test]
fn counts_are_not_believed() {
    let mut bytes = troupe_demo::pmx::Model::default().to_bytes();
    let mut with_vertices = |count: u32| {
        // After the header and four empty texts.
        bytes[33..37].copy_from_slice(&count.to_le_bytes());
        let mut message = String::new();
        let allocated = allocation_counter::measure(|| message = error(&bytes));
        assert!(allocated.bytes_max < 100_000);
        message
    };
    assert_says(&with_vertices(7_000_000), &["cut off", "vertices"]);
    assert_says(
        &with_vertices(u32::MAX),
        &["4294967295 vertices", "limit is 8000000"],
    );
}

#[test]
fn a_file_past_the_size_limit_is_not_read() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, samples::textured("")).unwrap();
    file.as_file().set_len((512 << 20) + 1).unwrap();
    assert_says(
        &error_at(file.path(), Wanted::Anything),
        &["bytes", "limit"],
    );
}

#[test]
fn names_in_messages_cannot_drive_a_terminal() {
    let model = samples::textured("");
    let message = error(&samples::zip(&[
        ("a\x1b[2J\n.pmx", model.clone()),
        ("b.pmx", model),
    ]));
    assert_says(&message, &[r"a\u{1b}[2J\n.pmx"]);
    assert!(!message.contains(char::is_control));
}
