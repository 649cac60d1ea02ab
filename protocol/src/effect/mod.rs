//! MikuMikuEffect's files, as the importer hands them over.

mod check;
mod code;
mod map;

use serde::{Deserialize, Serialize};

pub use self::code::*;
pub use self::map::{Assignment, Choice, EffectMap, MappedObject};
use crate::pack::EffectImages;

/// An effect with the rules and the images that the importer found for it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct EffectFile {
    pub effect: Effect,
    /// The `DefaultEffect` of its offscreen targets, in order.
    pub rules: Vec<Rule>,
    #[serde(skip)]
    pub images: EffectImages,
}

/// How objects are drawn into an offscreen target, unless the user says otherwise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    /// The target's parameter.
    pub target: usize,
    /// For file names, with `*` and `?`; or `self`.
    pub pattern: String,
    /// `None` is `main_default`: the effect that lies beside the object's file.
    pub choice: Option<Choice>,
}
