//! Undo and redo.

use std::collections::{HashSet, VecDeque};

use anyhow::{Context, Result};

use crate::document::Document;
use crate::edit::{Edit, Part};
use crate::keys::GlobalKey;

const MAX_STEPS: usize = 200;

/// Names one drag, or one spell of typing in a field. Its edits are undone together.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gesture(pub u64);

struct Step {
    name: String,
    /// It undoes a step of the past, and redoes one of the future.
    edit: Edit,
    gesture: Option<Gesture>,
}

/// Every edit of its document must be recorded, or the steps before it may no longer fit.
#[derive(Default)]
pub struct History {
    past: VecDeque<Step>,
    future: VecDeque<Step>,
}

impl History {
    /// `inverse` undoes an edit that has just been made.
    pub fn record(&mut self, name: String, inverse: Edit, gesture: Option<Gesture>) {
        if inverse.parts().is_empty() {
            return;
        }
        self.future.clear();
        let continued = |step: &&mut Step| gesture.is_some() && step.gesture == gesture;
        if let Some(step) = self.past.back_mut().filter(continued) {
            // The step already knows how these keys stood, so a long drag makes it no larger.
            let known = match sets_only_values(&inverse) && sets_only_values(&step.edit) {
                true => step.edit.targets().collect(),
                false => HashSet::new(),
            };
            let news = inverse.without(&known);
            let parts = news.parts().into_iter().chain(step.edit.parts());
            step.edit = parts.cloned().collect();
            return;
        }
        self.past.push_back(Step {
            name,
            edit: inverse,
            gesture,
        });
        self.past.drain(..self.past.len().saturating_sub(MAX_STEPS));
    }

    pub fn undo_name(&self) -> Option<&str> {
        Some(&self.past.back()?.name)
    }

    pub fn redo_name(&self) -> Option<&str> {
        Some(&self.future.back()?.name)
    }

    /// The edit that `undo` would make.
    pub fn next_undo(&self) -> Option<&Edit> {
        Some(&self.past.back()?.edit)
    }

    /// Returns the edit that it made, and what that changed.
    pub fn undo(&mut self, document: &mut Document) -> Result<(Edit, Vec<Part>)> {
        let step = self.past.pop_back().context("there is nothing to undo")?;
        take(step, document, &mut self.future)
    }

    pub fn redo(&mut self, document: &mut Document) -> Result<(Edit, Vec<Part>)> {
        let step = self.future.pop_back().context("there is nothing to redo")?;
        take(step, document, &mut self.past)
    }

    /// Keeps the next edit from joining the last step, whatever its gesture.
    pub fn end_gesture(&mut self) {
        self.past.iter_mut().for_each(|step| step.gesture = None);
    }

    pub fn forget_future(&mut self) {
        self.future.clear();
    }
}

fn take(step: Step, document: &mut Document, to: &mut VecDeque<Step>) -> Result<(Edit, Vec<Part>)> {
    let applied = document.apply(&step.edit)?;
    to.push_back(Step {
        name: step.name,
        edit: applied.inverse,
        gesture: None,
    });
    Ok((step.edit, applied.changed))
}

/// Whether it adds and removes no table, so that its keys do not depend on each other.
fn sets_only_values(edit: &Edit) -> bool {
    edit.parts().into_iter().all(|edit| match edit {
        Edit::Global(key) => !matches!(key, GlobalKey::Audio(_)),
        other => matches!(other, Edit::Model(..) | Edit::Crowd(..)),
    })
}
