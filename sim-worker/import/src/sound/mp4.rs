//! Which track of an MP4 is to be heard, and which part of it. Symphonia reads the packets, but not this.

/// In seconds of the decoded track.
#[derive(Clone, Copy)]
pub(super) struct Edit {
    /// What comes before is the encoder's priming, or was cut off in an editor.
    pub start: f64,
    pub length: Option<f64>,
}

/// The contents of the `moov` box.
pub(super) struct Movie<'a>(&'a [u8]);

impl<'a> Movie<'a> {
    pub fn find(file: &'a [u8]) -> Option<Self> {
        find(file, &[b"moov"]).map(Self)
    }

    /// Whether each table of packets is as long as it claims. Symphonia makes room on its word.
    pub fn has_whole_tables(&self) -> bool {
        // Each table's name, where its count is, and how long an entry is.
        const TABLES: [(&[u8; 4], usize, u64); 5] = [
            (b"stts", 4, 8),
            (b"stsc", 4, 12),
            (b"stco", 4, 4),
            (b"co64", 4, 8),
            (b"stsz", 8, 4),
        ];
        let is_whole = |table: &[u8], at: usize, width: u64| {
            table.get(..at + 4).is_some_and(|header| {
                // Where all packets have one size, it comes before the count, and no list follows.
                let is_uniform = number(&header[4..at]) > 0;
                is_uniform || number(&header[at..]) * width <= table.len() as u64
            })
        };
        let tracks = children(self.0, b"trak");
        let mut lists = tracks.filter_map(|track| find(track, &[b"mdia", b"minf", b"stbl"]));
        lists.all(|list| {
            (TABLES.iter()).all(|&(name, at, width)| {
                children(list, name).all(|table| is_whole(table, at, width))
            })
        })
    }

    /// The number of the first, counted among all tracks.
    pub fn sound_track(&self) -> Option<usize> {
        let handler = |track| find(track, &[b"mdia", b"hdlr"])?.get(8..12);
        children(self.0, b"trak").position(|track| handler(track) == Some(b"soun"))
    }

    pub fn edit(&self, track: usize) -> Option<Edit> {
        let (movie, track) = (self.0, children(self.0, b"trak").nth(track)?);
        let movie_scale = time_scale(find(movie, &[b"mvhd"])?)?;
        let track_scale = time_scale(find(track, &[b"mdia", b"mdhd"])?)?;
        let edits = find(track, &[b"edts", b"elst"]).map_or(Vec::new(), edits);
        let (start, length) = match edits[..] {
            [] | [(0, _)] if let Some(priming) = itunes_priming(movie) => (priming, None),
            [] => return None,
            // The list of a fragmented file is written before its length is known.
            [(start, length @ 1..)] if find(movie, &[b"mvex"]).is_none() => (start, Some(length)),
            [(start, _), ..] => (start, None),
        };
        Some(Edit {
            start: start as f64 / track_scale,
            length: length.map(|length| length as f64 / movie_scale),
        })
    }
}

/// In a download that broke off, makes the last box end where the file does.
pub(super) fn close_last_box(file: &mut [u8]) {
    let mut rest = file;
    while let Some((header, size)) = header_and_size(rest) {
        if size > rest.len() {
            let length = (rest.len() as u64).to_be_bytes();
            match header {
                8 => rest[..4].copy_from_slice(&length[4..]),
                _ => rest[8..16].copy_from_slice(&length),
            }
            return;
        }
        rest = &mut rest[size..];
    }
}

/// The start and length of each edit that holds sound.
fn edits(list: &[u8]) -> Vec<(u64, u64)> {
    let width = if list.first() == Some(&1) { 8 } else { 4 };
    let entries = list
        .get(8..)
        .unwrap_or_default()
        .chunks_exact(2 * width + 4);
    let edit = |entry: &[u8]| {
        let is_empty = entry[width] >= 0x80;
        (!is_empty).then(|| (number(&entry[width..2 * width]), number(&entry[..width])))
    };
    entries.filter_map(edit).collect()
}

/// Apple's encoders give it as the second number of a tag, and write no edit list.
fn itunes_priming(movie: &[u8]) -> Option<u64> {
    let tags = find(find(movie, &[b"udta", b"meta"])?.get(4..)?, &[b"ilst"])?;
    let is_it = |tag: &&[u8]| find(tag, &[b"name"]).is_some_and(|name| name.ends_with(b"iTunSMPB"));
    let text = find(children(tags, b"----").find(is_it)?, &[b"data"])?.get(8..)?;
    let priming = str::from_utf8(text).ok()?.split_whitespace().nth(1)?;
    u64::from_str_radix(priming, 16)
        .ok()
        .filter(|samples| (1..16_384).contains(samples))
}

/// How many units make a second, by the header of a movie or of a track's media.
fn time_scale(header: &[u8]) -> Option<f64> {
    let at = if *header.first()? == 1 { 20 } else { 12 };
    Some(number(header.get(at..at + 4)?) as f64).filter(|&scale| scale > 0.0)
}

fn find<'a>(boxes: &'a [u8], path: &[&[u8; 4]]) -> Option<&'a [u8]> {
    (path.iter()).try_fold(boxes, |inside, name| children(inside, name).next())
}

/// The contents of the boxes of one name.
fn children<'a>(mut boxes: &'a [u8], name: &[u8; 4]) -> impl Iterator<Item = &'a [u8]> {
    let next = move || {
        let (header, size) = header_and_size(boxes)?;
        let (whole, rest) = boxes.split_at_checked(size)?;
        boxes = rest;
        Some((whole.get(4..8)?, whole.get(header..)?))
    };
    std::iter::from_fn(next).filter_map(move |(own, content)| (own == name).then_some(content))
}

/// The lengths of the first box's header and of all of that box.
fn header_and_size(boxes: &[u8]) -> Option<(usize, usize)> {
    let (header, size) = match number(boxes.get(..4)?) {
        0 => (8, boxes.len()),
        1 => (16, usize::try_from(number(boxes.get(8..16)?)).ok()?),
        size => (8, size as usize),
    };
    (size >= header).then_some((header, size))
}

fn number(big_endian: &[u8]) -> u64 {
    (big_endian.iter()).fold(0, |number, &byte| number << 8 | u64::from(byte))
}
