//! The frames and the processes, on show.

use egui::{Align, Align2, FontId, Frame, Label, Layout, Rect, Sense, Stroke, Ui, pos2, vec2};
use troupe_protocol::printable;

use super::{GRAPHED_FRAMES, describe};
use crate::control::{Edit, Request};
use crate::director::Snapshot;
use crate::status::ModelStatus;
use crate::ui::{Panels, theme};

impl Panels {
    pub(super) fn health(&mut self, ui: &mut Ui, snapshot: &Snapshot) {
        let (status, frames) = (&snapshot.status, &snapshot.status.frames);
        self.graph(ui, frames.frame_ms.p50 as f32);
        let figures = [
            (format!("{:.1}", frames.fps), "a second"),
            (format!("{:.1}", frames.fps_low_1_percent), "slowest 1%"),
            (format!("{:.1} ms", frames.busy_ms.p50), "busy"),
            (frames.late_frames.to_string(), "late"),
        ];
        ui.columns(figures.len(), |columns| {
            for (ui, (figure, what)) in columns.iter_mut().zip(figures) {
                ui.spacing_mut().item_spacing.y = 0.0;
                ui.vertical_centered(|ui| {
                    ui.label(figure);
                    theme::hint(ui, what);
                });
            }
        });
        ui.separator();
        theme::hint(
            ui,
            "Each model runs in a process of its own. Kill one: the dance goes on.",
        );
        for model in &status.models {
            // A large cast is laid out only where it is seen.
            let room = Rect::from_min_size(ui.cursor().min, vec2(ui.available_width(), 64.0));
            match ui.is_rect_visible(room) || model.last_error.is_some() {
                true => _ = ui.push_id(&model.name, |ui| self.process(ui, model)),
                false => _ = ui.allocate_space(room.size()),
            }
        }
        if !self.notices.all.is_empty() {
            theme::section(ui, "Messages");
        }
        for notice in &self.notices.all {
            ui.label(
                egui::RichText::new(&notice.text)
                    .small()
                    .color(notice.colour),
            );
        }
    }

    fn process(&mut self, ui: &mut Ui, model: &ModelStatus) {
        let card = Frame::new()
            .fill(theme::CARD)
            .corner_radius(7)
            .inner_margin(8);
        card.show(ui, |ui| {
            ui.set_min_height(48.0);
            ui.spacing_mut().item_spacing.y = 3.0;
            let (state, colour) = describe(model.state);
            let heading = |ui: &mut Ui| {
                let name = || model.name.clone();
                if ui
                    .add_enabled(model.pid.is_some(), egui::Button::new("Kill"))
                    .clicked()
                {
                    self.link.send(Edit::Kill { name: name() });
                }
                if ui.button("Restart").clicked() {
                    self.link.send(Request::Restart { name: name() });
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    theme::dot(ui, colour);
                    ui.add(Label::new(printable(&model.name)).truncate());
                });
            };
            ui.horizontal(|ui| ui.with_layout(Layout::right_to_left(Align::Center), heading));
            let process = model
                .pid
                .map_or("no process".into(), |pid| format!("pid {pid}"));
            let (cost, restarts) = (model.step_us, model.restarts);
            let plural = if restarts == 1 { "" } else { "s" };
            theme::hint(
                ui,
                format!("{state}, {process}, {cost:.0} µs a tick, {restarts} restart{plural}"),
            );
            if let Some(error) = &model.last_error {
                ui.label(
                    egui::RichText::new(printable(error))
                        .small()
                        .color(theme::WARNING),
                );
            }
        });
    }

    /// A bar for each recent frame, against the time that is usual.
    fn graph(&self, ui: &mut Ui, usual_ms: f32) {
        let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 76.0), Sense::hover());
        let (painter, inside) = (ui.painter_at(rect), rect.shrink(4.0));
        painter.rect_filled(rect, 6, theme::WELL);
        let usual_ms = usual_ms.max(1.0);
        let y_of = |ms: f32| inside.bottom() - inside.height() * (ms / usual_ms / 2.5).min(1.0);
        let width = inside.width() / GRAPHED_FRAMES as f32;
        for (age, &ms) in self.side.intervals.iter().rev().enumerate() {
            let right = inside.right() - age as f32 * width;
            let bar = Rect::from_x_y_ranges(right - width..=right, y_of(ms)..=inside.bottom());
            let colour = if ms > usual_ms * 1.5 {
                theme::WARNING
            } else {
                theme::DEEP_ACCENT
            };
            painter.rect_filled(bar, 0, colour);
        }
        painter.hline(
            inside.x_range(),
            y_of(usual_ms),
            Stroke::new(1.0, theme::FAINT),
        );
        let (label, font) = (
            format!("Frame times, usually {usual_ms:.1} ms"),
            FontId::proportional(11.0),
        );
        painter.text(
            pos2(inside.left() + 4.0, inside.top()),
            Align2::LEFT_TOP,
            label,
            font,
            theme::TEXT,
        );
    }
}
