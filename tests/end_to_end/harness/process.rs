//! Processes, as the system sees them.
#![allow(unsafe_code)]

use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::sync::mpsc;
use std::time::Duration;

/// No program of a test runs this long unless it hangs.
const LONGEST_RUN: Duration = Duration::from_secs(240);

/// Killed when dropped.
pub struct Running(pub Child);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        Self(
            command
                .spawn()
                .unwrap_or_else(|error| panic!("{command:?}: {error}")),
        )
    }

    pub fn id(&self) -> u32 {
        self.0.id()
    }

    pub fn wait(&mut self) -> ExitStatus {
        killed_if_hung(self.id(), || self.0.wait().unwrap())
    }
}

/// As `Command::output`, but a program that hangs fails its test and does not hold up the others.
#[track_caller]
pub fn output(command: &mut Command) -> Output {
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let child = child.spawn().unwrap();
    killed_if_hung(child.id(), || child.wait_with_output().unwrap())
}

fn killed_if_hung<T>(pid: u32, wait: impl FnOnce() -> T) -> T {
    let (_waiting, ended) = mpsc::channel::<()>();
    std::thread::spawn(move || {
        if ended.recv_timeout(LONGEST_RUN) == Err(mpsc::RecvTimeoutError::Timeout) {
            signal(pid, libc::SIGKILL);
        }
    });
    wait()
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub fn signal(pid: u32, signal: i32) {
    // SAFETY: `kill` takes plain numbers.
    unsafe { libc::kill(pid as i32, signal) };
}

/// A line of /proc/PID/status. `None` once the process has gone.
pub fn field(pid: u32, name: &str) -> Option<String> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    status.lines().find_map(|line| {
        Some(
            line.strip_prefix(name)?
                .strip_prefix(':')?
                .trim()
                .to_owned(),
        )
    })
}

pub fn is_alive(pid: u32) -> bool {
    field(pid, "State").is_some_and(|state| !state.starts_with('Z'))
}

/// Sorted; zombies too.
pub fn children(parent: u32) -> Vec<u32> {
    let pids = std::fs::read_dir("/proc")
        .unwrap()
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    let mut children: Vec<u32> = pids
        .filter(|&pid| field(pid, "PPid") == Some(parent.to_string()))
        .collect();
    children.sort();
    children
}

/// What a process holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Holdings {
    pub descriptors: usize,
    pub threads: usize,
    pub children: usize,
    pub shared_mappings: usize,
}

pub fn holdings(pid: u32) -> Holdings {
    let count = |folder| {
        std::fs::read_dir(format!("/proc/{pid}/{folder}"))
            .unwrap()
            .count()
    };
    let maps = std::fs::read_to_string(format!("/proc/{pid}/maps")).unwrap();
    let shared_mappings = maps
        .lines()
        .filter(|line| line.contains("/dev/shm/") || line.contains("troupe-pack"))
        .count();
    Holdings {
        descriptors: count("fd"),
        threads: count("task"),
        children: children(pid).len(),
        shared_mappings,
    }
}

/// Makes some system calls fail in the program that `command` runs, as an old or locked-down system would.
pub fn deny(command: &mut Command, calls: &[libc::c_long], error: i32) {
    use std::os::unix::process::CommandExt;
    let instruction = |code: u32, k: u32, jf| libc::sock_filter {
        code: code as u16,
        jt: 0,
        jf,
        k,
    };
    let mut filter = vec![instruction(
        libc::BPF_LD | libc::BPF_W | libc::BPF_ABS,
        0,
        0,
    )];
    for &call in calls {
        filter.push(instruction(libc::BPF_JMP | libc::BPF_JEQ, call as u32, 1));
        filter.push(instruction(
            libc::BPF_RET,
            libc::SECCOMP_RET_ERRNO | error as u32,
            0,
        ));
    }
    filter.push(instruction(libc::BPF_RET, libc::SECCOMP_RET_ALLOW, 0));
    // SAFETY: between fork and exec this makes only two system calls, on memory that it owns.
    unsafe {
        command.pre_exec(move || {
            let program = libc::sock_fprog {
                len: filter.len() as u16,
                filter: filter.as_mut_ptr(),
            };
            libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
            match libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &program) {
                0 => Ok(()),
                _ => Err(std::io::Error::last_os_error()),
            }
        });
    }
}
