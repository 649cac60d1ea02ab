//! Starts and stops streams.

use egui::{TextEdit, Ui, vec2};
use troupe_language::{tr, tr_format};
use troupe_protocol::os::SharedPicture;
use troupe_protocol::printable;

use crate::request::Request;
use crate::ui::context::Context;
use crate::ui::side::widgets::{choice_field, field};
use crate::ui::theme;

const SIZES: [&str; 4] = ["1920x1080", "1280x720", "1080x1920", "1080x1080"];

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Shared,
    Camera,
    Address,
}

pub struct StreamForm {
    way: Way,
    address: String,
    size: &'static str,
    transparent: bool,
}

impl Default for StreamForm {
    fn default() -> Self {
        Self {
            way: Way::all().next().unwrap_or(Way::Address),
            address: String::new(),
            size: SIZES[0],
            transparent: true,
        }
    }
}

impl Way {
    fn all() -> impl Iterator<Item = Self> {
        let all = [
            SharedPicture::WAY.map(|_| Self::Shared),
            cfg!(target_os = "linux").then_some(Self::Camera),
            Some(Self::Address),
        ];
        all.into_iter().flatten()
    }

    fn title(self) -> &'static str {
        match self {
            Self::Shared if cfg!(windows) => tr("Spout, for OBS"),
            Self::Shared => tr("PipeWire, for OBS"),
            Self::Camera => tr("A virtual camera"),
            Self::Address => tr("An address or a file"),
        }
    }
}

impl StreamForm {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Context) {
        theme::section(ui, tr("Stream"));
        for stream in &cx.show.figures.status.streams {
            theme::card(8).show(ui, |ui| {
                ui.set_width(ui.available_width());
                ui.label(printable(&stream.to));
                theme::hint(
                    ui,
                    if stream.frames == 0 {
                        tr("Waiting for a reader").into()
                    } else {
                        tr_format!(
                            "{} frames sent, {} dropped",
                            stream.frames,
                            stream.dropped_frames
                        )
                    },
                );
                theme::trouble(ui, &stream.error);
                if ui.button(tr("Stop")).clicked() {
                    cx.link.send(Request::Stream {
                        to: Some(stream.to.clone()),
                        size: None,
                        fps: None,
                        transparent: false,
                        stop: true,
                    });
                }
            });
        }
        self.way = choice_field(ui, tr("To"), self.way.title(), || {
            Way::all().map(|it| (it, it.title().into()))
        })
        .unwrap_or(self.way);
        if self.way == Way::Address {
            // The window may itself be on the stream, and an address may hold its key.
            let is_secret =
                self.address.starts_with("rtmp") && self.address.matches('/').count() > 3;
            let text = TextEdit::singleline(&mut self.address)
                .hint_text(tr("rtmp://… or show.mkv"))
                .password(is_secret)
                .margin(vec2(8.0, 3.0));
            field(ui, tr("Address"), |ui| {
                ui.add(text.desired_width(f32::INFINITY))
            });
        }
        self.size = choice_field(ui, tr("Size"), self.size, || {
            SIZES.map(|it| (it, it.into()))
        })
        .unwrap_or(self.size);
        ui.horizontal(|ui| {
            if ui.add(theme::main_button(tr("Start"))).clicked() {
                let to = match self.way {
                    Way::Shared => SharedPicture::WAY.unwrap_or_default(),
                    Way::Camera => "camera",
                    Way::Address => &self.address,
                };
                let transparent = self.transparent && self.way == Way::Shared;
                cx.link.send(Request::Stream {
                    to: Some(to.into()),
                    size: Some(self.size.into()),
                    fps: None,
                    transparent,
                    stop: false,
                });
            }
            if self.way == Way::Shared {
                ui.checkbox(&mut self.transparent, tr("Transparent"));
            }
        });
    }
}
