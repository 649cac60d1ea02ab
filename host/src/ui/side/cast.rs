//! The list of models and crowds. Only the rows in view are laid out.

use egui::{Button, Rect, ScrollArea, Ui, vec2};
use troupe_protocol::printable;

use super::{ROW, SHORT_LIST, describe, page};
use crate::director::Snapshot;
use crate::stage::Stage;
use crate::status::State;
use crate::ui::actions::Action;
use crate::ui::dialogs::Purpose;
use crate::ui::{Panels, Part, Selection, file_name, theme};

const GAP: f32 = 1.0;

impl Panels {
    pub(super) fn cast(&mut self, ui: &mut Ui, snapshot: &Snapshot, stage: &mut Stage) {
        self.cast_list(ui, snapshot);
        let add = Button::new("Add a model…");
        if ui.add_sized(vec2(ui.available_width(), ROW), add).clicked() {
            self.actions.push(Action::Browse(Purpose::Model));
        }
        ui.separator();
        if let Some(chosen) = self.chosen(snapshot) {
            self.model(ui, chosen, stage);
        } else if let Some(Selection::Crowd(index)) = self.selection {
            page(ui, "crowd", |ui| self.crowd(ui, snapshot, index));
        } else if !snapshot.scene.models.is_empty() {
            let advice = "Click a model, here or in the picture, to move it, pose it or give it a dance of its own.";
            theme::hint(ui, advice);
        }
    }

    fn cast_list(&mut self, ui: &mut Ui, snapshot: &Snapshot) {
        let (models, crowds) = (self.listed(ui, snapshot), &snapshot.status.crowds);
        let selected = match &self.selection {
            Some(Selection::Model(name, _)) => models.iter().position(|it| it.name == *name),
            Some(Selection::Crowd(index)) => Some(models.len() + index),
            None => None,
        };
        let is_new = self.side.revealed != self.selection;
        self.side.revealed.clone_from(&self.selection);
        let height = ROW * (SHORT_LIST as f32 + 0.5);
        let area = ScrollArea::vertical().id_salt("cast").max_height(height);
        let rows = |ui: &mut Ui, rows: std::ops::Range<usize>| {
            if let Some(selected) = selected.filter(|_| is_new) {
                let below = (selected as f32 - rows.start as f32) * (ROW + GAP);
                let row = Rect::from_min_size(ui.cursor().min + vec2(0.0, below), vec2(0.0, ROW));
                ui.scroll_to_rect(row, None);
            }
            for index in rows {
                let selected = selected == Some(index);
                if let Some(model) = models.get(index) {
                    if row(ui, &printable(&model.name), model.state, selected) {
                        self.select(&model.name, Part::Whole);
                    }
                } else {
                    let (index, crowd) = (index - models.len(), &crowds[index - models.len()]);
                    let name = format!("{} × {}", crowd.count, file_name(crowd.file.as_ref()));
                    if row(ui, &name, crowd.state, selected) {
                        self.selection = Some(Selection::Crowd(index));
                    }
                }
            }
        };
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = GAP;
            (area.min_scrolled_height(0.0)).show_rows(ui, ROW, models.len() + crowds.len(), rows);
        });
    }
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
