//! Seccomp filters: the system calls that a child may make.

use std::collections::BTreeMap;
use std::io;

use libc::{c_int, c_long};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use crate::os::Confinement;

const WORKER: &[c_long] = &[
    // Memory.
    libc::SYS_brk,
    libc::SYS_mmap,
    libc::SYS_mremap,
    libc::SYS_munmap,
    libc::SYS_mprotect,
    libc::SYS_madvise,
    // Descriptors that it already has: commands, packs and the log.
    libc::SYS_read,
    libc::SYS_write,
    libc::SYS_writev,
    libc::SYS_close,
    libc::SYS_recvmsg,
    libc::SYS_recvfrom,
    libc::SYS_fstat,
    libc::SYS_newfstatat,
    libc::SYS_statx,
    libc::SYS_ppoll,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_poll,
    // Time and threads.
    libc::SYS_clock_gettime,
    libc::SYS_clock_nanosleep,
    libc::SYS_futex,
    libc::SYS_sched_yield,
    libc::SYS_sched_getaffinity,
    libc::SYS_set_robust_list,
    libc::SYS_rseq,
    libc::SYS_getrandom,
    // Signals, and ending.
    libc::SYS_rt_sigaction,
    libc::SYS_rt_sigprocmask,
    libc::SYS_rt_sigreturn,
    libc::SYS_sigaltstack,
    libc::SYS_restart_syscall,
    libc::SYS_getpid,
    libc::SYS_gettid,
    libc::SYS_exit,
    libc::SYS_exit_group,
];

const READING: &[c_long] = &[
    libc::SYS_getdents64,
    libc::SYS_lseek,
    libc::SYS_pread64,
    libc::SYS_getcwd,
    libc::SYS_readlinkat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_readlink,
];

const WRITING: &[c_long] = &[
    libc::SYS_openat,
    libc::SYS_pwrite64,
    libc::SYS_ftruncate,
    libc::SYS_fsync,
    libc::SYS_fdatasync,
    libc::SYS_mkdirat,
    libc::SYS_unlinkat,
    libc::SYS_renameat2,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_mkdir,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_unlink,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_rename,
];

const NETWORK: &[c_long] = &[
    libc::SYS_bind,
    libc::SYS_connect,
    libc::SYS_listen,
    libc::SYS_accept,
    libc::SYS_accept4,
    libc::SYS_shutdown,
    libc::SYS_sendto,
    libc::SYS_sendmsg,
    libc::SYS_sendmmsg,
    libc::SYS_recvmmsg,
    libc::SYS_getsockname,
    libc::SYS_getpeername,
    libc::SYS_getsockopt,
    libc::SYS_setsockopt,
    libc::SYS_pselect6,
    libc::SYS_epoll_create1,
    libc::SYS_epoll_ctl,
    libc::SYS_epoll_pwait,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_epoll_wait,
];

type Rules = BTreeMap<c_long, Vec<SeccompRule>>;

/// For all threads, and for good. Any other call fails as if the kernel lacked it, which is also
/// what makes the C library fall back from `clone3`, whose flags a filter cannot see.
pub fn confine(confinement: Confinement) -> io::Result<()> {
    let mut rules = unconditional(WORKER);
    let thread = libc::CLONE_THREAD as u64;
    rules.insert(
        libc::SYS_clone,
        vec![argument(0, SeccompCmpOp::MaskedEq(thread), thread)?],
    );
    // `abort` signals its own process.
    rules.insert(
        libc::SYS_tgkill,
        vec![argument(0, SeccompCmpOp::Eq, std::process::id().into())?],
    );
    let needs = confinement.needs();
    let mut requests = vec![libc::F_GET_SEALS, libc::F_GETFD];
    if needs.network {
        rules.extend(unconditional(NETWORK));
        rules.insert(
            libc::SYS_socket,
            one_of(0, &[libc::AF_INET, libc::AF_INET6])?,
        );
        let unblocking = [libc::FIONBIO as c_int, libc::FIONREAD as c_int];
        rules.insert(libc::SYS_ioctl, one_of(1, &unblocking)?);
        requests.extend([libc::F_GETFL, libc::F_SETFL]);
    }
    rules.insert(libc::SYS_fcntl, one_of(1, &requests)?);
    if needs.read_files || needs.write_files {
        rules.extend(unconditional(READING));
        let writing = (libc::O_ACCMODE | libc::O_CREAT | libc::O_TRUNC) as u64;
        rules.insert(
            libc::SYS_openat,
            vec![argument(2, SeccompCmpOp::MaskedEq(writing), 0)?],
        );
    }
    if needs.write_files {
        rules.extend(unconditional(WRITING));
    }
    apply(
        rules,
        SeccompAction::Allow,
        SeccompAction::Errno(libc::ENOSYS as u32),
    )
}

/// Keeps a plugin's children in its process group, where the host can find and kill them.
pub(super) fn hold_in_group() -> io::Result<()> {
    let rules = unconditional(&[libc::SYS_setsid, libc::SYS_setpgid]);
    apply(
        rules,
        SeccompAction::Errno(libc::EPERM as u32),
        SeccompAction::Allow,
    )
}

fn unconditional(calls: &[c_long]) -> Rules {
    calls.iter().map(|&call| (call, Vec::new())).collect()
}

fn one_of(index: u8, values: &[c_int]) -> io::Result<Vec<SeccompRule>> {
    let equal = |&value| argument(index, SeccompCmpOp::Eq, value as u64);
    values.iter().map(equal).collect()
}

fn argument(index: u8, comparison: SeccompCmpOp, value: u64) -> io::Result<SeccompRule> {
    SeccompCondition::new(index, SeccompCmpArgLen::Dword, comparison, value)
        .and_then(|condition| SeccompRule::new(vec![condition]))
        .map_err(io::Error::other)
}

fn apply(rules: Rules, listed: SeccompAction, others: SeccompAction) -> io::Result<()> {
    let program = std::env::consts::ARCH
        .try_into()
        .and_then(|architecture| SeccompFilter::new(rules, others, listed, architecture))
        .and_then(BpfProgram::try_from)
        .map_err(io::Error::other)?;
    seccompiler::apply_filter_all_threads(&program).map_err(io::Error::other)
}
