//! The left end of a row: its name, its switch, and the button that sets its key.

use egui::{Align, Button, Checkbox, Label, Layout, RichText, Sense, Ui, vec2};
use troupe_document::Animated;
use troupe_language::tr;
use troupe_motion::{Channel, Selection, Value};

use super::grid::keys_in;
use super::rows::{Detail, ROW, Row, RowKind};
use super::subject::Subject;
use crate::ui::action::{Pick, ViewAction};
use crate::ui::context::Context;
use crate::ui::selection::{self, Element};
use crate::ui::theme;

/// Returns whether its group is to be opened or closed.
pub fn show(
    ui: &mut Ui,
    row: &Row,
    subject: &Subject,
    keys: &mut Selection,
    cx: &mut Context,
) -> bool {
    let spacing = ui.spacing_mut();
    (
        spacing.interact_size,
        spacing.button_padding,
        spacing.item_spacing.x,
    ) = (vec2(ROW, ROW - 2.0), vec2(3.0, 0.0), 4.0);
    let name = ui.interact(ui.max_rect(), ui.scope_id().with("name"), Sense::click());
    if name.double_clicked() || name.secondary_clicked() {
        *keys = keys_in(std::slice::from_ref(row), [f64::MIN, f64::MAX], subject);
    }
    match row.kind {
        RowKind::Group { title, is_open } => {
            let title = RichText::new(format!("{} {title}", if is_open { "⏷" } else { "⏵" }));
            ui.add(Label::new(title.small().color(theme::ACCENT)).truncate());
            name.clicked()
        }
        RowKind::Track(detail) => {
            if let Some(((id, _), bone)) = subject.model.zip(detail.bone).filter(|_| name.clicked())
            {
                *cx.selection = selection::Selection::Model(id, Element::Bone(bone));
                cx.ask(ViewAction::Pick(Pick::Bones));
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                track(ui, &row.channels[0], detail, subject, cx)
            });
            false
        }
    }
}

fn track(ui: &mut Ui, channel: &Channel, detail: &Detail, subject: &Subject, cx: &mut Context) {
    let frame = (cx.frame() as i64 - subject.start(channel)).max(0) as u32;
    let has_key = subject
        .tracks
        .get(channel)
        .is_some_and(|it| it.key(frame).is_some());
    let sign = RichText::new("♦").small().color(if has_key {
        theme::WARNING
    } else {
        theme::FAINT
    });
    ui.add_space(2.0);
    if ui
        .add(Button::new(sign).frame_when_inactive(false))
        .on_hover_text(tr("Set a key at this frame"))
        .clicked()
    {
        subject.key(vec![(channel.clone(), None)], false, cx);
    }
    let keyed = [&subject.tracks, &subject.beneath]
        .into_iter()
        .find_map(|it| it.get(channel)?.at(frame as f32));
    if let Some((mut on, tip)) = switch(channel, detail, keyed, cx)
        && ui
            .add(Checkbox::without_text(&mut on))
            .on_hover_text(tip)
            .changed()
    {
        let value = match channel {
            Channel::Shadow => Value::Shadow {
                mode: on.into(),
                range: cx.world.environment.shadow(cx.frame()).range,
            },
            _ => Value::Switch(on),
        };
        subject.key(vec![(channel.clone(), Some(value))], false, cx);
    }
    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
        let is_selected = cx
            .selected()
            .zip(detail.bone)
            .is_some_and(|(it, bone)| it.element == Element::Bone(bone));
        ui.add_space(14.0);
        ui.add(
            Label::new(RichText::new(&detail.label).small().color(if is_selected {
                theme::WARNING
            } else {
                theme::TEXT
            }))
            .truncate(),
        );
        ui.add(Label::new(RichText::new(&detail.gloss).size(10.0).weak()).truncate());
    });
}

/// Whether it is on at this frame, and what it does.
fn switch(
    channel: &Channel,
    detail: &Detail,
    keyed: Option<Value>,
    cx: &Context,
) -> Option<(bool, &'static str)> {
    let is_on = keyed != Some(Value::Switch(false));
    Some(match channel {
        Channel::Visibility => (is_on, tr("Seen from this frame on")),
        Channel::Ik(_) => (is_on, tr("IK from this frame on")),
        Channel::Shadow => (
            cx.world.environment.shadow(cx.frame()).mode != 0,
            tr("Shadows from this frame on"),
        ),
        Channel::Bone(_) if detail.swings => (
            !matches!(
                keyed,
                Some(Value::Bone {
                    physics_off: true,
                    ..
                })
            ),
            tr("Physics from this frame on"),
        ),
        Channel::Property(name) => {
            match keyed.or_else(|| cx.selected()?.model.clone().value(name))? {
                Value::Switch(on) => (on, tr("From this frame on")),
                _ => return None,
            }
        }
        _ => return None,
    })
}
