//! The thread of a stream: it waits for the GPU and for the reader, and opens the way again when that fails.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::Result;
use troupe_audio::{Mixer, Order};
use troupe_protocol::os::SharedPicture;

use super::encoding::{Encoder, Encoding};
use super::outlet::{Frame, Outlet, StreamOptions};
use super::target::Target;
use crate::{interrupt, log, threads};

const RETRY: Duration = Duration::from_secs(1);
const LOOK: Duration = Duration::from_millis(50);
/// For ffmpeg to finish its file, after which it is taken to be stuck on its reader.
const LAST_WORDS: Duration = Duration::from_secs(5);
/// ffmpeg takes some frames before it opens its output, so only this many show that it works.
const PROOF: u64 = 30;

/// Dropping it waits for the stream's end.
pub(super) struct Pump {
    pub outlet: Arc<Outlet>,
    thread: JoinHandle<()>,
    is_ending: Arc<AtomicBool>,
    encoder: Encoder,
    told_to_end: Option<Instant>,
}

struct Work {
    outlet: Arc<Outlet>,
    frames: Receiver<Frame>,
    sound: Receiver<Order>,
    mixer: Mixer,
    is_ending: Arc<AtomicBool>,
    encoder: Encoder,
}

impl Pump {
    pub fn start(target: Target, options: StreamOptions, sound: Receiver<Order>) -> Result<Self> {
        let (sender, frames) = mpsc::channel();
        let (outlet, is_ending, encoder) = (
            Arc::new(Outlet::new(target, options, sender)),
            Arc::<AtomicBool>::default(),
            Arc::new(Mutex::new(None)),
        );
        let work = Work {
            outlet: outlet.clone(),
            frames,
            sound,
            mixer: Mixer::default(),
            is_ending: is_ending.clone(),
            encoder: encoder.clone(),
        };
        Ok(Self {
            outlet,
            thread: threads::spawn("stream", move || work.run())?,
            is_ending,
            encoder,
            told_to_end: None,
        })
    }

    /// Never waits. Returns whether it has ended, or has been given up on.
    pub fn wind_up(&mut self) -> bool {
        self.is_ending.store(true, Relaxed);
        let is_overdue = self.told_to_end.get_or_insert_with(Instant::now).elapsed() > LAST_WORDS;
        if is_overdue && let Ok(mut encoder) = self.encoder.try_lock() {
            encoder.iter_mut().for_each(|it| _ = it.0.kill());
        }
        is_overdue || self.thread.is_finished()
    }
}

impl Drop for Pump {
    fn drop(&mut self) {
        while !self.wind_up() {
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

impl Work {
    fn run(mut self) {
        let outlet = self.outlet.clone();
        loop {
            let outcome = self.serve();
            outlet.is_open.store(false, Relaxed);
            let (Err(error), false) = (outcome, interrupt::requested()) else {
                return;
            };
            // Each new attempt at a file would leave one more file.
            let tries_again =
                !matches!(&outlet.target, Target::File(path) if path.is_file() || !path.exists());
            let error = outlet.target.redact(&format!("{error:#}"));
            if outlet.set_trouble(Some(error.clone())) {
                let next = match outlet.target {
                    Target::Address(_) => {
                        "Check the address and the connection. It is tried again every second"
                    }
                    _ if tries_again => "It is tried again every second",
                    _ => "Stop it, and start another",
                };
                log::warn(format_args!(
                    "the stream to {} does not go out: {error}. {next}",
                    outlet.target
                ));
            }
            let failed = Instant::now();
            while !tries_again || failed.elapsed() < RETRY {
                if self.is_ending.load(Relaxed) {
                    return;
                }
                self.next()
                    .into_iter()
                    .for_each(|_| _ = outlet.queued.fetch_sub(1, Relaxed));
            }
        }
    }

    fn next(&mut self) -> Option<Frame> {
        let frame = self.frames.recv_timeout(LOOK).ok();
        self.sound.try_iter().for_each(|it| self.mixer.obey(it));
        frame
    }

    fn serve(&mut self) -> Result<()> {
        let (outlet, StreamOptions { size, fps, .. }) = (self.outlet.clone(), self.outlet.options);
        if let Target::Shared(name) = &outlet.target {
            let mut shared = SharedPicture::open(name, [size.width, size.height], fps)?;
            return self.pass_on(|frame, _| {
                Ok(frame
                    .readback
                    .wait_for_rows(|rows, stride| shared.send(rows, stride))
                    .unwrap_or(Ok(false))?)
            });
        }
        let mut encoding = Encoding::start(&outlet.target, outlet.options, self.encoder.clone())?;
        let written = self.pass_on(|frame, mixer| encoding.write(frame, mixer));
        outlet.is_open.store(false, Relaxed);
        encoding.finish().and(written)
    }

    /// `send` returns whether the frame reached anybody.
    fn pass_on(&mut self, mut send: impl FnMut(Frame, &mut Mixer) -> Result<bool>) -> Result<()> {
        self.outlet.is_open.store(true, Relaxed);
        let mut count = 0;
        while !self.is_ending.load(Relaxed) {
            if let Some(frame) = self.next() {
                let sent = send(frame, &mut self.mixer);
                self.outlet.queued.fetch_sub(1, Relaxed);
                if sent? {
                    &self.outlet.sent
                } else {
                    &self.outlet.dropped
                }
                .fetch_add(1, Relaxed);
                count += 1;
                if count == PROOF && self.outlet.set_trouble(None) {
                    log::note(format_args!(
                        "the stream to {} goes out again",
                        self.outlet.target
                    ));
                }
            }
        }
        Ok(())
    }
}
