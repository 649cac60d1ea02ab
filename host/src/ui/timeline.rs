//! The bar under the picture: play, step, scrub, loop and speed.

use egui::{
    Align, Align2, Button, ComboBox, CursorIcon, FontId, Layout, Panel, Rect, Response, Sense,
    Stroke, Ui, pos2, vec2,
};
use troupe_language::{tr, tr_format};
use troupe_motion::Keyframe;
use troupe_protocol::FRAMES_PER_SECOND;

use super::action::{KeysAction, PlayAction};
use super::context::Context;
use super::link::{Link, Ticket};
use super::text::{clock, for_reading};
use super::theme;
use crate::request::Request;
use crate::show::Replica;

const SPEEDS: [f64; 8] = [0.1, 0.25, 0.5, 0.75, 1.0, 1.25, 1.5, 2.0];
/// Seconds between the marks of the ruler: the first that leaves room for their labels.
const MARKS: [f64; 9] = [1.0, 2.0, 5.0, 10.0, 15.0, 30.0, 60.0, 300.0, 1800.0];

#[derive(Default)]
pub struct Timeline {
    /// Each seek makes the hair settle, so the next is held back until the last has been reached.
    seeking: Option<(Ticket, f64)>,
    wanted: Option<f64>,
    /// Whether the last request pauses, until the replica can be trusted to say.
    pausing: Option<(Ticket, bool)>,
    /// The loop while one of its ends is dragged.
    range: Option<[f64; 2]>,
}

impl Timeline {
    fn is_paused(&self, show: &Replica, link: &Link) -> bool {
        let asked = self.pausing.filter(|(ticket, _)| link.is_pending(*ticket));
        asked.map_or(show.playback.paused, |(_, paused)| paused)
    }

    /// The frame on show, or the one that has been asked for.
    pub fn frame(&self, cx: &Context) -> f64 {
        self.wanted
            .or(self.seeking.map(|(_, frame)| frame))
            .unwrap_or(cx.frame())
    }

    pub fn poll(&mut self, link: &mut Link) {
        self.seeking
            .take_if(|(ticket, _)| !link.is_pending(*ticket));
        if let Some(frame) = self.wanted.take_if(|_| self.seeking.is_none()) {
            self.seeking = Some((link.send(Request::Seek { frame }), frame));
        }
    }

    /// While keys are shown, steps go on past the end.
    pub fn carry_out(&mut self, action: PlayAction, shows_keys: bool, cx: &mut Context) {
        let (length, here) = (cx.show.playback.length, cx.frame().round());
        let [start, end] = cx.show.playback.loop_range.unwrap_or([0.0, length]);
        let mut repeat = |start: f64, end: f64| {
            let (start, end) = (Some(start), Some(end));
            (start < end).then(|| cx.link.send(Request::Loop { start, end }));
        };
        match action {
            PlayAction::LoopFromHere => repeat(here, if here < end { end } else { length }),
            PlayAction::LoopToHere => repeat(if start < here { start } else { 0.0 }, here),
            PlayAction::LoopAll => {
                _ = cx.link.send(Request::Loop {
                    start: None,
                    end: None,
                })
            }
            PlayAction::Rewind => _ = cx.link.send(Request::Seek { frame: start }),
            PlayAction::Step(frames) if shows_keys => {
                let frame = (self.frame(cx) as u32).saturating_add_signed(frames);
                self.carry_out(PlayAction::GoTo(frame), true, cx)
            }
            PlayAction::GoTo(frame) => {
                if !self.is_paused(cx.show, cx.link) {
                    self.pausing = Some((cx.link.send(Request::Pause), true));
                }
                self.wanted = Some(frame.min(Keyframe::LAST_FRAME).into());
            }
            PlayAction::Step(frames) => {
                self.pausing = Some((cx.link.send(Request::Step { frames }), true))
            }
            PlayAction::PlayOrPause => {
                let pause = !self.is_paused(cx.show, cx.link);
                let request = if pause { Request::Pause } else { Request::Play };
                self.pausing = Some((cx.link.send(request), pause));
                // A show that does not loop has counted on, and a key belongs where it seems to stand.
                if pause && shows_keys && cx.world.motion_frame() > length {
                    self.wanted = Some(length);
                }
            }
        }
    }

    fn track(&mut self, ui: &mut Ui, show: &Replica, frame: f64, link: &mut Link) {
        let length = show.playback.length;
        let size = vec2(ui.available_width(), 34.0);
        let (whole, response) = ui.allocate_exact_size(size, Sense::click_and_drag());
        let rail = Rect::from_x_y_ranges(
            whole.x_range().shrink(7.0),
            whole.bottom() - 12.0..=whole.bottom() - 6.0,
        );
        let painter = ui.painter().clone();
        painter.rect_filled(rail, 3, theme::LINE);
        if length <= 0.0 {
            return;
        }
        let x_of = |frame: f64| rail.left() + rail.width() * (frame / length).min(1.0) as f32;
        let frame_under = |response: &Response| {
            let share = (response.interact_pointer_pos()?.x - rail.left()) / rail.width();
            Some((f64::from(share) * length).round().clamp(0.0, length))
        };
        let apart = |seconds: f64| x_of(seconds * FRAMES_PER_SECOND) - rail.left();
        if let Some(step) = MARKS.into_iter().find(|&seconds| apart(seconds) > 70.0) {
            let marks = (0..).map(|mark| f64::from(mark) * step * FRAMES_PER_SECOND);
            for mark in marks.take_while(|&mark| x_of(mark) < rail.right() - 30.0) {
                let (x, font) = (x_of(mark), FontId::proportional(11.0));
                painter.vline(
                    x,
                    whole.top() + 5.0..=rail.top() - 4.0,
                    Stroke::new(1.0, theme::LINE),
                );
                let at = pos2(x + 4.0, whole.top() + 1.0);
                painter.text(at, Align2::LEFT_TOP, clock(mark), font, theme::FAINT);
            }
        }

        let known = show.playback.loop_range;
        let mut range = self.range.or(known).unwrap_or([0.0, length]);
        let played = rail
            .with_min_x(x_of(range[0]))
            .with_max_x(x_of(frame.clamp(range[0], range[1].max(range[0]))));
        painter.rect_filled(played, 3, theme::ACCENT);
        if known.is_some() {
            let span = Rect::from_x_y_ranges(x_of(range[0])..=x_of(range[1]), whole.y_range());
            painter.rect_filled(span, 3, theme::ACCENT.gamma_multiply(0.14));
            for end in 0..2 {
                let grip = Rect::from_center_size(
                    pos2(x_of(range[end]), whole.center().y),
                    vec2(4.0, size.y),
                );
                painter.rect_filled(grip, 2, theme::ACCENT);
                let grip = ui.interact(
                    grip.expand2(vec2(4.0, 0.0)),
                    ui.scope_id().with(end),
                    Sense::drag(),
                );
                let grip = grip.on_hover_cursor(CursorIcon::ResizeHorizontal);
                if let Some(to) = frame_under(&grip) {
                    range[end] = [to.min(range[1] - 1.0).max(0.0), to.max(range[0] + 1.0)][end];
                    self.range = Some(range);
                }
                if grip.drag_stopped() {
                    let [start, end] = range.map(Some);
                    link.send(Request::Loop { start, end });
                    self.range = None;
                }
            }
        }
        painter.circle_filled(pos2(x_of(frame), rail.center().y), 7.0, theme::TEXT);

        let moved = ui.input(|input| input.pointer.any_pressed() || input.pointer.delta().x != 0.0);
        self.wanted = frame_under(&response).filter(|_| moved).or(self.wanted);
        self.poll(link);
    }

    pub fn show(&mut self, ui: &mut Ui, shows_keys: bool, cx: &mut Context) {
        let (show, frame) = (cx.show, self.frame(cx));
        let panel = Panel::bottom("timeline").exact_size(84.0).resizable(false);
        panel.frame(theme::bar(12, 6)).show(ui, |ui| {
            let has_time = show.playback.length > 0.0 || shows_keys;
            ui.add_enabled_ui(has_time, |ui| self.track(ui, show, frame, cx.link));
            ui.horizontal(|ui| {
                ui.add_enabled_ui(has_time, |ui| self.buttons(ui, cx, frame));
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    let keys = Button::new(tr("Keys")).selected(shows_keys);
                    cx.button(
                        ui,
                        keys,
                        KeysAction::ShowOrHide,
                        tr("Make and mend motions (T)"),
                    );
                    ui.add_enabled_ui(has_time, |ui| speed_and_loop(ui, cx));
                });
            });
        });
    }

    fn buttons(&self, ui: &mut Ui, cx: &mut Context, frame: f64) {
        let show = cx.show;
        let paused = self.is_paused(show, cx.link);
        let play = theme::main_button(if paused { "⏵" } else { "⏸" }).min_size(vec2(48.0, 28.0));
        let plain = |icon| Button::new(icon).min_size(vec2(34.0, 28.0));
        for (button, action, tip) in [
            (
                plain("⏮"),
                PlayAction::Rewind,
                tr("Back to the start (Home)"),
            ),
            (plain("⏪"), PlayAction::Step(-1), tr("A frame back (Left)")),
            (play, PlayAction::PlayOrPause, tr("Play or pause (Space)")),
            (plain("⏩"), PlayAction::Step(1), tr("A frame on (Right)")),
        ] {
            cx.button(ui, button, action, tip);
        }
        ui.add_space(8.0);
        ui.label(format!(
            "{} / {}",
            clock(frame),
            clock(show.playback.length)
        ));
        ui.weak(tr_format!("frame {}", frame.floor()));
        if let Some(cause) = (show.figures.status.music.as_ref()).and_then(|it| it.silent.as_ref())
        {
            let sign = ui.colored_label(theme::WARNING, tr("🔇 No sound"));
            sign.on_hover_text(for_reading(cause));
        }
    }
}

fn speed_and_loop(ui: &mut Ui, cx: &mut Context) {
    let playback = cx.show.playback;
    let speeds = ComboBox::from_id_salt("speed").width(70.0).height(300.0);
    speeds
        .selected_text(format!("{}×", playback.speed))
        .show_ui(ui, |ui| {
            for factor in SPEEDS {
                if ui
                    .selectable_label(factor == playback.speed, format!("{factor}×"))
                    .clicked()
                {
                    cx.link.send(Request::Speed { factor });
                }
            }
        });
    ui.weak(tr("Speed"));
    ui.add_space(14.0);
    if let Some([start, end]) = playback.loop_range {
        let button = Button::new(format!("{start:.0} – {end:.0}   ×")).selected(true);
        cx.button(ui, button, PlayAction::LoopAll, tr("Clear the loop (L)"));
    }
    cx.button(
        ui,
        Button::new(tr("To here")),
        PlayAction::LoopToHere,
        tr("End the loop at this frame (O)"),
    );
    cx.button(
        ui,
        Button::new(tr("From here")),
        PlayAction::LoopFromHere,
        tr("Start the loop at this frame (I)"),
    );
    ui.weak(tr("Loop"));
}
