//! The side bar, and its list of the cast.

mod health;
mod model;
mod posing;
mod setting;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::Instant;

use egui::{Align, Button, Color32, DragValue, Label, Layout, Panel, ScrollArea, Ui, vec2};
use glam::Vec3;

use super::actions::Action;
use super::dialogs::Purpose;
use super::errand::Errand;
use super::leaflet::Leaflet;
use super::{Panels, Part, file_name, theme};
use crate::director::Snapshot;
use crate::scene::Source;
use crate::stage::Stage;
use crate::status::State;

const WIDTH: f32 = 310.0;
const ROW: f32 = 26.0;
const GRAPHED_FRAMES: usize = 140;

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Cast,
    Scene,
    Health,
}

#[derive(Default)]
pub struct Side {
    tab: Tab,
    page: model::Page,
    /// Narrows the list of morphs.
    search: String,
    /// Of the model whose readme was last asked for.
    leaflet: Option<(PathBuf, Errand<Leaflet>, Option<Leaflet>)>,
    /// The milliseconds between the latest frames, oldest first.
    intervals: VecDeque<f32>,
    last_frame: Option<Instant>,
}

impl Side {
    pub fn note_frame(&mut self) {
        let now = Instant::now();
        let interval = self.last_frame.replace(now).map(|last| now - last);
        self.intervals
            .extend(interval.map(|it| it.as_secs_f32() * 1e3));
        self.intervals
            .drain(..self.intervals.len().saturating_sub(GRAPHED_FRAMES));
    }
}

impl Panels {
    pub(super) fn side_bar(&mut self, ui: &mut Ui, snapshot: &Snapshot, stage: &mut Stage) {
        let width = WIDTH.min(ui.available_width() / 2.0);
        let panel = Panel::left("side").exact_size(width).resizable(false);
        panel.frame(theme::bar(12, 10)).show(ui, |ui| {
            let all = [(Tab::Cast, "Cast"), (Tab::Scene, "Scene"), (Tab::Health, "Processes")];
            tabs(ui, &mut self.side.tab, all);
            ui.add_space(2.0);
            if self.side.tab == Tab::Cast {
                self.cast(ui, snapshot);
                match self.chosen(snapshot) {
                    Some(chosen) => self.model(ui, chosen, stage),
                    None if snapshot.scene.models.is_empty() => {}
                    None => theme::hint(ui, "Click a model, here or in the picture, to move it, pose it or give it a dance of its own."),
                }
                return;
            }
            let area = ScrollArea::vertical().id_salt(self.side.tab as u8).auto_shrink(false);
            area.show(ui, |ui| match self.side.tab {
                Tab::Scene => self.setting(ui, snapshot, stage),
                _ => self.health(ui, snapshot),
            });
        });
    }

    fn cast(&mut self, ui: &mut Ui, snapshot: &Snapshot) {
        let models = &snapshot.status.models;
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            let area = ScrollArea::vertical().id_salt("cast").max_height(ROW * 5.5);
            area.min_scrolled_height(0.0)
                .show_rows(ui, ROW, models.len(), |ui, rows| {
                    for model in &models[rows] {
                        let selected = self
                            .selection
                            .as_ref()
                            .is_some_and(|it| it.model == model.name);
                        let (state, colour) = describe(model.state);
                        let state = if model.state == State::Running {
                            ""
                        } else {
                            state
                        };
                        let name = format!("      {}", troupe_protocol::printable(&model.name));
                        let row = Button::selectable(selected, name)
                            .right_text(state)
                            .truncate();
                        let row = ui.add(row.min_size(vec2(ui.available_width(), ROW)));
                        let at = row.rect.left_center() + vec2(14.0, 0.0);
                        ui.painter().circle_filled(at, 4.0, colour);
                        if row.clicked() {
                            self.select(&model.name, Part::Whole);
                        }
                    }
                });
        });
        let add = Button::new("Add a model…");
        if ui.add_sized(vec2(ui.available_width(), ROW), add).clicked() {
            self.actions.push(Action::Browse(Purpose::Model));
        }
        ui.separator();
    }

    /// A file's name, with buttons to choose another and to take it away. Returns the latter.
    fn file_row(&mut self, ui: &mut Ui, files: &[&Source], purpose: Purpose) -> bool {
        let names = Vec::from_iter(files.iter().map(|file| file_name(&file.path))).join(", ");
        let row = |ui: &mut Ui| {
            let cleared =
                !files.is_empty() && ui.button("×").on_hover_text("Take it away").clicked();
            if ui.button("Choose…").clicked() {
                self.actions.push(Action::Browse(purpose));
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| match files {
                [] => ui.weak("None"),
                _ => ui.add(Label::new(names).truncate()),
            });
            cleared
        };
        let from_right = Layout::right_to_left(Align::Center);
        ui.horizontal(|ui| ui.with_layout(from_right, row).inner)
            .inner
    }
}

fn describe(state: State) -> (&'static str, Color32) {
    match state {
        State::Running => ("running", theme::GOOD),
        State::Loading => ("loading", theme::FAINT),
        State::Restarting => ("restarting", theme::WARNING),
        State::Quarantined => ("quarantined", theme::BAD),
        State::Failed => ("failed", theme::BAD),
    }
}

fn tabs<T: Copy + PartialEq>(ui: &mut Ui, current: &mut T, all: [(T, &str); 3]) {
    let well = egui::Frame::new()
        .fill(theme::WELL)
        .corner_radius(7)
        .inner_margin(2);
    well.show(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.visuals_mut().selection.bg_fill = theme::LINE;
        let size = vec2((ui.available_width() - 4.0) / 3.0, ROW);
        ui.horizontal(|ui| {
            for (tab, label) in all {
                if ui
                    .add_sized(size, Button::selectable(*current == tab, label))
                    .clicked()
                {
                    *current = tab;
                }
            }
        });
    });
}

/// A line of a form.
fn field<R>(ui: &mut Ui, label: &str, content: impl FnOnce(&mut Ui) -> R) -> R {
    let line = ui.horizontal(|ui| {
        let used = ui.weak(label).rect.width();
        ui.add_space((66.0 - used).max(0.0));
        ui.spacing_mut().slider_width = (ui.available_width() - 72.0).max(20.0);
        content(ui)
    });
    line.inner
}

/// Returns the new value if it was changed.
fn vector_field(ui: &mut Ui, label: &str, value: Vec3, speed: f32) -> Option<Vec3> {
    field(ui, label, |ui| {
        let size = vec2((ui.available_width() - 12.0) / 3.0, 24.0);
        ui.spacing_mut().button_padding.x = 2.0;
        let (mut values, mut changed) = (value.to_array(), false);
        for value in &mut values {
            let drag = DragValue::new(value).speed(speed).max_decimals(2);
            changed |= ui
                .add_sized(size, drag.update_while_editing(false))
                .changed();
        }
        changed.then_some(values.into())
    })
}
