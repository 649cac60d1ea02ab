//! What the two ends of the control channel agree on.

use serde::{Deserialize, Serialize};

use crate::request::Answer;
use crate::status::Status;

pub(super) const DEFAULT_SOCKET: &str = "control";
pub(super) const MAX_REQUEST_BYTES: usize = 64 * 1024;

pub(super) type Response = Result<Option<Outcome>, String>;

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Outcome {
    Message(String),
    Status(Box<Status>),
}

impl Outcome {
    pub(super) fn of(answer: Answer) -> Option<Self> {
        match answer {
            Answer::Status(status) => Some(Self::Status(status)),
            Answer::Told(text) => Some(Self::Message(text)),
            _ => None,
        }
    }
}
