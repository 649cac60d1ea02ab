//! What comes with a model: the texts that hold its terms of use, and its neighbours in a zip.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use encoding_rs::{Encoding, SHIFT_JIS};
use troupe_protocol::import::Leaflet;

use super::{Opened, archive, disk, names};
use crate::kind::is_zip;
use crate::limits;

pub(super) const MOST_READMES: usize = 8;
const README_BYTES: u64 = 1 << 20;
const README_CHARS: usize = 20_000;

/// What cannot be read is left out.
pub fn leaflet(path: &Path) -> Leaflet {
    let path = disk::respelt(path);
    let Some(file) = path.ancestors().find(|path| path.is_file()) else {
        return Leaflet::default();
    };
    if disk::open(file).is_ok_and(|opened| is_zip(&opened.head)) {
        let zip = File::open(file).ok().map(BufReader::new);
        return zip.and_then(archive::leaflet).unwrap_or_default();
    }
    let folder = disk::folder_of(file);
    let texts = disk::list(folder).into_iter().filter_map(|name| {
        let shown = Some(names::display(name.as_encoded_bytes())).filter(|name| is_text(name))?;
        Some((shown, text(disk::open(&folder.join(name)).ok()?)?))
    });
    Leaflet {
        choices: Vec::new(),
        readmes: texts.take(MOST_READMES).collect(),
    }
}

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
