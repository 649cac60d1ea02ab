//! Splits an Ogg file into the streams that were chained to make it.

const PAGE_HEADER: usize = 27;
const FIRST_PAGE: u8 = 2;

/// One stream, or several that play together.
pub(super) struct Link<'a> {
    pub bytes: &'a [u8],
}

struct Page {
    start: usize,
    is_first: bool,
    serial: u32,
    /// How many samples the stream has up to here, or -1.
    granule: i64,
}

impl Link<'_> {
    /// The samples that a stream declares on its last page.
    pub fn length(&self, serial: u32) -> Option<u64> {
        let own = pages(self.bytes).filter(|page| page.serial == serial);
        own.filter_map(|page| page.granule.try_into().ok()).last()
    }
}

pub(super) fn chain(file: &[u8]) -> Vec<Link<'_>> {
    let (mut starts, mut after_first) = (vec![0], true);
    for page in pages(file) {
        if page.is_first && !after_first {
            starts.push(page.start);
        }
        after_first = page.is_first;
    }
    starts.push(file.len());
    let link = |ends: &[usize]| Link {
        bytes: &file[ends[0]..ends[1]],
    };
    starts.windows(2).map(link).collect()
}

/// Steps over what lies between pages.
fn pages(file: &[u8]) -> impl Iterator<Item = Page> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + file.get(at..)?.windows(5).position(|it| it == b"OggS\0")?;
        let (header, rest) = file[start..].split_first_chunk::<PAGE_HEADER>()?;
        let lengths = rest.get(..header[26].into())?;
        let body: usize = lengths.iter().map(|&length| usize::from(length)).sum();
        at = start + PAGE_HEADER + lengths.len() + body;
        // A page that was cut short claims the start of what follows it.
        if !file.get(at..).is_some_and(|next| next.starts_with(b"OggS")) {
            at = start + PAGE_HEADER;
        }
        Some(Page {
            start,
            is_first: header[5] & FIRST_PAGE != 0,
            granule: i64::from_le_bytes(*header[6..].first_chunk()?),
            serial: u32::from_le_bytes(*header[14..].first_chunk()?),
        })
    })
}
