//! The tab of MME effects: post effects in their order, the table of assignments, and the dials of the
//! selected model's effects.

mod dials;
mod table;

use egui::{Align, Button, Layout, Ui, vec2};
use troupe_document::{Edit, ModelId, ModelKey};
use troupe_language::tr;
use troupe_protocol::printable;

use self::table::Table;
use super::widgets::ROW;
use crate::ui::action::{FileAction, Purpose};
use crate::ui::context::Context;
use crate::ui::selection::{Element, Selection};
use crate::ui::theme;

#[derive(Default)]
pub struct EffectsTab {
    table: Table,
}

impl EffectsTab {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Context, search: &mut String) {
        if ui
            .add_sized(
                vec2(ui.available_width(), ROW),
                Button::new(tr("Add an effect…")),
            )
            .clicked()
        {
            cx.ask(FileAction::Browse(Purpose::PostEffect));
        }
        if cx.show.effects.is_none() {
            theme::hint(
                ui,
                tr("Drop an effect's .x on the window, an .fx for the selected model, or an .emm."),
            );
        }
        post_effects(ui, cx);
        self.table.show(ui, cx, search);
        if let Some(selected) = cx.selected() {
            ui.push_id(selected.id, |ui| dials::show(ui, cx, selected));
        }
    }
}

fn post_effects(ui: &mut Ui, cx: &mut Context) {
    let (show, models) = (cx.show, cx.show.document.models());
    let numbers = Vec::from_iter(show.effects.iter().flat_map(|it| it.post_effects()));
    let posts = Vec::from_iter(models.iter().filter(|it| numbers.contains(&it.0.number())));
    if !posts.is_empty() {
        theme::section(ui, tr("Post effects, first to last"));
    }
    for (at, &(id, model)) in posts.iter().enumerate() {
        let row = |ui: &mut Ui| {
            for (label, other) in [
                (tr("Later"), posts.get(at + 1)),
                (tr("Earlier"), at.checked_sub(1).map(|it| &posts[it])),
            ] {
                let button = ui.add_enabled(other.is_some(), Button::new(label).small());
                if let Some(other) = other.filter(|_| button.clicked()) {
                    cx.link.edit(swapping(models.ids(), [id, other.0]));
                }
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                let mut is_on = model.hidden != Some(true);
                if ui
                    .checkbox(&mut is_on, "")
                    .on_hover_text(tr("Run it"))
                    .changed()
                {
                    cx.link
                        .edit(Edit::Model(id, ModelKey::Hidden((!is_on).then_some(true))));
                }
                let is_selected = cx.selected().is_some_and(|it| it.id == id);
                if ui
                    .add(Button::selectable(is_selected, printable(&model.name)).truncate())
                    .clicked()
                {
                    *cx.selection = Selection::Model(id, Element::Whole);
                }
            });
        };
        ui.horizontal(|ui| ui.with_layout(Layout::right_to_left(Align::Center), row));
    }
}

fn swapping(order: &[ModelId], pair: [ModelId; 2]) -> Edit {
    let swapped = |&id| {
        pair.iter()
            .position(|&it| it == id)
            .map_or(id, |at| pair[1 - at])
    };
    Edit::OrderModels(order.iter().map(swapped).collect())
}
