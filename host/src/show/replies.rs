//! Answers that are held back until what was asked for has taken effect.

use anyhow::anyhow;
use troupe_document::ModelId;

use crate::editor::Finished;
use crate::request::{Answer, Reply, answer};
use crate::workers::{Ticks, Workers};

#[derive(Default)]
pub(super) struct Replies {
    /// They wait for their models to be drawn, and for the camera to be fitted.
    edits: Vec<Finished>,
    /// Each waits for a tick.
    timed: Vec<(u64, Reply, Option<String>)>,
}

impl Replies {
    pub fn is_empty(&self) -> bool {
        self.edits.is_empty() && self.timed.is_empty()
    }

    pub fn at(&mut self, tick: u64, reply: Reply) {
        self.timed.push((tick, reply, None));
    }

    pub fn after(&mut self, finished: Finished) {
        self.edits.push(finished);
    }

    /// Returns the models that were added and have found no room. Their commands fail at the next
    /// poll, by when the models must be gone.
    pub fn poll(&mut self, workers: &Workers, settled: bool, ticks: Ticks) -> Vec<ModelId> {
        let mut refused = Vec::new();
        for mut edit in std::mem::take(&mut self.edits) {
            let arrived = edit.loaded.iter().all(|&id| workers.arrival(id).is_some());
            let refusal = edit.added.and_then(|id| workers.arrival(id)?.err());
            match (edit.outcome, refusal) {
                (Err(error), _) => answer(&edit.reply, Err(error)),
                (Ok(_), Some(why)) => {
                    refused.extend(edit.added);
                    self.edits
                        .push(Finished::new(edit.reply, Err(anyhow!(why))));
                }
                (Ok(message), None) if arrived && settled => {
                    self.timed.push((ticks.soon, edit.reply, message));
                }
                (outcome, None) => {
                    edit.outcome = outcome;
                    self.edits.push(edit);
                }
            }
        }
        for (_, reply, message) in self.timed.extract_if(.., |(tick, ..)| *tick <= ticks.now) {
            answer(&reply, Ok(message.map_or(Answer::Done, Answer::Told)));
        }
        refused
    }
}
