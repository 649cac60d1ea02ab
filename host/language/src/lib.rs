//! The language of the window. The command line, the log and the status are always in English.
//!
//! The code says everything in English, and the gettext catalogues in `locales` have the rest.

mod catalogue;
mod template;

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use serde::{Deserialize, Serialize};

use self::catalogue::Catalogue;

static CURRENT: AtomicUsize = AtomicUsize::new(Language::English as usize);
/// Bones and morphs have their English names beside their own.
pub static ENGLISH_NAMES: AtomicBool = AtomicBool::new(true);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Language {
    #[serde(rename = "en")]
    English,
    #[serde(rename = "ja")]
    Japanese,
    #[serde(rename = "zh")]
    Chinese,
}

impl Language {
    pub const ALL: [Self; 3] = [Self::English, Self::Japanese, Self::Chinese];

    pub fn of_system() -> Self {
        let known = sys_locale::get_locales().find_map(|it| match it.split('-').next()? {
            "en" => Some(Self::English),
            "ja" => Some(Self::Japanese),
            "zh" => Some(Self::Chinese),
            _ => None,
        });
        known.unwrap_or(Self::English)
    }

    pub fn current() -> Self {
        Self::ALL[CURRENT.load(Relaxed)]
    }

    pub fn make_current(self) {
        CURRENT.store(self as usize, Relaxed);
    }

    /// In the language itself.
    pub fn name(self) -> &'static str {
        ["English", "日本語", "简体中文"][self as usize]
    }

    fn catalogue(self) -> Option<&'static Catalogue> {
        static JAPANESE: LazyLock<Catalogue> =
            LazyLock::new(|| Catalogue::read(include_str!("../locales/ja.po")));
        static CHINESE: LazyLock<Catalogue> =
            LazyLock::new(|| Catalogue::read(include_str!("../locales/zh_CN.po")));
        match self {
            Self::English => None,
            Self::Japanese => Some(&JAPANESE),
            Self::Chinese => Some(&CHINESE),
        }
    }
}

/// Words of the window's own, in its language.
pub fn tr(english: &'static str) -> &'static str {
    let catalogue = Language::current().catalogue();
    catalogue
        .and_then(|it| it.label(english))
        .unwrap_or(english)
}

/// Marks words in a constant, which go through [`tr`] where they are shown.
pub const fn msg(english: &'static str) -> &'static str {
    english
}

/// As `format!`, in the window's language.
#[macro_export]
macro_rules! tr_format {
    ($template:literal $($rest:tt)*) => {
        $crate::refill($template, format!($template $($rest)*))
    };
}

/// For [`tr_format`].
pub fn refill(template: &'static str, english: String) -> String {
    template::refill(template, &english, tr(template), str::to_owned).unwrap_or(english)
}

/// A message from any other part of Troupe, as far as it is known. Those come as finished text, some of them
/// from other processes, so they are recognised by their wording.
pub fn translate(english: &str) -> String {
    let catalogue = Language::current().catalogue();
    catalogue.map_or_else(|| english.into(), |it| it.message(english))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_translated_with_the_messages_in_it_and_its_names_are_left() {
        let english = "File: the file is empty. Download or save it again.";
        let [japanese, chinese] = [Language::Japanese, Language::Chinese]
            .map(|it| it.catalogue().unwrap().message(english));
        assert!(japanese.starts_with("File: ファイルが空です"), "{japanese}");
        assert!(chinese.starts_with("File: 文件是空的"), "{chinese}");
        let nested = "a.pmx: the file is damaged: it has no bones. Download it again, or save it again from its editor.";
        assert!(
            !Language::Chinese
                .catalogue()
                .unwrap()
                .message(nested)
                .contains("bones")
        );
        let japanese = |text| Language::Japanese.catalogue().unwrap().message(text);
        for (english, left) in [
            ("Change the scale of a", "scale"),
            ("bone 0 \"a\", body 1 \"b\"", "body"),
        ] {
            assert!(!japanese(english).contains(left), "{}", japanese(english));
        }
        let unknown = "{0}: what some plugin says";
        assert_eq!(
            Language::Japanese.catalogue().unwrap().message(unknown),
            unknown
        );
    }
}
