//! Turns a key and a value, given as text, into a typed edit.

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use crate::difference::between_crowds;
use crate::document::Document;
use crate::edit::Edit;
use crate::keys::{GlobalKey, Key, ModelKey};
use crate::list::ModelId;
use crate::matching::crowds_with_ids_of;
use crate::plain_words::in_plain_words;
use crate::scene::Scene;

/// `key` is dotted, counts in a list from 1, and belongs to `model` if one is given. `value` is TOML
/// or bare text; none takes the key out.
pub fn change(
    document: &Document,
    model: Option<ModelId>,
    key: &str,
    value: Option<&str>,
) -> Result<Edit> {
    ensure!(
        !matches!(key.split('.').next(), Some("model" | "version")),
        "`{key}` cannot be changed while the show runs. Edit the scene file"
    );
    let value = value.map(|text| text.parse().unwrap_or_else(|_| Value::from(text)));
    if let Some(id) = model {
        let old = document.model(id)?;
        let edit = |key| match key {
            ModelKey::Name(name) => document.renaming(id, name.to_string()),
            key => Edit::Model(id, key),
        };
        let keys = ModelKey::between(old, &changed(old, key, value)?);
        return Ok(keys.into_iter().map(edit).collect());
    }
    let (globals, crowds) = (document.globals(), document.crowds());
    let old = Scene::from_parts(globals.clone(), vec![], crowds.values().cloned().collect());
    let (new_globals, _, new_crowds) = changed(&old, key, value)?.into_parts();
    let new_crowds = crowds_with_ids_of(crowds, new_crowds.iter());
    let keys = GlobalKey::between(globals, &new_globals).into_iter();
    let edits = keys.map(Edit::Global);
    Ok(edits.chain(between_crowds(crowds, &new_crowds)).collect())
}

fn changed<T: Serialize + DeserializeOwned>(old: &T, key: &str, value: Option<Value>) -> Result<T> {
    let mut whole = Value::try_from(old)?;
    put(&mut whole, key, value).with_context(|| format!("`{key}`"))?;
    let explain =
        |error: toml::de::Error| anyhow!("`{key}`: {}", in_plain_words(error.message().trim()));
    whole.try_into().map_err(explain)
}

fn put(within: &mut Value, key: &str, value: Option<Value>) -> Result<()> {
    let (first, rest) = key
        .split_once('.')
        .map_or((key, None), |it| (it.0, Some(it.1)));
    match (within, rest, value) {
        (Value::Table(table), None, None) => _ = table.remove(first),
        (Value::Table(table), None, Some(value)) => _ = table.insert(first.into(), value),
        (Value::Table(table), Some(rest), value) => {
            put(
                table.entry(first).or_insert(Table::new().into()),
                rest,
                value,
            )?;
        }
        (Value::Array(list), rest, value) => {
            let (count, number) = (list.len(), first.parse::<usize>().ok());
            let number = number.filter(|number| (1..=count).contains(number));
            let missing = || format!("there is no `{first}` in a list of {count}. Count from 1");
            let index = number.with_context(missing)? - 1;
            match (rest, value) {
                (None, None) => _ = list.remove(index),
                (None, Some(value)) => list[index] = value,
                (Some(rest), value) => put(&mut list[index], rest, value)?,
            }
        }
        _ => bail!("what comes before `{first}` has no keys of its own"),
    }
    Ok(())
}
