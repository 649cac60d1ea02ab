//! Between a scene file's bytes and its text. A comment in another encoding keeps its bytes.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

/// While a text is edited, a byte that is not UTF-8 is the private character this far above it.
const STRAY_BYTES: u32 = 0x10_FE00;
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

/// With no byte-order mark, and with line feeds alone.
pub(super) fn for_editing(bytes: &[u8]) -> String {
    let mut text = String::new();
    match Encoding::for_bom(bytes) {
        Some((encoding, _)) if encoding != UTF_8 => text += &decode(bytes),
        mark => {
            for chunk in bytes[mark.map_or(0, |(_, length)| length)..].utf8_chunks() {
                let stand_in = |&byte: &u8| char::from_u32(STRAY_BYTES + u32::from(byte));
                text += chunk.valid();
                text.extend(chunk.invalid().iter().filter_map(stand_in));
            }
        }
    }
    text.replace("\r\n", "\n")
}

/// In UTF-8, with the mark and the line ends of `original`.
pub(super) fn after_editing(text: &str, original: &[u8]) -> Vec<u8> {
    let mark = Encoding::for_bom(original).map_or("", |_| BYTE_ORDER_MARK);
    let carriage_returns = decode(original).contains("\r\n");
    let mut bytes = Vec::from(mark);
    for character in text.chars() {
        let stray = u32::from(character).checked_sub(STRAY_BYTES);
        match stray.and_then(|byte| u8::try_from(byte).ok()) {
            Some(byte) => bytes.push(byte),
            None if character == '\n' && carriage_returns => bytes.extend(b"\r\n"),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes
}
