//! The scene's hotkeys.

use egui::Ui;
use troupe_document::{GlobalKey, Hotkey, MAX_HOTKEYS, ModelId};
use troupe_language::{msg, tr};
use troupe_protocol::printable;

use crate::request::Request;
use crate::ui::action::{FileAction, Purpose};
use crate::ui::context::Context;
use crate::ui::link::fixed_camera;
use crate::ui::side::tie::model_field;
use crate::ui::side::widgets::{choice_field, field, file_row, text_field};
use crate::ui::theme;

#[derive(Clone, Copy)]
enum Kind {
    Expression,
    Gesture,
    Prop,
    Camera,
}

const KINDS: [(Kind, &str); 4] = [
    (Kind::Expression, msg("For an expression")),
    (Kind::Gesture, msg("For a gesture…")),
    (Kind::Prop, msg("For a prop")),
    (Kind::Camera, msg("For this view")),
];

pub fn show(ui: &mut Ui, cx: &mut Context, avatar: Option<ModelId>) {
    theme::section(ui, tr("Hotkeys"));
    let (document, mut index) = (&cx.show.document, 0);
    let mut hotkeys = document.globals().hotkeys.clone();
    hotkeys.retain_mut(|hotkey| {
        index += 1;
        ui.push_id(("hotkey", index), |ui| {
            theme::card(8)
                .show(ui, |ui| edit(ui, cx, hotkey, (index - 1, avatar)))
                .inner
        })
        .inner
    });
    if hotkeys.len() < MAX_HOTKEYS
        && let Some(kind) = ui
            .push_id("hotkey", |ui| {
                choice_field(ui, tr("Add"), tr("A hotkey…"), || {
                    KINDS.map(|it| (it.0, tr(it.1).into()))
                })
            })
            .inner
    {
        let free = (1..=9)
            .map(|it| format!("Ctrl+Alt+{it}"))
            .find(|keys| hotkeys.iter().all(|it| *it.keys != *keys));
        let (mut new, name) = (
            Hotkey {
                keys: free.unwrap_or_default().into(),
                ..Hotkey::default()
            },
            avatar
                .and_then(|it| document.models().get(it))
                .map(|it| it.name.clone()),
        );
        match kind {
            Kind::Expression => {
                (new.model, new.expression) = (name, expressions(cx, avatar).next().map(Into::into))
            }
            Kind::Gesture => {
                new.model = name;
                cx.ask(FileAction::Browse(Purpose::Gesture(hotkeys.len())));
            }
            Kind::Prop => new.prop = document.models().values().last().map(|it| it.name.clone()),
            Kind::Camera => new.camera = cx.world.view.map(fixed_camera),
        }
        hotkeys.push(new);
    }
    if hotkeys != document.globals().hotkeys {
        cx.link.adjust(GlobalKey::Hotkeys(hotkeys));
    }
}

/// An avatar's moods come first, and a model without such has its morphs.
fn expressions<'a>(
    cx: &Context<'a>,
    model: Option<ModelId>,
) -> impl Iterator<Item = String> + use<'a> {
    let rig = model
        .and_then(|it| cx.show.members.get(&it))
        .map(|it| &it.model.rig);
    rig.into_iter().flat_map(|rig| {
        let mut morphs = Vec::from_iter(
            rig.expressions
                .iter()
                .map(|it| (it.group != troupe_protocol::pack::NONE, it.morph as usize)),
        );
        morphs.extend(
            (0..rig.morphs.len())
                .filter(|_| rig.expressions.is_empty())
                .map(|it| (false, it)),
        );
        morphs.sort();
        morphs
            .into_iter()
            .map(|it| rig.name(rig.morphs[it.1].name).to_owned())
    })
}

/// Returns whether it stays.
fn edit(
    ui: &mut Ui,
    cx: &mut Context,
    hotkey: &mut Hotkey,
    (index, avatar): (usize, Option<ModelId>),
) -> bool {
    hotkey.keys = text_field(ui, tr("Keys"), &hotkey.keys, "Ctrl+Alt+1")
        .map_or(hotkey.keys.clone(), Into::into);
    if let Some(expression) = &mut hotkey.expression {
        let model = hotkey
            .model
            .as_ref()
            .map_or(avatar, |it| cx.show.document.named(it));
        let picked = choice_field(ui, tr("Shows"), &printable(expression), || {
            expressions(cx, model).map(|it| (it.clone(), printable(&it)))
        });
        picked.into_iter().for_each(|it| *expression = it.into());
    }
    if hotkey.prop.is_some() {
        hotkey.prop = model_field(
            ui,
            (tr("Switches"), tr("Nothing")),
            hotkey.prop.as_ref(),
            cx.show,
        )
        .unwrap_or(hotkey.prop.clone());
    }
    let is_blank = hotkey.expression.is_none() && hotkey.prop.is_none() && hotkey.camera.is_none();
    if (is_blank || hotkey.gesture.is_some())
        && field(ui, tr("Plays"), |ui| {
            file_row(
                ui,
                cx,
                hotkey.gesture.as_ref(),
                Some(Purpose::Gesture(index)),
            )
        })
    {
        hotkey.gesture = None;
    }
    let buttons = ui.horizontal(|ui| {
        if ui.button(tr("Try")).clicked() {
            cx.link.send(Request::Hotkey {
                keys: hotkey.keys.to_string(),
            });
        }
        if hotkey.camera.is_some() && ui.button(tr("Take this view")).clicked() {
            hotkey.camera = cx.world.view.map(fixed_camera);
        }
        ui.button(tr("Remove")).clicked()
    });
    !buttons.inner
}
