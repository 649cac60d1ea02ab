//! What macOS can do with a child beyond what any Unix can.

use std::io;
use std::process::Command;

use rustix::process::Pid;

/// The most processes of one group that are counted.
const MAX_GROUP: usize = 4096;

/// Says that the group has a process that ends it with the host: see `monitor`.
pub struct Lifeline;

pub fn own_program() -> io::Result<Command> {
    std::env::current_exe().map(Command::new)
}

/// A one-shot server is a Mach port, whose name goes with its process.
pub fn forget_server(_: &str) {}

/// The host has nothing to do here: `become_program` starts the group's monitor.
pub fn bind_group(_: Pid) -> io::Result<Lifeline> {
    Ok(Lifeline)
}

/// How many processes its group has, beside itself and its monitor.
pub fn descendants_of(leader: Pid) -> usize {
    let mut pids = [0 as libc::pid_t; MAX_GROUP];
    let size = size_of_val(&pids) as libc::c_int;
    // SAFETY: the call is told the array's size.
    let members =
        unsafe { libc::proc_listpgrppids(leader.as_raw_pid(), pids.as_mut_ptr().cast(), size) };
    (members - 2).max(0) as usize
}

/// Moves a process to the efficiency cores.
pub fn run_in_background(pid: Pid) {
    let pid = pid.as_raw_pid() as libc::id_t;
    // SAFETY: the call takes plain numbers.
    unsafe { libc::setpriority(libc::PRIO_DARWIN_PROCESS, pid, libc::PRIO_DARWIN_BG) };
}
