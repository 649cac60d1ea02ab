//! One frame of a live show, whatever it is drawn on.

use std::time::{Duration, Instant};

use troupe_protocol::{TICKS_PER_SECOND, os};
use troupe_render::{Camera, Readback};

use crate::interrupt;
use crate::painter::Painter;
use crate::request::Answer;
use crate::size::Size;
use crate::stage::{FrameTimes, Report, Stage};

const GPU_REPORT_INTERVAL: Duration = Duration::from_secs(1);
/// A large cast takes some frames to fill the driver's pools, and to bring the GPU up to speed.
const MODELS_TO_A_REHEARSAL: usize = 32;

/// Where a frame goes.
pub struct Canvas<'a> {
    pub painter: &'a mut Painter,
    /// `None` while the window cannot be seen.
    pub target: Option<&'a wgpu::Texture>,
    /// The target still holds what was last drawn.
    pub kept: bool,
    pub size: Size,
    /// The viewer's own change to the camera.
    pub view: &'a dyn Fn(Camera) -> Camera,
}

pub struct Timing {
    began: Instant,
    posed: Instant,
    pub panels: Duration,
}

pub struct Player {
    pub stage: Stage,
    last_tick: f64,
    /// Frames that were drawn before the clock started, for the driver to set itself up.
    rehearsals: usize,
    rehearsed: bool,
    last_frame: Option<Instant>,
    gpu_reported: Option<Instant>,
}

impl Player {
    pub fn new(stage: Stage, seconds: Option<f64>) -> Self {
        let ticks = seconds.map_or(f64::INFINITY, |seconds| seconds * TICKS_PER_SECOND);
        Self {
            last_tick: stage.clock.first_tick as f64 + ticks,
            stage,
            rehearsals: 0,
            rehearsed: false,
            last_frame: None,
            gpu_reported: None,
        }
    }

    pub fn is_over(&self) -> bool {
        self.stage.ended
            || interrupt::requested()
            || self.last_frame.is_some() && self.stage.moment() >= self.last_tick
    }

    pub fn frame(&mut self, period: Duration, mut canvas: Option<Canvas>) {
        let timing = self.take_poses();
        match &mut canvas {
            Some(canvas) => self.paint(canvas),
            None => {
                for reply in self.stage.screenshots.drain(..) {
                    let _ = reply.send(Err("this show draws nothing, because of --no-draw".into()));
                }
            }
        }
        self.account(timing, period);
    }

    pub fn take_poses(&mut self) -> Timing {
        let began = Instant::now();
        self.stage.follow_cues();
        if self.stage.begun {
            self.stage.advance();
        }
        let posed = Instant::now();
        Timing {
            began,
            posed,
            panels: Duration::ZERO,
        }
    }

    /// Reports what the frame cost.
    pub fn account(
        &mut self,
        Timing {
            began,
            posed,
            panels,
        }: Timing,
        period: Duration,
    ) {
        if self.stage.begun && !self.rehearsed {
            self.rehearse();
        } else if self.stage.begun {
            let interval = self.last_frame.replace(began).map(|last| began - last);
            self.stage.report(Report::Frame(FrameTimes {
                interval,
                period,
                stale: self.stage.performers().iter().any(|it| it.stale),
                poses: posed - began,
                draw: posed.elapsed(),
                panels,
            }));
            if interval.is_none() {
                os::favour_this_thread();
            }
        }
    }

    /// Has the same picture drawn again, or the clock started.
    fn rehearse(&mut self) {
        self.stage.revision += 1;
        self.rehearsals += 1;
        if self.rehearsals > self.stage.performers().len() / MODELS_TO_A_REHEARSAL {
            self.rehearsed = true;
            self.stage.report(Report::Rehearsed);
        }
    }

    pub fn paint(
        &mut self,
        Canvas {
            painter,
            target,
            kept,
            size,
            view,
        }: &mut Canvas,
    ) {
        painter.prepare(&mut self.stage);
        if !self.stage.begun {
            return;
        }
        let camera = view(
            self.stage
                .set
                .camera(self.stage.motion_frame(), size.aspect()),
        );
        self.stage.view = Some(camera);
        if self.rehearsals == 0 {
            // What fails here fails again in the next frame, which reports it.
            let picture = painter.photograph(&self.stage, camera, *size);
            drop(picture.and_then(Readback::wait));
            return;
        }
        if let Some(target) = target.filter(|_| !(*kept && painter.is_current(&self.stage, camera)))
        {
            painter.draw(&self.stage, camera, target);
        }
        for reply in std::mem::take(&mut self.stage.screenshots) {
            let picture = painter.photograph(&self.stage, camera, *size);
            let _ = reply.send(
                picture
                    .map(|readback| Answer::Picture(readback, *size))
                    .map_err(|error| error.to_string()),
            );
        }
        if self
            .gpu_reported
            .is_none_or(|last| last.elapsed() > GPU_REPORT_INTERVAL)
        {
            self.gpu_reported = Some(Instant::now());
            self.stage.report(painter.report());
        }
    }
}
