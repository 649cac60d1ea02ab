use std::fs;

use encoding_rs::{GBK, SHIFT_JIS, UTF_8};
use troupe_protocol::import::Wanted;

use crate::samples::{self, images, shift_jis, textured, x, zip};
use crate::{as_model, assert_says, assert_warns, error, files, model, open_among};

fn pack() -> Vec<u8> {
    zip(&[
        (shift_jis("配布/readme.txt"), b"PMX model".into()),
        (shift_jis("配布/ミク/model.pmx"), textured("")),
        (shift_jis("配布/リン/model.pmx"), textured("")),
        (
            shift_jis("配布/リン/old.pmd"),
            samples::pmd::parts().concat(),
        ),
        (shift_jis("配布/mic.x"), shift_jis(x::TEXT)),
        (
            shift_jis("配布/dance.vmd"),
            samples::full_motion().to_bytes(),
        ),
    ])
}

/// The kind of what was opened, or the message.
fn pick(zip: Vec<u8>, path: &str, wanted: Wanted) -> String {
    let opened = open_among(&files([("pack.zip", zip)]), path, wanted);
    opened.map_or_else(|error| error.to_string(), |imported| imported.summary.kind)
}

#[test]
fn textures_are_found_in_any_code_page() {
    // The second byte of 表 and of 誠 is a backslash.
    for (encoding, folder, texture) in [
        (SHIFT_JIS, "ソフト", "表情/髪.png"),
        (GBK, "模型", "贴图/头发誠.png"),
        (UTF_8, "模型", "贴图/リボン.png"),
    ] {
        let name = |file: &str| encoding.encode(&format!("{folder}/{file}")).0.into_owned();
        let bytes = zip(&[
            (name(texture), images::png()),
            (name("a.pmx"), textured(texture)),
        ]);
        let (model, summary) = model(&bytes);
        assert_eq!(model.textures.pixels[0], images::RED);
        assert_warns(&summary, &[]);
    }
}

#[test]
fn one_zip_may_mix_code_pages_and_separators() {
    let bytes = zip(&[
        (shift_jis(r"ミク\m\a.pmx"), textured(r"..\Tex\头发.PNG")),
        ("ミク/tex/头发.png".into(), images::png()),
    ]);
    assert_eq!(model(&bytes).0.textures.images.len(), 1);
}

#[test]
fn several_models_are_listed_with_the_way_to_pick_one() {
    let message = pick(pack(), "pack.zip", Wanted::Anything);
    let words = [
        "3 models",
        "\"配布/リン/old.pmd\"",
        "\"pack.zip/配布/ミク/model.pmx\"",
    ];
    assert_says(&message, &words);
    assert!(!message.contains("mic.x") && !message.contains("readme"));

    let chinese = ["头发.pmx", "裙子.pmx"].map(|name| (GBK.encode(name).0, textured("")));
    assert_says(&error(&zip(&chinese)), &["头发.pmx", "裙子.pmx"]);
}

#[test]
fn a_file_is_picked_by_its_path_or_a_unique_name() {
    let picked = |path| pick(pack(), path, Wanted::Anything);
    assert_eq!(picked("pack.zip/配布/リン/model.pmx"), "pmx");
    assert_eq!(picked(r"pack.zip/リン\model.pmx"), "pmx");
    assert_eq!(picked("pack.zip/OLD.pmd"), "pmd");
    assert_eq!(picked("pack.zip/mic.x"), "x");
    assert_says(&picked("pack.zip/model.pmx"), &["2 files of that name"]);
    assert_says(
        &picked("pack.zip/luka.pmx"),
        &["no \"luka.pmx\"", "old.pmd"],
    );
}

#[test]
fn what_is_wanted_decides() {
    assert_eq!(pick(pack(), "pack.zip", Wanted::Motion), "vmd");
    assert_says(
        &pick(pack(), "pack.zip", Wanted::Picture),
        &["holds no image"],
    );
    let stage = zip(&[
        ("a.vpd", shift_jis(samples::VPD)),
        ("b.x", shift_jis(x::TEXT)),
    ]);
    assert_eq!(pick(stage, "pack.zip", Wanted::Anything), "x");
}

#[test]
fn what_macos_packs_beside_an_effect_is_no_second_effect() {
    let packed = zip(&[
        ("Glow.fx", b"float a = 1;".to_vec()),
        ("__MACOSX/._Glow.fx", b"\0\x05\x16\x07\0\x02\0\0".to_vec()),
    ]);
    assert_eq!(pick(packed, "pack.zip", Wanted::Anything), "effect");
}

#[test]
fn a_zip_on_disk_is_read_in_place_and_reaches_nothing_outside() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("pack.zip");
    fs::write(&path, zip(&[("m/a.pmx", textured("../../a.png"))])).unwrap();
    fs::write(folder.path().join("a.png"), images::png()).unwrap();
    for path_to_model in [path.clone(), path.join("m/a.pmx")] {
        let (_, summary) = as_model(troupe_import::open(&path_to_model, Wanted::Model).unwrap());
        assert_warns(&summary, &[&["missing"]]);
        assert_eq!(summary.sources, std::slice::from_ref(&path));
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn bad_zips_are_explained() {
    let mut model = textured("");
    model.resize(5000, 0);
    let sound = zip(&[("a.pmx", model)]);
    let entry = sound
        .windows(4)
        .position(|magic| magic == b"PK\x01\x02")
        .unwrap();
    let with = |offset: usize, value: u32| {
        let mut bytes = sound.clone();
        bytes[entry + offset..][..4].copy_from_slice(&value.to_le_bytes());
        error(&bytes)
    };
    let (flags_and_method, checksum, size) = (8, 16, 24);
    assert_says(&with(flags_and_method, 0x8_0001), &["password"]);
    assert_says(&with(size - 4, 100_000), &["overlap"]);
    assert_says(&with(checksum, 1), &["file/a.pmx", "Download it again"]);
    assert_says(&with(size, 4_000_000_000), &["file/a.pmx", "limit"]);
    assert_says(&with(size, 2000), &["file/a.pmx", "Download it again"]);
    assert_says(&error(&sound[..entry]), &["archive cannot be read"]);
}

#[test]
fn an_archive_inside_another_is_searched_if_the_outer_one_has_nothing() {
    let dance = samples::full_motion().to_bytes();
    let outer = zip(&[("in/a.zip", pack()), ("own.vmd", dance)]);
    let picked = |path, wanted| pick(outer.clone(), path, wanted);
    assert_eq!(picked("pack.zip", Wanted::Anything), "vmd");
    assert_says(
        &picked("pack.zip", Wanted::Model),
        &["3 models", "\"pack.zip/in/a.zip/配布/ミク/model.pmx\""],
    );
    for path in [
        "pack.zip/in/a.zip/配布/リン/old.pmd",
        "pack.zip/in/a.zip/old.pmd",
        "pack.zip/old.pmd",
    ] {
        assert_eq!(picked(path, Wanted::Model), "pmd");
    }
    assert_says(
        &picked("pack.zip/own.vmd/more", Wanted::Model),
        &["no such file"],
    );
}

#[test]
fn archives_nest_only_so_deep() {
    let nested = |depth| (0..depth).fold(textured(""), |inner, _| zip(&[("a", inner)]));
    assert_eq!(model(&nested(4)).1.kind, "pmx");
    assert_says(
        &error(&nested(5)),
        &["5 archives one inside another", "limit is 4"],
    );
}
