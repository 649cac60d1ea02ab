//! A model's trackers, and whether their packets arrive.

use egui::{Button, Ui};
use troupe_document::{Amount, Axis, Model, ModelId, Tracker, TrackerKind};
use troupe_language::{tr, tr_format, translate};
use troupe_protocol::tracking::{MAX_TRACKERS, Reception, Signal};

use super::avatar::address_field;
use crate::request::Request;
use crate::status::describe_reception;
use crate::ui::context::Context;
use crate::ui::side::widgets::{choice_field, field, number_field, text_field};
use crate::ui::theme;

pub fn show(ui: &mut Ui, cx: &mut Context, id: ModelId, model: &mut Model) {
    theme::section(ui, tr("Tracking"));
    let (status, mut index) = (cx.show.status_of(id), 0);
    model.trackers.retain_mut(|tracker| {
        let reception = status
            .and_then(|it| it.trackers.get(index))
            .copied()
            .unwrap_or_default();
        index += 1;
        ui.push_id(index, |ui| {
            theme::card(8)
                .show(ui, |ui| edit(ui, cx, tracker, reception))
                .inner
        })
        .inner
    });
    if !model.trackers.is_empty() {
        theme::trouble(
            ui,
            &status.and_then(|it| it.last_error.clone().filter(|_| it.pid.is_none())),
        );
        if ui
            .add(Button::new(tr("Take the neutral pose")))
            .on_hover_text(tr(
                "Look straight ahead with a relaxed face, and press this",
            ))
            .clicked()
        {
            cx.link.send(Request::Neutral {
                name: model.name.to_string(),
            });
        }
    }
    if model.trackers.len() < MAX_TRACKERS
        && let Some(kind) = choice_field(ui, tr("Add"), tr("A tracker…"), || {
            TrackerKind::ALL.map(|it| (it, it.title().into()))
        })
    {
        (model.plugin, model.options) = Default::default();
        model.trackers.push(Tracker::of(kind));
    }
}

/// Returns whether it stays.
fn edit(ui: &mut Ui, cx: &mut Context, tracker: &mut Tracker, reception: Reception) -> bool {
    let (kind, port) = (tracker.kind, tracker.connection().listen.port());
    let heading = ui.horizontal(|ui| {
        let colour = match reception.state {
            Signal::Tracking => theme::GOOD,
            Signal::Silent => theme::FAINT,
            _ => theme::WARNING,
        };
        theme::dot(ui, colour);
        ui.label(kind.title());
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            ui.button("×").on_hover_text(tr("Take it away")).clicked()
        })
        .inner
    });
    let advice = match (reception.state, kind.phone_port(), tracker.phone) {
        (Signal::Silent, Some(_), None) => {
            tr("Type in the address that the app on the phone shows.").into()
        }
        (Signal::Silent, Some(_), _) => {
            tr("No packets arrive. Check the address, the Wi-Fi and the firewall.").into()
        }
        (Signal::Silent, ..) => {
            tr_format!("No packets arrive. Have it send to this computer, at port {port}.")
        }
        _ => translate(&describe_reception(reception)),
    };
    theme::hint(ui, advice);
    if kind.phone_port().is_some() {
        address_field(ui, cx, (tr("Phone"), "192.168.1.20"), &mut tracker.phone);
    }
    match text_field(ui, tr("Port"), &port.to_string(), "").map(|it| it.trim().parse()) {
        Some(Ok(port)) => tracker.port = Some(port),
        Some(Err(_)) => cx
            .notices
            .error(tr("A port is a number from 1 to 65535").into()),
        None => {}
    }
    tracker.smoothing = number_field(ui, tr("Smoothing"), tracker.tuning().smoothing, 0.0..=1.0)
        .map(Amount)
        .or(tracker.smoothing);
    if ui
        .checkbox(&mut tracker.tuning().mirror, tr("Mirror"))
        .changed()
    {
        tracker.mirror = (!tracker.tuning().mirror).then_some(true);
    }
    if kind.is_for_the_face() {
        field(ui, tr("Invert"), |ui| {
            for (axis, label) in Axis::ALL
                .into_iter()
                .zip([tr("Nod"), tr("Turn"), tr("Tilt")])
            {
                if ui
                    .selectable_label(tracker.invert.contains(&axis), label)
                    .clicked()
                    && tracker.invert.extract_if(.., |it| *it == axis).count() == 0
                {
                    tracker.invert.push(axis);
                }
            }
        });
    }
    !heading.inner
}
