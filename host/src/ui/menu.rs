//! The menu bar.

use egui::{Align, Button, Layout, MenuBar, Panel, RichText, Ui};
use troupe_document::Preset;
use troupe_protocol::printable;

use super::action::{
    Action, EditAction, FileAction, KeysAction, Purpose, ViewAction, WindowAction,
};
use super::context::Context;
use super::options::{Backdrop, WindowOptions};
use super::selection::Selection;
use super::theme;
use super::viewport::ViewSettings;
use crate::looks::describe;

pub fn show(ui: &mut Ui, cx: &mut Context, view: &mut ViewSettings, options: &mut WindowOptions) {
    Panel::top("menu").frame(theme::bar(8, 5)).show(ui, |ui| {
        MenuBar::new().ui(ui, |ui| {
            ui.spacing_mut().button_padding.x = 9.0;
            ui.spacing_mut().item_spacing.x = 0.0;
            ui.menu_button("File", |ui| file_menu(ui, cx));
            ui.menu_button("Edit", |ui| edit_menu(ui, cx));
            ui.menu_button("View", |ui| view_menu(ui, cx, view, options));
            ui.menu_button("Look", |ui| look_menu(ui, cx));
            ui.menu_button("Help", |ui| {
                item(ui, cx, "Keys and mouse", WindowAction::Help, true)
            });
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.label(RichText::new("F1 lists the keys").small().weak());
            });
        });
    });
}

fn file_menu(ui: &mut Ui, cx: &mut Context) {
    let (any, missing) = (
        !cx.show.document.is_empty(),
        !cx.show.figures.missing.is_empty(),
    );
    item(ui, cx, "New", FileAction::New, true);
    let open = FileAction::Browse(Purpose::Anything);
    item(ui, cx, "Open a model, dance, song or scene…", open, true);
    if cx.show.figures.status.recoverable.is_some() {
        item(
            ui,
            cx,
            "Bring back an unsaved show…",
            FileAction::Recover,
            true,
        );
    }
    ui.separator();
    item(ui, cx, "Save", FileAction::Save, true);
    item(ui, cx, "Save as…", FileAction::Browse(Purpose::Save), true);
    ui.separator();
    item(ui, cx, "Export a picture…", FileAction::ExportPicture, any);
    item(ui, cx, "Export a video…", FileAction::ExportVideo, any);
    item(ui, cx, "Export motion…", FileAction::ExportMotion, any);
    ui.separator();
    item(
        ui,
        cx,
        "Collect into a folder…",
        FileAction::Browse(Purpose::Collect),
        any,
    );
    item(
        ui,
        cx,
        "Find missing files…",
        FileAction::FindMissing,
        missing,
    );
    item(
        ui,
        cx,
        "MMD folder…",
        FileAction::Browse(Purpose::MmdFolder),
        true,
    );
    ui.separator();
    item(ui, cx, "Quit", FileAction::Quit, true);
}

fn edit_menu(ui: &mut Ui, cx: &mut Context) {
    let editor = &cx.show.editor;
    for (verb, action, step) in [
        ("Undo", EditAction::Undo, &editor.undo),
        ("Redo", EditAction::Redo, &editor.redo),
    ] {
        let label =
            (step.as_ref()).map_or(verb.into(), |step| format!("{verb}: {}", printable(step)));
        item(ui, cx, &label, action, step.is_some());
    }
    ui.separator();
    let any = *cx.selection != Selection::Nothing;
    item(
        ui,
        cx,
        "Duplicate",
        EditAction::Duplicate,
        cx.selected().is_some(),
    );
    item(ui, cx, "Take it off the stage", EditAction::Remove, any);
    item(ui, cx, "Select nothing", WindowAction::Escape, any);
}

fn view_menu(ui: &mut Ui, cx: &mut Context, view: &mut ViewSettings, options: &mut WindowOptions) {
    item(
        ui,
        cx,
        "Show or hide the keys",
        KeysAction::ShowOrHide,
        true,
    );
    item(ui, cx, "Hide the panels", WindowAction::Panels, true);
    item(ui, cx, "Full screen", WindowAction::FullScreen, true);
    ui.separator();
    let moved = view.orbit.has_moved();
    item(ui, cx, "Reset the view", ViewAction::Reset, moved);
    item(
        ui,
        cx,
        "Use this view as the camera",
        ViewAction::UseAsCamera,
        moved,
    );
    item(ui, cx, "Key this view", ViewAction::KeyCamera, true);
    item(ui, cx, "Cut to this view", ViewAction::CutCamera, moved);
    ui.separator();
    ui.checkbox(&mut view.export_frame, "Show the export's frame");
    ui.checkbox(&mut view.bones, "Show bones");
    ui.checkbox(&mut view.bodies, "Show rigid bodies");
    ui.separator();
    for (backdrop, label) in [
        (Backdrop::Scene, "Clean window for a stream"),
        (Backdrop::Transparent, "Clean window, transparent"),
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
