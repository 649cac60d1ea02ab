//! The selected model: what it dances and where it stands, or else its selected material.

use egui::{Button, ComboBox, Slider, Ui};
use troupe_document::{Amount, Edit, Model, ModelKey, Sources};
use troupe_protocol::pack::Clip;
use troupe_protocol::printable;

use super::style;
use super::widgets::{field, file_row, place, reduction, remove_button, slider_field};
use crate::editor::{EditCommand, Recipient};
use crate::ui::action::Purpose;
use crate::ui::context::Context;
use crate::ui::selection::Selected;
use crate::ui::theme;

pub fn show(ui: &mut Ui, cx: &mut Context, selected: Selected) {
    let (model, edit) = (selected.model, |key| Edit::Model(selected.id, key));
    if let Some(status) = cx.show.status_of(selected.id).filter(|it| it.pid.is_none()) {
        theme::trouble(ui, &status.last_error);
    }
    if let Some(status) = cx.show.status_of(selected.id)
        && let Some(reduce) = reduction(ui, &status.drawing, model.reduce)
    {
        cx.link.edit(edit(ModelKey::Reduce(reduce)));
    }
    theme::section(ui, "Motion");
    if let Some(key) = motions(ui, cx, selected) {
        cx.link.edit(edit(key));
    }
    if let Some(member) = selected
        .member
        .filter(|it| !it.model.own_clips.clips.is_empty())
        && let Some(key) = field(ui, "Own clip", |ui| {
            clips(ui, model, &member.model.own_clips.clips)
        })
    {
        cx.link.edit(edit(key));
    }
    ui.horizontal(|ui| {
        let physics = model
            .physics
            .enabled
            .or(cx.show.document.globals().physics.enabled);
        let keys: [fn(_) -> _; 2] = [ModelKey::Physics, ModelKey::Ik];
        for (key, (label, on)) in keys
            .into_iter()
            .zip([("Hair and cloth", physics), ("IK", model.ik)])
        {
            let mut on = on.unwrap_or(true);
            if ui.checkbox(&mut on, label).changed() {
                cx.link.edit(edit(key(Some(on))));
            }
        }
    });
    let (moved, turned) = (
        |to| edit(ModelKey::Position(to)),
        |to| edit(ModelKey::Rotation(to)),
    );
    place(ui, cx, [model.position, model.rotation], [&moved, &turned]);
    let mut scale = model.scale.map_or(1.0, |scale| scale.0);
    let slider = Slider::new(&mut scale, 0.1..=10.0)
        .logarithmic(true)
        .max_decimals(2);
    if slider_field(ui, "Scale", slider) {
        cx.link.adjust(edit(ModelKey::Scale(Some(Amount(scale)))));
    }
    let stand = ui.add_enabled(model.attach.is_none(), Button::new("Stand on the stage"));
    if stand
        .on_hover_text("Put it on the surface under it, with its shadow")
        .clicked()
    {
        cx.link.send(EditCommand::Stand(selected.id));
    }
    style::show(ui, cx, selected);
    ui.add_space(10.0);
    ui.horizontal(|ui| {
        remove_button(ui, cx);
        if !model.bones.is_empty() && ui.button("Let go of all bones").clicked() {
            let bones = model.bones.keys().cloned();
            cx.link.edit(Edit::from_iter(
                bones.map(|bone| edit(ModelKey::Bone(bone, None))),
            ));
        }
    });
}

/// A row for each motion. Returns the key without one that has been taken away.
fn motions(ui: &mut Ui, cx: &mut Context, selected: Selected) -> Option<ModelKey> {
    fn without<T: Clone>(list: &[T], index: usize) -> Vec<T> {
        [&list[..index], &list[index + 1..]].concat()
    }
    let (model, mut removed) = (selected.model, None);
    let mut purpose = Some(Purpose::Motion(Recipient::Model(selected.id)));
    if model.motion.0.is_empty() {
        file_row(ui, cx, None, purpose.take());
    }
    let layers = Vec::from_iter(model.layers.iter().map(|layer| layer.motion.clone()));
    let lists: [(_, _, &dyn Fn(usize) -> ModelKey); 3] = [
        ("", &model.motion.0, &|index| {
            ModelKey::Motion(Sources(without(&model.motion.0, index)))
        }),
        ("Playlist", &model.playlist.0, &|index| {
            ModelKey::Playlist(Sources(without(&model.playlist.0, index)))
        }),
        ("Layers", &layers, &|index| {
            ModelKey::Layers(without(&model.layers, index))
        }),
    ];
    for (title, files, key_without) in lists {
        if !title.is_empty() && !files.is_empty() {
            theme::hint(ui, title);
        }
        for (index, file) in files.iter().enumerate() {
            if file_row(ui, cx, Some(file), purpose.take()) {
                removed = Some(key_without(index));
            }
        }
    }
    removed
}

fn clips(ui: &mut Ui, model: &Model, clips: &[Clip]) -> Option<ModelKey> {
    let (playing, mut picked) = (model.clip.as_ref().map(|title| title.as_str()), None);
    let label = |title: Option<&str>| title.map_or("None".into(), printable);
    let list = ComboBox::from_id_salt("clip").width(ui.available_width());
    list.truncate()
        .selected_text(label(playing))
        .show_ui(ui, |ui| {
            for title in [None]
                .into_iter()
                .chain(clips.iter().map(|clip| Some(clip.title())))
            {
                if ui
                    .selectable_label(title == playing, label(title))
                    .clicked()
                {
                    picked = Some(ModelKey::Clip(title.map(|title| title.to_owned().into())));
                }
            }
        });
    picked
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
        &format!("Material {} of {}", index + 1, mesh.materials.len()),
    );
    let summary = selected.member.and_then(|member| member.summary.as_ref());
    if let Some(name) = summary.and_then(|summary| summary.materials.get(index)) {
        field(ui, "Name", |ui| ui.label(printable(name)));
    }
    let [red, green, blue, alpha] = material.values.diffuse.map(|value| (value * 255.0) as u8);
    field(ui, "Colour", |ui| {
        theme::dot(ui, egui::Color32::from_rgb(red, green, blue))
    });
    field(ui, "Opacity", |ui| {
        ui.label(format!("{:.0}%", f32::from(alpha) / 2.55))
    });
    field(ui, "Triangles", |ui| {
        ui.label((material.indices.len / 3).to_string())
    });
    let textured = material.texture != troupe_protocol::pack::NONE;
    field(ui, "Texture", |ui| {
        ui.label(if textured { "Yes" } else { "None" })
    });
}
