//! A scene's file: it is watched, read again and written, all on other threads.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use troupe_document::{Document, SceneText, read_bytes};

use super::motions::save_with_motions;
use crate::log;
use crate::request::Reply;
use crate::task::Task;
use crate::watcher::{Stamps, Watcher};

pub(super) struct Save {
    pub path: PathBuf,
    pub copy: bool,
    pub reply: Reply,
}

enum Job {
    Reading(Task<Result<Option<SceneText>>>),
    Saving(Save, Task<Result<Saved>>),
}

enum Saved {
    Written(SceneText),
    /// Nothing was written, since a text editor has saved this meanwhile.
    Revised(SceneText),
}

pub(super) enum FileEvent {
    /// A text editor has saved the file, which was as given before. A save that found this out has
    /// to be made again.
    Revised(Arc<SceneText>, Option<Save>),
    Saved(Reply, Result<()>),
}

#[derive(Default)]
pub(super) struct SceneFile {
    /// As it was last read or written without error. `None` for a show that has no file.
    text: Option<Arc<SceneText>>,
    watcher: Option<Watcher<()>>,
    job: Option<Job>,
    /// It waits for a reading to end, and has the document as it stood.
    next_save: Option<(Save, Document)>,
    error: Option<String>,
}

impl SceneFile {
    pub fn of(text: Option<Arc<SceneText>>) -> Self {
        Self {
            text,
            ..Self::default()
        }
    }

    pub fn text(&self) -> Option<&SceneText> {
        self.text.as_deref()
    }

    pub fn shared_text(&self) -> Option<Arc<SceneText>> {
        self.text.clone()
    }

    /// Why the latest save from a text editor was not taken.
    pub fn error(&self) -> Option<&String> {
        self.error.as_ref()
    }

    pub fn is_saving(&self) -> bool {
        self.next_save.is_some() || matches!(self.job, Some(Job::Saving(..)))
    }

    /// The next poll starts watching again, and finds what was saved meanwhile.
    pub fn stop_watching(&mut self) {
        self.watcher = None;
    }

    /// There is one save at a time.
    pub fn save(&mut self, save: Save, document: Document) {
        self.next_save = Some((save, document));
    }

    /// Never waits.
    pub fn poll(&mut self) -> Option<FileEvent> {
        let event = self.finish_job();
        if let (None, Some(text)) = (&self.watcher, &self.text) {
            let watch = |watcher: &Watcher<()>| watcher.watch((), Stamps::unseen(text.path()));
            self.watcher = Watcher::start().ok().inspect(watch);
        }
        if self.job.is_some() || event.is_some() {
            return event;
        }
        let own = self.text.clone();
        if let Some((save, document)) = self.next_save.take() {
            let path = save.path.clone();
            let task = Task::start(move || write(&document, &path, own.as_deref()));
            self.job = Some(Job::Saving(save, task));
        } else if self.watcher.iter().flat_map(Watcher::saved).count() > 0 {
            self.job = own.map(|own| Job::Reading(Task::start(move || revision(&own))));
        }
        None
    }

    fn finish_job(&mut self) -> Option<FileEvent> {
        match self.job.take()? {
            Job::Reading(task) => match task.result() {
                None => self.job = Some(Job::Reading(task)),
                Some(Ok(None)) => self.error = None,
                Some(Ok(Some(revised))) => {
                    let save = self.next_save.take().map(|(save, _)| save);
                    return self.take_revision(revised, save);
                }
                Some(Err(error)) => {
                    log::warn(format_args!("{error:#}\nThe show goes on as it was."));
                    self.error = Some(format!("{error:#}"));
                }
            },
            Job::Saving(save, task) => match task.result() {
                None => self.job = Some(Job::Saving(save, task)),
                Some(Ok(Saved::Revised(revised))) => {
                    return self.take_revision(revised, Some(save));
                }
                Some(Ok(Saved::Written(text))) => {
                    if !save.copy {
                        *self = Self::of(Some(text.into()));
                    }
                    return Some(FileEvent::Saved(save.reply, Ok(())));
                }
                Some(Err(error)) => return Some(FileEvent::Saved(save.reply, Err(error))),
            },
        }
        None
    }

    fn take_revision(&mut self, revised: SceneText, save: Option<Save>) -> Option<FileEvent> {
        log::note(format_args!("reloaded {}", revised.path().display()));
        self.error = None;
        Some(FileEvent::Revised(self.text.replace(revised.into())?, save))
    }
}

/// `None` if the file is as it was.
fn revision(own: &SceneText) -> Result<Option<SceneText>> {
    let bytes = read_bytes(own.path())?;
    (bytes != own.bytes())
        .then(|| own.revised(bytes))
        .transpose()
}

fn write(document: &Document, path: &Path, own: Option<&SceneText>) -> Result<Saved> {
    let there = path.metadata().ok();
    ensure!(
        there.as_ref().is_none_or(|there| there.is_file()),
        "{}: this is a folder, a pipe or a device, so the scene was not saved. Name another file",
        path.display()
    );
    if let Some(own) = own {
        let replaces_text = there.is_some_and(|there| there.len() > 0)
            && same_file::is_same_file(path, own.path()).unwrap_or(false);
        match revision(own) {
            Ok(Some(revised)) => return Ok(Saved::Revised(revised)),
            Err(error) if replaces_text => {
                return Err(error).context(
                    "the scene was not saved, since that would erase what has been typed into its \
                     file. Correct the file, or save under another name",
                );
            }
            _ => {}
        }
    }
    let text = SceneText::of(document, path, own)?;
    save_with_motions(&text, own)?;
    Ok(Saved::Written(text))
}
