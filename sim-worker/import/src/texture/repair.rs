//! Flaws that other programs forgive in an image file, repaired before its decoder sees it. Each
//! function returns what was wrong.

use flate2::Crc;

/// Keeps the chunks that decide the pixels, with right checksums and an end.
pub(super) fn png(file: &mut Vec<u8>) -> Option<&'static str> {
    const KEPT: [&[u8]; 7] = [
        b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"acTL", b"fcTL", b"eXIf",
    ];
    let (signature, mut rest) = file.split_at(file.len().min(8));
    let mut repaired = Vec::with_capacity(file.len());
    repaired.extend(signature);
    let mut flaw = None;
    loop {
        let Some((length, after)) = rest.split_first_chunk().filter(|it| it.1.len() >= 4) else {
            flaw = Some("no end");
            break;
        };
        // A chunk that is cut off may still have all the pixels.
        let length = (u32::from_be_bytes(*length) as usize).min(after.len() - 4);
        let (chunk, after) = after.split_at(4 + length);
        if chunk.starts_with(b"IEND") {
            break;
        }
        if KEPT.contains(&&chunk[..4]) && !after.starts_with(&add_chunk(&mut repaired, chunk)) {
            flaw = Some("a wrong checksum");
        }
        rest = after.get(4..).unwrap_or_default();
    }
    add_chunk(&mut repaired, b"IEND");
    *file = repaired;
    flaw
}

/// Takes a chunk's type and data, and returns its checksum.
fn add_chunk(file: &mut Vec<u8>, chunk: &[u8]) -> [u8; 4] {
    let mut crc = Crc::new();
    crc.update(chunk);
    file.extend((chunk.len() as u32 - 4).to_be_bytes());
    file.extend(chunk);
    file.extend(crc.sum().to_be_bytes());
    crc.sum().to_be_bytes()
}

/// The depth of a pixel decides whether it has alpha, whatever the header says besides.
pub(super) fn tga(file: &mut [u8]) -> Option<&'static str> {
    let header: &mut [u8; 18] = file.first_chunk_mut()?;
    let (kind, stated) = (header[2] & 7, header[17] & 0xf);
    let depth = if kind == 1 { header[7] } else { header[16] };
    let mut flaw = None;
    if kind != 1 && header[1] == 1 && header[5..7] == [0, 0] {
        header[1] = 0;
        flaw = Some("an empty palette");
    }
    let alpha_bits = match (kind, depth, stated) {
        (3, 8, 0 | 8) | (1 | 2, 16, 0 | 1) | (1 | 2, 32, 0) => stated,
        (3, 16, _) | (_, 32, _) => 8,
        _ => 0,
    };
    if alpha_bits != stated {
        header[17] ^= stated ^ alpha_bits;
        flaw = Some("a wrong count of alpha bits");
    }
    flaw
}

pub(super) fn bmp(file: &mut Vec<u8>) -> Option<&'static str> {
    const PLANES: usize = 26;
    const COLOURS: usize = 46;
    let word = |at: usize| Some(u32::from_le_bytes(*file.get(at..)?.first_chunk()?));
    let (start, header, width, height) = (word(10)?, word(14)?, word(18)?, word(22)? as i32);
    let (bits, compression, colours) = (word(PLANES)? >> 16, word(30)?, word(COLOURS)?);
    if header < 40 {
        return None;
    }
    let mut flaw = None;
    if file[PLANES..][..2] != [1, 0] {
        file[PLANES..][..2].copy_from_slice(&[1, 0]);
        flaw = Some("a wrong count of planes");
    }
    if bits <= 8 && colours > 1 << bits {
        file[COLOURS..][..4].fill(0);
        flaw = Some("a wrong count of colours");
    }
    let row = (u64::from(width) * u64::from(bits)).div_ceil(8);
    let padded = row.next_multiple_of(4);
    let end = padded
        .checked_mul(height.unsigned_abs().into())?
        .checked_add(start.into())?;
    let missing = end.saturating_sub(file.len() as u64);
    if matches!(compression, 0 | 3) && (1..=padded - row).contains(&missing) {
        file.resize(end as usize, 0);
        flaw = Some("no padding after its last row");
    }
    flaw
}
