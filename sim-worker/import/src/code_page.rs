//! MMD's older formats do not say how their text is encoded. MMD writes Shift-JIS, Chinese tools
//! write GBK, and some scripts write UTF-8.

use encoding_rs::{Encoding, GBK, SHIFT_JIS, UTF_8};

/// The most usual comes first.
pub(crate) const ENCODINGS: [&Encoding; 3] = [SHIFT_JIS, UTF_8, GBK];

/// The encoding under which the most bytes of these texts are everyday characters.
pub(crate) fn likeliest<'a>(texts: impl IntoIterator<Item = &'a [u8]>) -> &'static Encoding {
    let mut scores = [0; ENCODINGS.len()];
    for text in texts.into_iter().filter(|text| !text.is_ascii()) {
        scores[0] += bytes_in_pairs(
            text,
            |lead| matches!(lead, 0x81..=0x9f | 0xe0..=0xfc),
            |lead, _| lead <= 0x9f,
        );
        scores[1] += bytes_of_utf_8(text);
        scores[2] += bytes_in_pairs(
            text,
            |lead| lead >= 0x81,
            |lead, trail| (0xa1..=0xf7).contains(&lead) && trail >= 0xa1,
        );
    }
    let best = (0..scores.len()).rev().max_by_key(|&at| scores[at]);
    ENCODINGS[best.unwrap_or(0)]
}

/// How many bytes lie in two-byte characters that are common.
fn bytes_in_pairs(text: &[u8], is_lead: fn(u8) -> bool, is_common: fn(u8, u8) -> bool) -> usize {
    let (mut bytes, mut count) = (text.iter().copied(), 0);
    while let Some(lead) = bytes.find(|&byte| is_lead(byte)) {
        count += 2 * usize::from(bytes.next().is_some_and(|trail| is_common(lead, trail)));
    }
    count
}

/// Other encodings are hardly ever valid UTF-8 with three-byte characters, so those count double.
fn bytes_of_utf_8(text: &[u8]) -> usize {
    let (text, _) = decode(UTF_8, text);
    let long = text.chars().map(char::len_utf8).filter(|&len| len > 2);
    2 * long.sum::<usize>() * usize::from(!text.contains(char::REPLACEMENT_CHARACTER))
}

/// The text, and whether part of a character was dropped from its end.
pub(crate) fn decode(encoding: &'static Encoding, bytes: &[u8]) -> (String, bool) {
    let mut decoder = encoding.new_decoder_without_bom_handling();
    // A byte gives at most three, and the end of the input at most one more character.
    let mut text = String::with_capacity(3 * bytes.len() + 8);
    _ = decoder.decode_to_string(bytes, &mut text, false);
    let whole = text.len();
    _ = decoder.decode_to_string(&[], &mut text, true);
    let is_cut = text.len() > whole;
    text.truncate(whole);
    (text, is_cut)
}

/// The lines of a text from any system, each with its number from 1.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.trim_end().split('\r')))
}
