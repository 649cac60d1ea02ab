//! The widgets that the side bar's pages share.

use std::ops::RangeInclusive;

use egui::{
    Align, Button, Color32, DragValue, Label, Layout, ScrollArea, Slider, SliderClamping, TextEdit,
    Ui, vec2,
};
use glam::Vec3;
use troupe_document::{Colour, Edit, ModelId, Source, Vector};
use troupe_language::{tr, tr_format};

use crate::show::Replica;
use crate::status::{DrawingStatus, State};
use crate::ui::action::{EditAction, FileAction, Purpose};
use crate::ui::context::Context;
use crate::ui::link::{number, vector};
use crate::ui::text::file_name;
use crate::ui::theme;

pub const ROW: f32 = 26.0;
/// More models than this can be searched.
pub const SHORT_LIST: usize = 5;

/// The models that are to be listed. If there are many, a field narrows them.
pub fn listed_models(ui: &mut Ui, search: &mut String, show: &Replica) -> Vec<ModelId> {
    let models = show.document.models();
    if models.len() <= SHORT_LIST {
        return models.ids().to_vec();
    }
    let matches = search_field(
        ui,
        search,
        &tr_format!("Find among {} models", models.len()),
    );
    let found = models.iter().filter(|(_, model)| matches(&model.name));
    found.map(|(id, _)| id).collect()
}

/// A position and a rotation, each with the edit that sets it.
pub fn place(ui: &mut Ui, cx: &mut Context, now: [Vector; 2], edits: [&dyn Fn(Vector) -> Edit; 2]) {
    theme::section(ui, tr("Place"));
    for (index, (label, speed)) in [(tr("Position"), 0.1), (tr("Rotation"), 1.0)]
        .into_iter()
        .enumerate()
    {
        if let Some(value) = vector_field(ui, label, now[index].0, speed) {
            cx.link.adjust(edits[index](vector(value)));
        }
    }
}

pub fn remove_button(ui: &mut Ui, cx: &mut Context) {
    cx.button(
        ui,
        Button::new(tr("Remove")),
        EditAction::Remove,
        tr("Take it off the stage"),
    );
}

/// A file's name, with a button to take it away and perhaps one to choose another. Returns whether
/// the first was pressed.
pub fn file_row(
    ui: &mut Ui,
    cx: &mut Context,
    file: Option<&Source>,
    purpose: Option<Purpose>,
) -> bool {
    let row = |ui: &mut Ui| {
        let cleared = file.is_some() && ui.button("×").on_hover_text(tr("Take it away")).clicked();
        if let Some(purpose) = purpose.filter(|_| ui.button(tr("Choose…")).clicked()) {
            cx.ask(FileAction::Browse(purpose));
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| match file {
            None => ui.weak(tr("None")),
            Some(file) if file.is_own_motion() => {
                ui.add(Label::new(file_name(file.stem().as_ref())).truncate())
            }
            Some(file) => ui.add(Label::new(file_name(&file.path)).truncate()),
        });
        cleared
    };
    let from_right = Layout::right_to_left(Align::Center);
    ui.horizontal(|ui| ui.with_layout(from_right, row).inner)
        .inner
}

pub fn describe(state: State) -> (&'static str, Color32) {
    match state {
        State::Running => (tr("running"), theme::GOOD),
        State::Loading => (tr("loading"), theme::FAINT),
        State::Restarting => (tr("restarting"), theme::WARNING),
        State::Quarantined => (tr("quarantined"), theme::BAD),
        State::Failed => (tr("failed"), theme::BAD),
    }
}

pub fn tabs<T: Copy + PartialEq, const N: usize>(
    ui: &mut Ui,
    current: &mut T,
    all: [(T, &str); N],
) {
    let well = egui::Frame::new()
        .fill(theme::WELL)
        .corner_radius(7)
        .inner_margin(2);
    well.show(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.visuals_mut().selection.bg_fill = theme::LINE;
        // Many tabs only fit if each is as wide as its label needs.
        let font = egui::TextStyle::Button.resolve(ui.style());
        let weights = all.map(|(_, label)| {
            let text = ui
                .painter()
                .layout_no_wrap(label.into(), font.clone(), theme::LINE);
            if N > 4 { text.size().x + 12.0 } else { 1.0 }
        });
        let unit = (ui.available_width() + 2.0) / weights.iter().sum::<f32>();
        ui.spacing_mut().button_padding.x = 2.0;
        ui.horizontal(|ui| {
            for ((tab, label), weight) in all.into_iter().zip(weights) {
                let size = vec2(unit * weight - 2.0, ROW);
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
pub fn page(
    ui: &mut Ui,
    name: impl std::hash::Hash + std::fmt::Debug + Copy,
    content: impl FnOnce(&mut Ui),
) {
    let area = ScrollArea::vertical().id_salt(name).auto_shrink(false);
    // A field of one model must not pass what is being typed into it on to the next.
    ui.push_id(name, |ui| area.show(ui, content));
}

/// Returns the test of a name, which must hold every word.
pub fn search_field(ui: &mut Ui, text: &mut String, hint: &str) -> impl Fn(&str) -> bool + use<> {
    let field = TextEdit::singleline(text).hint_text(hint);
    ui.add(field.desired_width(f32::INFINITY).margin(vec2(8.0, 3.0)));
    let wanted = text.to_lowercase();
    move |name| {
        wanted
            .split_whitespace()
            .all(|word| name.to_lowercase().contains(word))
    }
}

/// A line of a form.
pub fn field<R>(ui: &mut Ui, label: &str, content: impl FnOnce(&mut Ui) -> R) -> R {
    let line = ui.horizontal(|ui| {
        let used = ui.weak(label).rect.width();
        ui.add_space((66.0 - used).max(0.0));
        ui.spacing_mut().slider_width = (ui.available_width() - 72.0).max(20.0);
        content(ui)
    });
    line.inner
}

/// A list that drops down, and is filled only then. Returns the entry that was picked.
pub fn choice_field<T, I: IntoIterator<Item = (T, String)>>(
    ui: &mut Ui,
    label: &str,
    now: &str,
    entries: impl FnOnce() -> I,
) -> Option<T> {
    let list = |ui: &mut Ui| {
        entries()
            .into_iter()
            .filter(|it| ui.selectable_label(it.1 == now, &it.1).clicked())
            .last()
    };
    let shown = field(ui, label, |ui| {
        egui::ComboBox::from_id_salt(label)
            .width(ui.available_width())
            .truncate()
            .selected_text(now)
            .show_ui(ui, list)
    });
    shown.inner.flatten().map(|it| it.0)
}

/// Returns whether it was moved. A value from outside its range is left alone until then.
pub fn slider_field(ui: &mut Ui, label: &str, slider: Slider) -> bool {
    field(ui, label, |ui| {
        ui.add(slider.clamping(SliderClamping::Edits))
    })
    .changed()
}

/// Returns the new value if it was moved.
pub fn number_field(ui: &mut Ui, label: &str, now: f32, range: RangeInclusive<f32>) -> Option<f64> {
    let mut value = now;
    let slider = Slider::new(&mut value, range).max_decimals(2);
    slider_field(ui, label, slider).then(|| number(value))
}

/// Returns the new colour if one was picked.
pub fn colour_field(ui: &mut Ui, label: &str, now: Vec3) -> Option<Colour> {
    let mut bytes = now.to_array().map(|value| (value * 255.0).round() as u8);
    let button = field(ui, label, |ui| ui.color_edit_button_srgb(&mut bytes));
    button.changed().then_some(Colour(bytes))
}

/// Returns the new value if it was changed.
pub fn drag_field(
    ui: &mut Ui,
    label: &str,
    mut value: f64,
    range: RangeInclusive<f64>,
    speed: f64,
) -> Option<f64> {
    let drag = DragValue::new(&mut value)
        .range(range)
        .clamp_existing_to_range(false)
        .speed(speed)
        .max_decimals(2);
    field(ui, label, |ui| ui.add(drag))
        .changed()
        .then_some(value)
}

/// Returns the text once it has been changed and the field is left.
pub fn text_field(ui: &mut Ui, label: &str, now: &str, hint: &str) -> Option<String> {
    let id = ui.scope_id().with(label);
    let mut text = ui
        .data_mut(|it| it.remove_temp::<String>(id))
        .unwrap_or(now.into());
    let edit = TextEdit::singleline(&mut text)
        .hint_text(hint)
        .margin(vec2(8.0, 3.0));
    let response = field(ui, label, |ui| ui.add(edit.desired_width(f32::INFINITY)));
    if response.has_focus() {
        ui.data_mut(|it| it.insert_temp(id, text.clone()));
    }
    (response.lost_focus() && text != now).then_some(text)
}

/// Returns the new value if it was changed. What is typed counts at once, so leaving loses nothing.
pub fn vector_field(ui: &mut Ui, label: &str, value: Vec3, speed: f32) -> Option<Vec3> {
    field(ui, label, |ui| {
        let size = vec2((ui.available_width() - 12.0) / 3.0, 24.0);
        ui.spacing_mut().button_padding.x = 2.0;
        let decimals = -speed.log10().floor() as usize;
        let (mut values, mut changed) = (value.to_array(), false);
        for value in &mut values {
            let drag = DragValue::new(value)
                .speed(speed)
                .max_decimals(decimals.max(2));
            changed |= ui.add_sized(size, drag).changed();
        }
        changed.then_some(values.into())
    })
}

pub fn gpu_cost(drawing: &DrawingStatus) -> String {
    let (full, drawn) = (drawing.gpu_ms, drawing.drawn_gpu_ms);
    match drawing.reduced {
        None => tr_format!("GPU {full:.2} ms a frame"),
        Some(_) => tr_format!("GPU {drawn:.2} ms a frame, about {full:.0} in full"),
    }
}

/// Says why a model or a crowd is reduced, and lets the user overrule that. Returns the new `reduce`.
pub fn reduction(
    ui: &mut Ui,
    drawing: &DrawingStatus,
    reduce: Option<bool>,
) -> Option<Option<bool>> {
    let mut in_full = reduce == Some(false);
    if drawing.reduced.is_none() && !in_full {
        return None;
    }
    theme::trouble(ui, &drawing.reduction());
    let switch = ui.checkbox(&mut in_full, tr("Always draw in full"));
    let switch = switch.on_hover_text(tr("Even if that slows the whole show down"));
    switch.changed().then_some(in_full.then_some(false))
}
