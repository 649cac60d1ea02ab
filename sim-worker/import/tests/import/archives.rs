use encoding_rs::{BIG5, EUC_KR, Encoding, GBK, SHIFT_JIS, UTF_8};
use rars::ArchiveVersion::{Rar29, Rar50};
use troupe_protocol::import::Wanted;

use crate::samples::archives::{lzh, rar, seven_zip};
use crate::samples::{self, images, textured, zip};
use crate::{as_model, assert_says, assert_warns, error, files, model, open_among};

type Entries = Vec<(Vec<u8>, Vec<u8>)>;

fn download(encoding: &'static Encoding, folder: &str, texture: &str) -> Entries {
    let entries = [
        ("readme.txt", b"terms".into()),
        (texture, images::png()),
        ("a.pmx", textured(texture)),
        ("dance.vmd", samples::full_motion().to_bytes()),
    ];
    let name = |file| encoding.encode(&format!("{folder}/{file}")).0.into_owned();
    entries.map(|(file, bytes)| (name(file), bytes)).into()
}

pub fn in_every_format() -> [Vec<u8>; 7] {
    let entries = download(UTF_8, "配布", "表情/髪.png");
    [
        seven_zip(&entries, false),
        seven_zip(&entries, true),
        rar(&entries, Rar29, false),
        rar(&entries, Rar29, true),
        rar(&entries, Rar50, false),
        rar(&entries, Rar50, true),
        lzh(&entries),
    ]
}

#[track_caller]
fn assert_textured(archive: &[u8]) {
    let (model, summary) = model(archive);
    assert_warns(&summary, &[]);
    assert_eq!(model.textures.pixels[0], images::RED);
}

#[test]
fn every_format_opens_and_has_an_inventory() {
    for archive in in_every_format() {
        assert_textured(&archive);
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, archive).unwrap();
        let dance = troupe_import::open(&file.path().join("dance.vmd"), Wanted::Motion);
        assert_eq!(dance.unwrap().summary.sources, [file.path()]);
        let inventory = troupe_import::inventory(file.path());
        assert_eq!(inventory.choices, ["配布/a.pmx"]);
        assert_eq!(
            inventory.contents[1],
            ("配布/dance.vmd".into(), Wanted::Motion)
        );
        assert_eq!(
            inventory.readmes,
            [("配布/readme.txt".into(), "terms".into())]
        );
    }
}

#[test]
fn names_may_be_in_any_code_page() {
    // The second byte of ソ, of 表 and of 誠 is a backslash.
    for entries in [
        download(SHIFT_JIS, "ソフト", "表情/髪.png"),
        download(GBK, "模型", "贴图/头发誠.png"),
        download(BIG5, "模型", "貼圖/頭髮.png"),
        download(EUC_KR, "모델", "머리.png"),
    ] {
        for archive in [lzh(&entries), rar(&entries, Rar29, true), zip(&entries)] {
            assert_textured(&archive);
        }
    }
}

#[test]
fn a_path_leads_through_archives_of_any_format() {
    let around = |name: &str, inner| [(name.into(), inner)];
    let inner = lzh(&download(UTF_8, "m", "a.png"));
    let inner = seven_zip(
        &around("c.rar", rar(&around("d.lzh", inner), Rar50, false)),
        true,
    );
    let files = files([("a.zip", zip(&around("b.7z", inner)))]);
    for path in ["a.zip", "a.zip/b.7z", "a.zip/b.7z/c.rar/d.lzh/m/a.pmx"] {
        let (model, _) = as_model(open_among(&files, path, Wanted::Model).unwrap());
        assert_eq!(model.textures.pixels[0], images::RED);
    }
}

#[test]
fn a_damaged_or_cut_archive_never_passes_for_whole() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut model = textured("");
    model.extend(std::iter::repeat_with(|| rng.u8(..)).take(4000));
    let entries = [(b"a.pmx".into(), model)];
    for mut archive in [
        seven_zip(&entries, true),
        rar(&entries, Rar29, false),
        rar(&entries, Rar50, true),
        lzh(&entries),
    ] {
        assert_says(&error(&archive[..2000]), &["archive cannot be read"]);
        archive[2000] ^= 1;
        assert_says(&error(&archive), &["a.pmx", "archive cannot be read"]);
    }
}

#[test]
fn what_would_unpack_to_too_much_is_refused_unread() {
    let mut archive = rar(&[(b"a.pmx".into(), textured(""))], Rar29, false);
    let name = archive.windows(5).position(|bytes| bytes == b"a.pmx");
    let header = &mut archive[name.unwrap() - 32..];
    let length = usize::from(header[5]);
    header[11..15].copy_from_slice(&3_000_000_000u32.to_le_bytes());
    let mut crc = flate2::Crc::new();
    crc.update(&header[2..length]);
    header[..2].copy_from_slice(&crc.sum().to_le_bytes()[..2]);
    let allocated = allocation_counter::measure(|| {
        assert_says(&error(&archive), &["3000000000 bytes to unpack", "limit"]);
    });
    assert!(allocated.bytes_max < 10_000_000);
}
