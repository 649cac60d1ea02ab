//! Fonts for Japanese, Chinese and Korean: the system's, and one that is built in.

use std::sync::Arc;

use egui::{FontData, FontDefinitions, FontFamily};
use troupe_language::Language;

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

/// The `system`'s come before egui's own. What is built in follows egui's first, and so comes before its icons,
/// which have brackets of their own.
pub fn definitions(system: &[Arc<FontData>]) -> FontDefinitions {
    let mut all = FontDefinitions::default();
    let order = all.families.entry(FontFamily::Proportional).or_default();
    for (place, font) in system.iter().enumerate() {
        all.font_data.insert(place.to_string(), font.clone());
        order.insert(place, place.to_string());
    }
    if let Some(font) = mupdf_fonts_droid::find_by_name("Droid Sans Fallback Full", false, false) {
        (all.font_data).insert(font.name.into(), FontData::from_static(font.data).into());
        order.insert(system.len() + 1, font.name.into());
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_system_with_no_fonts_has_every_letter_of_the_translations_and_of_usual_names() {
        let translations = concat!(
            include_str!("../../language/locales/ja.po"),
            include_str!("../../language/locales/zh_CN.po")
        );
        let names = "初音ミク 左ひざ ｾﾝﾀｰ 右足ＩＫ 髙﨑 ☆♪①∧▲ω□ 洛天依 鐘離 시유 Мику";
        let context = egui::Context::default();
        context.set_fonts(definitions(&[]));
        let mut boxes = String::new();
        let _ = context.run_ui(Default::default(), |ui| {
            let letters = translations.chars().chain(names.chars());
            let font = egui::FontId::default();
            let is_box =
                |&it: &char| !it.is_ascii() && !ui.fonts_mut(|all| all.has_glyph(&font, it));
            boxes = letters.filter(is_box).collect();
        });
        assert_eq!(boxes, "");
    }
}
