//! All that a menu item or a key can ask for.

use std::path::PathBuf;

use egui::{Event, Key, KeyboardShortcut, Modifiers, RawInput};
use troupe_document::{CrowdId, ModelId, Preset};
use troupe_language::msg;

use super::assignment::Cell;
use crate::editor::Recipient;

/// What a click selects.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Pick {
    #[default]
    Models,
    Materials,
    Bones,
}

/// Each part of the interface carries out its own.
#[derive(Clone, PartialEq)]
pub enum Action {
    File(FileAction),
    Edit(EditAction),
    Keys(KeysAction),
    Play(PlayAction),
    View(ViewAction),
    Window(WindowAction),
}

#[derive(Clone, PartialEq)]
pub enum FileAction {
    New,
    Browse(Purpose),
    Open(Vec<PathBuf>, Recipient),
    Save,
    SaveAs(PathBuf),
    ExportPicture,
    ExportVideo,
    ExportMotion,
    FindMissing,
    Recover,
    Quit,
}

/// What a file is being chosen for.
#[derive(Clone, PartialEq)]
pub enum Purpose {
    Anything,
    Model,
    /// In place of this one's file.
    Swap(ModelId),
    Motion(Recipient),
    Layer(ModelId),
    Playlist(ModelId),
    CrowdMotion(CrowdId),
    /// For the lips of this model.
    Voice(ModelId),
    /// For the hotkey at this place.
    Gesture(usize),
    LightMotion,
    Music,
    Picture,
    Sky,
    Lut,
    Video,
    PostEffect,
    Effect(Cell),
    Save,
    /// With the file's extension, and the options of `troupe render`.
    Export(&'static str, Vec<String>),
    /// Likewise for `troupe bake`.
    Bake(&'static str, Vec<String>),
    Collect,
    /// The new place of this file.
    Missing(PathBuf),
    /// A folder to search for missing files.
    Search,
    MmdFolder,
}

#[derive(Clone, Copy, PartialEq)]
pub enum EditAction {
    Undo,
    Redo,
    /// It lets go of a bone that is selected, and takes out a model only if all of that is.
    Delete,
    /// It takes out the selected model or crowd.
    Remove,
    Duplicate,
    /// It replaces the look's numbers, and keeps what it focuses on and its LUT.
    Look(Preset),
}

/// All but the first two are for the keys that the dope sheet shows.
#[derive(Clone, Copy, PartialEq)]
pub enum KeysAction {
    ShowOrHide,
    /// Of what is posed or selected, or else of the camera.
    Set,
    Previous,
    Next,
    SelectAll,
    Copy,
    Cut,
    Paste,
    PasteMirrored,
    Delete,
    /// The selected keys, by this factor.
    Stretch(f32),
    Mirror,
    TrimToLoop,
    Delay(u32),
}

#[derive(Clone, Copy, PartialEq)]
pub enum PlayAction {
    PlayOrPause,
    Step(i32),
    /// It pauses there, also past the end.
    GoTo(u32),
    Rewind,
    LoopFromHere,
    LoopToHere,
    LoopAll,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ViewAction {
    Pick(Pick),
    Reset,
    UseAsCamera,
    KeyCamera,
    CutCamera,
}

#[derive(Clone, Copy, PartialEq)]
pub enum WindowAction {
    /// It leaves the full screen, brings the panels back, or selects nothing: the first that applies.
    Escape,
    Panels,
    FullScreen,
    Help,
}

macro_rules! into_action {
    ($($variant:ident($kind:ty)),*) => {$(
        impl From<$kind> for Action {
            fn from(action: $kind) -> Self {
                Self::$variant(action)
            }
        }
    )*};
}

into_action!(
    File(FileAction),
    Edit(EditAction),
    Keys(KeysAction),
    Play(PlayAction),
    View(ViewAction),
    Window(WindowAction)
);

const PLAIN: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const COMMAND: Modifiers = Modifiers::COMMAND;

/// Each key, and what the list of keys says of it. Where two match, the first wins.
#[rustfmt::skip]
pub const KEYS: &[(Modifiers, Key, Action, &str)] = &[
    (PLAIN, Key::Space, Action::Play(PlayAction::PlayOrPause), msg("Play or pause")),
    (PLAIN, Key::P, Action::Play(PlayAction::PlayOrPause), ""),
    (COMMAND, Key::ArrowLeft, Action::Keys(KeysAction::Previous), msg("To the key before")),
    (COMMAND, Key::ArrowRight, Action::Keys(KeysAction::Next), msg("To the next key")),
    (SHIFT, Key::ArrowLeft, Action::Play(PlayAction::Step(-30)), msg("A second back")),
    (SHIFT, Key::ArrowRight, Action::Play(PlayAction::Step(30)), msg("A second on")),
    (PLAIN, Key::ArrowLeft, Action::Play(PlayAction::Step(-1)), msg("A frame back")),
    (PLAIN, Key::ArrowRight, Action::Play(PlayAction::Step(1)), msg("A frame on")),
    (PLAIN, Key::Home, Action::Play(PlayAction::Rewind), msg("Back to the start")),
    (PLAIN, Key::I, Action::Play(PlayAction::LoopFromHere), msg("Loop from here")),
    (PLAIN, Key::O, Action::Play(PlayAction::LoopToHere), msg("Loop up to here")),
    (PLAIN, Key::L, Action::Play(PlayAction::LoopAll), msg("Clear the loop")),
    (PLAIN, Key::T, Action::Keys(KeysAction::ShowOrHide), msg("Show or hide the keys")),
    (PLAIN, Key::Enter, Action::Keys(KeysAction::Set), msg("Set a key")),
    (PLAIN, Key::K, Action::Keys(KeysAction::Set), ""),
    (COMMAND, Key::A, Action::Keys(KeysAction::SelectAll), msg("Select all keys")),
    (COMMAND, Key::C, Action::Keys(KeysAction::Copy), msg("Copy keys")),
    (COMMAND, Key::X, Action::Keys(KeysAction::Cut), ""),
    (COMMAND.plus(SHIFT), Key::V, Action::Keys(KeysAction::PasteMirrored), msg("Paste them mirrored")),
    (COMMAND, Key::V, Action::Keys(KeysAction::Paste), msg("Paste them")),
    (PLAIN, Key::F, Action::Keys(KeysAction::PasteMirrored), ""),
    (SHIFT, Key::C, Action::View(ViewAction::CutCamera), msg("Cut to this view")),
    (PLAIN, Key::C, Action::View(ViewAction::KeyCamera), msg("Key this view")),
    (COMMAND, Key::D, Action::Edit(EditAction::Duplicate), msg("Duplicate the model")),
    (PLAIN, Key::Num1, Action::View(ViewAction::Pick(Pick::Models)), msg("Pick models")),
    (PLAIN, Key::Num2, Action::View(ViewAction::Pick(Pick::Materials)), msg("Pick materials")),
    (PLAIN, Key::Num3, Action::View(ViewAction::Pick(Pick::Bones)), msg("Pick bones")),
    (PLAIN, Key::Escape, Action::Window(WindowAction::Escape), msg("Select nothing")),
    (PLAIN, Key::Delete, Action::Edit(EditAction::Delete), msg("Delete what is selected")),
    (PLAIN, Key::R, Action::View(ViewAction::Reset), msg("Reset the view")),
    (PLAIN, Key::H, Action::Window(WindowAction::Panels), msg("Hide or show the panels")),
    (PLAIN, Key::F11, Action::Window(WindowAction::FullScreen), msg("Full screen")),
    (PLAIN, Key::F1, Action::Window(WindowAction::Help), msg("This list")),
    (PLAIN, Key::Questionmark, Action::Window(WindowAction::Help), ""),
    (COMMAND, Key::N, Action::File(FileAction::New), msg("New show")),
    (COMMAND, Key::O, Action::File(FileAction::Browse(Purpose::Anything)), msg("Open files")),
    (COMMAND.plus(SHIFT), Key::S, Action::File(FileAction::Browse(Purpose::Save)), msg("Save as")),
    (COMMAND, Key::S, Action::File(FileAction::Save), msg("Save")),
    (COMMAND, Key::P, Action::File(FileAction::ExportPicture), msg("Export a picture")),
    (COMMAND, Key::E, Action::File(FileAction::ExportVideo), msg("Export a video")),
    (COMMAND.plus(SHIFT), Key::Z, Action::Edit(EditAction::Redo), msg("Redo")),
    (COMMAND, Key::Y, Action::Edit(EditAction::Redo), ""),
    (COMMAND, Key::Z, Action::Edit(EditAction::Undo), msg("Undo")),
    (COMMAND, Key::Q, Action::File(FileAction::Quit), msg("Quit")),
];

impl Action {
    pub fn shortcut(&self) -> Option<KeyboardShortcut> {
        let (modifiers, key, ..) = KEYS.iter().find(|(.., action, _)| action == self)?;
        Some(KeyboardShortcut::new(*modifiers, *key))
    }
}

/// Takes the shortcuts out of the input, so that Space does not also press a button.
pub fn take_shortcuts(input: &mut RawInput, actions: &mut Vec<Action>) {
    input.events.retain(|event| {
        // The window's library turns the clipboard's keys into events of their own.
        let (modifiers, key) = match event {
            Event::Key {
                key,
                pressed: true,
                modifiers,
                ..
            } => (*modifiers, *key),
            Event::Copy => (COMMAND, Key::C),
            Event::Cut => (COMMAND, Key::X),
            Event::Paste(_) => (COMMAND, Key::V),
            _ => return true,
        };
        let mut keys = KEYS.iter();
        let found = keys.find(|entry| entry.1 == key && modifiers.matches_logically(entry.0));
        actions.extend(found.map(|entry| entry.2.clone()));
        found.is_none()
    });
}
