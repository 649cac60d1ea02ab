//! Linux.

mod bus_guard;
mod child;
mod confine;
mod launch;
mod memory;
mod scheduling;
mod speaker;

use std::os::unix::net::UnixStream;

pub(super) use child::Lifeline;
pub use child::{forget_server, own_program};
pub use confine::confine;
pub use launch::{adopt_limits, become_program, cap_memory, hush_drivers};
pub use memory::Sealed;
pub(super) use memory::{Backing, create_words, map_sealed, map_words};
pub use scheduling::{favour_this_thread, raise_descriptor_limit, yield_this_thread};
pub use speaker::play_sound;

pub(super) fn peer_user(stream: &UnixStream) -> Option<u32> {
    let peer = rustix::net::sockopt::socket_peercred(stream).ok()?;
    Some(peer.uid.as_raw())
}
