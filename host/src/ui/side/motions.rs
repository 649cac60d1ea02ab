//! What the selected model dances: its motions, its playlist and its layers.

use egui::{Button, CollapsingHeader, Ui};
use troupe_document::{Amount, Layer, Model, Number, Sources};
use troupe_language::{tr, tr_format};
use troupe_protocol::pack::Clip;
use troupe_protocol::printable;

use super::widgets::{choice_field, drag_field, file_row, number_field};
use crate::editor::Recipient;
use crate::ui::action::{FileAction, Purpose};
use crate::ui::context::Context;
use crate::ui::selection::Selected;
use crate::ui::theme;

const FRAMES: std::ops::RangeInclusive<f64> = -1e6..=1e6;

/// `model` is a copy of the selected one, and takes the changes.
pub fn show(ui: &mut Ui, cx: &mut Context, selected: Selected, model: &mut Model) {
    theme::section(ui, tr("Motion"));
    let mut purpose = Some(Purpose::Motion(Recipient::Model(selected.id)));
    if model.motion.0.is_empty() {
        file_row(ui, cx, None, purpose.take());
    }
    model
        .motion
        .0
        .retain(|file| !file_row(ui, cx, Some(file), purpose.take()));
    if model.motions().next().is_none() {
        join(ui, cx, model);
    }
    if !model.playlist.0.is_empty() {
        theme::hint(ui, tr("Playlist"));
        model
            .playlist
            .0
            .retain(|file| !file_row(ui, cx, Some(file), None));
        model.fade = drag_field(
            ui,
            tr("Cross-fade"),
            model.fade.map_or(15.0, |it| it.0),
            0.0..=1e4,
            0.2,
        )
        .map(Amount)
        .or(model.fade);
    }
    let mut numbers = 0..;
    model
        .layers
        .retain_mut(|it| ui.push_id(numbers.next(), |ui| layer(ui, cx, it)).inner);
    if model.motions().next().is_some() {
        model.start = drag_field(ui, tr("Starts at"), model.start.0, FRAMES, 0.2)
            .map_or(model.start, |it| Number(it.round()));
    }
    ui.horizontal(|ui| {
        let add = |purpose: fn(_) -> _| FileAction::Browse(purpose(selected.id));
        cx.button(
            ui,
            Button::new(tr("Add a layer…")),
            add(Purpose::Layer),
            tr("A motion over the others"),
        );
        cx.button(
            ui,
            Button::new(tr("Add to playlist…")),
            add(Purpose::Playlist),
            tr("Motions that play one after another"),
        );
    });
    if let Some(own) = selected
        .member
        .map(|it| &it.model.own_clips.clips)
        .filter(|it| !it.is_empty())
    {
        own_clip(ui, model, own);
    }
}

/// Corrections suit only the model that they were made for.
fn join(ui: &mut Ui, cx: &Context, model: &mut Model) {
    let is_character = |id| {
        cx.show
            .members
            .get(&id)
            .is_some_and(|it| it.model.is_character())
    };
    let dances = |it: &Model| it.motion != Sources::default() || it.playlist != Sources::default();
    let dancer = cx
        .show
        .document
        .models()
        .iter()
        .find(|(id, it)| dances(it) && is_character(*id));
    if let Some((_, dancer)) =
        dancer.filter(|_| cx.selected().is_some_and(|it| is_character(it.id)))
        && ui
            .add(theme::main_button(tr("Join the dance")))
            .on_hover_text(tr_format!("Dance what {} does", printable(&dancer.name)))
            .clicked()
    {
        (model.motion, model.playlist, model.start, model.fade) = (
            dancer.motion.clone(),
            dancer.playlist.clone(),
            dancer.start,
            dancer.fade,
        );
        model.layers = dancer
            .layers
            .iter()
            .filter(|it| !it.correction)
            .cloned()
            .collect();
    }
}

/// Returns whether it stays.
fn layer(ui: &mut Ui, cx: &mut Context, layer: &mut Layer) -> bool {
    let stays = !file_row(ui, cx, Some(&layer.motion), None);
    CollapsingHeader::new(if layer.correction {
        tr("Correction layer")
    } else {
        tr("Layer")
    })
    .id_salt("layer")
    .show_unindented(ui, |ui| {
        layer.weight = number_field(
            ui,
            tr("Weight"),
            layer.weight.map_or(1.0, |it| it.0 as f32),
            0.0..=1.0,
        )
        .map(Amount)
        .or(layer.weight);
        layer.start = drag_field(ui, tr("From"), layer.start.0, FRAMES, 0.2)
            .map_or(layer.start, |it| Number(it.round()));
        ui.horizontal(|ui| {
            layer.end = layer.end.map(|end| {
                drag_field(ui, tr("Up to"), end.0, FRAMES, 0.2).map_or(end, |it| Number(it.round()))
            });
            if ui.checkbox(&mut layer.end.is_some(), tr("Ends")).changed() {
                layer.end = layer
                    .end
                    .xor(Some(Number(cx.frame().floor().max(layer.start.0 + 1.0))));
            }
        });
        layer.fade = drag_field(ui, tr("Fade"), layer.fade.0, 0.0..=1e4, 0.2)
            .map_or(layer.fade, |it| Amount(it.round()));
        ui.horizontal(|ui| {
            ui.checkbox(&mut layer.looping, tr("Repeats"));
            ui.checkbox(&mut layer.correction, tr("Adds to the others"));
        });
    });
    stays
}

fn own_clip(ui: &mut Ui, model: &mut Model, clips: &[Clip]) {
    let label = |title: Option<&str>| title.map_or(tr("None").into(), printable);
    let playing = label(model.clip.as_ref().map(|it| it.as_str()));
    let entries = || {
        let titles = clips.iter().map(|clip| Some(clip.title()));
        ([None].into_iter().chain(titles)).map(|it| (it, label(it)))
    };
    if let Some(title) = choice_field(ui, tr("Own clip"), &playing, entries) {
        model.clip = title.map(|title| title.to_owned().into());
    }
}
