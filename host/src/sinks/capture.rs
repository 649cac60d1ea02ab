//! Sinks that show nothing.

use anyhow::{Result, anyhow};
use troupe_render::{Readback, RenderError};

use super::compositor::{Picture, Sink};
use super::view::View;
use crate::frame::World;

/// It starts reading one frame back, for a screenshot.
pub struct Capture {
    view: View,
    readback: Result<Readback>,
}

impl Capture {
    pub fn of(view: View) -> Self {
        let readback = Err(anyhow!("no frame has been drawn"));
        Self { view, readback }
    }

    pub fn finish(self) -> Result<Readback> {
        self.readback
    }
}

impl Sink for Capture {
    fn view(&mut self, _: &World) -> Option<View> {
        Some(self.view)
    }

    fn receive(&mut self, picture: Result<&Picture, &RenderError>) {
        self.readback = picture
            .map(|it| it.target.start_read())
            .map_err(|error| anyhow!("{error}"));
    }
}

/// It has every frame drawn and looks at none, for a show with no window.
pub struct Unseen {
    pub view: View,
    pub error: Option<String>,
}

impl Sink for Unseen {
    fn view(&mut self, _: &World) -> Option<View> {
        Some(self.view)
    }

    fn receive(&mut self, picture: Result<&Picture, &RenderError>) {
        self.error = picture.err().map(ToString::to_string);
    }
}
