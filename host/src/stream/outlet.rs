//! The frame thread's end of a stream. It never waits.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::sync::mpsc::Sender;

use troupe_render::Readback;

use super::target::Target;
use crate::size::Size;
use crate::status::StreamStatus;

/// Frames on their way to a reader. With more, the next are not drawn.
const MOST_QUEUED: u32 = 4;

#[derive(Clone, Copy)]
pub struct StreamOptions {
    pub size: Size,
    pub fps: u32,
    pub transparent: bool,
}

pub struct Frame {
    /// In ticks.
    pub moment: f64,
    pub readback: Readback,
}

pub struct Outlet {
    pub target: Target,
    pub options: StreamOptions,
    frames: Sender<Frame>,
    pub(super) queued: AtomicU32,
    pub(super) is_open: AtomicBool,
    pub(super) sent: AtomicU64,
    pub(super) dropped: AtomicU64,
    trouble: Mutex<Option<String>>,
}

impl Outlet {
    pub(super) fn new(target: Target, options: StreamOptions, frames: Sender<Frame>) -> Self {
        Self {
            target,
            options,
            frames,
            queued: 0.into(),
            is_open: false.into(),
            sent: 0.into(),
            dropped: 0.into(),
            trouble: Mutex::default(),
        }
    }

    /// It takes planes from a `YuvConverter`, and otherwise the picture itself.
    pub fn is_planar(&self) -> bool {
        !matches!(self.target, Target::Shared(_))
    }

    /// For a frame that is due. Without room, that counts as dropped.
    pub fn has_room(&self) -> bool {
        let has_room = self.is_open.load(Relaxed) && self.queued.load(Relaxed) < MOST_QUEUED;
        self.dropped.fetch_add((!has_room).into(), Relaxed);
        has_room
    }

    pub fn send(&self, frame: Frame) {
        self.queued.fetch_add(1, Relaxed);
        let _ = self.frames.send(frame);
    }

    /// Returns whether that is news.
    pub fn set_trouble(&self, trouble: Option<String>) -> bool {
        self.trouble.try_lock().is_ok_and(|mut old| {
            std::mem::replace(&mut *old, trouble.clone()).is_some() != trouble.is_some()
        })
    }

    pub(super) fn status(&self) -> StreamStatus {
        StreamStatus {
            to: self.target.to_string(),
            frames: self.sent.load(Relaxed),
            dropped_frames: self.dropped.load(Relaxed),
            error: self.trouble.try_lock().ok().and_then(|it| it.clone()),
        }
    }
}
