//! Writes a scene file. Only what has changed is touched, so comments and order survive.

use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use toml::{Table, Value};
use toml_edit::{ArrayOfTables, DocumentMut, Item, TableLike};

use super::read::{parse, sources};
use super::{Model, Scene};

/// The text of `scene` for a file in `folder`, as an edit of the text that it came from.
pub fn text(scene: &Scene, folder: &Path, original: Option<&str>) -> Result<String> {
    // A file that has been spoilt meanwhile has no order to keep.
    let original = original.and_then(|text| Some((text, parse(text, |_| {}).ok()?)));
    let (text, mut before) = original.unwrap_or(("version = 1\n", Scene::default()));
    let mut document: DocumentMut = text.parse()?;
    let mut after = scene.clone();
    for source in sources(&mut before) {
        source.path = without_dots(&source.path);
    }
    for source in sources(&mut after).filter(|source| !source.built_in) {
        source.path = relative(&source.path, folder)?;
    }
    let [old, new] = [&mut before, &mut after].map(|scene| std::mem::take(&mut scene.models));
    let (from, to) = (Table::try_from(before)?, Table::try_from(after)?);
    amend(document.as_table_mut(), &from, &to, true);
    amend_models(&mut document, &old, &new)?;
    if scene.is_empty() {
        document.insert("model", toml_edit::value(toml_edit::Array::new()));
    }
    let written = document.to_string();
    Ok(match text.contains("\r\n") {
        true => written.replace("\r\n", "\n").replace('\n', "\r\n"),
        false => written,
    })
}

fn without_dots(path: &Path) -> PathBuf {
    let parts = path.components();
    parts.filter(|part| *part != Component::CurDir).collect()
}

fn relative(path: &Path, folder: &Path) -> Result<PathBuf> {
    let (path, folder) = (std::path::absolute(path)?, std::path::absolute(folder)?);
    if let Ok(inside) = path.strip_prefix(&folder) {
        return Ok(without_dots(inside));
    }
    // ".." leads out of the real folder, whatever link led into it. A path through a zip is real
    // only as far as the zip.
    let real = |path: &Path| {
        let mut folders = path.ancestors();
        folders.find_map(|top| Some(top.canonicalize().ok()?.join(path.strip_prefix(top).ok()?)))
    };
    let between = || pathdiff::diff_paths(real(path.parent()?)?, real(&folder)?);
    let found = between().zip(path.file_name());
    Ok(found.map_or(path.clone(), |(between, name)| between.join(name)))
}

fn amend_models(document: &mut DocumentMut, old: &[Model], new: &[Model]) -> Result<()> {
    let written = document.remove("model").map(Item::into_array_of_tables);
    let written = written.and_then(Result::ok).unwrap_or_default();
    let (mut tables, mut so_far) = (ArrayOfTables::new(), Scene::default());
    for model in new {
        let place = old.iter().position(|old| old.name == model.name);
        let kept = place.and_then(|place| Some((written.get(place)?.clone(), old[place].clone())));
        let (mut table, mut before) = kept.unwrap_or_default();
        if !table.contains_key("name") {
            before.name = so_far.free_name(&model.file).into();
        }
        let entries = |model: &Model| Table::try_from(model);
        let after = entries(model)?;
        // These come first in a new table, as a person would write them.
        for key in ["name", "file", "motion"] {
            if !table.contains_key(key) && after.get(key) != entries(&before)?.get(key) {
                table.insert(key, toml_edit::value(""));
            }
        }
        amend(&mut table, &entries(&before)?, &after, true);
        tables.push(table);
        so_far.models.push(model.clone());
    }
    document.insert("model", Item::ArrayOfTables(tables));
    Ok(())
}

/// Makes in `table` the changes that lead from `before` to `after`.
fn amend(table: &mut dyn TableLike, before: &Table, after: &Table, takes_headers: bool) {
    for key in before.keys().filter(|key| !after.contains_key(*key)) {
        table.remove(spelling(table, key));
    }
    for (key, new) in after {
        let old = before.get(key);
        if old == Some(new) {
            continue;
        }
        let key = spelling(table, key);
        let slot = table.entry(key).or_insert(Item::None);
        match new {
            Value::Table(new) if takes_headers || slot.is_table_like() => {
                let mut old = old.and_then(Value::as_table).cloned().unwrap_or_default();
                if !slot.is_table_like() {
                    let mut fresh = toml_edit::Table::new();
                    fresh.set_implicit(true);
                    // A switch such as `physics = false` becomes a table, which must say it all.
                    if std::mem::replace(slot, Item::Table(fresh)).is_value() {
                        old.clear();
                    }
                }
                let takes_headers = slot.is_table() && key != "bones";
                if let Some(inner) = slot.as_table_like_mut() {
                    amend(inner, &old, new, takes_headers);
                }
            }
            Value::Array(new) if slot.is_array_of_tables() => {
                let old = old.and_then(Value::as_array).map_or(&[][..], |old| old);
                if let Some(written) = slot.as_array_of_tables_mut() {
                    amend_list(written, old, new);
                }
            }
            _ => {
                let mut value = inline(new);
                if let Some(replaced) = slot.as_value() {
                    *value.decor_mut() = replaced.decor().clone();
                }
                *slot = Item::Value(value);
            }
        }
    }
}

/// Tables with no names, such as crowds: each continues the old one that shares most with it.
fn amend_list(written: &mut ArrayOfTables, before: &[Value], after: &[Value]) {
    let tables = std::mem::take(written).into_iter();
    let mut old = Vec::from_iter(tables.zip(before.iter().filter_map(Value::as_table)));
    for new in after.iter().filter_map(Value::as_table) {
        let changes = |old: &Table| {
            let entries = new.iter();
            entries
                .filter(|(key, new)| old.get(*key) != Some(new))
                .count()
        };
        let nearest = (0..old.len()).min_by_key(|&index| changes(old[index].1));
        let (mut table, before) = match nearest.map(|index| old.remove(index)) {
            Some((table, before)) => (table, before.clone()),
            None => Default::default(),
        };
        amend(&mut table, &before, new, false);
        written.push(table);
    }
}

fn spelling<'a>(table: &dyn TableLike, key: &'a str) -> &'a str {
    match key {
        "colour" if table.contains_key("color") => "color",
        _ => key,
    }
}

fn inline(value: &Value) -> toml_edit::Value {
    match value {
        Value::String(text) => text.into(),
        Value::Integer(number) => (*number).into(),
        Value::Float(number) if *number as i64 as f64 == *number => (*number as i64).into(),
        Value::Float(number) => (*number).into(),
        Value::Boolean(switch) => (*switch).into(),
        Value::Datetime(time) => (*time).into(),
        Value::Array(values) => values.iter().map(inline).collect(),
        Value::Table(table) => table.iter().map(|(key, v)| (key, inline(v))).collect(),
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::scene::{Source, Vector};

    const WRITTEN: &str = "# My show\n[[model]] # the lead\nposition = [1, 0, 0] # left\n\
        file = './a.pmx'\n\n# Warm\n[light]\ncolor = '#ffeecc'\n\n[[model]]\nfile = 'b\\a.pmx'\n\
        physics = false\n";

    fn edited(folder: &str, edit: impl FnOnce(&mut Scene)) -> String {
        let home = std::env::temp_dir().join("show");
        let locate = |source: &mut Source| source.path = home.join(&source.path);
        let mut scene = parse(WRITTEN, locate).unwrap();
        edit(&mut scene);
        text(&scene, &home.join(folder), Some(WRITTEN)).unwrap()
    }

    #[test]
    fn only_what_changed_is_rewritten() {
        assert_eq!(edited("", |_| {}), WRITTEN);
        let text = edited("", |scene| {
            scene.models[0].position = Vector(Vec3::new(0.1, 2.0, 0.0));
            scene.set(None, "light.colour", Some("#102030")).unwrap();
        });
        let expected = WRITTEN.replace("[1, 0, 0]", "[0.1, 2, 0]");
        assert_eq!(text, expected.replace("'#ffeecc'", "\"#102030\""));
    }

    #[test]
    fn a_crowd_survives_a_move_to_another_folder() {
        let written = "[[crowd]]\nfile = 'a.glb'\ncount = 3\nweights = { Run = [0, 1] }\n";
        let home = std::env::temp_dir().join("show");
        let scene = parse(written, |source| source.path = home.join(&source.path)).unwrap();
        assert_eq!(text(&scene, &home, Some(written)).unwrap(), written);
        let moved = text(&scene, &home.join("deeper"), Some(written)).unwrap();
        let mut crowds = parse(&moved, |_| {}).unwrap().crowds;
        assert_eq!(crowds[0].file.path, Path::new("../a.glb"));
        crowds[0].file = scene.crowds[0].file.clone();
        assert_eq!(crowds, scene.crowds);
    }

    #[test]
    fn a_crowd_keeps_its_comments_when_it_changes_and_another_goes() {
        let (first, second) = (
            "[[crowd]] # left\nfile = 'a.glb'\ncount = 3\n",
            "[[crowd]] # right\ncount = 4 # or so\nfile = 'b.glb'\n",
        );
        let (written, home) = ([first, second].concat(), std::env::temp_dir());
        let mut scene = parse(&written, |source| source.path = home.join(&source.path)).unwrap();
        scene.set(None, "crowd.2.count", Some("9")).unwrap();
        scene.set(None, "crowd.1", None).unwrap();
        let saved = text(&scene, &home, Some(&written)).unwrap();
        assert_eq!(saved, second.replace('4', "9"));
    }

    #[test]
    fn names_and_settings_survive_a_move_to_another_folder() {
        let text = edited("deeper", |scene| {
            scene.models.remove(0);
            let wind = Some("[1, 0, 0]");
            scene.set(Some(0), "physics.wind", wind).unwrap();
        });
        let model = &parse(&text, |_| {}).unwrap().models[0];
        assert_eq!(*model.name, "a-2");
        assert_eq!(model.file.path, Path::new("../b/a.pmx"));
        assert_eq!(model.physics.enabled, Some(false));
        assert_eq!(model.physics.wind, Some(Vector(Vec3::X)));
    }
}
