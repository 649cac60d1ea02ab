//! Windows 10 and later.
#![allow(unsafe_code)]

mod child;
mod confine;
mod handle;
mod job;
mod launch;
mod memory;
mod passing;
mod scheduling;
mod security;
pub(super) mod socket;
mod threads;

pub use child::{Child, forget_server, own_program};
pub use confine::confine;
pub use launch::{adopt_limits, become_program, cap_memory, hush_drivers};
pub use memory::Sealed;
pub(super) use memory::{Backing, create_words};
pub use passing::{Courier, Inbox, timed_receiver};
pub use scheduling::{favour_this_thread, raise_descriptor_limit, thread_time, yield_this_thread};

pub use super::cpal_speaker::play_sound;

/// They come with the system.
pub fn check_window_libraries() -> std::io::Result<()> {
    Ok(())
}
