//! How a show is to be run.

use std::path::PathBuf;

use troupe_document::Preset;

use crate::backend::Backend;
use crate::journal::JournalOptions;
use crate::position::Position;
use crate::stream::StreamOptions;
use crate::workers::WorkerOptions;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// The clock runs, and nothing is waited for.
    Live,
    /// The frame thread sets the clock, and waits for each pose.
    Film,
}

pub struct Options {
    pub mode: Mode,
    pub backend: Backend,
    pub drawn: bool,
    pub runs_effects: bool,
    /// There is a window to ask for missing files in, so a scene that lacks some still opens.
    pub interactive: bool,
    pub workers: WorkerOptions,
    /// The clock starts as if the show had been playing until this tick.
    pub first_tick: u64,
    /// Where an earlier host of this show had got to, and how many there have been.
    pub resumed: Option<Position>,
    pub host_restarts: u32,
    pub journal: Option<JournalOptions>,
    pub gamepad: Option<PathBuf>,
    pub trace: Option<PathBuf>,
    /// For the models among loose files.
    pub clip: Option<String>,
    /// It takes the place of the scenes' own.
    pub preset: Option<Preset>,
    /// For the characters among loose files.
    pub alive: bool,
    /// Each with where it goes.
    pub streams: Vec<(String, StreamOptions)>,
}

impl Options {
    pub fn new(mode: Mode, backend: Backend) -> Self {
        Self {
            mode,
            backend,
            drawn: true,
            runs_effects: true,
            interactive: false,
            workers: WorkerOptions::default(),
            first_tick: 0,
            resumed: None,
            host_restarts: 0,
            journal: None,
            gamepad: None,
            trace: None,
            clip: None,
            preset: None,
            alive: false,
            streams: Vec::new(),
        }
    }
}
