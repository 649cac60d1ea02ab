//! Shapes the Bézier curves that lead to the selected keys.

use egui::epaint::CubicBezierShape;
use egui::{Color32, ComboBox, Sense, Ui, Vec2, vec2};
use troupe_language::{msg, tr};
use troupe_motion::{EASED, LINEAR, Selection};
use troupe_protocol::pack::Curve;

use super::subject::Subject;
use crate::ui::context::Context;
use crate::ui::theme;

/// The names of curves come from a crate that knows no languages. These two are used nowhere else.
const _: [&str; 2] = [msg("Field of view"), msg("Value")];

/// `which` picks one of a key's curves, or all of them.
pub fn show(
    ui: &mut Ui,
    which: &mut Option<usize>,
    subject: &Subject,
    selection: &Selection,
    cx: &mut Context,
) {
    let Some(key) = selection
        .samples(&subject.tracks)
        .max_by_key(|it| it.value.curves().len())
        .filter(|it| !it.value.curves().is_empty())
    else {
        return theme::hint(
            ui,
            tr("Select a key of a bone, a place or the camera to shape the way to it."),
        );
    };
    let names = key.value.curves();
    which.take_if(|it| *it >= names.len());
    let label = |it: Option<usize>| it.map_or(tr("All curves"), |it| tr(names[it]));
    ComboBox::from_id_salt("curve")
        .width(ui.available_width())
        .selected_text(label(*which))
        .show_ui(ui, |ui| {
            for choice in [None].into_iter().chain((0..names.len()).map(Some)) {
                ui.selectable_value(which, choice, label(choice));
            }
        });
    // Of a bone, the rotation is what is usually meant.
    let old = key.curves[which.unwrap_or(names.len().min(4) - 1)];
    let mut new = plot(ui, old, cx.link.is_idle());
    ui.horizontal(|ui| {
        for (label, curve) in [(tr("Straight"), LINEAR), (tr("Eased"), EASED)] {
            new = new.or(ui.small_button(label).clicked().then_some(curve));
        }
    });
    if let Some(curve) = new {
        let (selection, which) = (selection.clone(), *which);
        subject.change((tr("Shape curves"), selection.len()), cx, move |tracks| {
            selection.change(tracks, |key| {
                key.curves[which.map_or(0..6, |it| it..it + 1)].fill(curve)
            })
        });
    }
}

/// Returns what a handle has been dragged to. While the last change is on its way, only a release counts.
fn plot(ui: &mut Ui, old: Curve, is_idle: bool) -> Option<Curve> {
    let side = ui
        .available_width()
        .min(ui.available_height() - 30.0)
        .max(30.0);
    let (whole, _) = ui.allocate_exact_size(Vec2::splat(side), Sense::hover());
    let (rect, mut curve, mut is_due) = (whole.shrink(6.0), old, false);
    let point = |curve: Curve, at: usize| {
        rect.lerp_inside(vec2(
            f32::from(curve[at]) / 127.0,
            1.0 - f32::from(curve[at + 1]) / 127.0,
        ))
    };
    for at in [0, 2] {
        let around = egui::Rect::from_center_size(point(curve, at), Vec2::splat(16.0));
        let handle = ui.interact(around, ui.scope_id().with(at), Sense::drag());
        if let Some(to) = handle
            .interact_pointer_pos()
            .map(|it| (rect.clamp(it) - rect.left_bottom()).abs() / rect.width() * 127.0)
        {
            (curve[at], curve[at + 1]) = (to.x.round() as u8, to.y.round() as u8);
            is_due = is_idle || handle.drag_stopped();
        }
    }
    let (painter, points) = (
        ui.painter(),
        [
            rect.left_bottom(),
            point(curve, 0),
            point(curve, 2),
            rect.right_top(),
        ],
    );
    painter.rect_filled(whole, 4, theme::WELL);
    painter.add(CubicBezierShape::from_points_stroke(
        points,
        false,
        Color32::TRANSPARENT,
        (2.0, theme::ACCENT),
    ));
    for [end, handle] in [[points[0], points[1]], [points[3], points[2]]] {
        painter.line_segment([end, handle], (1.0, theme::FAINT));
        painter.circle_filled(handle, 4.5, theme::WARNING);
    }
    Some(curve).filter(|it| is_due && *it != old)
}
