//! Hands frames to a stream, as long as that has room for them.

use std::sync::Arc;
use std::time::Duration;

use troupe_protocol::TICKS_PER_SECOND;
use troupe_render::{Gpu, RenderError, YuvConverter};

use super::compositor::{Picture, Sink};
use super::view::View;
use crate::frame::World;
use crate::log;
use crate::stream::{Frame, Outlet, StreamOptions};
use crate::task::Task;

/// An encoder holds frames back anyway, so its own are brought by the next frame's submission.
const ENCODER_PATIENCE: Duration = Duration::from_millis(25);
const SHARED_PATIENCE: Duration = Duration::from_millis(6);

pub struct StreamSink {
    pub outlet: Arc<Outlet>,
    /// Its pipeline is compiled on another thread.
    compiling: Option<Task<Option<YuvConverter>>>,
    converter: Option<YuvConverter>,
    /// In ticks: when the next frame is due, and the moment of the one that is being drawn.
    due: f64,
    moment: f64,
}

impl StreamSink {
    pub fn new(outlet: Arc<Outlet>, gpu: &Gpu) -> Self {
        let (
            StreamOptions {
                size, transparent, ..
            },
            gpu,
        ) = (outlet.options, gpu.clone());
        let compile = move || {
            Task::start(move || YuvConverter::new(&gpu, [size.width, size.height], transparent))
        };
        Self {
            compiling: outlet.is_planar().then(compile),
            outlet,
            converter: None,
            due: 0.0,
            moment: 0.0,
        }
    }

    fn fail(&self, why: String) {
        if self.outlet.set_trouble(Some(why.clone())) {
            log::warn(format_args!(
                "the stream to {} does not go out: {why}",
                self.outlet.target
            ));
        }
    }
}

impl Sink for StreamSink {
    fn view(&mut self, world: &World) -> Option<View> {
        match self.compiling.as_ref().and_then(Task::outcome) {
            Some(None) => self.fail("it is too large for this GPU".into()),
            Some(converter) => self.converter = converter,
            None => {}
        }
        let StreamOptions {
            size,
            fps,
            transparent,
        } = self.outlet.options;
        let (moment, period) = (world.moment(), TICKS_PER_SECOND / f64::from(fps));
        // A display's frames come a little early or late.
        if moment < self.due - 0.5
            || moment <= self.moment
            || self.compiling.is_some() && self.converter.is_none()
        {
            return None;
        }
        (self.due, self.moment) = ((self.due + period).max(moment + period - 0.5), moment);
        self.outlet
            .has_room()
            .then(|| View::of(world, size, transparent))
    }

    fn receive(&mut self, picture: Result<&Picture, &RenderError>) {
        match picture {
            Ok(Picture { target, .. }) => {
                let readback = self
                    .converter
                    .as_ref()
                    .map_or_else(|| target.start_read(), |it| it.start_read(target));
                self.outlet.send(Frame {
                    moment: self.moment,
                    readback: readback.asking_every(if self.outlet.is_planar() {
                        ENCODER_PATIENCE
                    } else {
                        SHARED_PATIENCE
                    }),
                });
            }
            Err(error) => self.fail(error.to_string()),
        }
    }
}
