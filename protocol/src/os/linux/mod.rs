//! Linux.

mod alsa;
mod bus_guard;
mod child;
mod confine;
mod desktop;
mod gamepad;
mod launch;
mod limits;
mod memory;
mod pipewire;
mod pod;
mod scheduling;
mod sound;
mod usage;

use std::os::unix::net::UnixStream;

pub(super) use child::{Lifeline, bind_group, descendants_of, run_in_background};
pub use child::{enlarge_pipe, forget_server, own_program, picture_input};
pub use confine::confine;
pub use desktop::{check_window_libraries, prepare_graphics};
pub use gamepad::read_gamepad;
pub use launch::{adopt_limits, become_program, cap_memory};
pub(super) use limits::limit_behind;
pub use limits::{check_room, raise_limits, spare_tasks};
pub use memory::Sealed;
pub(super) use memory::{Backing, create_words, map_sealed, map_words};
pub use pipewire::SharedPicture;
pub use scheduling::{favour_this_thread, yield_this_thread};
pub use sound::{play_sound, record_sound};
pub(super) use usage::activity_of;
pub use usage::{cpu_time_of, memory_of, trim_heap};

pub(super) fn peer_user(stream: &UnixStream) -> Option<u32> {
    let peer = rustix::net::sockopt::socket_peercred(stream).ok()?;
    Some(peer.uid.as_raw())
}
