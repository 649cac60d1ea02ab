//! One scene that is open: its document, its history and its file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use troupe_document::{
    Document, Edit, Gesture, History, Journal, Look, Part, SceneState, SceneText, Step, Unsaved,
    describe, difference, is_scene, merge,
};

use super::command::{Event, Finished};
use super::file::{FileEvent, Save, SceneFile};
use crate::log;
use crate::request::Reply;

const EDITORS_SAVE: &str = "Save in a text editor";

pub struct OpenScene {
    document: Document,
    pub(super) history: History,
    pub(super) file: SceneFile,
    /// What a show with no file began as.
    pristine: Document,
    unsaved: Unsaved,
}

impl OpenScene {
    pub fn new(document: Document) -> Self {
        Self {
            pristine: document.clone(),
            document,
            history: History::default(),
            file: SceneFile::default(),
            unsaved: Unsaved::default(),
        }
    }

    /// It waits for the disk.
    pub fn read(path: &Path) -> Result<Self> {
        let text = SceneText::read(path)?;
        Ok(Self {
            document: text.document().clone(),
            file: SceneFile::of(Some(text.into())),
            ..Self::new(Document::default())
        })
    }

    /// The scenes of a journal, with its steps in their history. A file that has changed since is
    /// taken as any save from a text editor is.
    pub fn all_of(journal: Journal) -> Vec<Self> {
        let mut scenes = Vec::from_iter(journal.scenes.into_iter().map(|state| Self {
            unsaved: Unsaved::between(&state.saved, &state.live),
            document: state.live,
            history: History::default(),
            file: SceneFile::of(state.text),
            pristine: state.saved,
        }));
        for step in journal.steps {
            // Reading the journal has already applied each of them.
            let _ = scenes[0].apply(step.name, step.edit, step.gesture);
        }
        scenes[0].history.end_gesture();
        scenes
    }

    /// For before it is on show. It is an edit like any other, to be saved or undone.
    pub fn restyle(&mut self, look: Look) -> Result<()> {
        let edit = self.document.restyling(look);
        self.apply(describe(&edit, &self.document), edit, None)
            .map(drop)
    }

    pub(super) fn state(&self) -> SceneState {
        let saved = self.file.text().map_or(&self.pristine, SceneText::document);
        SceneState {
            text: self.file.shared_text(),
            saved: saved.clone(),
            live: self.document.clone(),
        }
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    pub fn path(&self) -> Option<&Path> {
        self.file.text().map(SceneText::path)
    }

    pub fn is_unsaved(&self) -> bool {
        self.unsaved.any()
    }

    pub(super) fn apply(
        &mut self,
        name: String,
        edit: Edit,
        gesture: Option<Gesture>,
    ) -> Result<Event> {
        let applied = self.document.apply(&edit)?;
        self.history.record(name.clone(), applied.inverse, gesture);
        Ok(self.edited(name, gesture, (edit, applied.changed)))
    }

    pub(super) fn undo(&mut self) -> Result<Event> {
        let name = format!("Undo \"{}\"", self.history.undo_name().unwrap_or_default());
        let undone = self.history.undo(&mut self.document)?;
        Ok(self.edited(name, None, undone))
    }

    pub(super) fn redo(&mut self) -> Result<Event> {
        let name = self.history.redo_name().unwrap_or_default().into();
        let redone = self.history.redo(&mut self.document)?;
        Ok(self.edited(name, None, redone))
    }

    fn edited(
        &mut self,
        name: String,
        gesture: Option<Gesture>,
        (edit, changed): (Edit, Vec<Part>),
    ) -> Event {
        let saved = self.file.text().map_or(&self.pristine, SceneText::document);
        self.unsaved.follow(saved, &self.document, &changed);
        let step = Step {
            name,
            gesture,
            edit,
        };
        Event::Edited { step, changed }
    }

    pub(super) fn save(&mut self, file: Option<PathBuf>, copy: bool, reply: &Reply) -> Result<()> {
        let path = file.or(self.path().map(Path::to_owned));
        let path = path.context("this show has no scene file yet. Name one")?;
        ensure!(
            is_scene(&path),
            "{}: the name of a scene file ends in .toml",
            path.display()
        );
        let reply = reply.clone();
        self.file
            .save(Save { path, copy, reply }, self.document.clone());
        Ok(())
    }

    /// Never waits.
    pub(super) fn poll(&mut self) -> Option<Event> {
        let event = match self.file.poll()? {
            FileEvent::Saved(reply, outcome) => Some(Event::Finished(Finished::new(
                reply,
                outcome.map(|()| None),
            ))),
            FileEvent::Revised(before, save) => {
                let event = self.take_revision(before.document());
                if let Some(save) = save {
                    self.file.save(save, self.document.clone());
                }
                event
            }
        };
        if let Some(text) = self.file.text() {
            self.unsaved = Unsaved::between(text.document(), &self.document);
        }
        event
    }

    fn take_revision(&mut self, before: &Document) -> Option<Event> {
        let after = self.file.text()?.document().clone();
        let merged = self.apply(
            EDITORS_SAVE.into(),
            merge(before, &after, &self.document),
            None,
        );
        let outcome = merged.or_else(|error| {
            log::warn(format_args!(
                "the saved scene does not fit the changes that were made live ({error:#}), so it \
                 replaces them. Undo brings them back"
            ));
            self.apply(
                EDITORS_SAVE.into(),
                difference(&self.document, &after),
                None,
            )
        });
        outcome.ok()
    }
}
