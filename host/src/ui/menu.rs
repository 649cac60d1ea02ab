//! The menu bar.

use egui::{Align, Button, Layout, MenuBar, Panel, RichText, Ui};

use super::actions::Action;
use super::dialogs::Purpose;
use super::{Backdrop, Panels, theme};
use crate::director::Snapshot;

impl Panels {
    pub(super) fn menu_bar(&mut self, ui: &mut Ui, snapshot: &Snapshot) {
        Panel::top("menu").frame(theme::bar(8, 5)).show(ui, |ui| {
            MenuBar::new().ui(ui, |ui| {
                ui.spacing_mut().button_padding.x = 9.0;
                ui.spacing_mut().item_spacing.x = 0.0;
                ui.menu_button("File", |ui| self.file_menu(ui, snapshot));
                ui.menu_button("Edit", |ui| {
                    self.item(ui, "Undo", Action::Undo, snapshot.can_undo);
                    self.item(ui, "Redo", Action::Redo, snapshot.can_redo);
                    ui.separator();
                    let any = self.selection.is_some();
                    self.item(ui, "Take it off the stage", Action::Remove, any);
                    self.item(ui, "Select nothing", Action::Deselect, any);
                });
                ui.menu_button("View", |ui| self.view_menu(ui));
                ui.menu_button("Help", |ui| {
                    self.item(ui, "Keys and mouse", Action::Help, true);
                });
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    ui.label(RichText::new("F1 lists the keys").small().weak());
                });
            });
        });
    }

    fn file_menu(&mut self, ui: &mut Ui, snapshot: &Snapshot) {
        let any = !snapshot.scene.is_empty();
        self.item(ui, "New", Action::New, true);
        let open = Action::Browse(Purpose::Anything);
        self.item(ui, "Open a model, dance, song or scene…", open, true);
        ui.separator();
        self.item(ui, "Save", Action::Save, true);
        self.item(ui, "Save as…", Action::Browse(Purpose::Save), true);
        ui.separator();
        self.item(ui, "Export a picture…", Action::ExportPicture, any);
        self.item(ui, "Export a video…", Action::ExportVideo, any);
        ui.separator();
        self.item(ui, "Quit", Action::Quit, true);
    }

    fn view_menu(&mut self, ui: &mut Ui) {
        self.item(ui, "Hide the panels", Action::Panels, true);
        self.item(ui, "Full screen", Action::FullScreen, true);
        ui.separator();
        let moved = self.viewport.orbit.has_moved();
        self.item(ui, "Reset the view", Action::ResetView, moved);
        self.item(ui, "Use this view as the camera", Action::KeepView, moved);
        ui.separator();
        ui.checkbox(&mut self.viewport.bones, "Show bones");
        ui.checkbox(&mut self.viewport.bodies, "Show rigid bodies");
        ui.separator();
        for (backdrop, label) in [
            (Backdrop::Scene, "Clean window for a stream"),
            (Backdrop::Transparent, "Clean window, transparent"),
        ] {
            let mut open = self.wishes.clean_window == Some(backdrop);
            if ui.checkbox(&mut open, label).changed() {
                self.wishes.clean_window = open.then_some(backdrop);
            }
        }
    }

    fn item(&mut self, ui: &mut Ui, label: &str, action: Action, enabled: bool) {
        ui.spacing_mut().button_padding = egui::vec2(8.0, 3.0);
        let keys = action
            .shortcut()
            .map(|keys| ui.ctx().format_shortcut(&keys));
        let button = Button::new(label).shortcut_text(keys.unwrap_or_default());
        if ui.add_enabled(enabled, button).clicked() {
            self.actions.push(action);
        }
    }
}
