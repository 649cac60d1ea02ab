//! Errors, warnings and progress, in the corner of the picture.

use std::collections::VecDeque;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use egui::{Align, Align2, Area, Button, Color32, Id, Label, Layout, ProgressBar, Rect, Ui, vec2};

use super::{Panels, file_name, theme};
use crate::director::Snapshot;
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
}

impl Notices {
    pub fn new() -> Self {
        Self {
            warnings: log::warnings(),
            all: VecDeque::new(),
        }
    }

    pub fn listen(&mut self) {
        while let Ok(warning) = self.warnings.try_recv() {
            self.add(warning, theme::WARNING, 10);
        }
    }

    pub fn any_shown(&self) -> bool {
        self.all.iter().any(|notice| notice.until > Instant::now())
    }

    pub fn error(&mut self, text: String) {
        self.add(text, theme::BAD, 30);
    }

    pub fn news(&mut self, text: String) {
        self.add(text, theme::GOOD, 8);
    }

    fn add(&mut self, text: String, colour: Color32, seconds: u64) {
        let mut lines: Vec<_> = text.lines().map(troupe_protocol::printable).collect();
        // A message about a file begins with its path, which makes a good heading once it is short.
        for line in &mut lines {
            if let Some((path, rest)) = line.split_once(": ")
                && std::path::Path::new(path).is_absolute()
            {
                *line = format!("{}: {rest}", file_name(path.as_ref()));
            }
        }
        let (text, until) = (
            lines.join("\n"),
            Instant::now() + Duration::from_secs(seconds),
        );
        self.all.retain(|notice| notice.text != text);
        self.all.push_front(Notice {
            text,
            colour,
            until,
        });
        self.all.truncate(MOST_KEPT);
    }
}

impl Panels {
    pub(super) fn notice_board(&mut self, ui: &Ui, picture: Rect, snapshot: &Snapshot) {
        let area = Area::new(Id::unique("notices")).pivot(Align2::RIGHT_BOTTOM);
        let area = area.fixed_pos(picture.right_bottom() - vec2(12.0, 12.0));
        area.show(ui.ctx(), |ui| {
            ui.set_width(WIDTH.min(picture.width() - 24.0).max(80.0));
            let now = Instant::now();
            let fresh = self.notices.all.iter_mut().filter(|it| it.until > now);
            for notice in fresh.take(MOST_SHOWN) {
                if card(ui, notice.colour, "×", |ui| {
                    _ = ui.add(Label::new(&notice.text).wrap())
                }) {
                    notice.until = now;
                }
            }
            if let [first, rest @ ..] = &snapshot.loading[..] {
                card(ui, theme::ACCENT, "", |ui| {
                    let more = match rest.len() {
                        0 => String::new(),
                        more => format!(" and {more} more"),
                    };
                    ui.horizontal(|ui| {
                        ui.spinner();
                        ui.add(
                            Label::new(format!("Loading {}{more}", file_name(first))).truncate(),
                        );
                    });
                });
            }
            self.film.take_if(|film| {
                card(ui, theme::ACCENT, "Cancel", |ui| {
                    ui.add(Label::new(format!("Exporting {}", file_name(&film.path))).truncate());
                    let (share, left) = film.progress().unzip();
                    let bar = ProgressBar::new(share.unwrap_or(0.0)).desired_height(6.0);
                    ui.add(bar.fill(theme::ACCENT));
                    let left =
                        left.map(|left| format!("About {} left", indicatif::HumanDuration(left)));
                    theme::hint(ui, left.unwrap_or("Starting".into()));
                })
            });
        });
    }
}

/// Returns whether its button was pressed.
fn card(ui: &mut Ui, colour: Color32, button: &str, content: impl FnOnce(&mut Ui)) -> bool {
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
