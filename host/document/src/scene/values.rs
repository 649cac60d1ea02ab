//! The values of a scene file, each checked as it is read so that an error knows its line.

use glam::Vec3;
use schemars::JsonSchema;
use serde::de::{self, Deserializer};
use serde::{Deserialize, Serialize, Serializer};

const MAX_MAGNITUDE: f64 = 1e6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
#[schemars(inline)]
pub struct Number(pub f64);

impl TryFrom<f64> for Number {
    type Error = String;

    fn try_from(value: f64) -> Result<Self, String> {
        (value.abs() <= MAX_MAGNITUDE)
            .then_some(Self(value))
            .ok_or_else(|| format!("expected a number from -{MAX_MAGNITUDE} to {MAX_MAGNITUDE}"))
    }
}

impl Number {
    /// By way of its shortest digits, or 0.1 would be written as 0.10000000149.
    pub fn of(value: f32) -> Self {
        Self(value.to_string().parse().unwrap_or(value.into()))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Attach {
    /// The other model's name.
    pub model: Name,
    pub bone: Name,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Number")]
#[schemars(inline, extend("minimum" = 0))]
pub struct Amount(pub f64);

impl TryFrom<Number> for Amount {
    type Error = &'static str;

    fn try_from(Number(value): Number) -> Result<Self, Self::Error> {
        (value >= 0.0)
            .then_some(Self(value))
            .ok_or("expected a number that is not negative")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
#[schemars(inline, extend("minimum" = 0, "maximum" = 4))]
pub struct Volume(pub f64);

impl Default for Volume {
    fn default() -> Self {
        Self(1.0)
    }
}

impl TryFrom<f64> for Volume {
    type Error = &'static str;

    fn try_from(value: f64) -> Result<Self, Self::Error> {
        (0.0..=4.0)
            .contains(&value)
            .then_some(Self(value))
            .ok_or("expected a volume from 0 to 4, where 1 is as recorded")
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<Number>")]
#[schemars(inline, extend("minItems" = 3, "maxItems" = 3))]
pub struct Vector(#[schemars(with = "Vec<f32>")] pub Vec3);

impl TryFrom<Vec<Number>> for Vector {
    type Error = &'static str;

    fn try_from(numbers: Vec<Number>) -> Result<Self, Self::Error> {
        let numbers: [Number; 3] = numbers
            .try_into()
            .or(Err("expected three numbers: [x, y, z]"))?;
        Ok(Self(numbers.map(|Number(value)| value as f32).into()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline, extend("pattern" = "^#?[0-9a-fA-F]{6}$"))]
pub struct Colour(#[schemars(with = "String")] pub [u8; 3]);

impl Colour {
    /// Red, green and blue, from 0 to 1.
    pub fn rgb(self) -> Vec3 {
        Vec3::from(self.0.map(f32::from)) / 255.0
    }
}

impl TryFrom<String> for Colour {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let digits = text.trim().trim_start_matches('#');
        let is_colour = digits.len() == 6 && !digits.starts_with('+');
        let value = u32::from_str_radix(digits, 16).ok().filter(|_| is_colour);
        let [_, rgb @ ..] = value
            .ok_or("expected a colour such as \"#80c0ff\"")?
            .to_be_bytes();
        Ok(Self(rgb))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[schemars(inline)]
pub struct Name(String);

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        check_encoding(&text).map_err(de::Error::custom)?;
        Ok(Self(text))
    }
}

impl From<String> for Name {
    fn from(name: String) -> Self {
        Self(name)
    }
}

impl std::ops::Deref for Name {
    type Target = String;

    fn deref(&self) -> &String {
        &self.0
    }
}

pub(super) fn check_encoding(text: &str) -> Result<(), &'static str> {
    if text.contains(char::REPLACEMENT_CHARACTER) {
        return Err("this text is not UTF-8. Save the scene as UTF-8");
    }
    Ok(())
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline, extend("pattern" = "^[A-Za-z0-9_-]+$"))]
pub struct PluginName(pub String);

impl TryFrom<String> for PluginName {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let plain = name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        (plain && !name.is_empty())
            .then_some(Self(name))
            .ok_or("a plugin is named by letters, digits, - and _ alone, never by a path or a command line")
    }
}

impl Serialize for Vector {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.0.to_array().map(Number::of).serialize(to)
    }
}

impl Serialize for Colour {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let [red, green, blue] = self.0;
        to.collect_str(&format_args!("#{red:02x}{green:02x}{blue:02x}"))
    }
}
