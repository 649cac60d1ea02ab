//! All that a menu item or a key can ask for.

use std::path::PathBuf;

use egui::{Event, Key, KeyboardShortcut, Modifiers, RawInput};

use super::dialogs::{Browser, Dialog, Export, Purpose};
use super::link::{number, vector};
use super::viewport::Pick;
use super::{Panels, Part, Selection};
use crate::director::Snapshot;
use crate::request::{Edit, Request};
use crate::scene;
use crate::stage::Stage;

#[derive(Clone, PartialEq)]
pub enum Action {
    New,
    Browse(Purpose),
    Bring(Vec<PathBuf>),
    Save,
    SaveAs(PathBuf),
    ExportPicture,
    ExportVideo,
    Quit,
    /// The same, with no question about unsaved work.
    Anyway(Box<Action>),
    Undo,
    Redo,
    Remove,
    Deselect,
    PlayOrPause,
    Step(i32),
    Rewind,
    LoopFromHere,
    LoopToHere,
    LoopAll,
    Pick(Pick),
    ResetView,
    KeepView,
    Panels,
    FullScreen,
    Help,
}

const PLAIN: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const COMMAND: Modifiers = Modifiers::COMMAND;

/// Each key, and what the list of keys says of it. Where two match, the first wins.
#[rustfmt::skip]
pub const KEYS: &[(Modifiers, Key, Action, &str)] = &[
    (PLAIN, Key::Space, Action::PlayOrPause, "Play or pause"),
    (SHIFT, Key::ArrowLeft, Action::Step(-30), "A second back"),
    (SHIFT, Key::ArrowRight, Action::Step(30), "A second on"),
    (PLAIN, Key::ArrowLeft, Action::Step(-1), "A frame back"),
    (PLAIN, Key::ArrowRight, Action::Step(1), "A frame on"),
    (PLAIN, Key::Home, Action::Rewind, "Back to the start"),
    (PLAIN, Key::I, Action::LoopFromHere, "Loop from here"),
    (PLAIN, Key::O, Action::LoopToHere, "Loop up to here"),
    (PLAIN, Key::L, Action::LoopAll, "Clear the loop"),
    (PLAIN, Key::Num1, Action::Pick(Pick::Models), "Pick models"),
    (PLAIN, Key::Num2, Action::Pick(Pick::Materials), "Pick materials"),
    (PLAIN, Key::Num3, Action::Pick(Pick::Bones), "Pick bones"),
    (PLAIN, Key::Escape, Action::Deselect, "Select nothing"),
    (PLAIN, Key::Delete, Action::Remove, "Take it off the stage"),
    (PLAIN, Key::R, Action::ResetView, "Reset the view"),
    (PLAIN, Key::H, Action::Panels, "Hide or show the panels"),
    (PLAIN, Key::F11, Action::FullScreen, "Full screen"),
    (PLAIN, Key::F1, Action::Help, "This list"),
    (PLAIN, Key::Questionmark, Action::Help, ""),
    (COMMAND, Key::N, Action::New, "New show"),
    (COMMAND, Key::O, Action::Browse(Purpose::Anything), "Open files"),
    (COMMAND.plus(SHIFT), Key::S, Action::Browse(Purpose::Save), "Save as"),
    (COMMAND, Key::S, Action::Save, "Save"),
    (COMMAND, Key::P, Action::ExportPicture, "Export a picture"),
    (COMMAND, Key::E, Action::ExportVideo, "Export a video"),
    (COMMAND.plus(SHIFT), Key::Z, Action::Redo, "Redo"),
    (COMMAND, Key::Y, Action::Redo, ""),
    (COMMAND, Key::Z, Action::Undo, "Undo"),
    (COMMAND, Key::Q, Action::Quit, "Quit"),
];

impl Action {
    pub fn shortcut(&self) -> Option<KeyboardShortcut> {
        let (modifiers, key, ..) = KEYS.iter().find(|(.., action, _)| action == self)?;
        Some(KeyboardShortcut::new(*modifiers, *key))
    }

    fn loses_work(&self) -> bool {
        match self {
            Self::Bring(files) => files.iter().any(|file| scene::is_scene(file)),
            other => matches!(other, Self::New | Self::Quit),
        }
    }
}

impl Panels {
    /// Takes the shortcuts out of the input, so that Space does not also press a button.
    pub fn take_keys(&mut self, context: &egui::Context, input: &mut RawInput) {
        if self.dialog.is_some() || context.text_edit_focused() || context.any_popup_open() {
            return;
        }
        input.events.retain(|event| {
            let Event::Key {
                key,
                pressed: true,
                modifiers,
                ..
            } = event
            else {
                return true;
            };
            let mut keys = KEYS.iter();
            let found = keys.find(|entry| entry.1 == *key && modifiers.matches_logically(entry.0));
            self.actions.extend(found.map(|entry| entry.2.clone()));
            found.is_none()
        });
    }

    pub(super) fn act(&mut self, action: Action, stage: &Stage) {
        let Some(snapshot) = self.snapshot.clone() else {
            return self.actions.push(action);
        };
        match action {
            Action::Anyway(action) => self.carry_out(*action, &snapshot, stage),
            _ if action.loses_work() && snapshot.unsaved => {
                self.dialog = Some(Dialog::Unsaved(action))
            }
            Action::Quit if self.film.is_some() => self.dialog = Some(Dialog::Unfinished),
            _ => self.carry_out(action, &snapshot, stage),
        }
    }

    fn carry_out(&mut self, action: Action, snapshot: &Snapshot, stage: &Stage) {
        let (link, status) = (&mut self.link, &snapshot.status);
        let [start, end] = status.loop_range.unwrap_or([0.0, status.length]);
        let here = frame_on_show(snapshot, stage).round();
        let mut repeat = |start: f64, end: f64| {
            let (start, end) = (Some(start), Some(end));
            (start < end).then(|| link.send(Request::Loop { start, end }));
        };
        match action {
            Action::LoopFromHere => repeat(here, if here < end { end } else { status.length }),
            Action::LoopToHere => repeat(if start < here { start } else { 0.0 }, here),
            Action::LoopAll => {
                let (start, end) = (None, None);
                link.send(Request::Loop { start, end });
            }
            Action::New => {
                link.send(Edit::New);
                self.viewport.orbit.reset();
            }
            Action::Bring(files) => self.bring(files),
            Action::ExportPicture | Action::ExportVideo if snapshot.scene.is_empty() => {
                self.notices
                    .news("The stage is empty. Add a model first.".into());
            }
            Action::Save if snapshot.file.is_some() => {
                let (file, copy) = (None, false);
                link.send(Edit::Save { file, copy });
            }
            Action::Save => self.browse(Purpose::Save, "show.toml".into(), snapshot),
            Action::SaveAs(file) => {
                let (file, copy) = (Some(file), false);
                link.send(Edit::Save { file, copy });
            }
            Action::Browse(Purpose::Save) => {
                let name = snapshot.file.as_deref().map(super::file_name);
                self.browse(Purpose::Save, name.unwrap_or("show.toml".into()), snapshot);
            }
            Action::Browse(purpose) => self.browse(purpose, String::new(), snapshot),
            Action::ExportPicture | Action::ExportVideo if self.film.is_some() => {
                self.notices.news("Another export is under way.".into());
            }
            Action::ExportPicture => self.dialog = Some(Dialog::Export(Export::picture())),
            Action::ExportVideo => self.dialog = Some(Dialog::Export(Export::video())),
            Action::Quit => self.wishes.quit = true,
            Action::Undo if snapshot.can_undo || !link.is_idle() => _ = link.send(Edit::Undo),
            Action::Redo if snapshot.can_redo || !link.is_idle() => _ = link.send(Edit::Redo),
            Action::Undo | Action::Redo | Action::Anyway(_) => {}
            Action::Remove => match self.selection.take() {
                Some(Selection::Model(name, _)) => _ = link.send(Request::Remove { name }),
                Some(Selection::Crowd(index)) => link.clear(None, &format!("crowd.{}", index + 1)),
                None => {}
            },
            Action::Deselect if self.wishes.full_screen => self.act(Action::FullScreen, stage),
            Action::Deselect if !self.wishes.panels => self.wishes.panels = true,
            Action::Deselect => self.selection = None,
            Action::PlayOrPause => self.timeline.play_or_pause(snapshot, link),
            Action::Step(frames) => self.timeline.step(frames, link),
            Action::Rewind => _ = link.send(Request::Seek { frame: start }),
            Action::Pick(pick) => {
                self.viewport.pick = pick;
                if let (Pick::Models, Some(Selection::Model(_, part))) = (pick, &mut self.selection)
                {
                    *part = Part::Whole;
                }
            }
            Action::ResetView => self.viewport.orbit.reset(),
            Action::KeepView => self.keep_view(stage),
            Action::Panels => self.wishes.panels ^= true,
            Action::FullScreen => {
                self.wishes.full_screen ^= true;
                self.wishes.panels = !self.wishes.full_screen;
            }
            Action::Help => self.dialog = Some(Dialog::Keys),
        }
    }

    pub(super) fn browse(&mut self, purpose: Purpose, name: String, snapshot: &Snapshot) {
        let beside_scene = snapshot.file.as_ref().map(|file| file.with_file_name(""));
        let folder = self.folder.clone().or(beside_scene);
        let browser = Browser::new(purpose, folder.unwrap_or_default(), name);
        self.dialog = Some(Dialog::Files(browser.into()));
    }

    /// Makes the user's own view the scene's camera.
    fn keep_view(&mut self, stage: &Stage) {
        let camera = self.viewport.camera(stage);
        let table = toml::Table::from_iter([
            ("target".into(), vector(camera.target).into()),
            (
                "angles".into(),
                vector(camera.angles.map(f32::to_degrees)).into(),
            ),
            ("distance".into(), number(camera.distance.abs()).into()),
            ("fov".into(), number(camera.fov_degrees).into()),
            ("orthographic".into(), camera.orthographic.into()),
        ]);
        self.link.change(None, "camera", table);
        self.viewport.orbit.reset();
    }
}

/// The frame on show. A show that does not loop counts on past its end.
pub fn frame_on_show(snapshot: &Snapshot, stage: &Stage) -> f64 {
    stage.motion_frame().min(snapshot.status.length)
}
