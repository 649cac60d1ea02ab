//! The selected model: what it dances and where it stands, or else its selected material.

use egui::{Button, CollapsingHeader, Slider, Ui};
use troupe_document::{Amount, Crowd, CrowdId, Edit, Model, ModelKey, Number, Vector};
use troupe_language::{tr, tr_format};
use troupe_protocol::pack::HumanBone;
use troupe_protocol::printable;

use super::plugin::PluginFields;
use super::tie::tie;
use super::widgets::{
    drag_field, field, place, reduction, remove_button, slider_field, text_field,
};
use super::{motions, physics, style};
use crate::editor::EditCommand;
use crate::ui::action::{EditAction, FileAction, Purpose};
use crate::ui::context::Context;
use crate::ui::selection::Selected;
use crate::ui::theme;

/// Of a new crowd.
const MEMBERS: u32 = 25;

pub fn show(ui: &mut Ui, cx: &mut Context, selected: Selected, plugin: &mut PluginFields) {
    let (model, edit) = (selected.model, |key| Edit::Model(selected.id, key));
    if let Some(status) = cx.show.status_of(selected.id).filter(|it| it.pid.is_none()) {
        theme::trouble(ui, &status.last_error);
    }
    let mut new = model.clone();
    if let Some(status) = cx.show.status_of(selected.id) {
        new.reduce = reduction(ui, &status.drawing, model.reduce).unwrap_or(model.reduce);
    }
    motions::show(ui, cx, selected, &mut new);
    let (moved, turned) = (
        |to| edit(ModelKey::Position(to)),
        |to| edit(ModelKey::Rotation(to)),
    );
    place(ui, cx, [model.position, model.rotation], [&moved, &turned]);
    size_and_carrier(ui, cx, selected, &mut new);
    style::show(ui, cx, selected);
    ui.add_space(4.0);
    CollapsingHeader::new(tr("Physics and IK")).show_unindented(ui, |ui| {
        new.physics = physics::show(ui, &model.physics, &cx.show.document.globals().physics)
            .unwrap_or(model.physics.clone());
        if ui.checkbox(&mut (model.ik != Some(false)), "IK").changed() {
            new.ik = Some(model.ik == Some(false));
        }
    });
    plugin.show(ui, cx, selected);
    identity(ui, cx, selected, &mut new);
    if new != *model {
        cx.link.adjust(Edit::from_iter(
            ModelKey::changing(model, &new).into_iter().map(edit),
        ));
    }
}

fn size_and_carrier(ui: &mut Ui, cx: &mut Context, selected: Selected, model: &mut Model) {
    let mut scale = model.scale.map_or(1.0, |scale| scale.0);
    if slider_field(
        ui,
        tr("Scale"),
        Slider::new(&mut scale, 0.1..=10.0)
            .logarithmic(true)
            .max_decimals(2),
    ) {
        model.scale = Some(Amount(scale));
    }
    // Its place counts from the bone now.
    if tie(
        ui,
        ((tr("Rides on"), tr("Nothing")), HumanBone::HANDS[1]),
        &mut model.attach,
        cx.show,
    ) {
        model.position = Vector::default();
    }
    if model.attach.is_some() {
        return;
    }
    ui.horizontal(|ui| {
        model.ground = drag_field(
            ui,
            tr("Ground"),
            model.ground.unwrap_or_default().0,
            -1e4..=1e4,
            0.05,
        )
        .map(Number)
        .or(model.ground);
        if ui
            .button(tr("Stand on the stage"))
            .on_hover_text(tr("Put it on the surface under it, with its shadow"))
            .clicked()
        {
            cx.link.send(EditCommand::Stand(selected.id));
        }
    });
}

fn identity(ui: &mut Ui, cx: &mut Context, Selected { id, .. }: Selected, model: &mut Model) {
    theme::section(ui, tr("Model"));
    if let Some(name) = text_field(ui, tr("Name"), &model.name, "") {
        cx.link
            .edit(cx.show.document.renaming(id, name.trim().into()));
    }
    ui.horizontal_wrapped(|ui| {
        cx.button(
            ui,
            Button::new(tr("Swap…")),
            FileAction::Browse(Purpose::Swap(id)),
            tr("Another model takes over its dance and its place"),
        );
        cx.button(
            ui,
            Button::new(tr("Duplicate")),
            EditAction::Duplicate,
            tr("A copy beside it (Ctrl+D)"),
        );
        remove_button(ui, cx);
        if ui
            .button(tr("Make a crowd"))
            .on_hover_text(tr("Many copies behind it, which the GPU animates"))
            .clicked()
        {
            let mut motion = model.motion.clone();
            motion.0.retain(|it| it.edited.is_none());
            let position = Vector(model.position.0 + glam::Vec3::Z * 70.0);
            let crowd = Crowd {
                file: model.file.clone(),
                count: MEMBERS,
                motion,
                position,
                ..Crowd::default()
            };
            cx.link
                .edit(Edit::AddCrowd(CrowdId::unique(), usize::MAX, crowd.into()));
        }
        if !model.bones.is_empty() && ui.button(tr("Let go of all bones")).clicked() {
            model.bones.clear();
        }
    });
}

pub fn material(ui: &mut Ui, selected: Selected, index: usize) {
    let mesh = selected
        .member
        .and_then(|member| member.model.mesh.as_ref());
    let Some((mesh, material)) = mesh.and_then(|mesh| Some((mesh, mesh.materials.get(index)?)))
    else {
        return;
    };
    theme::section(
        ui,
        &tr_format!("Material {} of {}", index + 1, mesh.materials.len()),
    );
    let summary = selected.member.and_then(|member| member.summary.as_ref());
    if let Some(name) = summary.and_then(|summary| summary.materials.get(index)) {
        field(ui, tr("Name"), |ui| ui.label(printable(name)));
    }
    let [red, green, blue, alpha] = material.values.diffuse.map(|value| (value * 255.0) as u8);
    field(ui, tr("Colour"), |ui| {
        theme::dot(ui, egui::Color32::from_rgb(red, green, blue))
    });
    field(ui, tr("Opacity"), |ui| {
        ui.label(format!("{:.0}%", f32::from(alpha) / 2.55))
    });
    field(ui, tr("Triangles"), |ui| {
        ui.label((material.indices.len / 3).to_string())
    });
    let textured = material.texture != troupe_protocol::pack::NONE;
    field(ui, tr("Texture"), |ui| {
        ui.label(if textured { tr("Yes") } else { tr("None") })
    });
}
