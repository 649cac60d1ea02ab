//! The selected model's morphs, and its selected bone.

use egui::{Button, Label, RichText, ScrollArea, Slider, SliderClamping, TextEdit, Ui, vec2};
use troupe_protocol::{PoseShape, printable};

use super::vector_field;
use crate::control::Edit;
use crate::scene::{Nudge, Vector};
use crate::stage::Stage;
use crate::ui::hand::Grip;
use crate::ui::{Chosen, Panels, theme};

impl Panels {
    pub(super) fn morphs(&mut self, ui: &mut Ui, chosen: Chosen, stage: &mut Stage) {
        let Some(member) = chosen.member.filter(|it| !it.model.rig.morphs.is_empty()) else {
            return theme::hint(ui, "This model has no morphs.");
        };
        let (rig, model) = (&member.model.rig, chosen.model.name.as_str());
        let search = TextEdit::singleline(&mut self.side.search).hint_text("Find a morph");
        ui.add(search.desired_width(f32::INFINITY).margin(vec2(8.0, 3.0)));
        let search = self.side.search.to_lowercase();
        let names = rig
            .morphs
            .iter()
            .map(|morph| rig.name(morph.name))
            .enumerate();
        let found = Vec::from_iter(names.filter(|(_, name)| name.to_lowercase().contains(&search)));
        let area = ScrollArea::vertical().id_salt(model).auto_shrink(false);
        area.show_rows(ui, 24.0, found.len(), |ui, rows| {
            for &(index, name) in &found[rows] {
                let performer = stage.performers().iter().find(|it| it.id == member.actor);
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

    pub(super) fn bone(&mut self, ui: &mut Ui, chosen: Chosen, index: usize, stage: &mut Stage) {
        let Some(member) = chosen.member else { return };
        let (rig, model) = (&member.model.rig, chosen.model.name.as_str());
        let name = rig.name(rig.bones[index].name);
        let is_goal = rig.iks.iter().any(|ik| ik.bone as usize == index);
        let kind = if is_goal { "IK target" } else { "Bone" };
        theme::section(ui, &format!("{kind}  {}", printable(name)));
        let old = self.nudge(chosen, name);
        let edit = |ui: &mut Ui, label, old: Vector, speed| {
            vector_field(ui, label, old.0, speed).map_or(old, Vector)
        };
        let mut new = Nudge {
            position: edit(ui, "Moved", old.position, 0.02),
            rotation: edit(ui, "Turned", old.rotation, 0.5),
        };
        if ui
            .add_enabled(old != Nudge::default(), Button::new("Let go"))
            .clicked()
        {
            new = Nudge::default();
        }
        if new != old {
            let grip = Grip::of_bone(member.actor, model, index, name, new);
            self.hand.hold(model, grip, stage, &mut self.link);
        }
        theme::hint(
            ui,
            "Drag the white dot or an arrow to move it, and a ring to turn it. The dance goes on underneath.",
        );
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
