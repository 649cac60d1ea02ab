//! macOS.
#![allow(unsafe_code)]

mod child;
mod confine;
mod launch;
mod limits;
mod memory;
mod monitor;
mod scheduling;
mod usage;

use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;

pub(super) use child::{Lifeline, bind_group, descendants_of, run_in_background};
pub use child::{forget_server, own_program};
pub use confine::confine;
pub use launch::{adopt_limits, become_program, prepare_graphics};
pub(super) use limits::limit_behind;
pub use limits::{check_room, raise_limits, spare_tasks};
pub use memory::Sealed;
pub(super) use memory::{Backing, create_words, map_sealed, map_words};
pub use monitor::cap_memory;
pub use scheduling::{favour_this_thread, yield_this_thread};
pub(super) use usage::activity_of;
pub use usage::{cpu_time_of, memory_of, trim_heap};

pub use super::cpal_sound::{play_sound, record_sound};
pub use super::gilrs_gamepad::read_gamepad;

pub(super) fn peer_user(stream: &UnixStream) -> Option<u32> {
    let (mut user, mut group) = (0, 0);
    // SAFETY: the descriptor is open, and both places are valid.
    (unsafe { libc::getpeereid(stream.as_raw_fd(), &mut user, &mut group) } == 0).then_some(user)
}

/// The libraries of a window come with the system.
pub fn check_window_libraries() -> std::io::Result<()> {
    Ok(())
}

/// Troupe has no way to share a picture here.
pub enum SharedPicture {}

impl SharedPicture {
    pub const WAY: Option<&str> = None;

    pub fn open(_: &str, _: [u32; 2], _: u32) -> std::io::Result<Self> {
        Err(std::io::ErrorKind::Unsupported.into())
    }

    pub fn send(&mut self, _: &[u8], _: usize) -> std::io::Result<bool> {
        match *self {}
    }
}
