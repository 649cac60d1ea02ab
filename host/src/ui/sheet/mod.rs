//! The dope sheet: the keys of the selected model, or else those of the camera, the light and the look.

mod commands;
mod curves;
mod grid;
mod headers;
mod marks;
mod rows;
mod ruler;
mod scale;
mod subject;
mod toolbar;

use egui::{Panel, Rect, Ui, UiBuilder, pos2};

use self::commands::Commands;
use self::grid::Grid;
use self::rows::{ROW, Rows};
use self::ruler::Ruler;
use self::scale::Scale;
use self::subject::Subject;
use self::toolbar::Toolbar;
use super::action::{KeysAction, PlayAction};
use super::context::Context;
use super::theme;

const HEADERS: f32 = 190.0;
const CURVES: f32 = 140.0;
const RULER: f32 = 34.0;

#[derive(Default)]
pub struct Sheet {
    pub is_open: bool,
    subject: Subject,
    commands: Commands,
    toolbar: Toolbar,
    rows: Rows,
    scale: Scale,
    ruler: Ruler,
    grid: Grid,
    /// Which of a key's curves is shaped, or all of them.
    curve: Option<usize>,
    /// It was the last part of the window to be clicked.
    has_focus: bool,
}

impl Sheet {
    /// Whether the Delete key is meant for keys.
    pub fn has_delete(&self) -> bool {
        self.is_open && self.has_focus
    }

    /// Has the rows made anew, since they hold words of the last language.
    pub fn rename_rows(&mut self) {
        (self.subject, self.rows) = Default::default();
    }

    pub fn poll(&mut self, cx: &Context) {
        if self.is_open && self.subject.follow(cx) {
            self.commands.selection = Default::default();
        }
    }

    pub fn carry_out(&mut self, action: KeysAction, cx: &mut Context) {
        let was_open = self.is_open;
        self.is_open = match action {
            KeysAction::ShowOrHide => !was_open,
            KeysAction::Set => true,
            _ => was_open,
        };
        if !self.is_open {
            return;
        }
        self.poll(cx);
        if action == KeysAction::ShowOrHide && cx.world.motion_frame() > cx.show.playback.length {
            cx.ask(PlayAction::GoTo(cx.show.playback.length as u32));
        }
        self.has_focus |= matches!(
            action,
            KeysAction::SelectAll | KeysAction::Paste | KeysAction::PasteMirrored
        );
        self.commands.carry_out(action, &self.subject, cx);
    }

    /// It opens at the height that it last had.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        frame: f64,
        last_height: &mut Option<f32>,
        cx: &mut Context,
    ) {
        if !self.is_open {
            return;
        }
        let height = ui.available_height();
        let panel = Panel::bottom("sheet")
            .default_size(last_height.unwrap_or(height * 0.42))
            .size_range(120.0..=(height - 80.0).max(120.0));
        let shown = panel
            .resizable(true)
            .frame(theme::bar(6, 4))
            .show(ui, |ui| {
                self.toolbar
                    .show(ui, &mut self.subject, self.commands.selection.len(), cx);
                self.body(ui, frame, cx);
                ui.take_available_space();
            });
        *last_height = Some(shown.response.rect.height());
        if let Some(at) = ui.input(|it| {
            it.pointer
                .press_origin()
                .filter(|_| it.pointer.any_pressed())
        }) {
            self.has_focus = shown.response.rect.contains(at);
        }
        self.commands
            .note
            .take()
            .into_iter()
            .for_each(|note| ui.copy_text(note));
    }

    fn body(&mut self, ui: &mut Ui, frame: f64, cx: &mut Context) {
        let whole = ui.available_rect_before_wrap();
        let curves_width = if whole.width() > 4.0 * CURVES {
            CURVES
        } else {
            0.0
        };
        let (left, right) = (
            whole.left() + HEADERS.min(whole.width() / 2.0),
            whole.right() - curves_width,
        );
        let grid = Rect::from_min_max(pos2(left, whole.top() + RULER), pos2(right, whole.bottom()));
        if !grid.is_positive() {
            return;
        }
        self.scale.follow(
            ui,
            whole.with_min_x(left).with_max_x(right),
            frame,
            cx.show.playback.length,
        );
        self.ruler.show(
            ui,
            grid.with_min_y(whole.top()).with_max_y(grid.top()),
            &self.scale,
            cx,
        );
        let rows = self
            .rows
            .layout(ui, grid.with_min_x(whole.left()), &self.subject, cx);
        let selection = &mut self.commands.selection;
        self.grid
            .show(ui, grid, &rows, (&self.scale, &self.subject), selection, cx);

        let headers = grid.with_min_x(whole.left()).with_max_x(left);
        let mut toggled = None;
        for (row, top) in rows.within(headers) {
            let rect = headers.with_min_y(top).with_max_y(top + ROW);
            let mut ui = ui.new_child(UiBuilder::new().max_rect(rect).id_salt(row.id));
            ui.set_clip_rect(headers);
            toggled = toggled
                .or(headers::show(&mut ui, row, &self.subject, selection, cx).then_some(row.id.0));
        }
        toggled
            .into_iter()
            .for_each(|group| self.rows.toggle(group));

        let playhead = self.scale.x_of(frame.floor());
        ui.painter_at(grid.with_min_y(whole.top())).vline(
            playhead,
            whole.y_range(),
            (1.5, theme::GOOD),
        );
        if curves_width > 0.0 {
            let mut ui = ui.new_child(UiBuilder::new().max_rect(whole.with_min_x(right + 8.0)));
            ui.set_clip_rect(whole);
            curves::show(&mut ui, &mut self.curve, &self.subject, selection, cx);
        }
    }
}
