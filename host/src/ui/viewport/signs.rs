//! What floats over the picture: the tools, and the next thing to do.

use std::time::{Duration, Instant};

use egui::{Align2, Area, Button, Color32, FontId, Id, Rect, Ui, vec2};
use troupe_document::Model;
use troupe_language::tr;

use super::settings::ViewSettings;
use crate::editor::Recipient;
use crate::show::Replica;
use crate::ui::action::{FileAction, Pick, Purpose, ViewAction};
use crate::ui::context::Context;
use crate::ui::theme;

/// In a narrower picture, the bar of the view stands a step below that of the tools.
const ROOM_FOR_BOTH_BARS: f32 = 540.0;
const BAR_STEP: f32 = 42.0;
/// In a narrower picture, the button stands alone.
const ROOM_FOR_ADVICE: f32 = 540.0;
const REMINDER: Duration = Duration::from_secs(3);

/// A row on a card, in one corner or at one edge of `within`.
fn float(ui: &Ui, name: &str, pivot: Align2, within: Rect, margin: i8, row: impl FnOnce(&mut Ui)) {
    let area = Area::new(Id::unique(name)).pivot(pivot);
    area.fixed_pos(pivot.pos_in_rect(&within))
        .show(ui.ctx(), |ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            theme::card(margin).show(ui, |ui| ui.horizontal(row))
        });
}

/// The panels may have been hidden by a slip of the hand.
fn way_back(ui: &Ui, picture: Rect, panels_seen: Instant) {
    if panels_seen.elapsed() < REMINDER {
        float(
            ui,
            "way back",
            Align2::CENTER_TOP,
            picture.shrink(10.0),
            8,
            |ui| {
                ui.label(tr("Escape brings the panels back"));
            },
        );
    }
}

fn drop_zone(ui: &Ui, picture: Rect) {
    let (painter, font) = (ui.painter(), FontId::proportional(26.0));
    painter.rect_filled(picture, 0, theme::DEEP_ACCENT.gamma_multiply(0.85));
    let text = tr("Drop to bring it in");
    painter.text(
        picture.center(),
        Align2::CENTER_CENTER,
        text,
        font,
        Color32::WHITE,
    );
}

#[derive(Default)]
pub struct Signs {
    /// The user has closed the advice on what to do next.
    advised: bool,
    /// When the panels were last shown.
    panels_seen: Option<Instant>,
}

impl Signs {
    pub fn show_without_panels(&self, ui: &Ui) {
        (self.panels_seen.iter()).for_each(|&seen| way_back(ui, ui.max_rect(), seen));
    }

    /// Advice is given only while the corner of the picture `is_quiet`.
    pub fn show(&mut self, ui: &Ui, cx: &mut Context, view: &ViewSettings, is_quiet: bool) {
        self.panels_seen = Some(Instant::now());
        let (show, picture) = (cx.show, ui.max_rect());
        let inside = picture.shrink(10.0);
        if ui.input(|input| !input.raw.hovered_files.is_empty()) {
            return drop_zone(ui, picture);
        }
        if show.document.is_empty() {
            ui.painter().rect_filled(picture, 0, theme::WELL);
            if show.figures.loading.is_empty() {
                float(ui, "welcome", Align2::CENTER_CENTER, inside, 28, |ui| {
                    welcome(ui, cx)
                });
            }
            return;
        }
        float(ui, "tools", Align2::LEFT_TOP, inside, 4, |ui| {
            tools(ui, cx, view.pick)
        });
        if view.orbit.has_moved() {
            let mut corner = inside;
            if inside.width() < ROOM_FOR_BOTH_BARS {
                corner.min.y += BAR_STEP;
            }
            float(ui, "view", Align2::RIGHT_TOP, corner, 4, |ui| {
                own_view(ui, cx)
            });
        }
        let quiet = show.figures.loading.is_empty() && is_quiet;
        let wanted = !self.advised && view.pick == Pick::Models;
        if let Some((advice, label, purpose)) = next_step(show).filter(|_| quiet && wanted) {
            float(ui, "advice", Align2::CENTER_BOTTOM, inside, 8, |ui| {
                ui.add_space(4.0);
                if inside.width() > ROOM_FOR_ADVICE {
                    ui.label(advice);
                }
                cx.button(
                    ui,
                    theme::main_button(label),
                    FileAction::Browse(purpose),
                    advice,
                );
                self.advised |= ui.button("×").clicked();
            });
        }
    }
}

fn welcome(ui: &mut Ui, cx: &mut Context) {
    ui.set_width(340.0);
    ui.vertical_centered(|ui| {
        ui.heading(tr("Drop a model here"));
        ui.label(tr("Then a dance and a song, or all three at once."));
        ui.add_space(10.0);
        let button = theme::main_button(tr("Choose files…")).min_size(vec2(150.0, 32.0));
        cx.button(ui, button, FileAction::Browse(Purpose::Anything), "Ctrl+O");
        ui.add_space(6.0);
        theme::hint(ui, tr("A downloaded archive or folder works as it is."));
    });
}

fn tools(ui: &mut Ui, cx: &mut Context, picking: Pick) {
    ui.spacing_mut().item_spacing.x = 2.0;
    for (pick, label, tip) in [
        (
            Pick::Models,
            tr("Model"),
            tr("A click selects a model, to move it (1)"),
        ),
        (
            Pick::Materials,
            tr("Material"),
            tr("A click selects a material (2)"),
        ),
        (
            Pick::Bones,
            tr("Bone"),
            tr("A click selects a bone or an orange IK target, to pose it (3)"),
        ),
    ] {
        let button = Button::selectable(picking == pick, label);
        cx.button(ui, button, ViewAction::Pick(pick), tip);
    }
}

fn own_view(ui: &mut Ui, cx: &mut Context) {
    ui.spacing_mut().item_spacing.x = 4.0;
    let tip = tr("Saving, exports and the clean window use the scene's camera. Make it this view");
    cx.button(
        ui,
        Button::new(tr("Use as camera")),
        ViewAction::UseAsCamera,
        tip,
    );
    cx.button(
        ui,
        Button::new(tr("Key")),
        ViewAction::KeyCamera,
        tr("The camera moves to this view by this frame (C)"),
    );
    cx.button(
        ui,
        Button::new(tr("Cut")),
        ViewAction::CutCamera,
        tr("The camera jumps to this view at this frame (Shift+C)"),
    );
    cx.button(
        ui,
        Button::new(tr("Reset view")),
        ViewAction::Reset,
        tr("Back to the scene's camera (R)"),
    );
}

fn next_step(show: &Replica) -> Option<(&'static str, &'static str, Purpose)> {
    let models = || show.document.models().values();
    if models().all(|model| model.file.built_in) && !show.editor.unsaved {
        let advice = tr("This is the demo. Drop your own model here to dance it.");
        Some((advice, tr("Choose a model…"), Purpose::Model))
    } else if show.playback.length == 0.0 && models().all(is_doll) {
        Some((
            tr("Now drop a dance here."),
            tr("Choose a motion…"),
            Purpose::Motion(Recipient::Dancers),
        ))
    } else {
        None
    }
}

fn is_doll(model: &Model) -> bool {
    let is_avatar = model.alive == Some(true) || !model.trackers.is_empty();
    model.motions().count() == 0 && model.plugin.is_none() && !is_avatar
}
