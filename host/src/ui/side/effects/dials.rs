//! What the selected model's effects can be tuned with: its Si and Tr, and their own parameters.

use egui::{Label, Slider, SliderClamping, Ui};
use troupe_document::{Amount, Edit, ModelKey, Number, Parameter};
use troupe_language::tr;
use troupe_protocol::printable;

use crate::ui::context::Context;
use crate::ui::selection::Selected;
use crate::ui::side::widgets::{number_field, reduction};
use crate::ui::theme;

pub fn show(ui: &mut Ui, cx: &mut Context, selected: Selected) {
    let (id, model) = (selected.id, &*selected.at(cx.frame()));
    theme::section(ui, &printable(&model.name));
    if let Some(status) = cx.show.status_of(id) {
        theme::trouble(ui, &status.last_error);
        if let Some(reduce) = reduction(ui, &status.drawing, model.reduce) {
            cx.link.edit(Edit::Model(id, ModelKey::Reduce(reduce)));
        }
    }
    let now = |given: Option<Amount>| given.map_or(1.0, |it| it.0 as f32);
    if let Some(scale) = number_field(ui, "Si", now(model.scale), 0.01..=10.0) {
        cx.link
            .adjust(Edit::Model(id, ModelKey::Scale(Some(Amount(scale)))));
    }
    if let Some(opacity) = number_field(ui, "Tr", now(model.opacity), 0.0..=1.0) {
        cx.link
            .adjust(Edit::Model(id, ModelKey::Opacity(Some(Amount(opacity)))));
    }
    for slider in cx
        .show
        .effects
        .iter()
        .flat_map(|it| it.sliders(id.number()))
    {
        let (given, key) = (model.parameters.get(&slider.name), |value| {
            Edit::Model(id, ModelKey::Parameter(slider.name.clone(), value))
        });
        ui.horizontal(|ui| {
            if given.is_some()
                && ui
                    .small_button("×")
                    .on_hover_text(tr("Back to the effect's own value"))
                    .clicked()
            {
                cx.link.edit(key(None));
            }
            let label = ui.add(Label::new(printable(&slider.label)).truncate());
            if !slider.help.is_empty() {
                label.on_hover_text(printable(&slider.help));
            }
        });
        if let Some(value) = ui
            .push_id(&slider.name, |ui| parameter(ui, &slider, given))
            .inner
        {
            cx.link.adjust(key(Some(value)));
        }
    }
}

/// Returns the new value if it was changed.
fn parameter(
    ui: &mut Ui,
    slider: &troupe_effects::Slider,
    given: Option<&Parameter>,
) -> Option<Parameter> {
    let given = given.map(Parameter::numbers).unwrap_or_default();
    let mut values = Vec::from_iter(
        slider
            .parts
            .iter()
            .enumerate()
            .map(|(at, part)| *given.get(at).unwrap_or(&part[1])),
    );
    if slider.is_switch {
        let mut is_on = values[0] != 0.0;
        return ui
            .checkbox(&mut is_on, tr("On"))
            .changed()
            .then_some(Parameter::Switch(is_on));
    }
    let (mut is_changed, mut first) = (false, 0);
    if let Some(colour) = values
        .first_chunk_mut()
        .filter(|it| slider.is_colour && it.iter().all(|part| (0.0..=1.0).contains(part)))
    {
        // The picker's floats are linear, and an effect's are as they are seen.
        let mut bytes = colour.map(|part| (255.0 * part).round() as u8);
        (is_changed, first) = (ui.color_edit_button_srgb(&mut bytes).changed(), 3);
        if is_changed {
            *colour = bytes.map(|byte| f32::from(byte) / 255.0);
        }
    }
    ui.spacing_mut().slider_width = (ui.available_width() - 72.0).max(20.0);
    for (value, &[least, _, most]) in values.iter_mut().zip(&slider.parts).skip(first) {
        let bar = Slider::new(value, least..=most).clamping(SliderClamping::Never);
        is_changed |= ui
            .add(if slider.is_whole { bar.integer() } else { bar })
            .changed();
    }
    // By way of its shortest digits, or 0.1 would be saved as 0.10000000149.
    let numbers = values
        .iter()
        .map(|it| Number::try_from(it.to_string().parse::<f64>().ok()?).ok());
    let numbers = numbers.collect::<Option<Vec<_>>>().filter(|_| is_changed)?;
    Some(if let [one] = numbers[..] {
        Parameter::Number(one)
    } else {
        Parameter::Numbers(numbers)
    })
}
