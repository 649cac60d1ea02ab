//! The sink of a film: it starts reading a picture back once its last sample has been drawn.

use anyhow::{Context, Result, anyhow};
use troupe_render::{Readback, RenderError, YuvConverter};

use super::compositor::{Picture, Sink};
use super::view::View;
use crate::frame::World;

pub struct Exposure {
    /// That of the next sample.
    pub view: Option<View>,
    /// Without one, pictures are read as RGBA.
    converter: Option<YuvConverter>,
    outcome: Option<Result<Readback>>,
}

impl Exposure {
    pub fn new(converter: Option<YuvConverter>) -> Self {
        Self {
            view: None,
            converter,
            outcome: None,
        }
    }

    /// For after the last sample of a picture.
    pub fn take(&mut self) -> Result<Readback> {
        self.outcome.take().context("no picture has been drawn")?
    }
}

impl Sink for Exposure {
    fn view(&mut self, _: &World) -> Option<View> {
        self.view
    }

    fn receive(&mut self, picture: Result<&Picture, &RenderError>) {
        self.outcome = match (picture, &self.converter) {
            (Err(error), _) => Some(Err(anyhow!("{error}"))),
            (Ok(picture), _) if !picture.stamp.0.sample.is_last() => None,
            (Ok(picture), Some(converter)) => Some(Ok(converter.start_read(&picture.target))),
            (Ok(picture), None) => Some(Ok(picture.target.start_read())),
        };
    }
}
