//! The elements of a TOML list, each with its own comments, whichever way the list is written.

use toml_edit::{Array, ArrayOfTables, Item, RawString, Table};

#[derive(Clone, Default)]
pub(super) struct Row {
    pub item: Item,
    /// In an inline list, what follows its comma on the same line.
    comment: String,
}

impl Row {
    pub fn of(item: Item) -> Self {
        let comment = String::new();
        Self { item, comment }
    }
}

pub(super) fn text_of(raw: Option<&RawString>) -> &str {
    raw.and_then(RawString::as_str).unwrap_or_default()
}

/// The end of the line before, and the rest.
fn split_line(between: &str) -> (&str, &str) {
    between.split_at(between.find('\n').unwrap_or(0))
}

/// Empties a list. The parser gives a comment at the end of a line to the element after it, so it
/// is handed back here.
pub(super) fn take(list: &mut Item) -> Vec<Row> {
    if let Some(tables) = list.as_array_of_tables_mut() {
        let tables = std::mem::take(tables).into_iter();
        return tables.map(|table| Row::of(Item::Table(table))).collect();
    }
    let Some(array) = list.as_array_mut() else {
        return Vec::new();
    };
    let (mut rows, mut opening) = (Vec::<Row>::new(), String::new());
    let mut end_line = |rows: &mut Vec<Row>, between: &str| {
        let (comment, rest) = split_line(between);
        *rows.last_mut().map_or(&mut opening, |row| &mut row.comment) = comment.into();
        rest.to_owned()
    };
    for mut value in array.iter().cloned() {
        let indent = end_line(&mut rows, text_of(value.decor().prefix()));
        value.decor_mut().set_prefix(indent);
        rows.push(Row::of(Item::Value(value)));
    }
    // With no comma after it, the last element also has the rest of the list.
    let mut end = text_of(Some(array.trailing())).to_owned();
    let last = rows.last_mut().and_then(|row| row.item.as_value_mut());
    if let Some(last) = last.filter(|_| !array.trailing_comma()) {
        end.insert_str(0, text_of(last.decor().suffix()));
        last.decor_mut().set_suffix("");
    }
    let closing = end_line(&mut rows, &end);
    array.clear();
    array.set_trailing(joined(&opening, &closing));
    rows
}

/// Fills a list that `take` has emptied.
pub(super) fn put(list: &mut Item, rows: Vec<Row>) {
    match list.as_array_mut() {
        Some(array) => put_inline(array, rows),
        None => {
            let tables = rows
                .into_iter()
                .filter_map(|row| row.item.into_table().ok());
            *list = Item::ArrayOfTables(ArrayOfTables::from_iter::<Vec<Table>>(tables.collect()));
        }
    }
}

fn put_inline(array: &mut Array, rows: Vec<Row>) {
    let trailing = text_of(Some(array.trailing())).to_owned();
    let (opening, closing) = split_line(&trailing);
    let mut comment = opening.to_owned();
    let mut usual_indent = String::from(if closing.contains('\n') { "\n  " } else { "" });
    for row in rows {
        let Ok(mut value) = row.item.into_value() else {
            continue;
        };
        let indent = (value.decor().prefix()).map_or(usual_indent, |it| text_of(Some(it)).into());
        value.decor_mut().set_prefix(joined(&comment, &indent));
        usual_indent = indent.rfind('\n').map_or(" ", |at| &indent[at..]).into();
        array.push_formatted(value);
        comment = row.comment;
    }
    array.set_trailing(joined(&comment, closing));
}

/// A comment must end its line.
fn joined(comment: &str, rest: &str) -> String {
    match comment.contains('#') && !rest.starts_with('\n') {
        true => format!("{comment}\n{rest}"),
        false => format!("{comment}{rest}"),
    }
}
