//! The menu bar.

use std::path::PathBuf;

use egui::{Align, Button, Layout, MenuBar, Panel, RichText, Ui};
use troupe_document::Preset;
use troupe_language::{Language, tr, translate};
use troupe_protocol::printable;

use super::action::{
    Action, EditAction, FileAction, KeysAction, Purpose, ViewAction, WindowAction,
};
use super::context::Context;
use super::files::usual_recipient;
use super::options::{Backdrop, WindowOptions};
use super::selection::Selection;
use super::text::file_name;
use super::theme;
use super::viewport::ViewSettings;
use crate::looks::describe;
use crate::preferences::Preferences;

pub fn show(
    ui: &mut Ui,
    cx: &mut Context,
    view: &mut ViewSettings,
    options: &mut WindowOptions,
    preferences: &mut Preferences,
) {
    Panel::top("menu").frame(theme::bar(8, 5)).show(ui, |ui| {
        MenuBar::new().ui(ui, |ui| {
            ui.spacing_mut().button_padding.x = 9.0;
            ui.spacing_mut().item_spacing.x = 0.0;
            ui.menu_button(tr("File"), |ui| file_menu(ui, cx, &preferences.recent));
            ui.menu_button(tr("Edit"), |ui| edit_menu(ui, cx));
            ui.menu_button(tr("View"), |ui| view_menu(ui, cx, view, options));
            ui.menu_button(tr("Look"), |ui| look_menu(ui, cx));
            ui.menu_button(tr("Help"), |ui| {
                item(ui, cx, tr("Keys and mouse"), WindowAction::Help, true);
                theme::hint(ui, concat!("troupe ", env!("CARGO_PKG_VERSION")));
            });
            // Its translations keep the English word too, for somebody who has landed in a language that they cannot read.
            ui.menu_button(tr("Language"), |ui| language_menu(ui, preferences));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.label(RichText::new(tr("F1 lists the keys")).small().weak());
            });
        });
    });
}

fn file_menu(ui: &mut Ui, cx: &mut Context, recent: &[PathBuf]) {
    let (any, missing) = (
        !cx.show.document.is_empty(),
        !cx.show.figures.missing.is_empty(),
    );
    item(ui, cx, tr("New"), FileAction::New, true);
    let open = FileAction::Browse(Purpose::Anything);
    item(
        ui,
        cx,
        tr("Open a model, dance, song or scene…"),
        open,
        true,
    );
    if cx.show.figures.status.recoverable.is_some() {
        item(
            ui,
            cx,
            tr("Bring back an unsaved show…"),
            FileAction::Recover,
            true,
        );
    }
    ui.separator();
    item(ui, cx, tr("Save"), FileAction::Save, true);
    item(
        ui,
        cx,
        tr("Save as…"),
        FileAction::Browse(Purpose::Save),
        true,
    );
    ui.separator();
    item(
        ui,
        cx,
        tr("Export a picture…"),
        FileAction::ExportPicture,
        any,
    );
    item(ui, cx, tr("Export a video…"), FileAction::ExportVideo, any);
    item(ui, cx, tr("Export motion…"), FileAction::ExportMotion, any);
    ui.separator();
    item(
        ui,
        cx,
        tr("Collect into a folder…"),
        FileAction::Browse(Purpose::Collect),
        any,
    );
    item(
        ui,
        cx,
        tr("Find missing files…"),
        FileAction::FindMissing,
        missing,
    );
    item(
        ui,
        cx,
        tr("MMD folder…"),
        FileAction::Browse(Purpose::MmdFolder),
        true,
    );
    ui.separator();
    if !recent.is_empty() {
        ui.menu_button(tr("Recent scenes"), |ui| {
            for scene in recent {
                let open = FileAction::Open(vec![scene.clone()], usual_recipient(cx));
                let folder = file_name(&scene.with_file_name(""));
                item(
                    ui,
                    cx,
                    &format!("{} ({folder})", file_name(scene)),
                    open,
                    true,
                );
            }
        });
        ui.separator();
    }
    item(ui, cx, tr("Quit"), FileAction::Quit, true);
}

fn language_menu(ui: &mut Ui, preferences: &mut Preferences) {
    let named = Language::ALL.map(|it| (Some(it), it.name()));
    for (choice, name) in [(None, tr("As the system"))].into_iter().chain(named) {
        if ui
            .radio_value(&mut preferences.language, choice, name)
            .changed()
        {
            preferences.apply_language();
        }
    }
    theme::hint(ui, tr("A language model made the translations."));
    ui.separator();
    let mut shown = preferences.shows_english_names();
    if ui
        .checkbox(&mut shown, tr("English names of bones and morphs"))
        .changed()
    {
        preferences.english_names = Some(shown);
        preferences.apply_language();
    }
}

fn edit_menu(ui: &mut Ui, cx: &mut Context) {
    let editor = &cx.show.editor;
    for (verb, action, step) in [
        (tr("Undo"), EditAction::Undo, &editor.undo),
        (tr("Redo"), EditAction::Redo, &editor.redo),
    ] {
        let label = (step.as_ref()).map_or(verb.into(), |step| {
            format!("{verb}: {}", printable(&translate(step)))
        });
        item(ui, cx, &label, action, step.is_some());
    }
    ui.separator();
    let any = *cx.selection != Selection::Nothing;
    item(
        ui,
        cx,
        tr("Duplicate"),
        EditAction::Duplicate,
        cx.selected().is_some(),
    );
    item(ui, cx, tr("Take it off the stage"), EditAction::Remove, any);
    item(ui, cx, tr("Select nothing"), WindowAction::Escape, any);
}

fn view_menu(ui: &mut Ui, cx: &mut Context, view: &mut ViewSettings, options: &mut WindowOptions) {
    item(
        ui,
        cx,
        tr("Show or hide the keys"),
        KeysAction::ShowOrHide,
        true,
    );
    item(ui, cx, tr("Hide the panels"), WindowAction::Panels, true);
    item(ui, cx, tr("Full screen"), WindowAction::FullScreen, true);
    ui.separator();
    let moved = view.orbit.has_moved();
    item(ui, cx, tr("Reset the view"), ViewAction::Reset, moved);
    item(
        ui,
        cx,
        tr("Use this view as the camera"),
        ViewAction::UseAsCamera,
        moved,
    );
    item(ui, cx, tr("Key this view"), ViewAction::KeyCamera, true);
    item(ui, cx, tr("Cut to this view"), ViewAction::CutCamera, moved);
    ui.separator();
    ui.checkbox(&mut view.export_frame, tr("Show the export's frame"));
    ui.checkbox(&mut view.bones, tr("Show bones"));
    ui.checkbox(&mut view.bodies, tr("Show rigid bodies"));
    ui.separator();
    for (backdrop, label) in [
        (Backdrop::Scene, tr("Clean window for a stream")),
        (Backdrop::Transparent, tr("Clean window, transparent")),
    ] {
        let mut open = options.clean_window == Some(backdrop);
        if ui.checkbox(&mut open, label).changed() {
            options.clean_window = open.then_some(backdrop);
        }
    }
}

fn look_menu(ui: &mut Ui, cx: &mut Context) {
    let now = cx.show.document.globals().look.preset.unwrap_or_default();
    for preset in Preset::ALL {
        let (title, tip) = describe(preset);
        if ui.radio(preset == now, title).on_hover_text(tip).clicked() {
            cx.ask(EditAction::Look(preset));
        }
    }
}

pub fn item(ui: &mut Ui, cx: &mut Context, label: &str, action: impl Into<Action>, enabled: bool) {
    ui.spacing_mut().button_padding = egui::vec2(8.0, 3.0);
    let action = action.into();
    let keys = action
        .shortcut()
        .map(|keys| ui.ctx().format_shortcut(&keys));
    let button = Button::new(label).shortcut_text(keys.unwrap_or_default());
    if ui.add_enabled(enabled, button).clicked() {
        cx.ask(action);
        ui.close();
    }
}
