//! The selected model's morphs.

use egui::{Label, RichText, ScrollArea, Slider, SliderClamping, Ui, vec2};
use troupe_protocol::{PoseShape, printable};

use super::search_field;
use crate::request::Edit;
use crate::stage::Stage;
use crate::ui::hand::Grip;
use crate::ui::{Chosen, Panels, theme};

impl Panels {
    pub(super) fn morphs(&mut self, ui: &mut Ui, chosen: Chosen, stage: &mut Stage) {
        let Some(member) = chosen.member.filter(|it| !it.model.rig.morphs.is_empty()) else {
            return theme::hint(ui, "This model has no morphs.");
        };
        let (rig, model) = (&member.model.rig, chosen.model.name.as_str());
        let matches = search_field(ui, &mut self.side.morph_search, "Find a morph");
        let names = rig
            .morphs
            .iter()
            .map(|morph| rig.name(morph.name))
            .enumerate();
        let found = Vec::from_iter(names.filter(|(_, name)| matches(name)));
        let area = ScrollArea::vertical().id_salt(model).auto_shrink(false);
        area.show_rows(ui, 24.0, found.len(), |ui, rows| {
            for &(index, name) in &found[rows] {
                let performer = stage.performer(member.actor);
                let playing =
                    performer.map(|it| it.poses().1.channels()[PoseShape::FIRST_MORPH + index]);
                let in_hand = self.hand.edits(member.actor).find_map(|edit| match edit {
                    Edit::Morph { morph, weight, .. } if morph == name => *weight,
                    _ => None,
                });
                let held = in_hand.or(chosen.model.morphs.get(name).map(|weight| weight.0));
                let mut weight = held.map(|it| it as f32).or(playing).unwrap_or_default();
                let (changed, freed) = ui
                    .push_id(index, |ui| morph_row(ui, name, &mut weight, held.is_some()))
                    .inner;
                if changed {
                    let grip = Grip::of_morph(member.actor, model, index, name, weight);
                    self.hand.hold(model, grip, stage, &mut self.link);
                } else if freed {
                    let (name, morph, weight) = (model.into(), name.into(), None);
                    self.link.send(Edit::Morph {
                        name,
                        morph,
                        weight,
                    });
                }
            }
        });
    }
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
