//! What a worker is started for.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use crate::library::ModelAsset;

/// What stays the same from one worker of a model to the next.
pub struct Assignment {
    pub name: String,
    pub program: Program,
    pub model: Arc<ModelAsset>,
    pub options: String,
    pub phase: u64,
    /// For a film: no remedy may change a pose.
    pub exact: bool,
    /// A worker that stops or hangs is waited for.
    pub debugged: bool,
}

/// What to run as a worker.
#[derive(Clone, Debug, PartialEq)]
pub enum Program {
    /// This program, with these arguments.
    Own(&'static [&'static str]),
    /// `build` counts up each time that the file changes.
    Plugin { path: PathBuf, build: u64 },
}

impl Program {
    pub const BUILT_IN: Self = Self::Own(&["worker", "serve"]);

    pub(super) fn arguments(&self) -> Vec<OsString> {
        match self {
            Self::Own(arguments) => arguments.iter().map(Into::into).collect(),
            Self::Plugin { path, .. } => vec!["launch".into(), path.into()],
        }
    }
}
