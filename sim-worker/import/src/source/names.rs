//! File names as other systems wrote them: in any case, Unicode form or code page.

use std::borrow::Cow;
use std::collections::HashMap;

use encoding_rs::{BIG5, EUC_KR, Encoding, GBK, SHIFT_JIS, UTF_8};
use unicode_normalization::UnicodeNormalization;

use super::{Found, path_parts};
use crate::limits::PATH_BYTES;

/// Archives do not say which of these their names are in, and neither do names unpacked from them.
const ENCODINGS: [&Encoding; 5] = [UTF_8, SHIFT_JIS, GBK, BIG5, EUC_KR];
/// The others' bytes are mostly good GBK too, so only these can be told apart by their look.
const TOLD_APART: usize = 3;

/// Finds paths under every reading of their bytes.
pub(super) struct Names {
    exact: HashMap<String, usize>,
    folded: HashMap<String, usize>,
}

impl Names {
    pub fn new(paths: &[impl AsRef<[u8]>]) -> Self {
        let (mut exact, mut folded) = (HashMap::new(), HashMap::new());
        for encoding in ENCODINGS {
            for (file, path) in paths.iter().map(AsRef::as_ref).enumerate() {
                if path.len() <= PATH_BYTES && (encoding == UTF_8 || !path.is_ascii()) {
                    let path = decode(encoding, path);
                    let parts = path_parts(&path);
                    exact.entry(parts.join("/")).or_insert(file);
                    folded.entry(fold(&parts)).or_insert(file);
                }
            }
        }
        Self { exact, folded }
    }

    pub fn find(&self, parts: &[&str]) -> Option<Found> {
        let exact = self.exact.get(&parts.join("/"));
        Some(Found {
            file: *exact.or_else(|| self.folded.get(&fold(parts)))?,
            exact: exact.is_some(),
        })
    }

    /// Follows `parts` from the folder of the file at `origin`.
    pub fn find_beside(&self, origin: &[u8], parts: &[&str]) -> Option<Found> {
        readings(origin).find_map(|origin| {
            let mut path = path_parts(&origin);
            path.pop();
            for &part in parts {
                if part == ".." {
                    path.pop()?;
                } else {
                    path.push(part);
                }
            }
            self.find(&path)
        })
    }
}

/// Whether `parts` are the last parts of `path`.
pub(super) fn ends_with(path: &[u8], parts: &[&str]) -> bool {
    readings(path).any(|path| {
        let whole = path_parts(&path);
        let start = whole.len().checked_sub(parts.len());
        start.is_some_and(|start| fold(&whole[start..]) == fold(parts))
    })
}

/// The likeliest reading of a name, for messages.
pub(super) fn display(path: &[u8]) -> String {
    likeliest(path).replace('\\', "/")
}

pub(crate) fn likeliest(bytes: &[u8]) -> Cow<'_, str> {
    // Chinese read as Shift-JIS is mostly half-width kana, which Japanese names seldom use.
    let odd = |c: &char| matches!(c, '\u{fffd}' | '\u{e000}'..='\u{f8ff}');
    let kana = |c: &char| matches!(c, '\u{ff61}'..='\u{ff9f}');
    let oddness = |text: &Cow<str>| {
        let count = |class: fn(&char) -> bool| text.chars().filter(class).count();
        (count(odd), count(kana))
    };
    match std::str::from_utf8(bytes) {
        Ok(text) => text.into(),
        Err(_) => readings(bytes)
            .take(TOLD_APART)
            .min_by_key(oddness)
            .unwrap_or_default(),
    }
}

/// What a name becomes when a program writes it in one code page and another reads it in another.
pub(crate) fn misreadings(name: &str) -> Vec<String> {
    let mut names = Vec::new();
    for written in ENCODINGS.iter().filter(|_| !name.is_ascii()) {
        let (bytes, _, has_lost_some) = written.encode(name);
        for other in readings(&bytes).filter(|_| !has_lost_some) {
            if other != name && !other.contains(char::REPLACEMENT_CHARACTER) {
                names.push(other.into());
            }
        }
    }
    names
}

fn readings(path: &[u8]) -> impl Iterator<Item = Cow<'_, str>> {
    ENCODINGS.iter().map(|encoding| decode(encoding, path))
}

fn decode<'a>(encoding: &'static Encoding, path: &'a [u8]) -> Cow<'a, str> {
    encoding.decode_without_bom_handling(path).0
}

/// Windows ignores case, and spaces and dots at the end of a name; macOS decomposes accents.
fn fold(parts: &[&str]) -> String {
    let trimmed: Vec<_> = parts
        .iter()
        .map(|part| part.trim_end_matches([' ', '.']))
        .collect();
    trimmed.join("/").to_lowercase().nfc().collect()
}
