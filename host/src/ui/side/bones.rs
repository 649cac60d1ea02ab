//! The selected model's bones: the one in hand, and a list to choose it from.

use egui::{Button, RichText, ScrollArea, Ui, vec2};
use troupe_protocol::printable;

use super::{search_field, vector_field};
use crate::director::Member;
use crate::scene::{Nudge, Vector};
use crate::stage::Stage;
use crate::ui::hand::Grip;
use crate::ui::viewport::{Pick, is_goal, parent_of};
use crate::ui::{Chosen, Panels, Part, theme};

const ROW: f32 = 24.0;
/// Units of the stage for each point that a number is dragged.
const DRAG_SPEED: f32 = 0.02;

impl Panels {
    pub(super) fn bones(&mut self, ui: &mut Ui, chosen: Chosen, stage: &mut Stage) {
        let Some(member) = chosen.member else {
            return theme::hint(ui, "This model has not loaded.");
        };
        let (rig, model) = (&member.model.rig, chosen.model);
        match chosen.part {
            Part::Bone(bone) => self.bone(ui, chosen, member, bone, stage),
            _ => theme::hint(
                ui,
                "Choose a bone. Then drag its white dot or an arrow to move it, and a ring to turn it. The dance goes on underneath.",
            ),
        }
        let matches = search_field(ui, &mut self.side.bone_search, "Find a bone");
        let names = rig.bones.iter().map(|bone| rig.name(bone.name)).enumerate();
        let found = Vec::from_iter(names.filter(|(_, name)| matches(name)));
        ui.spacing_mut().item_spacing.y = 0.0;
        let area = ScrollArea::vertical().id_salt(("bones", &*model.name));
        area.auto_shrink(false)
            .show_rows(ui, ROW, found.len(), |ui, rows| {
                for &(bone, name) in &found[rows] {
                    let note = match model.bones.contains_key(name) {
                        true => "posed",
                        false if is_goal(rig, bone) => "IK target",
                        false => "",
                    };
                    let row = Button::selectable(chosen.part == Part::Bone(bone), printable(name));
                    let row = row.right_text(RichText::new(note).small()).truncate();
                    if ui
                        .add(row.min_size(vec2(ui.available_width(), ROW)))
                        .clicked()
                    {
                        self.select(&model.name, Part::Bone(bone));
                        self.viewport.pick = Pick::Bones;
                    }
                }
            });
    }

    fn bone(
        &mut self,
        ui: &mut Ui,
        chosen: Chosen,
        member: &Member,
        index: usize,
        stage: &mut Stage,
    ) {
        let (rig, model) = (&member.model.rig, chosen.model.name.as_str());
        let name = rig.name(rig.bones[index].name);
        let old = self.nudge(chosen, name);
        let kind = if is_goal(rig, index) {
            "IK target"
        } else {
            "Bone"
        };
        let title = RichText::new(format!("{kind}  {}", printable(name))).color(theme::ACCENT);
        let let_go = |ui: &mut Ui| ui.add_enabled(old != Nudge::default(), Button::new("Let go"));
        let sides = egui::Sides::new().shrink_left().truncate();
        let (_, let_go) = sides.show(ui, |ui| ui.label(title), let_go);
        let parent = stage.performer(member.actor).map(|it| parent_of(it, index));
        let unit = parent.unwrap_or_default().y_axis.length() * rig.to_stage()[1];
        let edit = |ui: &mut Ui, label, old: Vector, speed| {
            vector_field(ui, label, old.0, speed).map_or(old, Vector)
        };
        let new = Nudge {
            position: edit(
                ui,
                "Moved",
                old.position,
                DRAG_SPEED / unit.clamp(1e-2, 1e4),
            ),
            rotation: edit(ui, "Turned", old.rotation, 0.5),
        };
        let new = if let_go.clicked() {
            Nudge::default()
        } else {
            new
        };
        if new != old {
            let grip = Grip::of_bone(member.actor, model, index, name, new);
            self.hand.hold(model, grip, stage, &mut self.link);
        }
    }
}
