//! Which effect draws what: an `.emm` or an `.emd` file.

use std::ffi::OsString;
use std::path::Path;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Choice {
    Plain,
    Hidden,
    /// A path that the importer can be given.
    File(OsString),
}

impl Choice {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(Path::new(path)),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EffectMap {
    pub objects: Vec<MappedObject>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MappedObject {
    /// The name of its file. It is empty in an `.emd`, which is for any one object.
    pub name: String,
    /// Where that file is, if it was found.
    pub path: Option<OsString>,
    pub assignments: Vec<Assignment>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assignment {
    /// The name of an offscreen target, or `None` for the picture itself.
    pub target: Option<String>,
    pub material: Option<u32>,
    pub choice: Choice,
}
