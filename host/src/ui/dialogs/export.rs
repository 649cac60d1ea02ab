//! What to export: the options of `troupe render`, as a form.

use egui::{ComboBox, Grid, Ui, vec2};

use super::frame::{Verdict, buttons, heading};
use crate::show::Replica;
use crate::ui::action::Purpose;
use crate::ui::text::clock;
use crate::ui::theme;

const SIZES: [(&str, &str); 6] = [
    ("640x360", "Draft, 640 × 360"),
    ("1280x720", "HD, 1280 × 720"),
    ("1920x1080", "Full HD, 1920 × 1080"),
    ("3840x2160", "4K, 3840 × 2160"),
    ("1080x1920", "Upright, 1080 × 1920"),
    ("1080x1080", "Square, 1080 × 1080"),
];

/// It is kept from one export to the next.
pub struct ExportForm {
    video: bool,
    /// An index into `SIZES`.
    size: usize,
    container: &'static str,
    fps: u32,
    transparent: bool,
    only_loop: bool,
    /// The user's view is to become the camera first.
    pub own_view: bool,
}

impl Default for ExportForm {
    fn default() -> Self {
        Self {
            video: true,
            size: 2,
            container: "mp4",
            fps: 30,
            transparent: false,
            only_loop: true,
            own_view: false,
        }
    }
}

impl ExportForm {
    pub fn begin(&mut self, video: bool) {
        (self.video, self.own_view) = (video, false);
    }

    fn extension(&self) -> &'static str {
        if self.video { self.container } else { "png" }
    }

    fn can_be_transparent(&self) -> bool {
        self.extension() != "mp4"
    }

    pub fn show(&mut self, ui: &mut Ui, show: &Replica, view_moved: bool) -> Verdict {
        let title = ["Export a picture", "Export a video"][usize::from(self.video)];
        heading(ui, title, 400.0);
        Grid::new("export").spacing(vec2(20.0, 8.0)).show(ui, |ui| {
            ui.weak("Size");
            let sizes = ComboBox::from_id_salt("size").width(200.0);
            sizes.show_index(ui, &mut self.size, SIZES.len(), |size| SIZES[size].1);
            ui.end_row();
            if self.video {
                self.video_rows(ui, show);
            }
            ui.weak("Background");
            let (possible, mut off) = (self.can_be_transparent(), false);
            let switch = if possible {
                &mut self.transparent
            } else {
                &mut off
            };
            let clear = ui.add_enabled(possible, egui::Checkbox::new(switch, "Transparent"));
            clear.on_disabled_hover_text("MP4 has no transparency. Choose WebM or MOV.");
            ui.end_row();
            if view_moved {
                ui.weak("Camera");
                ui.checkbox(&mut self.own_view, "Use my view, not the scene's camera");
                ui.end_row();
            }
        });
        ui.add_space(4.0);
        theme::hint(
            ui,
            match self.video {
                true => "The music is included. You can go on working meanwhile.",
                false => "The frame on show, without handles or overlays.",
            },
        );
        buttons(ui, Some("Export…"), |_| {})
    }

    fn video_rows(&mut self, ui: &mut Ui, show: &Replica) {
        ui.weak("Format");
        ui.horizontal(|ui| {
            for (extension, label) in [("mp4", "MP4"), ("webm", "WebM"), ("mov", "MOV")] {
                ui.radio_value(&mut self.container, extension, label);
            }
        });
        ui.end_row();
        ui.weak("Frame rate");
        ui.horizontal(|ui| {
            for fps in [30, 60] {
                ui.radio_value(&mut self.fps, fps, format!("{fps} a second"));
            }
        });
        ui.end_row();
        ui.weak("Length");
        ui.horizontal(|ui| {
            let whole = format!("Whole show, {}", clock(show.playback.length));
            let Some([start, end]) = show.playback.loop_range else {
                ui.label(whole);
                return;
            };
            ui.radio_value(&mut self.only_loop, false, whole);
            ui.radio_value(
                &mut self.only_loop,
                true,
                format!("Loop, {}", clock(end - start)),
            );
        });
        ui.end_row();
    }

    pub fn purpose(&self, show: &Replica, frame: f64) -> Purpose {
        let frames = match show.playback.loop_range {
            _ if !self.video => Some(frame.floor().to_string()),
            Some([start, end]) if self.only_loop => Some(format!("{start}..{end}")),
            _ => None,
        };
        let mut options = vec![
            format!("--size={}", SIZES[self.size].0),
            format!("--fps={}", self.fps),
        ];
        options.extend(frames.map(|frames| format!("--frames={frames}")));
        options.extend(
            (self.transparent && self.can_be_transparent()).then(|| "--transparent".into()),
        );
        Purpose::Export(self.extension(), options)
    }
}
