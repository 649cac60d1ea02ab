//! What every dialog has: a modal card, a heading and a row of buttons.

use egui::{Align, Id, Key, Layout, Modal, ScrollArea, Ui, vec2};
use troupe_language::tr;

use crate::ui::theme;

/// Above and below a dialog that is too tall for the window, together.
const MARGINS: f32 = 48.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Open,
    Accepted,
    Cancelled,
}

/// Escape and a click beside it cancel it.
pub fn modal(ui: &Ui, name: &str, content: impl FnOnce(&mut Ui) -> Verdict) -> Verdict {
    let modal = Modal::new(Id::unique(name)).frame(theme::card(20).fill(theme::PANEL));
    let room = (ui.ctx().content_rect().height() - MARGINS).max(MARGINS);
    let area = ScrollArea::vertical()
        .max_height(room)
        .min_scrolled_height(room);
    let shown = modal.show(ui.ctx(), |ui| area.show(ui, content).inner);
    match shown.inner {
        Verdict::Open if shown.should_close() => Verdict::Cancelled,
        verdict => verdict,
    }
}

pub fn heading(ui: &mut Ui, title: &str, width: f32) {
    ui.set_width(width.min(ui.ctx().content_rect().width() - 60.0).max(120.0));
    ui.heading(title);
    ui.add_space(4.0);
}

/// The row at the foot of a dialog. Enter accepts, unless it is pressing another button.
pub fn buttons(ui: &mut Ui, accept: Option<&str>, others: impl FnOnce(&mut Ui)) -> Verdict {
    ui.add_space(12.0);
    let row = |ui: &mut Ui| {
        ui.spacing_mut().button_padding = vec2(16.0, 5.0);
        let accepted = accept.is_some_and(|label| ui.add(theme::main_button(label)).clicked());
        let cancelled = ui.button(tr("Cancel")).clicked();
        others(ui);
        let unfocused = ui.memory(|memory| memory.focused().is_none());
        let entered = unfocused && ui.input(|input| input.key_pressed(Key::Enter));
        match accepted || entered && accept.is_some() {
            _ if cancelled => Verdict::Cancelled,
            true => Verdict::Accepted,
            false => Verdict::Open,
        }
    };
    let size = vec2(ui.available_width(), 30.0);
    let layout = Layout::right_to_left(Align::Center);
    ui.allocate_ui_with_layout(size, layout, row).inner
}
