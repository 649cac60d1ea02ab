//! The MikuMikuEffect files that a model is drawn with.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::source::Source;
use super::values::Number;

/// The path of an .fx file; or "none" for plain shading; or "hide".
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "Source", into = "Source")]
#[schemars(inline)]
pub enum Effect {
    Plain,
    Hidden,
    File(Source),
}

/// How a model is drawn into one of an effect's offscreen targets.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Assignments {
    /// For the whole model. Unless it is given, the target's own effect chooses.
    pub effect: Option<Effect>,
    /// For single materials, by name or by number from 0.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub effects: BTreeMap<String, Effect>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected a number, true or false, or a list of up to four numbers"
)]
#[schemars(inline)]
pub enum Parameter {
    Switch(bool),
    Number(Number),
    Numbers(Vec<Number>),
}

impl From<Source> for Effect {
    fn from(source: Source) -> Self {
        match source {
            _ if source.is_word("none") => Self::Plain,
            _ if source.is_word("hide") => Self::Hidden,
            _ => Self::File(source),
        }
    }
}

impl From<Effect> for Source {
    fn from(effect: Effect) -> Self {
        match effect {
            Effect::Plain => Self::file("none".into()),
            Effect::Hidden => Self::file("hide".into()),
            Effect::File(file) => file.apart_from(&["none", "hide"]),
        }
    }
}

impl Effect {
    pub fn file(&self) -> Option<&Source> {
        match self {
            Self::File(file) => Some(file),
            _ => None,
        }
    }

    pub(super) fn file_mut(&mut self) -> Option<&mut Source> {
        match self {
            Self::File(file) => Some(file),
            _ => None,
        }
    }
}

impl Assignments {
    pub fn files(&self) -> impl Iterator<Item = &Source> {
        self.effect
            .iter()
            .chain(self.effects.values())
            .filter_map(Effect::file)
    }

    /// With no material, it is for the whole model.
    pub fn set(&mut self, material: Option<String>, effect: Option<Effect>) {
        match (material, effect) {
            (None, effect) => self.effect = effect,
            (Some(material), Some(effect)) => _ = self.effects.insert(material, effect),
            (Some(material), None) => _ = self.effects.remove(&material),
        }
    }
}

impl Parameter {
    pub fn numbers(&self) -> Vec<f32> {
        match self {
            Self::Switch(is_on) => vec![f32::from(*is_on)],
            Self::Number(Number(it)) => vec![*it as f32],
            Self::Numbers(all) => all.iter().map(|it| it.0 as f32).collect(),
        }
    }
}
