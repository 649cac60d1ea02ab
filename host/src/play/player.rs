//! One frame of a live show, whatever it is drawn on.

use std::sync::Arc;
use std::time::{Duration, Instant};

use troupe_protocol::{TICKS_PER_SECOND, os};
use troupe_render::Gpu;

use crate::frame::{FrameTimes, Report, World};
use crate::interrupt;
use crate::keep_alive::Pulse;
use crate::request::{Answer, answer};
use crate::sinks::{Capture, Compositor, Sink, StreamSink, View};

const GPU_REPORT_INTERVAL: Duration = Duration::from_secs(1);
/// Many models take some frames to fill the driver's pools, and to bring the GPU up to speed.
const MODELS_TO_A_WARM_UP: usize = 32;
const MOST_WARM_UPS: usize = 8;

pub struct Timing {
    began: Instant,
    posed: Instant,
    pub panels: Duration,
}

pub struct Player {
    pub world: World,
    pub pulse: Arc<Pulse>,
    /// A costly model is drawn more cheaply when frames are late.
    pub may_reduce: bool,
    last_tick: f64,
    /// Frames that were drawn before the clock started, for the driver to set itself up.
    warm_ups: usize,
    warm: bool,
    /// The last frame lacked some of its effects.
    pub is_compiling: bool,
    last_frame: Option<Instant>,
    gpu_reported: Option<Instant>,
    streams: Vec<StreamSink>,
}

impl Player {
    pub fn new(world: World, seconds: Option<f64>) -> Self {
        let ticks = seconds.map_or(f64::INFINITY, |seconds| seconds * TICKS_PER_SECOND);
        Self {
            last_tick: world.clock.first_tick as f64 + ticks,
            world,
            pulse: Arc::default(),
            may_reduce: true,
            warm_ups: 0,
            warm: false,
            is_compiling: false,
            last_frame: None,
            gpu_reported: None,
            streams: Vec::new(),
        }
    }

    pub fn is_over(&self) -> bool {
        self.world.ended
            || interrupt::requested()
            || self.last_frame.is_some() && self.world.moment() >= self.last_tick
    }

    /// Lets go of the device, before another is opened.
    pub fn release_device(&mut self) {
        self.pulse.expect_delay();
        self.streams.clear();
    }

    /// For a device that has just been opened.
    pub fn compositor(&mut self, gpu: Gpu) -> Compositor {
        self.pulse.set_software(gpu.is_software());
        Compositor::live(gpu, self.may_reduce)
    }

    /// A frame of a show that draws nothing.
    pub fn undrawn_frame(&mut self, period: Duration) {
        let timing = self.take_poses();
        for reply in self.world.screenshots.drain(..) {
            let _ = reply.send(Err("this show draws nothing, because of --no-draw".into()));
        }
        self.account(timing, period);
    }

    pub fn take_poses(&mut self) -> Timing {
        let began = Instant::now();
        self.pulse.beat();
        self.world.follow_cues();
        if self.world.begun {
            self.world.advance();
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
        if self.world.begun && !self.warm {
            self.warm_up();
        } else if self.world.begun {
            let interval = self.last_frame.replace(began).map(|last| began - last);
            self.world.report(Report::Frame(FrameTimes {
                interval,
                period,
                stale: self.world.models().iter().any(|it| it.stale),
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
    fn warm_up(&mut self) {
        self.world.revision += 1;
        self.warm_ups += 1;
        let needed = (self.world.models().len() / MODELS_TO_A_WARM_UP).min(MOST_WARM_UPS);
        if self.warm_ups > needed && !self.is_compiling {
            self.warm = true;
            self.world.report(Report::WarmedUp);
        }
    }

    fn follow_streams(&mut self, gpu: &Gpu) {
        let outlets = &self.world.streams;
        self.streams
            .retain(|sink| outlets.iter().any(|it| Arc::ptr_eq(it, &sink.outlet)));
        for outlet in outlets {
            if !self
                .streams
                .iter()
                .any(|it| Arc::ptr_eq(outlet, &it.outlet))
            {
                self.streams.push(StreamSink::new(outlet.clone(), gpu));
            }
        }
    }

    /// Hands the frame to `sinks`, to the streams, and to any screenshot that is wanted of `view`.
    pub fn draw(&mut self, compositor: &mut Compositor, view: View, sinks: &mut [&mut dyn Sink]) {
        compositor.prepare(&mut self.world);
        self.world.view = Some(view.camera);
        if self.world.begun && self.warm_ups == 0 {
            // What fails here fails again in the next frame, which reports it.
            let mut first = Capture::of(view);
            compositor.deliver(&self.world, &mut [&mut first]);
            self.is_compiling = compositor.is_compiling();
            return drop(first.finish().map(|readback| readback.wait()));
        }
        let replies = std::mem::take(&mut self.world.screenshots);
        let mut captures = Vec::from_iter(replies.iter().map(|_| Capture::of(view)));
        self.follow_streams(&compositor.gpu);
        let sinks = sinks.iter_mut().map(|sink| &mut **sink as &mut dyn Sink);
        let sinks = sinks.chain(self.streams.iter_mut().map(|it| it as &mut dyn Sink));
        let mut all =
            Vec::from_iter(sinks.chain(captures.iter_mut().map(|it| it as &mut dyn Sink)));
        compositor.deliver(&self.world, &mut all);
        self.is_compiling = compositor.is_compiling();
        for (reply, capture) in replies.into_iter().zip(captures) {
            if self.is_compiling {
                self.world.screenshots.push(reply);
                continue;
            }
            answer(
                &reply,
                capture
                    .finish()
                    .map(|readback| Answer::Picture(readback, view.size)),
            );
        }
        if (self.gpu_reported).is_none_or(|last| last.elapsed() > GPU_REPORT_INTERVAL) {
            self.gpu_reported = Some(Instant::now());
            self.world.report(compositor.report());
        }
    }
}
