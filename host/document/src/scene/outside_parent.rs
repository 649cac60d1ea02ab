//! A bone that lies on a bone of another model.

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::values::{Attach, Name, Number};

pub const MAX_PARENTS: usize = 1024;

/// Takes a bone of an MMD model off its parent, and puts it on a bone of another model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OutsideParent {
    /// The model's own bone.
    pub bone: Option<Name>,
    /// In place of `bone`: all those that the PMX file gives this external parent key.
    pub key: Option<i32>,
    pub attach: Attach,
    /// The frame of the show from which it holds.
    pub start: Option<Number>,
    /// The frame at which the bone goes back to its own parent.
    pub end: Option<Number>,
}

pub(super) fn check(parents: &[OutsideParent], model: &str) -> Result<()> {
    ensure!(
        parents.len() <= MAX_PARENTS,
        "model \"{model}\" has over {MAX_PARENTS} of `parent`. Take some away"
    );
    for parent in parents {
        ensure!(
            parent.bone.is_some() != parent.key.is_some(),
            "a `parent` of model \"{model}\" needs either a `bone` or a `key`"
        );
        ensure!(
            parent.attach.model.as_str() != model,
            "a `parent` of model \"{model}\" names the model itself. Name another"
        );
    }
    Ok(())
}
