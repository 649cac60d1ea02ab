//! JSON has no NaN or infinity, but exporters have written them as their languages print them.

use std::borrow::Cow;

use crate::warnings::{Warnings, quoted};

const REPLACED: &str = "NaN and infinity are not JSON, and were taken as absent";

/// The same JSON with `null` in place of each such number.
pub(super) fn nulled<'a>(text: &'a str, warnings: &mut Warnings) -> Cow<'a, str> {
    let (mut repaired, mut copied) = (String::new(), 0);
    let (bytes, mut at, mut key) = (text.as_bytes(), 0, "");
    let ends_word = |byte: &u8| b"\",:[]{}".contains(byte) || byte.is_ascii_whitespace();
    while let Some(byte) = bytes.get(at) {
        let start = at;
        at += 1;
        if *byte == b'"' {
            while bytes.get(at).is_some_and(|&byte| byte != b'"') {
                at += 1 + usize::from(bytes[at] == b'\\');
            }
            key = text.get(start + 1..at).unwrap_or_default();
            at += 1;
        } else if !ends_word(byte) {
            at += bytes[at..].iter().take_while(|b| !ends_word(b)).count();
            if is_non_finite(&text[start..at]) {
                warnings.add(REPLACED, || quoted(key));
                repaired.extend([&text[copied..start], "null"]);
                copied = at;
            }
        }
    }
    match copied {
        0 => text.into(),
        _ => (repaired + &text[copied..]).into(),
    }
}

/// As Python, JavaScript, C# and C print them, or too large for a float.
fn is_non_finite(word: &str) -> bool {
    if word
        .bytes()
        .all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-'))
    {
        return false;
    }
    let unsigned = word.trim_start_matches(['-', '+']);
    let is_microsofts = ["nan(", "1.#", "∞"]
        .iter()
        .any(|it| unsigned.starts_with(it));
    is_microsofts || word.parse().is_ok_and(|number: f64| !number.is_finite())
}
