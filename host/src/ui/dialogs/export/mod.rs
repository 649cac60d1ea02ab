//! What to export: the options of `troupe render`, as a form.

mod formats;

use clap::ValueEnum;
use egui::{Checkbox, ComboBox, DragValue, Grid, Ui, vec2};
use troupe_language::{msg, tr, tr_format};

use self::formats::{Format, Formats};
use super::frame::{Verdict, buttons, heading};
use crate::show::Replica;
use crate::size::{MAX_SIDE, Size};
use crate::ui::action::Purpose;
use crate::ui::text::{clock, for_reading};
use crate::ui::theme;
use crate::video::Quality;

const SIZES: [([u32; 2], &str); 6] = [
    ([640, 360], msg("Draft")),
    ([1280, 720], "HD"),
    ([1920, 1080], msg("Full HD")),
    ([3840, 2160], "4K"),
    ([1080, 1920], msg("Upright")),
    ([1080, 1080], msg("Square")),
];

#[derive(Clone, Copy, PartialEq)]
enum Length {
    Whole,
    /// The whole show while there is no loop.
    Loop,
    Range,
}

/// It is kept from one export to the next.
pub struct ExportForm {
    video: bool,
    size: [u32; 2],
    formats: Formats,
    format: Format,
    quality: Quality,
    hardware: bool,
    fps: f64,
    transparent: bool,
    smooth: bool,
    motion_blur: bool,
    length: Length,
    /// In motion frames.
    range: [f64; 2],
    /// The user's view is to become the camera first.
    pub own_view: bool,
}

impl Default for ExportForm {
    fn default() -> Self {
        Self {
            video: true,
            size: SIZES[2].0,
            formats: Formats::default(),
            format: Format::USUAL,
            quality: Quality::default(),
            hardware: false,
            fps: 30.0,
            transparent: false,
            smooth: false,
            motion_blur: false,
            length: Length::Loop,
            range: [0.0, 300.0],
            own_view: false,
        }
    }
}

impl ExportForm {
    pub fn begin(&mut self, video: bool) {
        (self.video, self.own_view) = (video, false);
        if video {
            self.formats.refresh();
        }
    }

    /// As it will be exported.
    pub fn size(&self) -> Size {
        let [width, height] = self.size;
        match self.video {
            true => self.format.codec.padded(Size { width, height }),
            false => Size { width, height },
        }
    }

    fn can_be_transparent(&self) -> bool {
        !self.video || self.format.codec.has_alpha()
    }

    fn has_hardware(&self) -> bool {
        (self.formats.offers().iter()).any(|it| it.format == self.format && it.has_hardware)
    }

    /// `shows_frame` is the view's switch for showing the export's frame.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        show: &Replica,
        view_moved: bool,
        shows_frame: &mut bool,
    ) -> Verdict {
        let title = [tr("Export a picture"), tr("Export a video")][usize::from(self.video)];
        heading(ui, title, 440.0);
        if self.formats.poll() {
            ui.ctx().request_repaint();
        }
        if let Some(Err(error)) = self.formats.known.as_ref().filter(|_| self.video) {
            theme::trouble(
                ui,
                &Some(tr_format!(
                    "Sorry, {error}. A picture needs none.",
                    error = for_reading(error)
                )),
            );
            let verdict = buttons(ui, Some(tr("Look again")), |_| {});
            if verdict != Verdict::Accepted {
                return verdict;
            }
            self.formats.refresh();
            return Verdict::Open;
        }
        Grid::new("export").spacing(vec2(20.0, 8.0)).show(ui, |ui| {
            *shows_frame |= self.size_row(ui);
            if self.video {
                self.format_rows(ui);
                self.time_rows(ui, show);
            }
            ui.weak(tr("Finish"));
            ui.horizontal(|ui| {
                let slower = tr("Each picture is drawn 16 times, for finer edges and truer blur");
                ui.checkbox(&mut self.smooth, tr("Film quality"))
                    .on_hover_text(slower);
                if self.video {
                    ui.checkbox(&mut self.motion_blur, tr("Motion blur"))
                        .on_hover_text(slower);
                }
            });
            ui.end_row();
            ui.weak(tr("Background"));
            let (possible, mut off) = (self.can_be_transparent(), false);
            let switch = if possible {
                &mut self.transparent
            } else {
                &mut off
            };
            let clear = ui.add_enabled(possible, Checkbox::new(switch, tr("Transparent")));
            clear.on_disabled_hover_text(tr(
                "This format has no transparency. Choose VP9 or ProRes.",
            ));
            ui.end_row();
            if view_moved {
                ui.weak(tr("Camera"));
                ui.checkbox(
                    &mut self.own_view,
                    tr("Use my view, not the scene's camera"),
                );
                ui.end_row();
            }
        });
        ui.add_space(4.0);
        theme::hint(
            ui,
            match self.video {
                true => tr("The music is included. You can go on working meanwhile."),
                false => tr("The frame on show, without handles or overlays."),
            },
        );
        buttons(ui, Some(tr("Export…")), |_| {})
    }

    /// Returns whether the size has changed.
    fn size_row(&mut self, ui: &mut Ui) -> bool {
        let before = self.size;
        ui.weak(tr("Size"));
        ui.horizontal(|ui| {
            let named = SIZES.iter().find(|(size, _)| *size == self.size);
            let list = ComboBox::from_id_salt("size").width(110.0);
            list.selected_text(named.map_or(tr("Other"), |it| tr(it.1)))
                .show_ui(ui, |ui| {
                    for (size, name) in SIZES {
                        ui.selectable_value(&mut self.size, size, tr(name));
                    }
                });
            ui.add(DragValue::new(&mut self.size[0]).range(1..=MAX_SIDE));
            ui.label("×");
            ui.add(DragValue::new(&mut self.size[1]).range(1..=MAX_SIDE));
        });
        ui.end_row();
        self.size != before
    }

    fn format_rows(&mut self, ui: &mut Ui) {
        ui.weak(tr("Format"));
        ui.horizontal(|ui| {
            let list = ComboBox::from_id_salt("format").width(150.0);
            list.selected_text(self.format.label()).show_ui(ui, |ui| {
                if self.formats.known.is_none() {
                    ui.label(tr("Asking ffmpeg…"));
                }
                for offer in self.formats.offers() {
                    ui.selectable_value(&mut self.format, offer.format, offer.format.label());
                }
            });
            if self.has_hardware() {
                let switch = ui.checkbox(&mut self.hardware, tr("On the graphics card"));
                switch.on_hover_text(tr("Faster, and the file is larger"));
            }
        });
        ui.end_row();
        ui.weak(tr("Quality"));
        ui.horizontal(|ui| {
            for (quality, name) in [
                (Quality::Low, tr("Low")),
                (Quality::Medium, tr("Medium")),
                (Quality::High, tr("High")),
            ] {
                ui.radio_value(&mut self.quality, quality, name);
            }
        });
        ui.end_row();
    }

    fn time_rows(&mut self, ui: &mut Ui, show: &Replica) {
        ui.weak(tr("Frame rate"));
        ui.horizontal(|ui| {
            for fps in [30.0, 60.0] {
                ui.radio_value(&mut self.fps, fps, fps.to_string());
            }
            ui.add(
                DragValue::new(&mut self.fps)
                    .range(1..=240)
                    .suffix(tr(" a second")),
            );
        });
        ui.end_row();
        ui.weak(tr("Length"));
        ui.horizontal(|ui| {
            let (whole, looped) = (show.playback.length, show.playback.loop_range);
            let is_whole =
                self.length == Length::Whole || self.length == Length::Loop && looped.is_none();
            if ui
                .radio(is_whole, tr_format!("Whole show, {}", clock(whole)))
                .clicked()
            {
                self.length = Length::Whole;
            }
            if let Some([start, end]) = looped {
                ui.radio_value(
                    &mut self.length,
                    Length::Loop,
                    tr_format!("Loop, {}", clock(end - start)),
                );
            }
            ui.radio_value(&mut self.length, Length::Range, tr("Part"));
        });
        ui.end_row();
        if self.length == Length::Range {
            ui.weak(tr("Frames"));
            ui.horizontal(|ui| {
                let [start, end] = &mut self.range;
                ui.add(DragValue::new(start).range(0..=999_999).max_decimals(0));
                ui.label(tr("up to"));
                ui.add(
                    DragValue::new(end)
                        .range(*start + 1.0..=1e6)
                        .max_decimals(0),
                );
                ui.weak(tr_format!("{} to {}", clock(*start), clock(*end)));
            });
            ui.end_row();
        }
    }

    pub fn purpose(&self, show: &Replica, frame: f64) -> Purpose {
        let Size { width, height } = self.size();
        let mut options = vec![format!("--size={width}x{height}")];
        let is_transparent = self.transparent && self.can_be_transparent();
        options.extend(is_transparent.then(|| "--transparent".into()));
        let blurs = self.video && self.motion_blur;
        options.extend((self.smooth || blurs).then(|| "--samples=16".into()));
        options.extend(blurs.then(|| "--shutter=180".into()));
        if !self.video {
            options.push(format!("--frames={}", frame.floor()));
            return Purpose::Export("png", options);
        }
        let range = match self.length {
            Length::Whole => None,
            Length::Loop => show.playback.loop_range,
            Length::Range => Some(self.range),
        };
        options.extend(range.map(|[start, end]| format!("--frames={start}..{end}")));
        options.extend((self.hardware && self.has_hardware()).then(|| "--hardware".into()));
        options.extend([
            format!("--fps={}", self.fps),
            format!("--codec={}", name_of(&self.format.codec)),
            format!("--quality={}", name_of(&self.quality)),
        ]);
        Purpose::Export(self.format.container.extension(), options)
    }
}

/// As the command line spells it.
fn name_of(value: &impl ValueEnum) -> String {
    let value = value.to_possible_value();
    value.map(|it| it.get_name().into()).unwrap_or_default()
}
