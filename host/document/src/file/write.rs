//! Rewrites a scene's text. Only what has changed is touched, so comments and order survive.

use std::collections::HashMap;
use std::fmt::Debug;
use std::hash::Hash;

use anyhow::Result;
use serde::Serialize;
use toml::Table;
use toml_edit::{Array, DocumentMut, Item};

use super::amend::{Place, Removed, amend};
use super::rows::{self, Row, text_of};
use crate::document::Document;
use crate::list::List;
use crate::names::Namer;

/// These come first in a new table, as a person would write them.
const FIRST_KEYS: [&str; 4] = ["name", "file", "motion", "count"];

/// `text` says what `before` does. The result says what `after` does.
pub(super) fn edited(
    text: &str,
    before: &Document,
    after: &Document,
    removed: &mut Removed,
) -> Result<String> {
    let (heading, body) = split_heading(text);
    let mut document: DocumentMut = body.parse()?;
    let root = document.as_table_mut();
    let [old, new] = [before, after].map(|it| Table::try_from(it.globals()));
    let place = Place {
        path: "",
        takes_headers: true,
    };
    amend(root, [&old?, &new?], place, removed);

    let mut models = take_rows(root, "model", [before.models(), after.models()], removed)?;
    leave_out_default_names(&mut models, after);
    put_rows(root, "model", models, removed);
    let crowds = take_rows(root, "crowd", [before.crowds(), after.crowds()], removed)?;
    put_rows(root, "crowd", crowds, removed);
    if after.is_empty() && !root.get("model").is_some_and(Item::is_array) {
        root.insert("model", toml_edit::value(Array::new()));
    }
    order_tables(root);
    Ok(heading.to_owned() + &document.to_string())
}

/// The comments at the top are about the whole file, so they stay there whatever comes or goes.
/// Those after the last blank line among them belong to what follows.
fn split_heading(text: &str) -> (&str, &str) {
    let (mut end, mut last_blank) = (0, None);
    for line in text.split_inclusive('\n') {
        match line.trim() {
            "" => last_blank = Some(end + line.len()).filter(|_| end > 0),
            words if words.starts_with('#') => {}
            _ => break,
        }
        end += line.len();
    }
    text.split_at(last_blank.unwrap_or(end))
}

/// A model or a crowd as the text has it, with the values that it has and those that it is to have.
struct Entry {
    path: String,
    row: Row,
    before: Table,
    after: Table,
}

/// The rows of the new list. Those that it lacks go to `removed`.
fn take_rows<Id: Copy + Debug + Eq + Hash, T: Clone + Default + PartialEq + Serialize>(
    root: &mut toml_edit::Table,
    key: &str,
    [before, after]: [&List<Id, T>; 2],
    removed: &mut Removed,
) -> Result<Vec<Entry>> {
    let mut written = HashMap::new();
    let rows = root.get_mut(key).map(rows::take).unwrap_or_default();
    for (row, (id, values)) in rows.into_iter().zip(before.iter()) {
        written.insert(format!("{id:?}"), (row, Table::try_from(values)?));
    }
    removed.rows.extend(written);
    let entry = |(id, values): (Id, &T)| {
        let path = format!("{id:?}");
        let (row, before) = match removed.rows.remove(&path) {
            Some(written) => written,
            None => (Row::default(), Table::try_from(T::default())?),
        };
        let after = Table::try_from(values)?;
        Ok(Entry {
            path,
            row,
            before,
            after,
        })
    };
    after.iter().map(entry).collect()
}

/// A name is written only if the file's stem would not give it.
fn leave_out_default_names(entries: &mut [Entry], document: &Document) {
    let is_named = |entry: &Entry| {
        let name = entry.row.item.get("name").and_then(Item::as_str);
        name.is_some_and(|name| !name.is_empty())
    };
    let models = || document.models().values();
    let named = entries.iter().zip(models()).filter(|it| is_named(it.0));
    let mut namer = Namer::avoiding(named.map(|(_, model)| model.name.to_string()));
    for (entry, model) in entries.iter_mut().zip(models()) {
        if !is_named(entry) {
            (entry.before).insert("name".into(), namer.next(&model.file).into());
            namer.take(&model.name);
        }
    }
}

fn put_rows(root: &mut toml_edit::Table, key: &str, entries: Vec<Entry>, removed: &mut Removed) {
    // `model = []` only says that the stage is empty, and does not ask for a list in that style.
    let is_new = |entry: &Entry| !entry.row.item.is_inline_table();
    let was_empty = !entries.is_empty() && entries.iter().all(is_new);
    let comments = match root.get(key) {
        Some(list) if list.is_array() && was_empty => take_comments(root, key),
        _ => String::new(),
    };
    let is_inline = root.get(key).is_some_and(Item::is_array);
    let amended = |mut entry: Entry| {
        let item = &mut entry.row.item;
        if item.is_none() {
            *item = Item::Table(toml_edit::Table::new());
        }
        if is_inline {
            item.make_value();
        }
        if let Some(table) = item.as_table_like_mut() {
            for key in FIRST_KEYS {
                if !table.contains_key(key) && entry.before.get(key) != entry.after.get(key) {
                    table.insert(key, toml_edit::value(""));
                }
            }
            let place = Place {
                path: &entry.path,
                takes_headers: !is_inline,
            };
            amend(table, [&entry.before, &entry.after], place, removed);
        }
        entry.row
    };
    let mut rows = Vec::from_iter(entries.into_iter().map(amended));
    if let Some(first) = rows.first_mut().and_then(|row| row.item.as_table_mut())
        && !comments.is_empty()
    {
        let own = text_of(first.decor().prefix()).to_owned();
        first.decor_mut().set_prefix(format!("\n{comments}{own}"));
    }
    rows::put(root.entry(key).or_insert(Item::None), rows);
}

/// Removes an empty list, and returns the comments above, in and after it.
fn take_comments(root: &mut toml_edit::Table, key: &str) -> String {
    let Some((key, list)) = root.remove_entry(key) else {
        return String::new();
    };
    let text = format!("{}{list}", text_of(key.leaf_decor().prefix()));
    let comments = text
        .lines()
        .filter_map(|line| line.find('#').map(|at| &line[at..]));
    comments.map(|comment| format!("{comment}\n")).collect()
}

/// Tables are written in the order of their positions. A new one goes to the end, and the tables of
/// a list must come in the list's order, each followed by its own.
fn order_tables(root: &mut toml_edit::Table) {
    let mut end = last_position(root);
    for (_, item) in root.iter_mut() {
        let mut floor = first_position(item).unwrap_or(end + 1);
        for table in tables_in(item) {
            floor = settle(table, floor);
        }
        end = end.max(floor);
    }
}

/// Puts a table and all within it at `floor` or later, and returns their last position.
fn settle(table: &mut toml_edit::Table, floor: isize) -> isize {
    let own = table.position().unwrap_or(floor).max(floor);
    table.set_position(Some(own));
    let mut last = own;
    for (_, item) in table.iter_mut() {
        let mut floor = own;
        for inner in tables_in(item) {
            let is_new = inner.position().is_none();
            floor = settle(inner, if is_new { last.max(floor) } else { floor });
        }
        last = last.max(floor);
    }
    last
}

/// A table with no header, such as `look` in `[look.grade]`, stands where those within it do.
fn first_position(item: &mut Item) -> Option<isize> {
    let of_table = |table: &mut toml_edit::Table| {
        let own = table.position();
        own.or_else(|| {
            table
                .iter_mut()
                .filter_map(|(_, it)| first_position(it))
                .min()
        })
    };
    tables_in(item).into_iter().filter_map(of_table).min()
}

fn last_position(table: &mut toml_edit::Table) -> isize {
    let own = table.position().unwrap_or(0);
    let inner = table.iter_mut().flat_map(|(_, item)| tables_in(item));
    inner.map(last_position).fold(own, isize::max)
}

fn tables_in(item: &mut Item) -> Vec<&mut toml_edit::Table> {
    match item {
        Item::Table(table) => vec![table],
        Item::ArrayOfTables(tables) => tables.iter_mut().collect(),
        _ => Vec::new(),
    }
}
