//! A child process, from the host's side.

use std::io;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use windows_sys::Win32::Foundation::{
    STATUS_ACCESS_VIOLATION, STATUS_CONTROL_C_EXIT, STATUS_DLL_NOT_FOUND,
    STATUS_ILLEGAL_INSTRUCTION, STATUS_STACK_BUFFER_OVERRUN, STATUS_STACK_OVERFLOW,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, IDLE_PRIORITY_CLASS, NORMAL_PRIORITY_CLASS, PROCESS_SET_INFORMATION,
    SetPriorityClass,
};

use super::handle::{fresh_name, open_process};
use super::job::Job;
use super::launch::JOB_VARIABLE;
use super::threads;
use crate::os::{Activity, Ending, Limits};

pub fn own_program() -> io::Result<Command> {
    std::env::current_exe().map(Command::new)
}

/// A one-shot server is a named pipe, which goes with its process.
pub fn forget_server(_: &str) {}

/// Has a job of its own. Dropping it kills the job and waits for the child.
pub struct Child {
    process: std::process::Child,
    job: Job,
    /// It only waits for a plugin, since no process can become another.
    launches: bool,
}

impl Child {
    /// `command` must call `adopt_limits` first of all. It dies when the host ends.
    pub fn spawn(mut command: Command, limits: Limits) -> io::Result<Self> {
        let name = fresh_name();
        let job = Job::create(Some(&name))?;
        job.cap_memory(limits.memory_bytes, true)?;
        // A new group does not hear the console's Ctrl-C, which is for the host. Priorities are strict here, so
        // a worker below normal would get nothing beside an encoder.
        command.creation_flags(CREATE_NEW_PROCESS_GROUP | NORMAL_PRIORITY_CLASS);
        Ok(Self {
            process: command.env(JOB_VARIABLE, name).spawn()?,
            job,
            launches: false,
        })
    }

    /// For a child that calls `become_program`. The job makes all its children die with the host.
    pub fn bind_descendants(&mut self) -> io::Result<()> {
        self.launches = true;
        Ok(())
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    /// Does not wait.
    pub fn ending(&mut self) -> Option<Ending> {
        let code = self.process.try_wait().ok()??.code()?;
        Some(exception_name(code).map_or(Ending::Exited(code), Ending::Killed))
    }

    pub fn cpu_time(&self) -> Option<Duration> {
        self.job.cpu_time()
    }

    pub fn activity(&self) -> Option<Activity> {
        let mut members = self.job.members();
        // It may not have joined yet.
        members.push(self.id());
        Some(Activity {
            cpu_time: self.cpu_time()?,
            asleep: threads::are_asleep(&members),
        })
    }

    /// How many processes the worker has started.
    pub fn descendants(&self) -> usize {
        let ours = 1 + usize::from(self.launches);
        self.job.members().len().saturating_sub(ours)
    }

    /// Gives the job only the CPU time that nobody else wants.
    pub fn demote(&self) {
        for pid in self.job.members() {
            if let Ok(process) = open_process(pid, PROCESS_SET_INFORMATION) {
                // SAFETY: the handle is open.
                unsafe { SetPriorityClass(process.as_raw_handle(), IDLE_PRIORITY_CLASS) };
            }
        }
    }

    pub fn kill(&mut self) {
        // The child first, so that it cannot join the job after that has been emptied.
        let _ = self.process.kill();
        self.job.kill();
    }

    /// After `kill`: whether it is gone, so that dropping it will not wait.
    pub fn is_gone(&mut self) -> bool {
        !matches!(self.process.try_wait(), Ok(None))
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
        let _ = self.process.wait();
    }
}

/// A process that dies of an exception has that as its exit code.
fn exception_name(code: i32) -> Option<String> {
    const SEVERITY_ERROR: u32 = 0xC;
    let name = match code {
        STATUS_ACCESS_VIOLATION => "an access violation (a crash)",
        STATUS_ILLEGAL_INSTRUCTION => "an illegal instruction (a crash)",
        STATUS_STACK_OVERFLOW => "a stack overflow (a crash)",
        STATUS_STACK_BUFFER_OVERRUN => "an abort",
        STATUS_CONTROL_C_EXIT => "its console",
        STATUS_DLL_NOT_FOUND => "the lack of a DLL",
        _ => return (code as u32 >> 28 == SEVERITY_ERROR).then(|| format!("exception {code:#x}")),
    };
    Some(name.into())
}
