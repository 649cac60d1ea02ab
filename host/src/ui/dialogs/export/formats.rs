//! The kinds of video that the user's ffmpeg can really make, found out on a thread.

use anyhow::Result;
use troupe_language::tr;

use crate::size::Size;
use crate::task::Task;
use crate::video::{Codec, Container, Ffmpeg, Quality, Settings};

/// Large enough for every encoder, and quick to try.
const TRIAL_SIZE: Size = Size {
    width: 640,
    height: 360,
};

#[derive(Clone, Copy, PartialEq)]
pub struct Format {
    pub container: Container,
    pub codec: Codec,
}

impl Format {
    pub const USUAL: Self = Self {
        container: Container::Mp4,
        codec: Codec::H264,
    };

    pub fn label(self) -> String {
        let extension = self.container.extension().to_uppercase();
        match self.container {
            Container::Gif => tr("GIF, without sound").into(),
            _ => format!("{extension}, {}", self.codec),
        }
    }
}

pub struct Offer {
    pub format: Format,
    pub has_hardware: bool,
}

#[derive(Default)]
pub struct Formats {
    asking: Option<Task<Result<Vec<Offer>>>>,
    /// The error says how to get ffmpeg.
    pub known: Option<Result<Vec<Offer>, String>>,
}

impl Formats {
    /// Asks again unless ffmpeg has answered, since it may have been installed meanwhile.
    pub fn refresh(&mut self) {
        if !matches!(self.known, Some(Ok(_))) && self.asking.is_none() {
            (self.asking, self.known) = (Some(Task::start(offers)), None);
        }
    }

    /// Returns whether the answer is still to come.
    pub fn poll(&mut self) -> bool {
        if let Some(found) = self.asking.as_ref().and_then(Task::result) {
            (self.asking, self.known) = (None, Some(found.map_err(|error| format!("{error:#}"))));
        }
        self.asking.is_some()
    }

    pub fn offers(&self) -> &[Offer] {
        self.known
            .as_ref()
            .and_then(|it| it.as_deref().ok())
            .unwrap_or_default()
    }
}

fn offers() -> Result<Vec<Offer>> {
    let ffmpeg = Ffmpeg::find()?;
    let formats = Container::ALL.into_iter().flat_map(|container| {
        (container.codecs().iter()).map(move |&codec| Format { container, codec })
    });
    let offer = |format: Format| {
        let settings = Settings {
            container: format.container,
            codec: format.codec,
            quality: Quality::Low,
            size: TRIAL_SIZE,
            fps: 30.0,
            transparent: false,
        };
        let encoder = ffmpeg.choose(&settings, false).ok()?;
        Some(Offer {
            format,
            has_hardware: encoder.is_hardware() || ffmpeg.choose(&settings, true).is_ok(),
        })
    };
    Ok(formats.filter_map(offer).collect())
}
