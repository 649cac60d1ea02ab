//! The selected model's bones: the selected one, and a list to choose it from.

use egui::{Button, RichText, ScrollArea, Ui, vec2};
use troupe_protocol::printable;

use troupe_document::{BoneOffset, Vector};
use troupe_language::tr;

use super::widgets::{search_field, vector_field};
use crate::show::Member;
use crate::ui::action::{Pick, ViewAction};
use crate::ui::context::Context;
use crate::ui::posing::Held;
use crate::ui::selection::{Element, Selected, Selection};
use crate::ui::viewport::{is_goal, parent_of};
use crate::ui::{labels, theme};

const ROW: f32 = 24.0;
/// Units of the stage for each point that a number is dragged.
const DRAG_SPEED: f32 = 0.02;

pub fn show(ui: &mut Ui, cx: &mut Context, selected: Selected, search: &mut String) {
    let Some(member) = selected.member else {
        return theme::hint(ui, tr("This model has not loaded."));
    };
    let (rig, model) = (&member.model.rig, selected.model);
    match selected.element {
        Element::Bone(bone) => {
            _ = ui.push_id((selected.id, bone), |ui| {
                offset_fields(ui, cx, selected, member, bone)
            })
        }
        _ => theme::hint(
            ui,
            tr(
                "Choose a bone. Then drag its white dot or an arrow to move it, and a ring to turn it. Enter makes a key of it.",
            ),
        ),
    }
    let matches = search_field(ui, search, tr("Find a bone"));
    let names = labels::bones(member).into_iter().enumerate();
    let found =
        Vec::from_iter(names.filter(|(_, names)| search.is_empty() || matches(&names.join(" "))));
    ui.spacing_mut().item_spacing.y = 0.0;
    let area = ScrollArea::vertical().id_salt(("bones", selected.id));
    area.auto_shrink(false)
        .show_rows(ui, ROW, found.len(), |ui, rows| {
            for &(bone, names @ [name, ..]) in &found[rows] {
                let note = match model.bones.contains_key(name) {
                    true => tr("posed"),
                    false if is_goal(rig, bone) => tr("IK target"),
                    false => labels::gloss(names),
                };
                let row =
                    Button::selectable(selected.element == Element::Bone(bone), printable(name));
                let row = row
                    .right_text(RichText::new(printable(note)).small())
                    .truncate();
                if ui
                    .add(row.min_size(vec2(ui.available_width(), ROW)))
                    .clicked()
                {
                    *cx.selection = Selection::Model(selected.id, Element::Bone(bone));
                    cx.ask(ViewAction::Pick(Pick::Bones));
                }
            }
        });
}

fn offset_fields(ui: &mut Ui, cx: &mut Context, selected: Selected, member: &Member, index: usize) {
    let rig = &member.model.rig;
    let name = rig.name(rig.bones[index].name);
    let old = cx.posing.bone(selected, name);
    let kind = if is_goal(rig, index) {
        tr("IK target")
    } else {
        tr("Bone")
    };
    let title = RichText::new(format!("{kind}  {}", printable(name))).color(theme::ACCENT);
    let let_go =
        |ui: &mut Ui| ui.add_enabled(old != BoneOffset::default(), Button::new(tr("Let go")));
    let sides = egui::Sides::new().shrink_left().truncate();
    let (_, let_go) = sides.show(ui, |ui| ui.label(title), let_go);
    let parent = cx
        .world
        .posed(member.instance)
        .map(|it| parent_of(it, index));
    let unit = parent.unwrap_or_default().y_axis.length() * rig.to_stage()[1];
    let edit = |ui: &mut Ui, label, old: Vector, speed| {
        vector_field(ui, label, old.0, speed).map_or(old, Vector)
    };
    let new = BoneOffset {
        position: edit(
            ui,
            tr("Moved"),
            old.position,
            DRAG_SPEED / unit.clamp(1e-2, 1e4),
        ),
        rotation: edit(ui, tr("Turned"), old.rotation, 0.5),
    };
    let new = if let_go.clicked() {
        BoneOffset::default()
    } else {
        new
    };
    if new != old {
        cx.hold(Held::bone(selected, index, new));
    }
}
