//! The side bar: its tabs, and the widgets that they share.

mod bones;
mod cast;
mod crowd;
mod health;
mod model;
mod morphs;
mod setting;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::Instant;

use egui::{
    Align, Button, Color32, DragValue, Label, Layout, Panel, ScrollArea, Slider, SliderClamping,
    TextEdit, Ui, vec2,
};
use glam::Vec3;

use super::actions::Action;
use super::dialogs::Purpose;
use super::errand::Errand;
use super::leaflet::Leaflet;
use super::link::vector;
use super::{Panels, Part, Selection, file_name, theme};
use crate::director::Snapshot;
use crate::scene::{Source, Vector};
use crate::stage::Stage;
use crate::status::{ModelStatus, State};

const WIDTH: f32 = 310.0;
const ROW: f32 = 26.0;
/// More models than this can be searched.
const SHORT_LIST: usize = 5;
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
    model_search: String,
    morph_search: String,
    bone_search: String,
    /// The selection that the list of the cast last scrolled to.
    revealed: Option<Selection>,
    /// Of the model whose readme was last asked for.
    leaflet: Option<(PathBuf, Errand<Leaflet>, Option<Leaflet>)>,
    /// The milliseconds between the latest frames, oldest first.
    intervals: VecDeque<f32>,
    last_frame: Option<Instant>,
}

impl Side {
    /// Turns to the page that tells of it.
    pub(super) fn turn_to(&mut self, part: Part) {
        match part {
            Part::Whole => {}
            Part::Material(_) => self.page = model::Page::Setup,
            Part::Bone(_) => self.page = model::Page::Bones,
        }
    }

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
            let all = [
                (Tab::Cast, "Cast"),
                (Tab::Scene, "Scene"),
                (Tab::Health, "Processes"),
            ];
            tabs(ui, &mut self.side.tab, all);
            ui.add_space(2.0);
            match self.side.tab {
                Tab::Cast => self.cast(ui, snapshot, stage),
                Tab::Scene => page(ui, "scene", |ui| self.setting(ui, snapshot, stage)),
                Tab::Health => self.health(ui, snapshot),
            }
        });
    }

    /// The models that are to be listed. A large cast gets a field that narrows it.
    fn listed<'a>(&mut self, ui: &mut Ui, snapshot: &'a Snapshot) -> Vec<&'a ModelStatus> {
        let (models, search) = (&snapshot.status.models, &mut self.side.model_search);
        if models.len() <= SHORT_LIST {
            return models.iter().collect();
        }
        let matches = search_field(ui, search, &format!("Find among {} models", models.len()));
        models.iter().filter(|model| matches(&model.name)).collect()
    }

    /// Position and rotation, of a model or of the table that `prefix` leads to.
    fn place(&mut self, ui: &mut Ui, model: Option<&str>, prefix: &str, now: [Vector; 2]) {
        theme::section(ui, "Place");
        let fields = [("position", "Position", 0.1), ("rotation", "Rotation", 1.0)];
        for ((key, label, speed), now) in fields.into_iter().zip(now) {
            if let Some(value) = vector_field(ui, label, now.0, speed) {
                self.link
                    .change(model, &format!("{prefix}{key}"), vector(value));
            }
        }
    }

    fn remove_button(&mut self, ui: &mut Ui) {
        let tip = "Take it off the stage (Delete)";
        self.button(ui, Button::new("Remove"), Action::Remove, tip);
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

fn tabs<T: Copy + PartialEq, const N: usize>(ui: &mut Ui, current: &mut T, all: [(T, &str); N]) {
    let well = egui::Frame::new()
        .fill(theme::WELL)
        .corner_radius(7)
        .inner_margin(2);
    well.show(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.visuals_mut().selection.bg_fill = theme::LINE;
        let size = vec2((ui.available_width() + 2.0) / N as f32 - 2.0, ROW);
        ui.spacing_mut().button_padding.x = 2.0;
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

/// Takes the rest of the bar, and scrolls.
fn page(ui: &mut Ui, name: &str, content: impl FnOnce(&mut Ui)) {
    let area = ScrollArea::vertical().id_salt(name).auto_shrink(false);
    area.show(ui, content);
}

/// Returns the test of a name.
fn search_field(ui: &mut Ui, text: &mut String, hint: &str) -> impl Fn(&str) -> bool + use<> {
    let field = TextEdit::singleline(text).hint_text(hint);
    ui.add(field.desired_width(f32::INFINITY).margin(vec2(8.0, 3.0)));
    let wanted = text.to_lowercase();
    move |name| wanted.is_empty() || name.to_lowercase().contains(&wanted)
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

/// Returns whether it was moved. A value from outside its range is left alone until then.
fn slider_field(ui: &mut Ui, label: &str, slider: Slider) -> bool {
    field(ui, label, |ui| {
        ui.add(slider.clamping(SliderClamping::Edits))
    })
    .changed()
}

/// Returns the new value if it was changed.
fn vector_field(ui: &mut Ui, label: &str, value: Vec3, speed: f32) -> Option<Vec3> {
    field(ui, label, |ui| {
        let size = vec2((ui.available_width() - 12.0) / 3.0, 24.0);
        ui.spacing_mut().button_padding.x = 2.0;
        let decimals = -speed.log10().floor() as usize;
        let (mut values, mut changed) = (value.to_array(), false);
        for value in &mut values {
            let drag = DragValue::new(value)
                .speed(speed)
                .max_decimals(decimals.max(2));
            changed |= ui
                .add_sized(size, drag.update_while_editing(false))
                .changed();
        }
        changed.then_some(values.into())
    })
}
