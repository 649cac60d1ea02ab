//! A project's lists of keys. A key does not name its track: each leads to the next by an id.

use std::collections::HashMap;

use crate::error::Fault;
use crate::limits;
use crate::reader::Reader;

/// As far as a scene's keys go, which is over nine hours.
const LAST_FRAME: u32 = 1_000_000;

/// The keys of one track, by rising frames.
pub(super) type Keys<T> = Vec<(u32, T)>;

/// `read` takes what follows a key's frame and its two ids.
pub(super) fn tracks<'a, T>(
    file: &mut Reader<'a>,
    count: usize,
    mut read: impl FnMut(&mut Reader<'a>) -> Result<T, Fault>,
) -> Result<Vec<Keys<T>>, Fault> {
    let mut record = |file: &mut Reader<'a>| {
        let [frame, _, next] = file.get::<[u32; 3]>()?;
        Ok::<_, Fault>((frame, next, read(file)?))
    };
    let firsts = (0..count)
        .map(|_| record(file))
        .collect::<Result<Vec<_>, _>>()?;
    let later = (0..file.count(limits::KEYS, 16)?).map(|_| Ok((file.get::<u32>()?, record(file)?)));
    let mut later = later.collect::<Result<HashMap<_, _>, Fault>>()?;
    let track = |first| {
        let (mut keys, mut key) = (Vec::new(), Some(first));
        // A key is taken out as it is reached, so a circle ends.
        while let Some((frame, next, value)) = key {
            keys.extend((frame <= LAST_FRAME).then_some((frame, value)));
            key = (next != 0).then(|| later.remove(&next)).flatten();
        }
        keys.sort_by_key(|key| key.0);
        keys
    };
    Ok(firsts.into_iter().map(track).collect())
}

pub(super) fn track<'a, T>(
    file: &mut Reader<'a>,
    read: impl FnMut(&mut Reader<'a>) -> Result<T, Fault>,
) -> Result<Keys<T>, Fault> {
    Ok(tracks(file, 1, read)?.pop().unwrap_or_default())
}
