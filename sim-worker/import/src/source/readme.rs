//! The texts that hold a model's terms of use.

use encoding_rs::{Encoding, SHIFT_JIS};

use super::{Opened, names};
use crate::limits;

pub(super) const MOST: usize = 8;
const README_BYTES: u64 = 1 << 20;
const README_CHARS: usize = 20_000;

pub(super) fn is_text(name: &str) -> bool {
    let name = name.to_lowercase();
    (name.ends_with(".txt") || name.ends_with(".md")) && !name.contains("__macosx/")
}

pub(super) fn text(opened: Opened) -> Option<String> {
    let bytes = (opened.length <= README_BYTES).then(|| opened.read_all().ok())??;
    let japanese = SHIFT_JIS.decode(&bytes).0;
    let is_hiragana = |c| matches!(c, '\u{3041}'..='\u{3096}');
    let text = match Encoding::for_bom(&bytes) {
        Some((encoding, _)) => encoding.decode(&bytes).0,
        // Prose, unlike a name, has both hiragana and the odd half-width kana.
        None if str::from_utf8(&bytes).is_err() && japanese.contains(is_hiragana) => japanese,
        None => names::likeliest(&bytes),
    };
    Some(limits::shortened(&text, README_CHARS))
}
