//! Changes one key of a scene, under the rules of a scene file.

use anyhow::{Result, anyhow, bail, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::Scene;
use super::read::check;

impl Scene {
    /// `key` is dotted, and belongs to the model at that index if one is given. `value` is TOML or
    /// bare text; none takes the key out.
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
    let mut whole = Table::try_from(old)?;
    let (mut table, mut rest) = (&mut whole, key);
    while let Some((first, after)) = rest.split_once('.') {
        let Value::Table(inner) = table.entry(first).or_insert(Table::new().into()) else {
            bail!("`{key}`: `{first}` has no keys of its own");
        };
        (table, rest) = (inner, after);
    }
    match value {
        Some(value) => table.insert(rest.into(), value),
        None => table.remove(rest),
    };
    let explain = |error: toml::de::Error| anyhow!("`{key}`: {}", error.message().trim());
    whole.try_into().map_err(explain)
}
