//! What the keeper and its host tell each other.

use std::ffi::OsString;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::position::Position;
use crate::window_layout::WindowLayout;

/// It holds a host's `Orders`, as JSON.
pub(super) const ORDERS_VARIABLE: &str = "TROUPE_KEEPER_ORDERS";
pub(super) const BEAT_INTERVAL: Duration = Duration::from_millis(50);
/// A host that makes no progress for this many beats has hung. Beats are counted and not timed, so a
/// machine that was suspended kills nothing when it wakes.
pub(super) const HUNG_BEATS: u32 = 12;
/// The same, while it is starting, ending, or waiting for a driver that is known to be slow.
pub(super) const PATIENT_BEATS: u32 = 600;

/// What a new host takes over, beside the journal.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Legacy {
    /// `None` until some host's clock has started.
    pub position: Option<Position>,
    pub windows: Option<WindowLayout>,
    pub control: Option<OsString>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Orders {
    pub journal: Option<OsString>,
    pub legacy: Legacy,
    pub restarts: u32,
    /// Which attempt this is at leaving out what kills the host; 0 leaves out nothing.
    pub attempt: usize,
}

impl Orders {
    /// `None` in a process that no keeper started.
    pub fn received() -> Result<Option<Self>> {
        let text = std::env::var(ORDERS_VARIABLE).ok();
        let orders = text.map(|text| serde_json::from_str(&text)).transpose();
        orders.with_context(|| format!("{ORDERS_VARIABLE} is malformed"))
    }
}

/// A line of JSON, on the pipe that is the host's standard input.
#[derive(Serialize, Deserialize)]
pub(super) struct Beat {
    pub legacy: Legacy,
    pub health: Health,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Health {
    Starting,
    Playing,
    /// The frame thread or the show thread has stopped, and the other may well go on.
    Hung,
    /// The show thread has failed.
    Broken,
    Quitting,
}
