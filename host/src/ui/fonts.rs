//! Finds the system's fonts for Japanese, Chinese and Korean.

use std::sync::Arc;

use egui::FontData;

use crate::language::Language;

/// Of each list, the first that the system has is taken.
const JAPANESE: &[&str] = &[
    "Noto Sans CJK JP",
    "Source Han Sans",
    "Meiryo",
    "Yu Gothic",
    "Hiragino Sans",
    "IPAGothic",
];
const CHINESE: &[&str] = &[
    "Noto Sans CJK SC",
    "Microsoft YaHei",
    "PingFang SC",
    "WenQuanYi Micro Hei",
];
const KOREAN: &[&str] = &[
    "Noto Sans CJK KR",
    "Malgun Gothic",
    "Apple SD Gothic Neo",
    "NanumGothic",
];

/// The first is asked first. Japanese and Chinese draw many of the same characters differently.
pub fn system_fonts(language: Language) -> Vec<Arc<FontData>> {
    let mut system = fontdb::Database::new();
    system.load_system_fonts();
    let lists = match language {
        Language::Chinese => [CHINESE, JAPANESE, KOREAN],
        _ => [JAPANESE, CHINESE, KOREAN],
    };
    let mut faces = Vec::from_iter(lists.iter().filter_map(|names| {
        system.face(system.query(&fontdb::Query {
            families: &Vec::from_iter(names.iter().map(|name| fontdb::Family::Name(name))),
            ..Default::default()
        })?)
    }));
    // Each face of one file has the characters of all three.
    faces.dedup_by(|a, b| matches!((&a.source, &b.source), (fontdb::Source::File(a), fontdb::Source::File(b)) if a == b));
    let copy = |bytes: &[u8], index| FontData::from_blob(Arc::new(bytes.to_vec()), index).into();
    let data = faces
        .iter()
        .filter_map(|it| system.with_face_data(it.id, copy));
    data.collect()
}
