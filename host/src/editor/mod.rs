//! The documents that are open, and the one stream of edits through which they change.
//!
//! Nothing here waits: files are read and written on other threads.

mod command;
mod file;
mod motions;
mod opening;
mod pending;
mod scene;
mod standing;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use troupe_document::{Document, Edit, Gesture, Journal, ModelId, ModelKey, describe, is_scene};

pub use self::command::{EditCommand, Event, Finished, Recipient};
use self::pending::{Need, PendingEdits, Ready, Work};
pub use self::scene::OpenScene;
use crate::contents::Incoming;
use crate::library::Library;
use crate::request::Reply;
use crate::task::Task;

/// So many shows that New or Open has replaced can be brought back by undo.
const MOST_REPLACED: usize = 16;

/// Scenes that play in turn, never empty. The first is on show, and the others keep their edits.
type Playlist = VecDeque<OpenScene>;

/// A show that undo or redo brings back, and the name of the step that replaced it.
struct Replaced(String, Playlist);

/// What the window's title and menus say of the scene.
#[derive(Clone, Default, PartialEq)]
pub struct EditorState {
    pub file: Option<PathBuf>,
    pub unsaved: bool,
    /// Another scene of the playlist has unsaved edits.
    pub others_unsaved: bool,
    pub undo: Option<String>,
    pub redo: Option<String>,
}

pub struct Editor {
    playlist: Playlist,
    earlier: VecDeque<Replaced>,
    later: Vec<Replaced>,
    /// A scene file that is being read, to replace the show.
    opening: Option<(Task<Result<OpenScene>>, Reply)>,
    /// It is answered when every scene has been saved.
    saving_all: Option<Reply>,
    pending: PendingEdits,
    events: Vec<Event>,
}

impl Editor {
    /// With no scenes, the stage is empty.
    pub fn new(scenes: Vec<OpenScene>) -> Self {
        let mut playlist = Playlist::from(scenes);
        if playlist.is_empty() {
            playlist.push_back(OpenScene::new(Document::default()));
        }
        Self {
            playlist,
            earlier: VecDeque::new(),
            later: Vec::new(),
            opening: None,
            saving_all: None,
            pending: PendingEdits::default(),
            events: Vec::new(),
        }
    }

    pub fn document(&self) -> &Document {
        self.playlist[0].document()
    }

    /// That of the playlist's next scene.
    pub fn next_document(&self) -> Option<&Document> {
        self.playlist.get(1).map(OpenScene::document)
    }

    pub fn state(&self) -> EditorState {
        let (scene, history) = (&self.playlist[0], &self.playlist[0].history);
        let name = |own: Option<&str>, replaced: Option<&Replaced>| {
            own.or(replaced.map(|it| it.0.as_str())).map(String::from)
        };
        EditorState {
            file: scene.path().map(PathBuf::from),
            unsaved: scene.is_unsaved(),
            others_unsaved: self.playlist.iter().skip(1).any(OpenScene::is_unsaved),
            undo: name(history.undo_name(), self.earlier.back()),
            redo: name(history.redo_name(), self.later.last()),
        }
    }

    /// A journal that starts from the scenes as they are now.
    pub fn journal(&self) -> Journal {
        Journal {
            scenes: self.playlist.iter().map(OpenScene::state).collect(),
            steps: Vec::new(),
        }
    }

    /// Why saves from a text editor were not taken.
    pub fn errors(&self) -> impl Iterator<Item = &String> {
        self.playlist.iter().filter_map(|scene| scene.file.error())
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    /// Whether a scene is being read or written. Commands that follow are meant for after that, and
    /// must be held back in their order.
    pub fn is_blocked(&self) -> bool {
        self.opening.is_some() || self.playlist.iter().any(|scene| scene.file.is_saving())
    }

    pub fn is_idle(&self) -> bool {
        !self.is_blocked() && self.pending.is_empty()
    }

    /// The reply comes back in an event, now or later.
    pub fn submit(&mut self, command: EditCommand, reply: Reply, library: &Library) {
        match self.start(command, &reply, library) {
            Ok(Progress::Waiting) => {}
            Ok(Progress::Done(message)) => self.finish(reply, Ok(message)),
            Err(error) => self.finish(reply, Err(error)),
        }
    }

    fn start(
        &mut self,
        command: EditCommand,
        reply: &Reply,
        library: &Library,
    ) -> Result<Progress> {
        let work = match command {
            EditCommand::Apply(edit, gesture) => {
                let needs = Need::all_of(&edit, library);
                if needs.is_empty() {
                    self.apply(describe(&edit, self.document()), edit.clone(), gesture)?;
                    self.pending.overtake(&edit);
                    return Ok(Progress::Done(None));
                }
                Work::Edit(edit, needs)
            }
            EditCommand::Open(files, _) if files.iter().any(|file| is_scene(&file.path)) => {
                return self.open_scene(files, reply);
            }
            EditCommand::Open(files, Recipient::Named(name)) => {
                Work::Open(files, Recipient::Model(self.document().find(&name)?))
            }
            EditCommand::Open(files, to) => Work::Open(files, to),
            EditCommand::Locate(place) => Work::locate(place, library.missing()),
            EditCommand::Stand(id) => standing::stand(id, self.document(), library)?,
            EditCommand::Derive(name, task) => Work::Derive(name, task),
            EditCommand::New => {
                let empty = OpenScene::new(Document::default());
                self.replace("New show".into(), [empty].into(), false);
                return Ok(Progress::Done(None));
            }
            EditCommand::Recover(journal) => {
                let scenes = OpenScene::all_of(journal);
                self.replace("Recover the unsaved show".into(), scenes.into(), true);
                return Ok(Progress::Done(None));
            }
            EditCommand::Save { file, copy } => {
                return self.playlist[0]
                    .save(file, copy, reply)
                    .map(|()| Progress::Waiting);
            }
            EditCommand::SaveAll => return self.save_all(reply),
            EditCommand::Undo => return self.undo(),
            EditCommand::Redo => return self.redo(),
        };
        self.pending.push(work, reply.clone());
        Ok(Progress::Waiting)
    }

    fn finish(&mut self, reply: Reply, outcome: Result<Option<String>>) {
        (self.events).push(Event::Finished(Finished::new(reply, outcome)));
    }

    fn apply(&mut self, name: String, edit: Edit, gesture: Option<Gesture>) -> Result<()> {
        let event = self.playlist[0].apply(name, edit, gesture)?;
        self.publish(event);
        Ok(())
    }

    /// For a new edit of the scene on show, after which nothing is left to redo.
    fn publish(&mut self, event: Event) {
        if !matches!(&event, Event::Edited { changed, .. } if changed.is_empty()) {
            self.later.clear();
            self.events.push(event);
        }
    }

    /// For an undo or a redo, which a file that is still loading must not overwrite either.
    fn publish_step(&mut self, event: Event) {
        if let Event::Edited { step, .. } = &event {
            self.pending.overtake(&step.edit);
        }
        self.events.push(event);
    }

    fn undo(&mut self) -> Result<Progress> {
        let name = self.state().undo.context("there is nothing to undo")?;
        if self.playlist[0].history.undo_name().is_some() {
            let event = self.playlist[0].undo()?;
            self.publish_step(event);
        } else if let Some(Replaced(name, playlist)) = self.earlier.pop_back() {
            let left = self.switch(playlist, false);
            self.later.push(Replaced(name, left));
        }
        Ok(Progress::Done(Some(format!("Undone: {name}"))))
    }

    fn redo(&mut self) -> Result<Progress> {
        let name = self.state().redo.context("there is nothing to redo")?;
        if self.playlist[0].history.redo_name().is_some() {
            let event = self.playlist[0].redo()?;
            self.publish_step(event);
        } else if let Some(Replaced(name, playlist)) = self.later.pop() {
            let left = self.switch(playlist, false);
            self.earlier.push_back(Replaced(name, left));
        }
        Ok(Progress::Done(Some(format!("Redone: {name}"))))
    }

    /// Takes out a model that was added but has no room. If that was the last step, it leaves no trace.
    pub fn retract(&mut self, id: ModelId) {
        let scene = &mut self.playlist[0];
        let is_last =
            scene.history.next_undo().map(Edit::parts) == Some(vec![&Edit::RemoveModel(id)]);
        if is_last {
            self.events.extend(scene.undo());
            scene.history.forget_future();
        } else {
            let removal = scene.document().removal(id);
            // It is refused only if the model has gone already.
            let _ = self.apply(describe(&removal, self.document()), removal, None);
        }
    }

    fn open_scene(&mut self, mut files: Vec<Incoming>, reply: &Reply) -> Result<Progress> {
        files.sort_by_key(|file| !is_scene(&file.path));
        let path = files.swap_remove(0).path;
        ensure!(
            files.is_empty(),
            "{}: a scene is opened on its own",
            path.display()
        );
        self.opening = Some((Task::start(move || OpenScene::read(&path)), reply.clone()));
        Ok(Progress::Waiting)
    }

    fn save_all(&mut self, reply: &Reply) -> Result<Progress> {
        let Some(scene) = self.playlist.iter_mut().find(|scene| scene.is_unsaved()) else {
            return Ok(Progress::Done(None));
        };
        scene.save(None, false, reply)?;
        self.saving_all = Some(reply.clone());
        Ok(Progress::Waiting)
    }

    /// Puts scenes in place of the whole playlist, as a step that can be undone.
    fn replace(&mut self, name: String, scenes: Playlist, recovered: bool) {
        self.playlist[0].history.forget_future();
        self.later.clear();
        let left = self.switch(scenes, recovered);
        self.earlier.push_back(Replaced(name, left));
        self.earlier
            .drain(..self.earlier.len().saturating_sub(MOST_REPLACED));
    }

    fn switch(&mut self, playlist: Playlist, recovered: bool) -> Playlist {
        let gone = self.document().parts();
        self.events.push(Event::Switched { gone, recovered });
        self.pending.abandon();
        let mut left = std::mem::replace(&mut self.playlist, playlist);
        left.iter_mut().for_each(|scene| scene.file.stop_watching());
        left
    }

    /// Goes on to the playlist's next scene. The editor must be idle.
    pub fn advance(&mut self) {
        let (gone, recovered) = (self.document().parts(), false);
        self.events.push(Event::Switched { gone, recovered });
        self.playlist.rotate_left(1);
    }

    /// Never waits. Returns whether the playlist's next scene has been edited.
    pub fn poll(&mut self, library: &mut Library) -> bool {
        for reply in self.pending.take_abandoned(library) {
            self.finish(
                reply,
                Err(anyhow!(
                    "the show was replaced while that was loading. Open it again"
                )),
            );
        }
        let mut next_edited = false;
        for index in 0..self.playlist.len() {
            let event = self.playlist[index].poll();
            self.events.extend(event.as_ref().map(|_| Event::Saved));
            match event {
                Some(Event::Finished(saved)) => match self.saving_all.take() {
                    Some(reply) if saved.outcome.is_ok() => {
                        self.submit(EditCommand::SaveAll, reply, library)
                    }
                    _ => self.finish(saved.reply, saved.outcome.map(|_| missing_files(library))),
                },
                Some(Event::Edited { step, changed }) if index == 0 => {
                    self.pending.overtake(&step.edit);
                    self.publish(Event::Edited { step, changed });
                }
                event => next_edited |= event.is_some(),
            }
        }
        if let Some(read) = self.opening.as_ref().and_then(|(task, _)| task.result())
            && let Some((_, reply)) = self.opening.take()
        {
            let outcome = read.map(|scene| {
                let file = scene.path().and_then(|path| path.file_name());
                let name = format!("Open {}", file.unwrap_or_default().display());
                self.replace(name, [scene].into(), false);
            });
            self.finish(reply, outcome.map(|()| None));
        }
        if let Some(ready) = self.pending.poll(self.playlist[0].document(), library) {
            self.commit(ready);
        }
        next_edited
    }

    fn commit(&mut self, ready: Ready) {
        if let Some(scene) = ready.scene {
            let outcome =
                scene.map(|it| self.replace(ready.name, [OpenScene::new(it)].into(), false));
            return self.finish(ready.reply, outcome.map(|()| None));
        }
        let loaded = |edit: &Edit| match edit {
            Edit::AddModel(id, ..) | Edit::Model(id, ModelKey::File(_)) => Some(*id),
            _ => None,
        };
        let added = match ready.edit.parts()[..] {
            [Edit::AddModel(id, ..)] if !ready.opened => Some(*id),
            _ => None,
        };
        let loaded = ready.edit.parts().into_iter().filter_map(loaded).collect();
        let outcome = self.apply(ready.name, ready.edit, None).and(ready.outcome);
        self.events.push(Event::Finished(Finished {
            loaded,
            added,
            opened: ready.opened,
            ..Finished::new(ready.reply, outcome)
        }));
    }
}

enum Progress {
    /// With something to tell of it, perhaps.
    Done(Option<String>),
    Waiting,
}

/// What to tell somebody who has saved a scene that names files which are not there.
fn missing_files(library: &Library) -> Option<String> {
    let missing = library.missing();
    let more = (missing.len() > 1).then(|| format!(" and {} more", missing.len() - 1));
    Some(format!(
        "Saved, but {}{} cannot be found. Use File > Find missing files, or `troupe ctl locate`, and save again",
        missing.first()?.display(),
        more.unwrap_or_default()
    ))
}
