//! The selected crowd: how many they are, and where they stand.

use egui::{Slider, Ui};
use troupe_document::{CrowdId, CrowdKey, Edit, Layout, MAX_MEMBERS};

use super::widgets::{field, place, reduction, remove_button, slider_field};
use crate::ui::context::Context;
use crate::ui::theme;

pub fn show(ui: &mut Ui, cx: &mut Context, id: CrowdId) {
    let (crowds, statuses) = (cx.show.document.crowds(), &cx.show.figures.status.crowds);
    let Some(crowd) = crowds.get(id) else { return };
    if let Some((_, status)) = crowds.ids().iter().zip(statuses).find(|it| *it.0 == id) {
        theme::trouble(ui, &status.last_error);
        if let Some(reduce) = reduction(ui, &status.drawing, crowd.reduce) {
            cx.link.edit(Edit::Crowd(id, CrowdKey::Reduce(reduce)));
        }
    }
    theme::section(ui, "Crowd");
    let others = crowds.values().map(|it| it.count).sum::<u32>() - crowd.count;
    let (mut count, edit) = (crowd.count, |key| Edit::Crowd(id, key));
    let slider = Slider::new(&mut count, 1..=MAX_MEMBERS as u32 - others).logarithmic(true);
    if slider_field(ui, "Members", slider) {
        cx.link.adjust(edit(CrowdKey::Count(count)));
    }
    field(ui, "Layout", |ui| {
        for (layout, label) in [
            (Layout::Grid, "Grid"),
            (Layout::Circle, "Circle"),
            (Layout::Scatter, "Scatter"),
        ] {
            if ui.radio(crowd.layout == layout, label).clicked() {
                cx.link.edit(edit(CrowdKey::Layout(layout)));
            }
        }
    });
    let (moved, turned) = (
        |to| edit(CrowdKey::Position(to)),
        |to| edit(CrowdKey::Rotation(to)),
    );
    place(ui, cx, [crowd.position, crowd.rotation], [&moved, &turned]);
    ui.add_space(10.0);
    remove_button(ui, cx);
    theme::hint(
        ui,
        "The GPU animates a crowd, so it has no process. Its clips, speeds and spacing are set in the scene file.",
    );
}
