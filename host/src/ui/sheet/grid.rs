//! The keys themselves: they are drawn, selected and dragged.

use egui::{Color32, Mesh, PointerButton, Pos2, Rect, Response, Sense, StrokeKind, Ui};
use troupe_motion::Selection;

use super::commands::{Retiming, retime};
use super::marks::Marks;
use super::rows::{Layout, ROW, Row, RowKind};
use super::scale::Scale;
use super::subject::Subject;
use crate::ui::action::PlayAction;
use crate::ui::context::Context;
use crate::ui::theme;

/// In points: how near a key a click must be.
const REACH: f32 = 6.0;

/// The frame and the row, with its fraction, at which it began.
#[derive(Clone, Copy)]
enum Drag {
    Box(f64, f32),
    Keys(f64),
}

#[derive(Default)]
pub struct Grid {
    drag: Option<Drag>,
}

/// The keys of these rows between two frames of the show.
pub fn keys_in(rows: &[Row], [from, to]: [f64; 2], subject: &Subject) -> Selection {
    let mut selection = Selection::default();
    for (channel, track) in rows
        .iter()
        .flat_map(|it| it.channels)
        .filter_map(|it| subject.tracks.get_key_value(it))
    {
        let [from, to] = [from.ceil(), to.floor()].map(|it| it - subject.start(channel) as f64);
        if from <= to && to >= 0.0 && selection.frames(channel).is_empty() {
            selection.add(Selection::of([(channel, track)], from as u32..=to as u32));
        }
    }
    selection
}

/// The frame of the key under the pointer, and the keys of its row on that frame.
fn key_at(at: Pos2, rows: &Layout, scale: &Scale, subject: &Subject) -> Option<(f64, Selection)> {
    let (row, frame) = (
        rows.all.get(((at.y - rows.top) / ROW) as usize)?,
        scale.frame_at(at.x),
    );
    let near = row
        .channels
        .iter()
        .filter_map(|it| subject.tracks.get_key_value(it))
        .flat_map(|(channel, track)| {
            let start = subject.start(channel) as f64;
            let next = track.before((frame - start).ceil() as u32);
            track
                .iter()
                .skip(next.saturating_sub(1))
                .take(2)
                .map(move |key| start + f64::from(key.frame))
        });
    let nearest = near.min_by(|a, b| (a - frame).abs().total_cmp(&(b - frame).abs()))?;
    ((scale.x_of(nearest) - at.x).abs() <= REACH).then(|| {
        (
            nearest,
            keys_in(std::slice::from_ref(row), [nearest; 2], subject),
        )
    })
}

impl Grid {
    pub fn show(
        &mut self,
        ui: &Ui,
        rect: Rect,
        rows: &Layout,
        (scale, subject): (&Scale, &Subject),
        selection: &mut Selection,
        cx: &mut Context,
    ) {
        let response = ui.interact(rect, ui.scope_id().with("keys"), Sense::click_and_drag());
        self.press(&response, rows, (scale, subject), selection, cx);
        let (painter, pointer) = (
            ui.painter_at(rect),
            ui.input(|it| it.pointer.latest_pos()).unwrap_or_default(),
        );
        let (frame, has_ended) = (
            scale.frame_at(pointer.x),
            !ui.input(|it| it.pointer.primary_down()),
        );
        let mut retiming = Retiming::Shift(0);
        painter.rect_filled(rect, 0, theme::WELL);
        let mut frame_of_box = None;
        match self.drag {
            Some(Drag::Keys(from)) if ui.input(|it| it.modifiers.alt) => {
                let first = selection.span().map_or(0.0, |it| f64::from(it[0]))
                    + subject.start(&troupe_motion::Channel::Visibility) as f64;
                retiming =
                    Retiming::Stretch(((frame - first) / (from - first).max(1.0)).max(0.0) as f32);
            }
            Some(Drag::Keys(from)) => retiming = Retiming::Shift((frame - from).round() as i64),
            Some(Drag::Box(from, row)) => {
                frame_of_box = Some(Rect::from_two_pos(
                    Pos2::new(scale.x_of(from), rows.top + row * ROW),
                    pointer,
                ))
            }
            None => {}
        }
        paint(&painter, rows, (scale, subject), selection, retiming);
        if let Some(around) = frame_of_box {
            painter.rect(
                around,
                0,
                theme::ACCENT.gamma_multiply(0.15),
                (1.0, theme::ACCENT),
                StrokeKind::Inside,
            );
        }
        if has_ended && self.drag.take().is_some() {
            if let Some(around) = frame_of_box {
                let [first, last] = [around.top(), around.bottom() + ROW]
                    .map(|y| (((y - rows.top) / ROW) as usize).min(rows.all.len()));
                selection.add(keys_in(
                    &rows.all[first..last],
                    [around.left(), around.right()].map(|x| scale.frame_at(x)),
                    subject,
                ));
            } else if retiming != Retiming::Shift(0) {
                retime(selection, retiming, subject, cx);
            }
        }
    }

    /// Shift or Ctrl adds to the selection, or takes a key out of it.
    fn press(
        &mut self,
        response: &Response,
        rows: &Layout,
        (scale, subject): (&Scale, &Subject),
        selection: &mut Selection,
        cx: &mut Context,
    ) {
        let is_drag = response.drag_started_by(PointerButton::Primary);
        let (origin, adds) = response.ctx.input(|it| {
            (
                it.pointer.press_origin(),
                it.modifiers.shift || it.modifiers.command,
            )
        });
        let Some(at) = origin
            .or(response.interact_pointer_pos())
            .filter(|_| is_drag || response.clicked())
        else {
            return;
        };
        let (key, frame) = (key_at(at, rows, scale, subject), scale.frame_at(at.x));
        let is_selected = key.as_ref().is_some_and(|it| selection.includes(&it.1));
        if !(adds || is_drag && is_selected) {
            *selection = Selection::default();
        }
        if response.double_clicked() {
            cx.ask(PlayAction::GoTo(
                key.as_ref().map_or(frame.round(), |it| it.0) as u32,
            ));
        }
        self.drag = is_drag.then_some(if key.is_some() {
            Drag::Keys(frame)
        } else {
            Drag::Box(frame, (at.y - rows.top) / ROW)
        });
        match key {
            Some((_, keys)) if adds && is_selected && !is_drag => selection.remove(&keys),
            Some((_, keys)) => selection.add(keys),
            None => {}
        }
    }
}

fn paint(
    painter: &egui::Painter,
    rows: &Layout,
    (scale, subject): (&Scale, &Subject),
    selection: &Selection,
    retiming: Retiming,
) {
    let (rect, mut mesh, moved) = (painter.clip_rect(), Mesh::default(), retiming.of(selection));
    for (row, top) in rows.within(rect) {
        let is_group = matches!(row.kind, RowKind::Group { .. });
        let fill = if is_group { theme::CARD } else { theme::PANEL };
        painter.rect_filled(rect.with_min_y(top).with_max_y(top + ROW - 1.0), 0, fill);
        let [mut beneath, mut own, mut selected] =
            [(); 3].map(|()| Marks::new(scale, rect.x_range()));
        for channel in row.channels {
            let (start, keys) = (subject.start(channel), subject.tracks.get(channel));
            beneath.add(subject.beneath.get(channel).map_or(&[], |it| it), |key| {
                subject.start_beneath() + i64::from(key.frame)
            });
            own.add(keys.map_or(&[], |it| it), |key| {
                start + i64::from(key.frame)
            });
            selected.add(selection.frames(channel), |&frame| {
                start + i64::from(moved(frame))
            });
        }
        let plain = if is_group { theme::FAINT } else { theme::TEXT };
        for (marks, radius, colour) in [
            (beneath, 3.0, Color32::from_rgb(74, 77, 96)),
            (own, 5.5, plain),
            (selected, 5.5, theme::WARNING),
        ] {
            marks.paint(&mut mesh, top + ROW / 2.0 - 0.5, radius, colour);
        }
    }
    let step = scale.step(28.0);
    let lines =
        (scale.frame_at(rect.left()) as u32 / step..).map(|it| scale.x_of((it * step).into()));
    lines
        .take_while(|&x| x < rect.right())
        .for_each(|x| _ = painter.vline(x, rect.y_range(), (1.0, theme::LINE.gamma_multiply(0.6))));
    painter.add(mesh);
}
