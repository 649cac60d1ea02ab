//! Errors, warnings and progress, in the corner of the picture.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use egui::{Align, Align2, Area, Button, Color32, Id, Label, Layout, ProgressBar, Rect, Ui, vec2};
use troupe_language::tr_format;

use super::text::{file_name, for_reading};
use super::theme;
use crate::log;

const MOST_KEPT: usize = 200;
const MOST_SHOWN: usize = 3;
const WIDTH: f32 = 360.0;

pub struct Notice {
    pub text: String,
    pub colour: Color32,
    /// When it leaves the picture; it stays in the list.
    until: Instant,
}

pub struct Notices {
    warnings: Receiver<String>,
    /// Newest first.
    pub all: VecDeque<Notice>,
    /// The most files that have been loading at once, since none was.
    batch: usize,
}

impl Notices {
    pub fn new() -> Self {
        Self {
            warnings: log::warnings(),
            all: VecDeque::new(),
            batch: 0,
        }
    }

    pub fn listen(&mut self) {
        while let Ok(warning) = self.warnings.try_recv() {
            self.warning(warning);
        }
    }

    pub fn any_shown(&self) -> bool {
        self.all.iter().any(|notice| notice.until > Instant::now())
    }

    pub fn warning(&mut self, text: String) {
        self.add(text, theme::WARNING, 10);
    }

    pub fn error(&mut self, text: String) {
        self.add(text, theme::BAD, 30);
    }

    pub fn news(&mut self, text: String) {
        self.add(text, theme::GOOD, 8);
    }

    /// Nobody watches a long export, so how it went stays until it is closed.
    pub fn outcome(&mut self, text: String, colour: Color32) {
        self.add(text, colour, 7 * 24 * 3600);
    }

    /// `more` adds cards of its own below.
    pub fn show(
        &mut self,
        ui: &Ui,
        picture: Rect,
        loading: &[PathBuf],
        more: impl FnOnce(&mut Ui),
    ) {
        let area = Area::new(Id::unique("notices")).pivot(Align2::RIGHT_BOTTOM);
        let area = area.fixed_pos(picture.right_bottom() - vec2(12.0, 12.0));
        area.show(ui.ctx(), |ui| {
            ui.set_width(WIDTH.min(picture.width() - 24.0).max(80.0));
            let now = Instant::now();
            let fresh = self.all.iter_mut().filter(|it| it.until > now);
            for notice in fresh.take(MOST_SHOWN) {
                if card(ui, notice.colour, "×", |ui| {
                    _ = ui.add(Label::new(&notice.text).wrap())
                }) {
                    notice.until = now;
                }
            }
            self.loading(ui, loading);
            more(ui);
        });
    }

    fn loading(&mut self, ui: &mut Ui, files: &[PathBuf]) {
        let Some(first) = files.first() else {
            return self.batch = 0;
        };
        self.batch = self.batch.max(files.len());
        card(ui, theme::ACCENT, "", |ui| {
            spinner(ui, &tr_format!("Loading {}", file_name(first)));
            if self.batch > 1 {
                let done = self.batch - files.len();
                progress(
                    ui,
                    done as f32 / self.batch as f32,
                    tr_format!("{done} of {} done", self.batch),
                );
            }
        });
    }

    fn add(&mut self, text: String, colour: Color32, seconds: u64) {
        let text = for_reading(&text);
        let until = Instant::now() + Duration::from_secs(seconds);
        self.all.retain(|notice| notice.text != text);
        self.all.push_front(Notice {
            text,
            colour,
            until,
        });
        self.all.truncate(MOST_KEPT);
    }
}

fn spinner(ui: &mut Ui, words: &str) {
    ui.horizontal(|ui| {
        ui.spinner();
        ui.add(Label::new(words).truncate());
    });
}

/// A card for work whose length is not known.
pub fn waiting(ui: &mut Ui, words: &str) {
    card(ui, theme::ACCENT, "", |ui| spinner(ui, words));
}

pub fn progress(ui: &mut Ui, share: f32, words: String) {
    ui.add(
        ProgressBar::new(share)
            .desired_height(6.0)
            .fill(theme::ACCENT),
    );
    theme::hint(ui, words);
}

/// Returns whether its button was pressed.
pub fn card(ui: &mut Ui, colour: Color32, button: &str, content: impl FnOnce(&mut Ui)) -> bool {
    let row = |ui: &mut Ui| {
        theme::dot(ui, colour);
        let rest = ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
            let pressed = !button.is_empty() && ui.add(Button::new(button).small()).clicked();
            ui.with_layout(Layout::top_down(Align::Min), content);
            pressed
        });
        rest.inner
    };
    let card = theme::card(10).show(ui, |ui| ui.horizontal_top(row).inner);
    card.inner
}
