//! Changing a value that has keys sets a key.

use crate::document::Document;
use crate::edit::Edit;
use crate::keys::{GlobalKey, Key, ModelKey};
use crate::scene::{Animated, Keyed};

/// The same edit, but with a key at this frame for each fixed value that keys would hide.
pub fn keying_instead(edit: &Edit, document: &Document, frame: u32) -> Edit {
    let instead = |edit: &Edit| match edit {
        Edit::Global(key) => as_key(key, document.globals(), frame)
            .map(|(name, it)| GlobalKey::Keys(name, Some(it)).into()),
        Edit::Model(id, key) => {
            let (name, keyed) = as_key(key, document.models().get(*id)?, frame)?;
            Some(Edit::Model(*id, ModelKey::Keys(name, Some(keyed))))
        }
        _ => None,
    };
    edit.parts()
        .into_iter()
        .map(|it| instead(it).unwrap_or_else(|| it.clone()))
        .collect()
}

fn as_key<K: Key<Table: Animated> + Clone>(
    key: &K,
    table: &K::Table,
    frame: u32,
) -> Option<(String, Keyed)> {
    table.keys().first_key_value()?;
    let mut before = table.clone();
    before.animate(frame.into());
    let mut after = before.clone();
    key.clone().exchange(&mut after).ok()?;
    table.keys().iter().find_map(|(name, Keyed(track))| {
        let value = after
            .value(name)
            .filter(|it| Some(it) != before.value(name).as_ref())?;
        Some((name.clone(), Keyed(track.with(frame, value))))
    })
}
