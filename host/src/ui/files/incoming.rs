//! Files on their way in: folders and archives are looked into, and the user is asked which model
//! is meant.

use std::collections::VecDeque;
use std::path::PathBuf;

use egui::Ui;

use crate::contents::{Found, Incoming};
use crate::editor::Recipient;
use crate::task::Task;
use crate::ui::dialogs::{Verdict, modal, questions};

/// Each lot is opened in its turn.
#[derive(Default)]
pub struct IncomingFiles {
    looking: VecDeque<(Task<Vec<Found>>, Recipient)>,
    /// It waits for the user's choice.
    asking: Option<(Vec<Found>, Recipient)>,
}

impl IncomingFiles {
    pub fn push(&mut self, files: Vec<PathBuf>, to: Recipient) {
        let look = move || files.into_iter().map(Found::at).collect();
        self.looking.push_back((Task::start(look), to));
    }

    pub fn is_looking(&self) -> bool {
        !self.looking.is_empty()
    }

    pub fn is_asking(&self) -> bool {
        self.asking.is_some()
    }

    /// Never waits. Returns the next lot in which nothing is left to choose.
    pub fn poll(&mut self) -> Option<(Vec<Incoming>, Recipient)> {
        if self.asking.is_none() {
            let found = self.looking.front()?.0.outcome()?;
            self.asking = Some((found, self.looking.pop_front()?.1));
        }
        let is_settled =
            |(found, _): &mut (Vec<Found>, _)| found.iter().all(|it| it.choices.len() < 2);
        let (found, to) = self.asking.take_if(is_settled)?;
        Some((
            found.into_iter().flat_map(Found::into_incoming).collect(),
            to,
        ))
    }

    pub fn show(&mut self, ui: &Ui) {
        let mut found = self.asking.iter_mut().flat_map(|(found, _)| found);
        if let Some(open) = found.find(|it| it.choices.len() > 1)
            && modal(ui, "which", |ui| questions::which(ui, open)) == Verdict::Cancelled
        {
            self.asking = None;
        }
    }
}
