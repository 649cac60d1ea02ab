//! The thread that writes a show's journal, so that a slow or a full disk stops nothing.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use anyhow::Result;
use troupe_document::{Appender, Journal, Step};

use super::folder::{self, Claim};
use super::orphan::Orphan;
use crate::partial;

/// A step is written at once, and is on the disk itself within this time.
const SYNC_DELAY: Duration = Duration::from_millis(250);
const RETRY_DELAY: Duration = Duration::from_secs(1);
/// Past either of these, old steps are folded into the first record.
const MOST_STEPS: usize = 5000;
const MOST_GROWTH: usize = 16 << 20;
const KEPT_STEPS: usize = 200;

pub(super) enum Message {
    StartOver(Journal),
    Append(Step),
    /// Another journal, to be removed once this one is safe.
    Retire(PathBuf),
    Discard(PathBuf),
    Close {
        keep: bool,
    },
}

pub(super) enum News {
    Found(Orphan),
    Written(Result<(), String>),
}

/// A file that has the journal up to some step.
struct Open {
    file: File,
    appender: Appender,
    steps: usize,
    appended_bytes: usize,
}

pub(super) struct Writer {
    news: Sender<News>,
    kept_at: Option<PathBuf>,
    claim: Option<Claim>,
    journal: Option<Journal>,
    /// `None` if the whole journal has to be written.
    open: Option<Open>,
    retired: Vec<PathBuf>,
    /// When to sync, or after a failure to try again.
    due: Option<Instant>,
    has_failed: bool,
}

impl Writer {
    pub fn new(kept_at: Option<PathBuf>, news: Sender<News>) -> Self {
        Self {
            news,
            kept_at,
            claim: None,
            journal: None,
            open: None,
            retired: Vec::new(),
            due: None,
            has_failed: false,
        }
    }

    pub fn run(mut self, inbox: &Receiver<Message>) {
        loop {
            let wait = self
                .due
                .map(|it| it.saturating_duration_since(Instant::now()));
            let first = match inbox.recv_timeout(wait.unwrap_or(Duration::MAX)) {
                Err(RecvTimeoutError::Disconnected) => Some(Message::Close { keep: true }),
                message => message.ok(),
            };
            for message in first.into_iter().chain(inbox.try_iter()) {
                match message {
                    Message::StartOver(journal) => {
                        (self.journal, self.open) = (Some(journal), None)
                    }
                    Message::Append(step) => self.push(step),
                    Message::Retire(path) => self.retired.push(path),
                    Message::Discard(path) => folder::remove(&path),
                    Message::Close { keep } => return self.close(keep),
                }
            }
            let is_due = self.due.is_some_and(|due| due <= Instant::now());
            if is_due || !self.has_failed {
                self.attempt(is_due);
            }
        }
    }

    fn push(&mut self, step: Step) {
        let Some(journal) = &mut self.journal else {
            return;
        };
        journal.steps.push(step);
        let has_grown = (self.open.as_ref()).is_some_and(|it| it.appended_bytes > MOST_GROWTH);
        if has_grown || journal.steps.len() > MOST_STEPS {
            journal.compact(KEPT_STEPS);
            self.open = None;
        }
    }

    fn path(&self) -> Option<&PathBuf> {
        (self.kept_at.as_ref()).or(self.claim.as_ref().map(|claim| &claim.path))
    }

    fn close(mut self, keep: bool) {
        if keep {
            self.attempt(true);
        } else {
            let own = self.path().into_iter();
            own.chain(&self.retired)
                .for_each(|it| _ = std::fs::remove_file(it));
        }
    }

    fn attempt(&mut self, syncs: bool) {
        let outcome = self.write(syncs).map_err(|error| {
            let place = folder::folder().unwrap_or_default();
            format!(
                "{}: the journal of unsaved work cannot be written ({}), so a crash would lose \
                 that work. Free some space there, or save the scene elsewhere",
                place.display(),
                error.root_cause()
            )
        });
        self.has_failed = outcome.is_err();
        self.due = match self.has_failed {
            true => Some(Instant::now() + RETRY_DELAY),
            false => (!syncs).then(|| self.due.unwrap_or(Instant::now() + SYNC_DELAY)),
        };
        let _ = self.news.send(News::Written(outcome));
    }

    /// After a failure the file is whole up to some step, and the next attempt replaces it.
    fn write(&mut self, syncs: bool) -> Result<()> {
        let Some(journal) = &self.journal else {
            return Ok(());
        };
        if let Some(mut open) = self.open.take() {
            for step in &journal.steps[open.steps..] {
                let bytes = open.appender.append(step)?;
                open.file.write_all(&bytes)?;
                open.appended_bytes += bytes.len();
            }
            open.steps = journal.steps.len();
            syncs.then(|| open.file.sync_data()).transpose()?;
            self.open = Some(open);
        } else if self.kept_at.is_some() || journal.has_unsaved_work() {
            let ((bytes, appender), steps) = (journal.write()?, journal.steps.len());
            let path = match self.path() {
                Some(path) => path.clone(),
                None => self.claim.insert(Claim::new()?).path.clone(),
            };
            partial::save_whole(&path, &bytes)?;
            // The new name must outlast a power cut too. Windows cannot open a folder, and need not.
            let _ = File::open(path.with_file_name("")).and_then(|folder| folder.sync_all());
            self.open = Some(Open {
                file: File::options().append(true).open(path)?,
                appender,
                steps,
                appended_bytes: 0,
            });
        } else if let Some(claim) = self.claim.take() {
            folder::remove(&claim.path);
        }
        self.retired.drain(..).for_each(|it| folder::remove(&it));
        Ok(())
    }
}
