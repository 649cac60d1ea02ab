//! Repairs in memory what recorders, pipes and tag editors leave in files, and Symphonia trips on.

const CHUNK_HEADER: usize = 8;
/// Fewer stray bytes than this after a WAV file's samples are taken for junk, not for more sound.
const MAX_JUNK: usize = 1024;
const MP3_IN_WAV: [u8; 2] = [0x55, 0];

/// Gives the file the lengths that it really has, which a recording that was broken off or written
/// to a pipe lacks. An MP3 in a WAV's wrapping is unwrapped.
pub(super) fn wav(file: &mut Vec<u8>) {
    let (mut at, mut is_mp3) = (12, false);
    let declared = loop {
        match chunk(file, at) {
            None => return,
            Some((b"data", length)) => break length,
            Some((name, length)) => {
                is_mp3 |= name == b"fmt " && file[at + CHUNK_HEADER..].starts_with(&MP3_IN_WAV);
                at = at.saturating_add(CHUNK_HEADER + length + length % 2);
            }
        }
    };
    let start = at + CHUNK_HEADER;
    let left = file.len() - start;
    let is_right = declared <= left && {
        let end = start + declared;
        (declared > 0 && left - declared < MAX_JUNK)
            || is_metadata(file, end)
            || is_metadata(file, end + declared % 2)
    };
    let length = match is_right {
        true => declared,
        false => length_in_ds64(file).map_or(left, |length| length.min(left)),
    };
    file.truncate(start + length);
    if is_mp3 {
        file.drain(..start);
        return;
    }
    file[..4].copy_from_slice(b"RIFF");
    // The largest length stands for an unknown one.
    file[4..8].fill(0xff);
    file[at + 4..start].copy_from_slice(&(length as u32).to_le_bytes());
}

fn chunk(file: &[u8], at: usize) -> Option<(&[u8; 4], usize)> {
    let (name, rest) = file.get(at..)?.split_first_chunk()?;
    Some((name, u32::from_le_bytes(*rest.first_chunk()?) as usize))
}

/// Whether another chunk or a tag starts here.
fn is_metadata(file: &[u8], at: usize) -> bool {
    chunk(file, at).is_some_and(|(name, length)| {
        let is_text = name.iter().all(|byte| (b' '..=b'~').contains(byte));
        (is_text && length <= file.len() - at) || name.starts_with(b"ID3") || name == b"APET"
    })
}

/// An RF64 file keeps the length of its samples in its first chunk.
fn length_in_ds64(file: &[u8]) -> Option<usize> {
    let length = file.get(12..)?.strip_prefix(b"ds64")?.get(12..)?;
    let length = u64::from_le_bytes(*length.first_chunk()?);
    usize::try_from(length).ok().filter(|&length| length > 0)
}

/// Overwrites the tags around and inside a bare stream, since parts of a cover picture look like
/// frames, and then drops what is blank at its start.
pub(super) fn blank_tags(file: &mut Vec<u8>) {
    let (mut at, mut blanked_to) = (0, 0);
    while at < file.len() {
        if let Some(length) = id3_length(&file[at..]) {
            let end = file.len().min(at + length);
            file[at..end].fill(0);
            at = end;
        } else if let Some(length) = ape_length_by_footer(&file[at..]) {
            let end = at + 32;
            file[end.saturating_sub(length).max(blanked_to)..end].fill(0);
            (at, blanked_to) = (end, end);
        } else {
            at += 1;
        }
    }
    file.drain(..file.iter().take_while(|&&byte| byte == 0).count());
}

fn id3_length(bytes: &[u8]) -> Option<usize> {
    let [b'I', b'D', b'3', 2..=4, 0, flags, rest @ ..] = bytes else {
        return None;
    };
    let size = rest.first_chunk::<4>()?;
    let is_valid = flags & 0xf == 0 && size.iter().all(|&byte| byte < 0x80);
    let size = (size.iter()).fold(0, |size, &byte| size << 7 | usize::from(byte));
    is_valid.then_some(10 + size)
}

fn ape_length_by_footer(bytes: &[u8]) -> Option<usize> {
    const IS_HEADER: u8 = 0x20;
    let fields = bytes.strip_prefix(b"APETAGEX")?.get(..24)?;
    let length = u32::from_le_bytes(*fields[4..].first_chunk()?);
    (fields[15] & IS_HEADER == 0).then_some(length as usize)
}
