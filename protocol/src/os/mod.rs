//! The operating system: the only place for `cfg(unix)`, `cfg(windows)` and raw system calls.
//!
//! Linux has the whole of it. Elsewhere `portable` shares memory and runs children, but neither
//! caps nor confines them.

mod control;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod portable;
#[cfg(not(target_os = "linux"))]
mod portable_speaker;
mod words;

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

pub use control::{ControlListener, ControlStream, connect_control, control_folder};
#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(not(target_os = "linux"))]
pub use portable::*;
#[cfg(not(target_os = "linux"))]
pub use portable_speaker::play_sound;
pub use words::SharedWords;

/// Stands in a command for memory that a [`Courier`] has passed to an [`Inbox`].
#[derive(Debug, Serialize, Deserialize)]
pub struct Ticket {
    /// Empty where descriptors are passed, and taken in the order given.
    name: String,
    len: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Confinement {
    /// Memory, time, threads, the descriptors that it already has, and what it has asked for.
    Worker(crate::Needs),
    /// The first four, and reading files and folders.
    Importer,
}

/// What the sound device is to play next.
pub struct SoundBlock<'a> {
    /// Left and right, from −1 to 1.
    pub samples: &'a mut [[f32; 2]],
    /// Samples a second.
    pub rate: u32,
    /// When the first will be heard.
    pub heard: Instant,
}

/// What a child may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub memory_bytes: u64,
}

/// Why a child will do no more work.
#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Exited(i32),
    /// The signal's name.
    Killed(String),
    Stopped,
}

impl std::fmt::Display for Ending {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Exited(status) => write!(f, "exited with status {status}"),
            Self::Killed(signal) => write!(f, "was killed by {signal}"),
            Self::Stopped => write!(f, "was stopped by a signal"),
        }
    }
}

/// Tells a child that is starved of CPU from one that is stuck.
#[derive(Clone, Copy, Debug)]
pub struct Activity {
    pub cpu_time: Duration,
    /// It waits for something other than a CPU or a disk.
    pub asleep: bool,
}
