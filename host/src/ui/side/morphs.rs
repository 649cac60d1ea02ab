//! The selected model's morphs.

use egui::{Label, RichText, ScrollArea, Slider, SliderClamping, Ui, vec2};
use troupe_protocol::{PoseShape, printable};

use troupe_document::{Edit, ModelKey};

use super::widgets::search_field;
use crate::ui::context::Context;
use crate::ui::posing::Held;
use crate::ui::selection::Selected;
use crate::ui::theme;

pub fn show(ui: &mut Ui, cx: &mut Context, selected: Selected, search: &mut String) {
    let Some(member) = selected.member.filter(|it| !it.model.rig.morphs.is_empty()) else {
        return theme::hint(ui, "This model has no morphs.");
    };
    let rig = &member.model.rig;
    let matches = search_field(ui, search, "Find a morph");
    let names = rig
        .morphs
        .iter()
        .map(|morph| rig.name(morph.name))
        .enumerate();
    let found = Vec::from_iter(names.filter(|(_, name)| matches(name)));
    let area = ScrollArea::vertical()
        .id_salt(("morphs", selected.id))
        .auto_shrink(false);
    area.show_rows(ui, 24.0, found.len(), |ui, rows| {
        for &(index, name) in &found[rows] {
            let posed = cx.world.posed(member.instance);
            let playing = posed.map(|it| it.poses().1.channels()[PoseShape::FIRST_MORPH + index]);
            let held = cx.posing.morph(selected, name);
            let mut weight = held.or(playing).unwrap_or_default();
            let (changed, freed) = ui
                .push_id(index, |ui| morph_row(ui, name, &mut weight, held.is_some()))
                .inner;
            if changed {
                cx.hold(Held::morph(selected, index, weight));
            } else if freed {
                cx.link
                    .edit(Edit::Model(selected.id, ModelKey::Morph(name.into(), None)));
            }
        }
    });
}

/// Returns whether the slider moved, and whether the morph is to go back to the motion.
fn morph_row(ui: &mut Ui, name: &str, weight: &mut f32, held: bool) -> (bool, bool) {
    let row = ui.horizontal(|ui| {
        let name =
            RichText::new(printable(name)).color(if held { theme::ACCENT } else { theme::TEXT });
        ui.allocate_ui_with_layout(vec2(104.0, 24.0), *ui.layout(), |ui| {
            ui.set_width(104.0);
            ui.add(Label::new(name).truncate());
        });
        ui.spacing_mut().slider_width = (ui.available_width() - 42.0).max(20.0);
        let slider = Slider::new(weight, 0.0..=1.0).show_value(false);
        let changed = ui.add(slider.clamping(SliderClamping::Edits)).changed();
        let free = |ui: &mut Ui| ui.button("×").on_hover_text("Give it back to the motion");
        (changed, held && free(ui).clicked())
    });
    row.inner
}
