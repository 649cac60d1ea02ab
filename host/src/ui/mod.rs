//! The window's panels.
//!
//! They run on the frame thread, so they only read the director's latest [`Snapshot`] and send it
//! requests. All that touches a file or a process is an errand on another thread.

mod actions;
mod dialogs;
mod errand;
mod film;
mod hand;
mod incoming;
mod leaflet;
mod link;
mod menu;
mod notices;
mod selection;
mod side;
mod theme;
mod timeline;
mod viewport;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{CentralPanel, Rect, TextureId, Ui};
use troupe_render::Camera;

use self::actions::Action;
use self::dialogs::Dialog;
use self::errand::Errand;
use self::film::Film;
use self::hand::Hand;
use self::leaflet::Leaflet;
use self::link::Link;
use self::notices::Notices;
use self::selection::{Chosen, Part, Selection};
pub use self::theme::Theme;
use crate::director::{Intercom, Snapshot};
use crate::stage::{Report, Stage};

/// What the user wants of the windows.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Wishes {
    pub panels: bool,
    pub full_screen: bool,
    pub clean_window: Option<Backdrop>,
    pub quit: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Backdrop {
    /// The scene's own background
    Scene,
    Transparent,
}

pub struct Panels {
    pub wishes: Wishes,
    link: Link,
    /// `None` until the director has sent one.
    snapshot: Option<Arc<Snapshot>>,
    selection: Option<Selection>,
    notices: Notices,
    dialog: Option<Dialog>,
    /// Where the file dialog was last.
    folder: Option<PathBuf>,
    /// Files on their way in, while their zips are looked into.
    incoming: Vec<Errand<Vec<(PathBuf, Leaflet)>>>,
    /// To be done once the save that is under way has succeeded.
    after_saving: Option<Action>,
    film: Option<Film>,
    hand: Hand,
    side: side::Side,
    timeline: timeline::Timeline,
    viewport: viewport::Viewport,
    /// Asked for since the last frame.
    actions: Vec<Action>,
}

impl Panels {
    pub fn new(intercom: Intercom, wishes: Wishes) -> Self {
        Self {
            wishes,
            link: Link::new(intercom),
            snapshot: None,
            selection: None,
            notices: Notices::new(),
            dialog: None,
            folder: None,
            incoming: Vec::new(),
            after_saving: None,
            film: None,
            hand: Hand::default(),
            side: side::Side::default(),
            timeline: timeline::Timeline::default(),
            viewport: viewport::Viewport::default(),
            actions: Vec::new(),
        }
    }

    /// Takes in what other threads have sent. Called for every frame, seen or not.
    pub fn listen(&mut self, stage: &mut Stage) {
        // Answers first: the snapshots that are then taken are at least as new.
        for error in self.link.errors() {
            self.after_saving = None;
            self.notices.error(error);
        }
        while let Some(new) = self.link.snapshot() {
            let old = self.snapshot.replace(Arc::new(new));
            self.follow_cast(old.as_deref());
            stage.report(Report::Spent(Box::new(old)));
        }
        self.notices.listen();
        self.side.note_frame();
        self.hand.tend(stage, &mut self.link);
        self.take_incoming();
        if let Some(outcome) = self.film.as_mut().and_then(Film::outcome) {
            self.film = None;
            match outcome {
                Ok(path) => self.notices.news(format!("Exported {}", path.display())),
                Err(error) => self.notices.error(error),
            }
        }
        for action in std::mem::take(&mut self.actions) {
            self.act(action, stage);
        }
        if self.link.is_idle() && self.dialog.is_none() {
            self.actions.extend(self.after_saving.take());
        }
    }

    /// Lays out one frame, and returns where the picture goes. With panels it is drawn from
    /// `picture`; without, it is already beneath.
    pub fn show(&mut self, ui: &mut Ui, stage: &mut Stage, picture: Option<TextureId>) -> Rect {
        let dropped = ui.input(|input| {
            let files = input.raw.dropped_files.iter();
            Vec::from_iter(files.map(|file| file.path().to_owned()))
        });
        if !dropped.is_empty() {
            self.actions.push(Action::Bring(dropped));
        }
        let Some(snapshot) = self.snapshot.clone() else {
            return ui.max_rect();
        };
        self.link.follow_pointer(ui);
        if self.wishes.panels {
            self.menu_bar(ui, &snapshot);
            self.timeline_bar(ui, &snapshot, stage);
            self.side_bar(ui, &snapshot, stage);
        }
        let centre = CentralPanel::no_frame().show(ui, |ui| {
            let rect = ui.max_rect();
            self.picture(ui, &snapshot, stage, picture);
            rect
        });
        if self.wishes.panels {
            self.notice_board(ui, centre.inner, &snapshot);
        }
        self.show_dialog(ui, &snapshot, stage);
        if !ui.input(|input| input.pointer.any_down()) {
            self.hand.release(&mut self.link);
        }
        centre.inner
    }

    /// The show's camera, as the user has turned it.
    pub fn view(&self, camera: Camera) -> Camera {
        self.viewport.orbit.apply(camera)
    }

    pub fn title(&self) -> String {
        let Some(snapshot) = &self.snapshot else {
            return "troupe".into();
        };
        let mark = if snapshot.unsaved { "*" } else { "" };
        match &snapshot.file {
            Some(file) => format!("{}{mark} - troupe", file_name(file)),
            None if snapshot.unsaved => "Untitled* - troupe".into(),
            None => "troupe".into(),
        }
    }

    /// Quits, unless there is something to ask first.
    pub fn close(&mut self) {
        self.actions.push(Action::Quit);
    }
}

fn file_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or(path.as_os_str());
    troupe_protocol::printable(&name.to_string_lossy())
}
