//! Journals whose shows have ended without saving.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use troupe_document::Journal;

use super::folder::{self, EXTENSION};
use crate::log;

/// Only so many of the newest are read at a start.
const MOST_READ: usize = 16;
/// A lock or a half-written file of this age belongs to nobody who is about to use it.
const LITTER_AGE: Duration = Duration::from_secs(3600);

pub(super) struct Orphan {
    pub path: PathBuf,
    pub journal: Journal,
    pub description: String,
}

impl Orphan {
    /// The newest that is of one of `scenes`, or else the newest of all. Those that hold no unsaved
    /// work are removed on the way.
    pub fn find(scenes: &[PathBuf]) -> Option<Self> {
        let mut found = Vec::new();
        for entry in folder::folder().ok()?.read_dir().ok()?.flatten() {
            let (path, metadata) = (entry.path(), entry.metadata().ok());
            let age = metadata.and_then(|it| it.is_file().then(|| it.modified().ok())?);
            let Some(age) = age.map(|time| time.elapsed().unwrap_or_default()) else {
                continue;
            };
            if folder::is_claimed(&path) {
                continue;
            }
            if path.extension().is_some_and(|it| it == EXTENSION) {
                found.push((age, path));
            } else if age > LITTER_AGE {
                let _ = std::fs::remove_file(path);
            }
        }
        found.sort();
        let read = |(age, path): (_, PathBuf)| {
            let unusable = |error| {
                log::note(format_args!(
                    "{}: this journal of unsaved work cannot be used: {error:#}. Delete it to be \
                     rid of this message",
                    path.display()
                ));
            };
            Self::read(&path, age).map_err(unusable).ok()?
        };
        let orphans = found.into_iter().take(MOST_READ).filter_map(read);
        orphans.min_by_key(|orphan| !orphan.is_of(scenes))
    }

    fn read(path: &Path, age: Duration) -> Result<Option<Self>> {
        let journal = Journal::read(&std::fs::read(path)?)?;
        if !journal.has_unsaved_work() {
            folder::remove(path);
            return Ok(None);
        }
        let text = journal.scenes[0].text.as_ref();
        let name = text.and_then(|text| text.path().file_name());
        let name = name.map_or("an untitled show".into(), |name| name.to_string_lossy());
        Ok(Some(Self {
            description: format!("{name}, last changed {} ago", in_words(age)),
            path: path.into(),
            journal,
        }))
    }

    fn is_of(&self, scenes: &[PathBuf]) -> bool {
        let mut texts = self.journal.scenes.iter().flat_map(|scene| &scene.text);
        let is_same = |a: &Path, b| same_file::is_same_file(a, b).unwrap_or(false);
        // Only regular files are compared, since opening a pipe would wait.
        let scenes = || scenes.iter().filter(|scene| scene.is_file());
        texts.any(|text| text.path().is_file() && scenes().any(|it| is_same(text.path(), it)))
    }
}

fn in_words(age: Duration) -> String {
    match age.as_secs() / 60 {
        ..2 => "a minute".into(),
        minutes @ ..120 => format!("{minutes} minutes"),
        minutes @ ..2880 => format!("{} hours", minutes / 60),
        minutes => format!("{} days", minutes / 1440),
    }
}
