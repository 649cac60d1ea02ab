//! Makes in a TOML table the changes between two sets of values, and touches nothing else.

use std::collections::HashMap;

use toml::{Table, Value};
use toml_edit::{InlineTable, Item, Key, TableLike};

use super::rows::{self, Row, text_of};
use crate::scene::ESCAPED;

/// What saves have taken out of the text, with its comments and its values, by its place. An undo
/// after a save brings it back as it was written.
#[derive(Clone, Default)]
pub(super) struct Removed {
    keys: HashMap<String, (Key, Item, Value)>,
    pub rows: HashMap<String, (Row, Table)>,
}

/// A table in the text.
pub(super) struct Place<'a> {
    /// It tells this table from all others, in every version of the text.
    pub path: &'a str,
    /// New tables in it get headers, and are not written inline.
    pub takes_headers: bool,
}

pub(super) fn amend(
    table: &mut dyn TableLike,
    [before, after]: [&Table; 2],
    place: Place,
    removed: &mut Removed,
) {
    let has_colour = [".light", ".background", ".look"]
        .iter()
        .any(|it| place.path.starts_with(it));
    let spelling = |table: &dyn TableLike, key: &str| match key {
        "colour" if has_colour && table.contains_key("color") => "color".into(),
        _ => key.to_owned(),
    };
    for (key, old) in before.iter().filter(|(key, _)| !after.contains_key(*key)) {
        let spelt = spelling(table, key);
        let written = table.key(&spelt).cloned().zip(table.remove(&spelt));
        let entry = |(spelt, item)| (format!("{}.{key}", place.path), (spelt, item, old.clone()));
        removed.keys.extend(written.map(entry));
    }
    for (key, new) in after.iter().filter(|it| before.get(it.0) != Some(it.1)) {
        let (path, mut old) = (format!("{}.{key}", place.path), before.get(key).cloned());
        if let Some((spelt, item, value)) = removed.keys.remove(&path).filter(|_| old.is_none()) {
            table.entry_format(&spelt).or_insert(item);
            old = Some(value);
        }
        if old.as_ref() != Some(new) {
            let spelt = spelling(table, key);
            let slot = table.entry(&spelt).or_insert(Item::None);
            let place = Place {
                path: &path,
                ..place
            };
            amend_item(slot, old.as_ref(), new, place, removed);
        }
    }
}

/// `place.takes_headers` is that of the table which holds `slot`.
fn amend_item(
    slot: &mut Item,
    old: Option<&Value>,
    new: &Value,
    place: Place,
    removed: &mut Removed,
) {
    match new {
        Value::Table(new) if slot.is_table_like() || slot.is_none() && fits_header(new, &place) => {
            if slot.is_none() {
                let mut fresh = toml_edit::Table::new();
                fresh.set_implicit(true);
                *slot = Item::Table(fresh);
            }
            let path = place.path;
            let place = Place {
                path,
                takes_headers: slot.is_table() && !path.ends_with(".bones"),
            };
            let old = old.and_then(Value::as_table).cloned().unwrap_or_default();
            if let Some(table) = slot.as_table_like_mut() {
                amend(table, [&old, new], place, removed);
            }
            if let Some(table) = slot.as_table_mut().filter(|it| it.is_empty()) {
                table.set_implicit(!keeps_header(table, path));
            }
        }
        Value::Array(new) if has_rows(slot, new) => {
            let old = old.and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
            amend_list(slot, old, new, place.path, removed);
        }
        _ => {
            // A plugin can tell 1.0 from 1.
            let mut value = inline(new, !place.path.contains(".options"));
            if let Some(replaced) = slot.as_value() {
                *value.decor_mut() = replaced.decor().clone();
            }
            *slot = Item::Value(value);
        }
    }
}

/// A table with no keys is left out, unless it has a comment or its mere presence says something.
fn keeps_header(table: &toml_edit::Table, path: &str) -> bool {
    let around = [table.decor().prefix(), table.decor().suffix()];
    around.into_iter().any(|it| text_of(it).contains('#'))
        || [".targets.", ".options.", ".bones.", ".hotkey."]
            .iter()
            .any(|it| path.contains(it))
}

/// A plugin's options are written inline, since a header would hide an empty table among them.
fn fits_header(table: &Table, place: &Place) -> bool {
    place.takes_headers && !table.contains_key(ESCAPED) && !place.path.contains(".options.")
}

/// Whether the list has comments or tables of its own, which are worth keeping one by one.
fn has_rows(slot: &Item, new: &[Value]) -> bool {
    let has_comments = |array: &toml_edit::Array| array.to_string().trim().contains('\n');
    slot.is_array_of_tables() && new.iter().all(Value::is_table)
        || slot.as_array().is_some_and(has_comments)
}

/// Elements with no names, such as layers: each continues the old one that shares most with it.
fn amend_list(
    list: &mut Item,
    before: &[Value],
    after: &[Value],
    path: &str,
    removed: &mut Removed,
) {
    let mut old = Vec::from_iter(rows::take(list).into_iter().zip(before));
    let mut taken = Vec::from_iter(after.iter().map(|new| {
        let same = old.iter().position(|(_, old)| *old == new);
        same.map(|index| old.remove(index).0)
    }));
    for (index, (row, new)) in taken.iter_mut().zip(after).enumerate() {
        row.get_or_insert_with(|| {
            let changes = |old: &Value| {
                let entries = new.as_table()?.iter();
                let changes = entries.filter(|(key, new)| old.get(*key) != Some(new));
                Some(changes.count()).filter(|_| old.is_table())
            };
            let nearest = (0..old.len()).filter_map(|at| Some((changes(old[at].1)?, at)));
            let (mut row, before) = match nearest.min().map(|(_, at)| old.remove(at)) {
                Some((row, before)) => (row, Some(before)),
                None => (Row::default(), None),
            };
            let place = Place {
                path: &format!("{path}.{index}"),
                takes_headers: false,
            };
            amend_item(&mut row.item, before, new, place, removed);
            row
        });
    }
    rows::put(list, taken.into_iter().flatten().collect());
}

/// `whole_numbers` writes 1.0 as 1.
fn inline(value: &Value, whole_numbers: bool) -> toml_edit::Value {
    let inner = |value| inline(value, whole_numbers);
    match value {
        // A string of several lines would take on the file's line ends, so it is escaped as in JSON.
        Value::String(text) if text.contains('\n') => {
            let escaped = serde_json::Value::from(text.as_str()).to_string();
            escaped.parse().unwrap_or_else(|_| text.into())
        }
        Value::String(text) => text.into(),
        Value::Integer(number) => (*number).into(),
        Value::Float(number) if whole_numbers && *number as i64 as f64 == *number => {
            (*number as i64).into()
        }
        Value::Float(number) => (*number).into(),
        Value::Boolean(switch) => (*switch).into(),
        Value::Datetime(time) => (*time).into(),
        Value::Array(values) => values.iter().map(inner).collect(),
        Value::Table(table) => {
            let entries = table.iter().map(|(key, value)| (key, inner(value)));
            InlineTable::from_iter(entries).into()
        }
    }
}
