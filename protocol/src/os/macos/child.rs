//! What macOS can do with a child beyond what any Unix can.

use std::io;
use std::process::Command;
use std::time::Duration;

use super::usage;
use crate::os::{Activity, Child};

/// A census counts no further.
const MAX_GROUP: usize = 4096;

/// Says that the group has a guardian: see `sentry`.
pub struct Lifeline;

pub fn own_program() -> io::Result<Command> {
    std::env::current_exe().map(Command::new)
}

/// A one-shot server is a Mach port, whose name goes with its process.
pub fn forget_server(_: &str) {}

impl Child {
    /// For a child that calls `become_program`, which makes its own children die with the host too.
    pub fn bind_descendants(&mut self) -> io::Result<()> {
        self.lifeline = Some(Lifeline);
        Ok(())
    }

    pub fn cpu_time(&self) -> Option<Duration> {
        usage::cpu_time_of(self.id())
    }

    pub fn activity(&self) -> Option<Activity> {
        usage::activity_of(self.id())
    }

    /// How many processes it has started. Only a child whose descendants are bound can start any.
    pub fn descendants(&self) -> usize {
        if self.lifeline.is_none() {
            return 0;
        }
        let mut pids = [0 as libc::pid_t; MAX_GROUP];
        let size = size_of_val(&pids) as libc::c_int;
        // SAFETY: the call is told the array's size.
        let members = unsafe {
            libc::proc_listpgrppids(self.pid.as_raw_pid(), pids.as_mut_ptr().cast(), size)
        };
        // The leader and the guardian do not count.
        (members - 2).max(0) as usize
    }

    /// Gives the group the lowest priority, and moves its leader to the efficiency cores.
    pub fn demote(&self) {
        let _ = rustix::process::setpriority_pgrp(Some(self.pid), 19);
        // SAFETY: the call takes plain numbers.
        unsafe { libc::setpriority(libc::PRIO_DARWIN_PROCESS, self.id(), libc::PRIO_DARWIN_BG) };
    }
}
