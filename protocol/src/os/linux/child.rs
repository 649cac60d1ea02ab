//! What Linux can do with a child beyond what any Unix can.
#![allow(unsafe_code)]

use std::io::{self, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{ChildStdin, Command, Stdio};

use rustix::process::Pid;

pub type Lifeline = [OwnedFd; 2];

/// This very program, even if its file has been replaced since it started.
pub fn own_program() -> io::Result<Command> {
    let mut command = Command::new("/proc/self/exe");
    command.arg0(std::env::current_exe()?);
    Ok(command)
}

/// Lets a child's input hold 1 MB, the most that needs no privilege, so that the two take fewer turns.
pub fn enlarge_pipe(input: &ChildStdin) {
    // SAFETY: this request takes an integer, and the descriptor is open.
    unsafe { libc::fcntl(input.as_raw_fd(), libc::F_SETPIPE_SZ, 1 << 20) };
}

/// The standard input of a child that is sent live pictures, and the end to write them to.
/// It is a socket, since the two ends of a pipe spin on one lock while either copies.
pub fn picture_input() -> io::Result<(Stdio, impl Write + Send + use<>)> {
    let (theirs, ours) = UnixStream::pair()?;
    rustix::net::sockopt::set_socket_send_buffer_size(&ours, 4 << 20)?;
    Ok((OwnedFd::from(theirs).into(), ours))
}

/// Removes a one-shot server's socket and folder, which a killed worker would leave behind.
pub fn forget_server(name: &str) {
    let socket = Path::new(name);
    if let Some(folder) = socket.parent()
        && socket.ends_with("socket")
        && folder.parent() == Some(&std::env::temp_dir())
    {
        let _ = std::fs::remove_file(socket);
        let _ = std::fs::remove_dir(folder);
    }
}

/// Has a process group killed when the host ends.
///
/// The host holds both ends of a pipe, each set to send SIGKILL to the group on any event.
/// However the host ends, one end closes before the other, and that is an event.
pub fn bind_group(leader: Pid) -> io::Result<Lifeline> {
    const F_SETSIG: libc::c_int = 10;
    let (reader, writer) = io::pipe()?;
    let ends: Lifeline = [reader.into(), writer.into()];
    for end in &ends {
        for (request, value) in [
            (libc::F_SETOWN, -leader.as_raw_pid()),
            (F_SETSIG, libc::SIGKILL),
            (libc::F_SETFL, libc::O_ASYNC),
        ] {
            // SAFETY: these requests take an integer, and the descriptor is open.
            if unsafe { libc::fcntl(end.as_raw_fd(), request, value) } == -1 {
                return Err(io::Error::last_os_error());
            }
        }
    }
    Ok(ends)
}

/// How many other processes its group has.
pub fn descendants_of(leader: Pid) -> usize {
    let processes = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    let pids = processes.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let leader = leader.as_raw_pid();
    // SAFETY: `getpgid` takes a plain number. rustix's cannot return a kernel thread's group, 0.
    let is_member = |&pid: &i32| pid != leader && unsafe { libc::getpgid(pid) } == leader;
    pids.filter(is_member).count()
}

/// Lets a process run only on a core that is idle.
pub fn run_in_background(pid: Pid) {
    // SAFETY: zeros are the parameters that SCHED_IDLE asks for, and they outlive the call.
    unsafe { libc::sched_setscheduler(pid.as_raw_pid(), libc::SCHED_IDLE, &std::mem::zeroed()) };
}
