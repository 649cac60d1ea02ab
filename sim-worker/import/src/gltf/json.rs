//! A forgiving view of JSON: what is absent, or of the wrong type, reads as its default.

use serde_json::Value;
use troupe_protocol::Pose;

use crate::limits;
use crate::model::OUT_OF_RANGE;
use crate::warnings::Warnings;

#[derive(Clone, Copy)]
pub(super) struct Json<'a>(pub &'a Value);

impl<'a> Json<'a> {
    pub fn get(self, key: &str) -> Self {
        Self(&self.0[key])
    }

    pub fn extension(self, name: &str) -> Self {
        self.get("extensions").get(name)
    }

    pub fn at(self, index: usize) -> Self {
        Self(&self.0[index])
    }

    /// The item of this array that `index` names.
    pub fn item(self, index: Self) -> Self {
        self.at(index.index().unwrap_or(usize::MAX))
    }

    pub fn exists(self) -> bool {
        !self.0.is_null()
    }

    /// Whether it is meant to name something. UniVRM writes -1 for an index that does not.
    pub fn is_set(self) -> bool {
        self.exists() && *self.0 != -1
    }

    pub fn or(self, other: Self) -> Self {
        if self.exists() { self } else { other }
    }

    pub fn items(self) -> impl ExactSizeIterator<Item = Self> + Clone {
        let items = self.0.as_array().map_or(&[][..], Vec::as_slice);
        items.iter().map(Self)
    }

    pub fn entries(self) -> impl Iterator<Item = (&'a str, Self)> {
        let entries = self.0.as_object().into_iter().flatten();
        entries.map(|(key, value)| (key.as_str(), Self(value)))
    }

    /// A whole number that is not negative, however it is written.
    pub fn index(self) -> Option<usize> {
        let number = self.0.as_f64().filter(|x| *x >= 0.0 && x.fract() == 0.0);
        number.map(|number| number.min(u32::MAX.into()) as usize)
    }

    /// An index that is given, but is not below `count`, gets a warning that `label` words.
    pub fn index_below(
        self,
        count: usize,
        warnings: &mut Warnings,
        label: fn(&str) -> String,
    ) -> Option<usize> {
        let found = self.index().filter(|&index| index < count);
        if found.is_none() && self.is_set() {
            let subject = || label(&limits::shortened(&self.0.to_string(), 20));
            warnings.add(OUT_OF_RANGE, subject);
        }
        found
    }

    pub fn number(self, default: f32) -> f32 {
        let number = self.0.as_f64().map(|number| number as f32);
        number
            .filter(|x| x.abs() <= Pose::MAX_VALUE)
            .unwrap_or(default)
    }

    pub fn numbers<const N: usize>(self, default: [f32; N]) -> [f32; N] {
        std::array::from_fn(|index| self.at(index).number(default[index]))
    }

    pub fn text(self) -> &'a str {
        self.0.as_str().unwrap_or_default()
    }

    pub fn is_true(self) -> bool {
        self.0.as_bool() == Some(true)
    }
}
