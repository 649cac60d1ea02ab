//! What a model does by itself, and what its lips follow.

use egui::Ui;
use troupe_document::{Address, CAMERA, Gaze, Lips, Model, ModelId, Vector};
use troupe_language::tr;
use troupe_protocol::printable;

use crate::ui::action::{FileAction, Purpose};
use crate::ui::context::Context;
use crate::ui::link::vector;
use crate::ui::side::widgets::{choice_field, text_field, vector_field};
use crate::ui::text::file_name;

/// In front of a model of the usual height.
const AHEAD: glam::Vec3 = glam::Vec3::new(0.0, 17.0, -30.0);

pub fn show(ui: &mut Ui, cx: &mut Context, id: ModelId, model: &mut Model) {
    let (mut alive, mut blinks) = (model.alive == Some(true), model.blinks());
    ui.horizontal(|ui| {
        if ui
            .checkbox(&mut alive, tr("Alive"))
            .on_hover_text(tr(
                "It stands at ease, breathes, blinks and looks at the camera",
            ))
            .changed()
        {
            model.alive = alive.then_some(true);
        }
        if ui.checkbox(&mut blinks, tr("Blinks")).changed() {
            model.blink = (blinks != alive).then_some(blinks);
        }
    });
    gaze(ui, cx, model);
    let title = |lips: &Option<Lips>| match lips {
        None => tr("Nothing").into(),
        Some(Lips::Music) => tr("The music").into(),
        Some(Lips::Microphone) => tr("The microphone").into(),
        Some(Lips::File(file)) => file_name(&file.path),
    };
    let usual = [None, Some(Lips::Microphone), Some(Lips::Music)].map(|it| (title(&it), Some(it)));
    match choice_field(ui, tr("Lips"), &title(&model.lips), || {
        usual
            .into_iter()
            .map(|it| (it.1, it.0))
            .chain([(None, tr("A sound file…").into())])
    }) {
        Some(Some(lips)) => model.lips = lips,
        Some(None) => cx.ask(FileAction::Browse(Purpose::Voice(id))),
        None => {}
    }
    address_field(
        ui,
        cx,
        (tr("Send VMC"), "127.0.0.1:39539"),
        &mut model.send_vmc,
    );
}

fn gaze(ui: &mut Ui, cx: &Context, model: &mut Model) {
    let title = |gaze: &Gaze| match gaze {
        Gaze::Name(name) if name.as_str() == CAMERA => tr("The camera").into(),
        Gaze::Name(name) => printable(name),
        Gaze::Point(_) => tr("A point").into(),
        Gaze::Switch(_) => tr("Nothing").into(),
    };
    let others = cx
        .show
        .document
        .models()
        .values()
        .filter(|it| it.name != model.name)
        .map(|it| Gaze::Name(it.name.clone()));
    let usual = [
        Gaze::Switch(false),
        Gaze::Name(String::from(CAMERA).into()),
        Gaze::Point(Vector(model.position.0 + AHEAD)),
    ];
    let entries = || {
        usual
            .into_iter()
            .chain(others)
            .map(|it| (it.clone(), title(&it)))
    };
    let picked = choice_field(
        ui,
        tr("Looks at"),
        &title(&model.gaze_target().unwrap_or(Gaze::Switch(false))),
        entries,
    );
    model.gaze = picked.or(model.gaze.take());
    if let Some(Gaze::Point(point)) = &mut model.gaze {
        *point = vector_field(ui, tr("Point"), point.0, 0.2).map_or(*point, vector);
    }
}

/// An empty field is no address.
pub fn address_field(
    ui: &mut Ui,
    cx: &mut Context,
    (label, example): (&str, &str),
    address: &mut Option<Address>,
) {
    if let Some(text) = text_field(
        ui,
        label,
        &address.map(String::from).unwrap_or_default(),
        example,
    ) {
        match Some(text)
            .filter(|it| !it.trim().is_empty())
            .map(Address::try_from)
            .transpose()
        {
            Ok(new) => *address = new,
            Err(error) => cx.notices.error(format!("{label}: {error}")),
        }
    }
}
