//! Linux.

mod bus_guard;
mod child;
mod confine;
mod launch;
mod memory;
mod passing;
mod scheduling;
mod speaker;

pub use child::{Child, forget_server, own_program};
pub use confine::confine;
pub use launch::{adopt_limits, become_program, cap_memory, hush_drivers};
pub(super) use memory::Backing;
pub use memory::Sealed;
pub use passing::{Courier, Inbox};
pub use scheduling::{favour_this_thread, raise_descriptor_limit, thread_time, yield_this_thread};
pub use speaker::play_sound;
