//! Changes one key of a scene, under the rules of a scene file.

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::Scene;
use super::read::{check, in_plain_words};

impl Scene {
    /// `key` is dotted, counts in a list from 1, and belongs to the model at that index if one is
    /// given. `value` is TOML or bare text; none takes the key out.
    pub fn set(&mut self, model: Option<usize>, key: &str, value: Option<&str>) -> Result<()> {
        ensure!(
            !matches!(key, "name" | "model" | "version"),
            "`{key}` cannot be changed while the show runs. Edit the scene file"
        );
        let value = value.map(|text| text.parse().unwrap_or_else(|_| Value::from(text)));
        let mut scene = self.clone();
        match model {
            Some(index) => scene.models[index] = changed(&scene.models[index], key, value)?,
            None => {
                let models = std::mem::take(&mut scene.models);
                scene = changed(&scene, key, value)?;
                scene.models = models;
            }
        }
        check(&scene)?;
        *self = scene;
        Ok(())
    }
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
