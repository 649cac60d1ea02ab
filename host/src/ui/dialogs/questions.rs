//! What the window asks before it opens, saves or throws away anything.

use std::path::PathBuf;

use egui::{Align, Button, Label, Layout, ScrollArea, Ui, vec2};
use troupe_language::{tr, tr_format, translate};
use troupe_protocol::printable;

use super::frame::{Verdict, buttons, heading};
use crate::contents::Found;
use crate::ui::text::file_name;
use crate::ui::theme;

/// It is accepted once the choice has been made in `found`.
pub fn which(ui: &mut Ui, found: &mut Found) -> Verdict {
    heading(ui, tr("Which one?"), 440.0);
    ui.label(tr_format!(
        "{} holds several. Pick the one to bring in.",
        file_name(&found.path)
    ));
    let mut picked = None;
    ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
        ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
            for choice in &found.choices {
                if ui
                    .add(Button::new(printable(choice)).min_size(vec2(0.0, 30.0)))
                    .clicked()
                {
                    picked = Some(choice.clone());
                }
            }
        });
    });
    let verdict = buttons(ui, None, |_| {});
    picked.map_or(verdict, |choice| {
        found.choose(&choice);
        Verdict::Accepted
    })
}

/// Returns also whether the changes are to be saved.
pub fn unsaved(ui: &mut Ui, of_others: bool) -> (Verdict, bool) {
    heading(ui, tr("Save your changes?"), 380.0);
    ui.label(match of_others {
        true => tr("Scenes of the playlist have changed since they were last saved."),
        false => tr("The show has changed since it was last saved."),
    });
    let mut discard = false;
    let verdict = buttons(ui, Some(tr("Save")), |ui| {
        discard = ui.button(tr("Don't save")).clicked()
    });
    (if discard { Verdict::Accepted } else { verdict }, !discard)
}

/// Returns also whether the show is to be thrown away.
pub fn recover(ui: &mut Ui, show: &str) -> (Verdict, bool) {
    heading(ui, tr("Bring back your unsaved show?"), 440.0);
    ui.label(tr_format!(
        "Troupe ended before this was saved: {}.",
        printable(&translate(show))
    ));
    theme::hint(ui, tr("If you cancel, it stays in the File menu."));
    let mut discard = false;
    let verdict = buttons(ui, Some(tr("Bring it back")), |ui| {
        discard = ui.button(tr("Throw it away")).clicked()
    });
    (if discard { Verdict::Accepted } else { verdict }, discard)
}

pub fn unfinished(ui: &mut Ui) -> Verdict {
    heading(ui, tr("Stop the export?"), 380.0);
    ui.label(tr("It is not finished, and quitting would throw it away."));
    buttons(ui, Some(tr("Quit")), |_| {})
}

#[derive(Clone, Copy, PartialEq)]
pub enum AboutMissing {
    ChooseFile,
    SearchFolder,
    MmdFolder,
    SaveAnyway,
}

pub fn missing(ui: &mut Ui, files: &[PathBuf], saving: bool) -> (Verdict, AboutMissing) {
    let first = files
        .first()
        .map(|file| file_name(file))
        .unwrap_or_default();
    heading(ui, &tr_format!("Where is {first}?"), 520.0);
    ui.label(tr("These files have moved. Show where one is, and those that moved with it are found too. All their settings are kept meanwhile."));
    ScrollArea::vertical().max_height(140.0).show(ui, |ui| {
        for file in files {
            let path = printable(&troupe_document::without_parents(file).to_string_lossy());
            ui.add(Label::new(
                egui::RichText::new(path).small().color(theme::WARNING),
            ));
        }
    });
    let mut other = None;
    let verdict = buttons(ui, Some(tr("Choose it…")), |ui| {
        if ui.button(tr("Search a folder…")).clicked() {
            other = Some(AboutMissing::SearchFolder);
        }
        if !saving
            && ui
                .button(tr("MMD's folder…"))
                .on_hover_text(tr("It is remembered for other projects"))
                .clicked()
        {
            other = Some(AboutMissing::MmdFolder);
        }
        if saving && ui.button(tr("Save anyway")).clicked() {
            other = Some(AboutMissing::SaveAnyway);
        }
    });
    other.map_or((verdict, AboutMissing::ChooseFile), |other| {
        (Verdict::Accepted, other)
    })
}

/// It covers the window while the system's own dialog is open.
pub fn choosing(ui: &mut Ui, title: &str) -> Verdict {
    heading(ui, title, 380.0);
    ui.label(tr(
        "Choose in the file dialog. It may be behind this window.",
    ));
    buttons(ui, None, |_| {})
}
