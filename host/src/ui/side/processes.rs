//! The frames and the processes, on show.

use std::collections::VecDeque;
use std::time::Instant;

use egui::{
    Align, Align2, CollapsingHeader, FontId, Frame, Label, Layout, Rect, RichText, ScrollArea,
    Sense, Stroke, TextWrapMode, Ui, pos2, vec2,
};
use troupe_language::{tr, tr_format};
use troupe_protocol::printable;

use super::widgets::{describe, gpu_cost, listed_models};
use crate::request::Request;
use crate::status::{ModelStatus, State};
use crate::ui::context::Context;
use crate::ui::link::Link;
use crate::ui::notices::Notices;
use crate::ui::text::for_reading;
use crate::ui::theme;

const GRAPHED_FRAMES: usize = 140;
/// Cards are all alike, so that only those in view need be laid out.
const CARD_HEIGHT: f32 = 100.0;

#[derive(Default)]
pub struct ProcessesTab {
    /// The milliseconds between the latest frames, oldest first.
    intervals: VecDeque<f32>,
    last_frame: Option<Instant>,
}

impl ProcessesTab {
    pub fn note_frame(&mut self) {
        let now = Instant::now();
        let interval = self.last_frame.replace(now).map(|last| now - last);
        self.intervals
            .extend(interval.map(|it| it.as_secs_f32() * 1e3));
        self.intervals
            .drain(..self.intervals.len().saturating_sub(GRAPHED_FRAMES));
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut Context, search: &mut String) {
        let (show, frames) = (cx.show, &cx.show.figures.status.frames);
        self.graph(ui, frames.frame_ms.p50 as f32);
        let figures = [
            (format!("{:.1}", frames.fps), tr("a second")),
            (format!("{:.1}", frames.fps_low_1_percent), tr("slowest 1%")),
            (format!("{:.1} ms", frames.busy_ms.p50), tr("busy")),
            (frames.late_frames.to_string(), tr("late")),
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
        messages(ui, cx.notices);
        theme::hint(
            ui,
            tr("Each model runs in a process of its own. Kill one: the dance goes on."),
        );
        let listed = listed_models(ui, search, show).into_iter();
        let models = Vec::from_iter(listed.filter_map(|id| show.status_of(id)));
        let area = ScrollArea::vertical()
            .id_salt("processes")
            .auto_shrink(false);
        area.show_rows(ui, CARD_HEIGHT, models.len(), |ui, rows| {
            for model in &models[rows] {
                ui.push_id(&model.name, |ui| process(ui, model, cx.link));
            }
        });
    }

    /// A bar for each recent frame, against the time that is usual.
    fn graph(&self, ui: &mut Ui, usual_ms: f32) {
        let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 76.0), Sense::hover());
        let (painter, inside) = (ui.painter_at(rect), rect.shrink(4.0));
        painter.rect_filled(rect, 6, theme::WELL);
        let usual_ms = usual_ms.max(1.0);
        // The label takes the rest.
        let tallest = inside.height() - 16.0;
        let y_of = |ms: f32| inside.bottom() - tallest * (ms / usual_ms / 2.5).min(1.0);
        let width = inside.width() / GRAPHED_FRAMES as f32;
        for (age, &ms) in self.intervals.iter().rev().enumerate() {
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
            tr_format!("Frame times, usually {usual_ms:.1} ms"),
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

fn messages(ui: &mut Ui, notices: &Notices) {
    let notices = &notices.all;
    if notices.is_empty() {
        return;
    }
    let header = CollapsingHeader::new(tr_format!("Messages ({})", notices.len()));
    header.id_salt("messages").show_unindented(ui, |ui| {
        ScrollArea::vertical().max_height(160.0).show(ui, |ui| {
            for notice in notices {
                let text = RichText::new(&notice.text).small().color(notice.colour);
                ui.add(Label::new(text).selectable(true));
            }
        });
    });
}

fn process(ui: &mut Ui, model: &ModelStatus, link: &mut Link) {
    let card = Frame::new()
        .fill(theme::CARD)
        .corner_radius(7)
        .inner_margin(8);
    card.show(ui, |ui| {
        ui.set_height(CARD_HEIGHT - 16.0);
        ui.style_mut().wrap_mode = Some(TextWrapMode::Truncate);
        ui.spacing_mut().item_spacing.y = 3.0;
        let (state, colour) = describe(model.state);
        let heading = |ui: &mut Ui| {
            let name = || model.name.clone();
            if ui
                .add_enabled(model.pid.is_some(), egui::Button::new(tr("Kill")))
                .clicked()
            {
                link.send(Request::Kill { name: name() });
            }
            let restart = egui::Button::new(tr("Restart"));
            if ui
                .add_enabled(model.state != State::Failed, restart)
                .clicked()
            {
                link.send(Request::Restart { name: name() });
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                theme::dot(ui, colour);
                ui.add(Label::new(printable(&model.name)).truncate());
            });
        };
        ui.horizontal(|ui| ui.with_layout(Layout::right_to_left(Align::Center), heading));
        let process = model
            .pid
            .map_or(tr("no process").into(), |pid| format!("pid {pid}"));
        let (cost, restarts) = (model.step_us, model.restarts);
        let plural = if restarts == 1 { "" } else { "s" };
        theme::hint(
            ui,
            tr_format!("{state}, {process}, {cost:.0} µs a tick, {restarts} restart{plural}"),
        );
        theme::hint(ui, gpu_cost(&model.drawing));
        match model
            .drawing
            .reduction()
            .as_ref()
            .or(model.last_error.as_ref())
        {
            // The whole of it is shown under the pointer.
            Some(error) => {
                let text = RichText::new(for_reading(error).replace('\n', " "));
                ui.add(Label::new(text.small().color(theme::WARNING)).truncate());
            }
            None => theme::hint(ui, tr("No errors")),
        }
    });
}
