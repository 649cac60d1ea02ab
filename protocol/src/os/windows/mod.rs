//! Windows 10 and later.
#![allow(unsafe_code)]

mod child;
mod confine;
mod control;
mod handle;
mod job;
mod launch;
mod limits;
mod memory;
mod passing;
mod scheduling;
mod security;
mod spout;
mod spout_names;
mod threads;
mod usage;

pub use child::{Child, forget_server, own_program};
pub use confine::confine;
pub use control::{ControlListener, ControlStream, connect_control, control_folder};
pub use launch::{adopt_limits, become_program, cap_memory, prepare_graphics};
pub(super) use limits::limit_behind;
pub use limits::{check_room, raise_limits, spare_tasks};
pub use memory::Sealed;
pub(super) use memory::{Backing, create_words};
pub use passing::{Courier, Inbox, timed_receiver};
pub use scheduling::{favour_this_thread, yield_this_thread};
pub use usage::{cpu_time_of, memory_of, thread_time, trim_heap};

pub use spout::SharedPicture;

pub use super::cpal_sound::{play_sound, record_sound};
pub use super::gilrs_gamepad::read_gamepad;

/// They come with the system.
pub fn check_window_libraries() -> std::io::Result<()> {
    Ok(())
}

/// There is no such thing here.
pub fn heeding_nohup(install: impl FnOnce()) {
    install();
}
