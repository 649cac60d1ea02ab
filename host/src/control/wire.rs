//! What the two ends of the control channel agree on.

use serde::{Deserialize, Serialize};

use crate::status::Status;

pub(super) const DEFAULT_SOCKET: &str = "control";

pub(super) type Response = Result<Option<Outcome>, String>;

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Outcome {
    Message(String),
    Status(Box<Status>),
}
