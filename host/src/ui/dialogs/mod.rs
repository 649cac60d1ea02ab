//! Questions that cover the window. The show plays on behind them.

mod browser;
mod export;
mod listing;

use std::path::PathBuf;

use egui::{Align, Grid, Id, Key, KeyboardShortcut, Layout, Modal, ScrollArea, Ui, vec2};

pub use self::browser::{Browser, Purpose};
pub use self::export::Export;
use super::actions::{Action, KEYS, frame_on_show};
use super::film::Film;
use super::leaflet::Leaflet;
use super::{Panels, file_name, theme};
use crate::director::Snapshot;
use crate::stage::Stage;

pub enum Dialog {
    Files(Box<Browser>),
    /// Some of these are zips with several models.
    Which(Vec<(PathBuf, Leaflet)>),
    /// Before this action.
    Unsaved(Action),
    /// Before quitting during an export.
    Unfinished,
    Export(Export),
    Keys,
}

#[derive(PartialEq)]
enum Verdict {
    Open,
    Accepted,
    Cancelled,
}

impl Panels {
    pub(super) fn show_dialog(&mut self, ui: &Ui, snapshot: &Snapshot, stage: &Stage) {
        let Some(mut dialog) = self.dialog.take() else {
            return;
        };
        let id = Id::unique(std::mem::discriminant(&dialog));
        let modal = Modal::new(id).frame(theme::card(20).fill(theme::PANEL));
        let shown = modal.show(ui.ctx(), |ui| match &mut dialog {
            Dialog::Files(browser) => self.files(ui, browser),
            Dialog::Which(files) => self.which(ui, files),
            Dialog::Unsaved(action) => self.unsaved(ui, action),
            Dialog::Unfinished => {
                heading(ui, "Stop the export?", 380.0);
                ui.label("It is not finished, and quitting would throw it away.");
                let verdict = buttons(ui, Some("Quit"), |_| {});
                self.wishes.quit |= verdict == Verdict::Accepted;
                verdict
            }
            Dialog::Export(export) => {
                let verdict = export.show(ui, snapshot, self.viewport.orbit.has_moved());
                if verdict == Verdict::Accepted {
                    let options = export.options(snapshot, frame_on_show(snapshot, stage));
                    let name = export.file_name(snapshot);
                    self.actions
                        .extend(export.own_view.then_some(Action::KeepView));
                    self.browse(Purpose::Export(options), name, snapshot);
                }
                verdict
            }
            Dialog::Keys => keys(ui),
        });
        if shown.inner == Verdict::Open && !shown.should_close() {
            self.dialog = Some(dialog);
        } else if shown.inner != Verdict::Accepted {
            self.after_saving = None;
        }
    }

    fn files(&mut self, ui: &mut Ui, browser: &mut Browser) -> Verdict {
        let verdict = browser.show(ui);
        self.folder = Some(browser.folder.clone());
        if verdict == Verdict::Accepted {
            let mut files = browser.chosen();
            match &browser.purpose {
                Purpose::Save => self.actions.extend(files.pop().map(Action::SaveAs)),
                Purpose::Export(options) => {
                    let start = |path| Film::start(self.link.intercom(), path, options.clone());
                    self.film = files.pop().map(start);
                }
                _ => self.actions.push(Action::Bring(files)),
            }
        }
        verdict
    }

    fn which(&mut self, ui: &mut Ui, files: &mut Vec<(PathBuf, Leaflet)>) -> Verdict {
        let mut zips = files.iter_mut();
        let Some((zip, leaflet)) = zips.find(|(_, leaflet)| leaflet.choices.len() > 1) else {
            self.ask_or_bring_in(std::mem::take(files));
            return Verdict::Accepted;
        };
        heading(ui, "Which one?", 440.0);
        ui.label(format!(
            "{} holds several. Pick the one to bring in.",
            file_name(zip)
        ));
        let mut picked = None;
        ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
            ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
                for choice in &leaflet.choices {
                    let button = egui::Button::new(troupe_protocol::printable(choice));
                    if ui.add(button.min_size(vec2(0.0, 30.0))).clicked() {
                        picked = Some(choice.trim_start_matches('/').to_owned());
                    }
                }
            });
        });
        if let Some(choice) = picked {
            zip.push(choice);
            leaflet.choices.clear();
        }
        buttons(ui, None, |_| {})
    }

    fn unsaved(&mut self, ui: &mut Ui, action: &Action) -> Verdict {
        heading(ui, "Save your changes?", 380.0);
        ui.label("The show has changed since it was last saved.");
        let mut discard = false;
        let verdict = buttons(ui, Some("Save"), |ui| {
            discard = ui.button("Don't save").clicked()
        });
        if discard {
            self.actions.push(Action::Anyway(action.clone().into()));
            return Verdict::Accepted;
        }
        if verdict == Verdict::Accepted {
            self.actions.push(Action::Save);
            self.after_saving = Some(action.clone());
        }
        verdict
    }
}

fn heading(ui: &mut Ui, title: &str, width: f32) {
    ui.set_width(width.min(ui.ctx().content_rect().width() - 60.0).max(120.0));
    ui.heading(title);
    ui.add_space(4.0);
}

/// The row at the foot of a dialog. Enter accepts, unless it is pressing another button.
fn buttons(ui: &mut Ui, accept: Option<&str>, others: impl FnOnce(&mut Ui)) -> Verdict {
    ui.add_space(12.0);
    let row = |ui: &mut Ui| {
        ui.spacing_mut().button_padding = vec2(16.0, 5.0);
        let accepted = accept.is_some_and(|label| ui.add(theme::main_button(label)).clicked());
        let cancelled = ui.button("Cancel").clicked();
        others(ui);
        let unfocused = ui.memory(|memory| memory.focused().is_none());
        let entered = unfocused && ui.input(|input| input.key_pressed(Key::Enter));
        match accepted || entered && accept.is_some() {
            _ if cancelled => Verdict::Cancelled,
            true => Verdict::Accepted,
            false => Verdict::Open,
        }
    };
    let size = vec2(ui.available_width(), 30.0);
    let layout = Layout::right_to_left(Align::Center);
    ui.allocate_ui_with_layout(size, layout, row).inner
}

fn keys(ui: &mut Ui) -> Verdict {
    const MOUSE: [(&str, &str); 5] = [
        ("Click", "Select"),
        ("Drag", "Turn the view"),
        ("Right drag", "Move the view"),
        ("Wheel", "Zoom"),
        ("Drop files", "Bring them in"),
    ];
    heading(ui, "Keys and mouse", 520.0);
    let listed = KEYS.iter().filter(|(.., what)| !what.is_empty());
    let mut rows = Vec::from_iter(listed.map(|(modifiers, key, _, what)| {
        let shortcut = KeyboardShortcut::new(*modifiers, *key);
        (ui.ctx().format_shortcut(&shortcut), *what)
    }));
    rows.extend(MOUSE.map(|(how, what)| (how.into(), what)));
    let (left, right) = rows.split_at(rows.len().div_ceil(2));
    let grid = Grid::new("keys")
        .spacing(vec2(28.0, 3.0))
        .min_row_height(20.0);
    grid.show(ui, |ui| {
        for (row, first) in left.iter().enumerate() {
            for (keys, what) in std::iter::once(first).chain(right.get(row)) {
                ui.colored_label(theme::ACCENT, keys);
                ui.label(*what);
            }
            ui.end_row();
        }
    });
    ui.add_space(10.0);
    match ui.button("Close").clicked() || ui.input(|input| input.key_pressed(Key::F1)) {
        true => Verdict::Cancelled,
        false => Verdict::Open,
    }
}
