//! Records one after another, each behind a line with its length and its checksum.

use anyhow::Result;
use serde::Serialize;

/// Two numbers of eight hexadecimal digits, a space and a newline.
const HEADER_BYTES: usize = 18;

pub(super) fn frame(record: &impl Serialize) -> Result<Vec<u8>> {
    let text = toml::to_string(record)?;
    let (len, checksum) = (u32::try_from(text.len())?, crc32fast::hash(text.as_bytes()));
    Ok(format!("{len:08x} {checksum:08x}\n{text}").into_bytes())
}

/// Those before the first that is not whole.
pub(super) fn texts(mut bytes: &[u8]) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let header = str::from_utf8(bytes.split_off(..HEADER_BYTES)?).ok()?;
        let (len, checksum) = header.strip_suffix('\n')?.split_once(' ')?;
        let text = bytes.split_off(..usize::from_str_radix(len, 16).ok()?)?;
        (Ok(crc32fast::hash(text)) == u32::from_str_radix(checksum, 16)).then_some(())?;
        str::from_utf8(text).ok()
    })
}
