//! The operating system: the only place for `cfg(unix)`, `cfg(windows)` and raw system calls.
//!
//! `linux`, `macos` and `windows` each offer the same names. `unix` holds what the first two share.

#[cfg(not(target_os = "linux"))]
mod cpal_sound;
#[cfg(not(target_os = "linux"))]
mod gilrs_gamepad;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;
mod words;

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

#[cfg(target_os = "linux")]
use self::linux as system;
#[cfg(target_os = "macos")]
use self::macos as system;
pub use self::system::*;
#[cfg(unix)]
pub use self::unix::control::{ControlListener, ControlStream, connect_control, control_folder};
#[cfg(unix)]
pub use self::unix::{Child, Courier, Inbox, heeding_nohup, thread_time, timed_receiver};
#[cfg(windows)]
use self::windows as system;
pub use self::words::SharedWords;

/// An error in starting a child, with the limit that it comes from, if it comes from one.
pub fn explain(error: &std::io::Error) -> String {
    limit_behind(error).unwrap_or_else(|| error.to_string())
}

/// Only Linux lets a pipe be enlarged once it has been made.
#[cfg(not(target_os = "linux"))]
pub fn enlarge_pipe(_: &std::process::ChildStdin) {}

/// The standard input of a child that is sent live pictures, and the end to write them to.
#[cfg(not(target_os = "linux"))]
pub fn picture_input() -> std::io::Result<(std::process::Stdio, std::io::PipeWriter)> {
    std::io::pipe().map(|(theirs, ours)| (theirs.into(), ours))
}

/// For a process whose standard input is the writing end of a pipe.
pub fn standard_input_as_file() -> std::io::Result<std::fs::File> {
    let input = std::io::stdin();
    #[cfg(unix)]
    let owned = std::os::fd::AsFd::as_fd(&input).try_clone_to_owned();
    #[cfg(windows)]
    let owned = std::os::windows::io::AsHandle::as_handle(&input).try_clone_to_owned();
    owned.map(Into::into)
}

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

impl Confinement {
    fn needs(self) -> crate::Needs {
        match self {
            Self::Worker(needs) => needs,
            Self::Importer => crate::Needs::default().read_files(),
        }
    }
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
    /// The name of the signal or exception.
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
