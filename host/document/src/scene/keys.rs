//! The keys of a scene that change over time.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_motion::{Keyframe, LINEAR, Link, Track, Value};

use super::values::{Amount, Attach, Number, Vector};
use crate::hint::hint;

/// Keys in time, each as [frame, value] or [frame, value, [x1, y1, x2, y2]].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<Written>", into = "Vec<Written>")]
#[schemars(inline)]
pub struct Keyed(#[schemars(with = "Vec<Written>")] pub Track);

pub type Keys = BTreeMap<String, Keyed>;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected a key: [frame, value] or [frame, value, [x1, y1, x2, y2]]"
)]
#[schemars(inline)]
enum Written {
    Straight(u32, WrittenValue),
    Curved(u32, WrittenValue, [u8; 4]),
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
enum WrittenValue {
    Switch(bool),
    Number(Number),
    Vector(Vector),
    Link(Attach),
    Nothing(Nothing),
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
enum Nothing {
    None,
}

impl TryFrom<Vec<Written>> for Keyed {
    type Error = &'static str;

    fn try_from(written: Vec<Written>) -> Result<Self, Self::Error> {
        let key = |written| {
            let (frame, value, curve) = match written {
                Written::Straight(frame, value) => (frame, value, LINEAR),
                Written::Curved(frame, value, curve) => (frame, value, curve),
            };
            let value = match value {
                WrittenValue::Switch(it) => Value::Switch(it),
                WrittenValue::Number(it) => Value::Number(it.0 as f32),
                WrittenValue::Vector(it) => Value::Vector(it.0),
                WrittenValue::Link(it) => link(Some(&it)),
                WrittenValue::Nothing(_) => link(None),
            };
            let is_sound = frame <= Keyframe::LAST_FRAME && curve.iter().all(|&it| it <= 127);
            is_sound.then_some(Keyframe {
                frame,
                value,
                curves: [curve; 6],
            })
        };
        let keys = written.into_iter().map(key).collect::<Option<_>>();
        Ok(Self(Track::new(keys.ok_or(
            "a key's frame is at most 1000000, and the numbers of its curve are 0 to 127",
        )?)))
    }
}

impl From<Keyed> for Vec<Written> {
    fn from(Keyed(track): Keyed) -> Self {
        let written = |key: &Keyframe| {
            let value = match &key.value {
                Value::Switch(it) => WrittenValue::Switch(*it),
                Value::Number(it) => WrittenValue::Number(Number::of(*it)),
                Value::Vector(it) => WrittenValue::Vector(Vector(*it)),
                Value::Link(Some(it)) => WrittenValue::Link(attach(it)),
                _ => WrittenValue::Nothing(Nothing::None),
            };
            match key.curves[0] {
                curve if curve == LINEAR || key.value.curves().is_empty() => {
                    Written::Straight(key.frame, value)
                }
                curve => Written::Curved(key.frame, value, curve),
            }
        };
        track.iter().map(written).collect()
    }
}

fn link(attach: Option<&Attach>) -> Value {
    Value::Link(attach.map(|it| {
        Link {
            model: it.model.to_string(),
            bone: it.bone.to_string(),
        }
        .into()
    }))
}

pub fn attach(link: &Link) -> Attach {
    Attach {
        model: link.model.clone().into(),
        bone: link.bone.clone().into(),
    }
}

/// The place of a property in its table, with what it means when it is not given.
pub enum Property<'a> {
    Amount(&'a mut Option<Amount>, Option<f32>),
    Number(&'a mut Option<Number>),
    Vector(&'a mut Vector),
    OptionalVector(&'a mut Option<Vector>, [f32; 3]),
    Switch(&'a mut Option<bool>, bool),
    Link(&'a mut Option<Attach>),
}

impl Property<'_> {
    fn get(&self) -> Option<Value> {
        Some(match self {
            Self::Amount(it, usual) => Value::Number(it.map(|it| it.0 as f32).or(*usual)?),
            Self::Number(it) => Value::Number(it.as_ref()?.0 as f32),
            Self::Vector(it) => Value::Vector(it.0),
            Self::OptionalVector(it, usual) => Value::Vector(it.map_or((*usual).into(), |it| it.0)),
            Self::Switch(it, usual) => Value::Switch(it.unwrap_or(*usual)),
            Self::Link(it) => link(it.as_ref()),
        })
    }

    /// `None` if the value is of another kind.
    fn set(self, value: &Value) -> Option<()> {
        match (self, value) {
            (Self::Amount(it, _), &Value::Number(value)) if value >= 0.0 => {
                *it = Some(Amount(Number::of(value).0))
            }
            (Self::Number(it), &Value::Number(value)) => *it = Some(Number::of(value)),
            (Self::Vector(it), &Value::Vector(value)) => it.0 = value,
            (Self::OptionalVector(it, _), &Value::Vector(value)) => *it = Some(Vector(value)),
            (Self::Switch(it, _), &Value::Switch(value)) => *it = Some(value),
            (Self::Link(it), Value::Link(value)) => *it = value.as_deref().map(attach),
            _ => return None,
        }
        Some(())
    }
}

/// A table some of whose values may have keys in time.
pub trait Animated: Clone {
    const PROPERTIES: &[&str];

    fn keys(&self) -> &Keys;

    fn keys_mut(&mut self) -> &mut Keys;

    fn property(&mut self, name: &str) -> Option<Property<'_>>;

    /// `None` for a number that is left to the look's preset.
    fn value(&mut self, name: &str) -> Option<Value> {
        self.property(name)?.get()
    }

    /// Gives each property that has keys its value at this frame.
    fn animate(&mut self, frame: f64) {
        let keys = std::mem::take(self.keys_mut());
        for (name, Keyed(track)) in &keys {
            self.property(name)
                .zip(track.at(frame as f32))
                .and_then(|(it, value)| it.set(&value));
        }
        *self.keys_mut() = keys;
    }

    /// Holds the value of every key to `check`, as if it were the fixed one.
    fn check_keys(&self, check: fn(&Self) -> Result<()>) -> Result<()> {
        for (name, Keyed(track)) in self.keys() {
            let mut probe = self.clone();
            ensure!(
                Self::PROPERTIES.contains(&&**name),
                "`{name}` cannot have keys{}",
                hint(name, Self::PROPERTIES.iter().copied())
            );
            for Keyframe { frame, value, .. } in track.iter() {
                let set = probe.property(name).and_then(|it| it.set(value));
                let checked = set
                    .context("its value is not of the kind that this takes")
                    .and_then(|()| check(&probe));
                checked.with_context(|| format!("the key of `{name}` at frame {frame}"))?;
            }
        }
        Ok(())
    }

    /// Has its keys follow a model to a new name, or let go of it.
    fn rename_in_keys(&mut self, old: &str, new: Option<&String>) {
        for Keyed(track) in self.keys_mut().values_mut() {
            let renamed = track.iter().filter_map(|key| match &key.value {
                Value::Link(Some(it)) if it.model == old => {
                    let link = new.map(|new| {
                        Link {
                            model: new.clone(),
                            bone: it.bone.clone(),
                        }
                        .into()
                    });
                    Some(Keyframe::new(key.frame, Value::Link(link)))
                }
                _ => None,
            });
            *track = track.plus(Vec::from_iter(renamed));
        }
    }
}
