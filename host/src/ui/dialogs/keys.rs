//! The list of keys.

use egui::{Grid, Key, KeyboardShortcut, Ui, vec2};
use troupe_language::{msg, tr};

use super::frame::{Verdict, heading};
use crate::ui::action::KEYS;
use crate::ui::theme;

pub fn keys(ui: &mut Ui) -> Verdict {
    const MOUSE: [(&str, &str); 5] = [
        (msg("Click"), msg("Select")),
        (msg("Drag"), msg("Turn the view")),
        (msg("Right drag"), msg("Move the view")),
        (msg("Wheel"), msg("Zoom")),
        (msg("Drop files"), msg("Bring them in")),
    ];
    heading(ui, tr("Keys and mouse"), 520.0);
    let listed = KEYS.iter().filter(|(.., what)| !what.is_empty());
    let mut rows = Vec::from_iter(listed.map(|(modifiers, key, _, what)| {
        let shortcut = KeyboardShortcut::new(*modifiers, *key);
        (ui.ctx().format_shortcut(&shortcut), tr(what))
    }));
    rows.extend(MOUSE.map(|(how, what)| (tr(how).into(), tr(what))));
    let (left, right) = rows.split_at(rows.len().div_ceil(2));
    let grid = Grid::new("keys")
        .spacing(vec2(28.0, 0.0))
        .min_row_height(18.0);
    grid.show(ui, |ui| {
        for (row, first) in left.iter().enumerate() {
            for (keys, what) in std::iter::once(first).chain(right.get(row)) {
                ui.colored_label(theme::ACCENT, keys);
                ui.label(*what);
            }
            ui.end_row();
        }
    });
    ui.add_space(10.0);
    match ui.button(tr("Close")).clicked() || ui.input(|input| input.key_pressed(Key::F1)) {
        true => Verdict::Cancelled,
        false => Verdict::Open,
    }
}
