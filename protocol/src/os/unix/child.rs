//! A child process, from the host's side.
//!
//! Children are started without `pre_exec`, so that the standard library uses `posix_spawn`. A
//! `fork` would copy the host's page tables and stall its frame thread. The child applies its own
//! limits instead: see `launch`.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions};

use super::launch::LIMITS_VARIABLE;
use crate::os::system::{self, Lifeline};
use crate::os::{Activity, Ending, Limits};

/// Leads a process group of its own. Dropping it kills the group and waits for the leader.
pub struct Child {
    process: std::process::Child,
    pid: Pid,
    reaped: bool,
    lifeline: Option<Lifeline>,
}

impl Child {
    /// `command` must call `adopt_limits` first of all. It may die when the calling thread ends.
    pub fn spawn(mut command: Command, limits: Limits) -> io::Result<Self> {
        command.env(
            LIMITS_VARIABLE,
            format!("{} {}", std::process::id(), limits.memory_bytes),
        );
        let process = command.process_group(0).spawn()?;
        Ok(Self {
            pid: Pid::from_child(&process),
            process,
            reaped: false,
            lifeline: None,
        })
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    /// Makes the child's own children die with the host too. It must call `become_program`.
    pub fn bind_descendants(&mut self) -> io::Result<()> {
        self.lifeline = Some(system::bind_group(self.pid)?);
        Ok(())
    }

    /// How many other processes it has started. Only a child whose descendants are bound can start any.
    pub fn descendants(&self) -> usize {
        (self.lifeline.as_ref()).map_or(0, |_| system::descendants_of(self.pid))
    }

    pub fn cpu_time(&self) -> Option<Duration> {
        system::cpu_time_of(self.id())
    }

    pub fn activity(&self) -> Option<Activity> {
        system::activity_of(self.id())
    }

    /// Gives the group only the CPU time that nobody else wants. It cannot be undone.
    pub fn demote(&self) {
        let _ = rustix::process::setpriority_pgrp(Some(self.pid), 19);
        system::run_in_background(self.pid);
    }

    /// Does not wait, and leaves a dead child unreaped, so that its id still names its group.
    pub fn ending(&mut self) -> Option<Ending> {
        let options = WaitIdOptions::EXITED
            | WaitIdOptions::STOPPED
            | WaitIdOptions::NOHANG
            | WaitIdOptions::NOWAIT;
        let status = rustix::process::waitid(WaitId::Pid(self.pid), options).ok()??;
        Some(match (status.exit_status(), status.terminating_signal()) {
            (Some(code), _) => Ending::Exited(code),
            (_, Some(signal)) => Ending::Killed(signal_name(signal)),
            _ => Ending::Stopped,
        })
    }

    pub fn kill(&mut self) {
        if !self.reaped {
            let _ = rustix::process::kill_process_group(self.pid, Signal::KILL);
            let _ = self.process.kill();
        }
    }

    /// After `kill`: whether it is gone, so that dropping it will not wait.
    pub fn is_gone(&mut self) -> bool {
        self.reaped = !matches!(self.process.try_wait(), Ok(None));
        self.reaped
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
        let _ = self.process.wait();
    }
}

fn signal_name(signal: i32) -> String {
    match signal {
        libc::SIGKILL => "SIGKILL".into(),
        libc::SIGTERM => "SIGTERM".into(),
        libc::SIGABRT => "SIGABRT (an abort)".into(),
        libc::SIGSEGV => "SIGSEGV (a crash)".into(),
        libc::SIGBUS => "SIGBUS (a crash)".into(),
        libc::SIGILL => "SIGILL (a crash)".into(),
        _ => format!("signal {signal}"),
    }
}
