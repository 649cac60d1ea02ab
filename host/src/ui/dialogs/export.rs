//! What to export: the options of `troupe render`, as a form.

use egui::{ComboBox, Grid, Ui, vec2};

use super::{Verdict, buttons, heading};
use crate::director::Snapshot;
use crate::ui::theme;
use crate::ui::timeline::clock;

const SIZES: [(&str, &str); 6] = [
    ("640x360", "Draft, 640 × 360"),
    ("1280x720", "HD, 1280 × 720"),
    ("1920x1080", "Full HD, 1920 × 1080"),
    ("3840x2160", "4K, 3840 × 2160"),
    ("1080x1920", "Upright, 1080 × 1920"),
    ("1080x1080", "Square, 1080 × 1080"),
];

pub struct Export {
    video: bool,
    /// An index into `SIZES`.
    size: usize,
    extension: &'static str,
    fps: u32,
    transparent: bool,
    only_loop: bool,
    /// The user's view is to become the camera first.
    pub own_view: bool,
}

impl Export {
    pub fn picture() -> Self {
        Self {
            video: false,
            extension: "png",
            ..Self::video()
        }
    }

    pub fn video() -> Self {
        Self {
            video: true,
            size: 2,
            extension: "mp4",
            fps: 30,
            transparent: false,
            only_loop: true,
            own_view: false,
        }
    }

    pub(super) fn show(&mut self, ui: &mut Ui, snapshot: &Snapshot, view_moved: bool) -> Verdict {
        let title = ["Export a picture", "Export a video"][usize::from(self.video)];
        heading(ui, title, 400.0);
        Grid::new("export").spacing(vec2(20.0, 8.0)).show(ui, |ui| {
            ui.weak("Size");
            let sizes = ComboBox::from_id_salt("size").width(200.0);
            sizes.show_index(ui, &mut self.size, SIZES.len(), |size| SIZES[size].1);
            ui.end_row();
            if self.video {
                self.video_rows(ui, snapshot);
            }
            ui.weak("Background");
            let can_be_clear = self.extension != "mp4";
            self.transparent &= can_be_clear;
            let clear = egui::Checkbox::new(&mut self.transparent, "Transparent");
            let clear = ui.add_enabled(can_be_clear, clear);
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

    fn video_rows(&mut self, ui: &mut Ui, snapshot: &Snapshot) {
        ui.weak("Format");
        ui.horizontal(|ui| {
            for (extension, label) in [("mp4", "MP4"), ("webm", "WebM"), ("mov", "MOV")] {
                ui.radio_value(&mut self.extension, extension, label);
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
            let whole = format!("Whole show, {}", clock(snapshot.status.length));
            let Some([start, end]) = snapshot.status.loop_range else {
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

    pub fn options(&self, snapshot: &Snapshot, frame: f64) -> Vec<String> {
        let frames = match snapshot.status.loop_range {
            _ if !self.video => Some(frame.floor().to_string()),
            Some([start, end]) if self.only_loop => Some(format!("{start}..{end}")),
            _ => None,
        };
        let mut options = vec![
            format!("--size={}", SIZES[self.size].0),
            format!("--fps={}", self.fps),
        ];
        options.extend(frames.map(|frames| format!("--frames={frames}")));
        options.extend(self.transparent.then(|| "--transparent".into()));
        options
    }

    pub fn file_name(&self, snapshot: &Snapshot) -> String {
        let scene = snapshot.file.clone().unwrap_or("show".into());
        crate::ui::file_name(&scene.with_extension(self.extension))
    }
}
