//! How the selected model is drawn: an accessory's switches, and its place in the order.

use egui::{Button, Ui};
use troupe_document::{Amount, Edit, ModelKey};
use troupe_language::{tr, tr_format};

use super::widgets::{field, number_field};
use crate::ui::context::Context;
use crate::ui::selection::Selected;
use crate::ui::theme;

pub fn show(ui: &mut Ui, cx: &mut Context, Selected { id, model, .. }: Selected) {
    theme::section(ui, tr("Drawing"));
    let opacity = model.opacity.map_or(1.0, |opacity| opacity.0 as f32);
    if let Some(opacity) = number_field(ui, tr("Opacity"), opacity, 0.0..=1.0) {
        cx.link
            .adjust(Edit::Model(id, ModelKey::Opacity(Some(Amount(opacity)))));
    }
    ui.horizontal(|ui| {
        let mut switch = |label, given: Option<bool>, usual, key: fn(Option<bool>) -> ModelKey| {
            let mut on = given.unwrap_or(usual);
            if ui.checkbox(&mut on, label).changed() {
                cx.link
                    .edit(Edit::Model(id, key((on != usual).then_some(on))));
            }
        };
        switch(tr("Additive"), model.additive, false, ModelKey::Additive);
        switch(tr("Shadow"), model.shadow, true, ModelKey::Shadow);
        switch(tr("Hidden"), model.hidden, false, ModelKey::Hidden);
    });
    let ids = cx.show.document.models().ids();
    let Some(place) = ids.iter().position(|&it| it == id) else {
        return;
    };
    field(ui, tr("Order"), |ui| {
        let neighbours = [
            place.checked_sub(1),
            Some(place + 1).filter(|&it| it < ids.len()),
        ];
        for (label, other) in [tr("Earlier"), tr("Later")].into_iter().zip(neighbours) {
            let button = ui.add_enabled(other.is_some(), Button::new(label));
            let button =
                button.on_hover_text(tr("Glass hides what is drawn after it and behind it"));
            if let Some(other) = other.filter(|_| button.clicked()) {
                let mut order = ids.to_vec();
                order.swap(place, other);
                cx.link.edit(Edit::OrderModels(order));
            }
        }
        ui.weak(tr_format!("{} of {}", place + 1, ids.len()));
    });
}
