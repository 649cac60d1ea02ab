//! The row above the sheet: whose keys these are, and what can be done with them.

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Align, Button, DragValue, Label, Layout, PopupCloseBehavior, RichText, Ui};
use troupe_language::{tr, tr_format};
use troupe_protocol::printable;

use super::subject::Subject;
use crate::keying::Destination;
use crate::ui::action::{KeysAction, PlayAction};
use crate::ui::context::Context;
use crate::ui::menu::item;
use crate::ui::selection::Selection;
use crate::ui::theme;

const LABEL_CHARS: usize = 14;

pub struct Toolbar {
    stretch: f32,
    delay: u32,
}

impl Default for Toolbar {
    fn default() -> Self {
        Self {
            stretch: 2.0,
            delay: 30,
        }
    }
}

impl Toolbar {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        subject: &mut Subject,
        selected_keys: usize,
        cx: &mut Context,
    ) {
        ui.horizontal(|ui| {
            let tip =
                tr("Of what is posed or selected, or with no model selected of the view (Enter)");
            cx.button(
                ui,
                theme::main_button(tr("Set a key")),
                KeysAction::Set,
                tip,
            );
            let mut frame = cx.frame() as u32;
            if ui
                .add(
                    DragValue::new(&mut frame)
                        .speed(0.2)
                        .update_while_editing(false),
                )
                .on_hover_text(tr("The present frame"))
                .changed()
            {
                cx.ask(PlayAction::GoTo(frame));
            }
            let stays = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
            MenuButton::new(tr("Edit keys"))
                .config(stays)
                .ui(ui, |ui| self.menu(ui, selected_keys > 0, cx));
            ui.separator();
            if ui
                .selectable_label(subject.model.is_none(), tr("Camera"))
                .clicked()
            {
                *cx.selection = Selection::Nothing;
            }
            motions(ui, subject, cx);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let count = (selected_keys > 0).then(|| tr_format!("{selected_keys} selected"));
                let note = subject
                    .obstacle
                    .map(String::from)
                    .or(count)
                    .unwrap_or(tr("Ctrl and the wheel zoom").into());
                ui.add(Label::new(RichText::new(note).small().weak()).truncate());
            });
        });
    }

    fn menu(&mut self, ui: &mut Ui, any: bool, cx: &mut Context) {
        item(ui, cx, tr("Select all"), KeysAction::SelectAll, true);
        item(ui, cx, tr("Copy"), KeysAction::Copy, any);
        item(ui, cx, tr("Paste"), KeysAction::Paste, true);
        item(
            ui,
            cx,
            tr("Paste mirrored"),
            KeysAction::PasteMirrored,
            true,
        );
        item(ui, cx, tr("Delete"), KeysAction::Delete, any);
        item(
            ui,
            cx,
            &tr_format!("Stretch by {}", self.stretch),
            KeysAction::Stretch(self.stretch),
            any,
        );
        ui.separator();
        item(ui, cx, tr("Mirror the motion"), KeysAction::Mirror, true);
        item(
            ui,
            cx,
            tr("Trim it to the loop"),
            KeysAction::TrimToLoop,
            cx.show.playback.loop_range.is_some(),
        );
        item(
            ui,
            cx,
            &tr_format!("Delay it by {} frames", self.delay),
            KeysAction::Delay(self.delay),
            true,
        );
        ui.separator();
        ui.horizontal(|ui| {
            ui.add(
                DragValue::new(&mut self.stretch)
                    .range(0.01..=100.0)
                    .speed(0.01)
                    .prefix(tr("Stretch ")),
            );
            ui.add(
                DragValue::new(&mut self.delay)
                    .range(1..=100_000)
                    .prefix(tr("Delay ")),
            );
        });
    }
}

fn motions(ui: &mut Ui, subject: &mut Subject, cx: &mut Context) {
    let Some((selected, (_, shown))) = cx.selected().zip(subject.model) else {
        return;
    };
    for to in Destination::all(selected.model) {
        let (label, tip) = match to.source(selected.model) {
            _ if to.is_correction(selected.model) => (
                tr("Corrections").into(),
                tr("Its keys are added to the dance, and ease in and out").into(),
            ),
            Some(source) => (
                printable(&source.stem()),
                tr_format!(
                    "The keys of {}. Its file is never overwritten",
                    printable(&source.stem())
                ),
            ),
            None => (tr("Motion").to_owned(), tr("A new motion").to_owned()),
        };
        let cut = label.chars().nth(LABEL_CHARS).map(|_| '…');
        let label = String::from_iter(label.chars().take(LABEL_CHARS).chain(cut));
        if ui
            .add(Button::selectable(to == shown, label))
            .on_hover_text(tip)
            .clicked()
        {
            subject.choose(to);
        }
    }
}
