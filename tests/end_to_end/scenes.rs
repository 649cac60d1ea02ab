//! Scene files as people type them.

use crate::harness::models::{FLAT_CAMERA, RED, assert_at, slide, square};
use crate::harness::{Studio, assert_mentions};

#[troupe_test::needs(gpu)]
#[test]
fn a_scene_saved_on_windows_gives_the_same_show() {
    let studio = Studio::new();
    studio.write("models/new/赤.pmx", square(RED));
    let clean = format!(
        "version = 1\n{FLAT_CAMERA}[[model]]\nfile = \"models/new/赤.pmx\"\nposition = [2.0, 1.0, 0.0]\nscale = 2.0\n"
    );
    let expected = studio.render(&clean, 0.0);
    assert_at(&expected, RED, [2.0, 1.0]);
    let utf16: Vec<u8> = format!("\u{feff}{clean}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let variants = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes(),
        clean.replace('/', "\\\\").into_bytes(),
        clean.replace('/', "\\").replace('"', "'").into_bytes(),
        clean.replace("models/new", "Models/NEW").into_bytes(),
        clean.replace(".0", "").into_bytes(),
        clean.replace("version = 1", "version = 1.0").into_bytes(),
        [b"# caf\xe9\n", clean.as_bytes()].concat(),
        utf16,
    ];
    for (number, variant) in variants.iter().enumerate() {
        assert!(studio.render(variant, 0.0) == expected, "variant {number}");
    }
}

#[test]
fn slips_are_explained_with_their_line() {
    let studio = Studio::new();
    let cases: &[(&[u8], &[&str])] = &[
        (b"[[model]]\nfile = 'a'\npositon = [0, 0, 0]", &["line 3", "`positon`", "`position`?"]),
        ("[[model]]\nfile\u{3000}= 'a'".as_bytes(), &["line 2", "U+3000"]),
        ("[[model]]\nfile = “a”".as_bytes(), &["line 2", "U+201C"]),
        (b"[[models]]\nfile = 'a'", &["line 1", "`model`?"]),
        (b"[[model]]\nfile = 'a'\nphysics = { Wind = [0, 0, 0] }", &["line 3", "`wind`?"]),
        (b"[[model]]\nfile = \"gene\\Gene.pmx\"", &["line 2", "backslash", "single quotes"]),
        (b"[[model]]\nfile = \"C:\\Users\\me.pmx\"", &["line 2", "backslash"]),
        (b"[[model]]\nfile = 'a'\nmotion = [\n'b',\n\"motions\\new.vmd\"]", &["line 5", "backslash"]),
        (b"[[model]]\nfile = '\x83\x7e\x83\x4e.pmx'", &["line 2", "UTF-8"]),
        (b"[[model]]\nname = 'a'", &["line 1", "`file`"]),
        (b"[[model]]\nfile = 'a'\nposition = [0, nan, 0]", &["line 3", "number"]),
        (b"[[model]]\nfile = 'a'\nposition = [0, 0]", &["line 3", "three numbers"]),
        (b"[[model]]\nfile = 'a'\nplugin = '../sh -c x'", &["line 3", "command line"]),
        (b"version = 2\nnovelty = true", &["version 2", "Update"]),
        (b"[[model]]\nfile = 'a'\nname = 'x'\n[[model]]\nfile = 'b'\nname = 'x'", &["two models", "\"x\""]),
        (b"[[model]]\nfile = 'lead'\n[[model]]\nfile = 'b'\nattach = { model = 'leed', bone = 'c' }", &["\"lead\"?"]),
        (b"[[model]]\nfile = 'a'\nattach = { model = 'a', bone = 'c' }", &["circle"]),
    ];
    for (scene, parts) in cases {
        studio.write("slip.toml", scene);
        let message = studio.refused("slip.toml --headless --no-draw");
        assert_mentions(&message, &["slip.toml"]);
        assert_mentions(&message, parts);
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn a_zip_opens_as_a_scenes_file_and_on_the_command_line() {
    let studio = Studio::new();
    let entries = [
        ("配布/赤.pmx", square(RED)),
        ("配布/up.vmd", slide("root", &[(0, 0.0, 3.0)])),
    ];
    studio.write_zip("pack.zip", &entries);
    assert_at(
        &studio.render(
            format!("{FLAT_CAMERA}[[model]]\nfile = 'pack.zip'\nmotion = 'pack.zip'"),
            0.0,
        ),
        RED,
        [0.0, 3.0],
    );
    let before = studio.list("");
    studio.run("pack.zip pack.zip/up.vmd --headless --no-draw --seconds 0");
    assert_eq!(studio.list(""), before);
}

#[test]
fn the_published_schema_is_the_codes() {
    let published = std::fs::read_to_string(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../docs/scene.schema.json"
    ))
    .unwrap();
    assert!(
        Studio::new().run("schema") == published,
        "run `troupe schema > docs/scene.schema.json`"
    );
}
