//! The list of models and crowds. Only the rows in view are laid out.

use egui::{Button, Rect, ScrollArea, Ui, vec2};
use troupe_language::tr;
use troupe_protocol::printable;

use super::crowd;
use super::model::ModelPages;
use super::widgets::{ROW, SHORT_LIST, describe, listed_models, page};
use crate::status::State;
use crate::ui::action::{FileAction, Purpose};
use crate::ui::context::Context;
use crate::ui::selection::{Element, Selection};
use crate::ui::text::file_name;
use crate::ui::theme;

const GAP: f32 = 1.0;
/// The list grows up to this share of the bar, and then scrolls.
const LIST_SHARE: f32 = 0.4;

#[derive(Default)]
pub struct CastTab {
    pages: ModelPages,
    /// The selection that the list last scrolled to.
    revealed: Selection,
}

impl CastTab {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Context, search: &mut String) {
        let is_new = std::mem::replace(&mut self.revealed, *cx.selection) != *cx.selection;
        list(ui, cx, search, is_new);
        let add = Button::new(tr("Add a model…"));
        if ui.add_sized(vec2(ui.available_width(), ROW), add).clicked() {
            cx.ask(FileAction::Browse(Purpose::Model));
        }
        ui.separator();
        if let Some(selected) = cx.selected() {
            self.pages.show(ui, cx, selected, is_new);
        } else if let Selection::Crowd(id) = *cx.selection {
            page(ui, id, |ui| crowd::show(ui, cx, id));
        } else if !cx.show.document.models().is_empty() {
            let advice = tr(
                "Click a model, here or in the picture, to move it, pose it or give it a dance of its own.",
            );
            theme::hint(ui, advice);
        }
    }
}

/// `reveal` scrolls to the selection.
fn list(ui: &mut Ui, cx: &mut Context, search: &mut String, reveal: bool) {
    let (show, document) = (cx.show, &cx.show.document);
    let (models, crowds) = (listed_models(ui, search, show), document.crowds().ids());
    let selected = match *cx.selection {
        Selection::Model(id, _) => models.iter().position(|&it| it == id),
        Selection::Crowd(id) => crowds
            .iter()
            .position(|&it| it == id)
            .map(|at| models.len() + at),
        Selection::Nothing => None,
    };
    // Half a row shows that there are more.
    let whole_rows = (ui.available_height() * LIST_SHARE / (ROW + GAP))
        .floor()
        .max(SHORT_LIST as f32);
    let area = ScrollArea::vertical()
        .id_salt("cast")
        .max_height((whole_rows + 0.6) * (ROW + GAP));
    let rows = |ui: &mut Ui, rows: std::ops::Range<usize>| {
        if let Some(selected) = selected.filter(|_| reveal) {
            let below = (selected as f32 - rows.start as f32) * (ROW + GAP);
            let row = Rect::from_min_size(ui.cursor().min + vec2(0.0, below), vec2(0.0, ROW));
            ui.scroll_to_rect(row, None);
        }
        for index in rows {
            let (selection, name, state) = match models.get(index) {
                Some(&id) => {
                    let name = document
                        .models()
                        .get(id)
                        .map(|model| printable(&model.name));
                    let state = show.status_of(id).map(|status| status.state);
                    (Selection::Model(id, Element::Whole), name, state)
                }
                None => {
                    let id = crowds[index - models.len()];
                    let crowd = document.crowds().get(id);
                    let name =
                        crowd.map(|it| format!("{} × {}", it.count, file_name(&it.file.path)));
                    let status = show.figures.status.crowds.get(index - models.len());
                    (
                        Selection::Crowd(id),
                        name,
                        status.map(|status| status.state),
                    )
                }
            };
            if row(
                ui,
                &name.unwrap_or_default(),
                state.unwrap_or_default(),
                selected == Some(index),
            ) {
                *cx.selection = selection;
            }
        }
    };
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = GAP;
        (area.min_scrolled_height(0.0)).show_rows(ui, ROW, models.len() + crowds.len(), rows);
    });
}

/// Returns whether it was clicked.
fn row(ui: &mut Ui, name: &str, state: State, selected: bool) -> bool {
    let (word, colour) = describe(state);
    let word = if state == State::Running { "" } else { word };
    let row = Button::selectable(selected, format!("      {name}")).right_text(word);
    let row = ui.add(row.truncate().min_size(vec2(ui.available_width(), ROW)));
    let dot = row.rect.left_center() + vec2(14.0, 0.0);
    ui.painter().circle_filled(dot, 4.0, colour);
    row.clicked()
}
