//! Seccomp filters: the system calls that a child may make.
//!
//! One function of the C library makes different calls in glibc and musl, on x86-64 and AArch64,
//! and from release to release. Whatever is allowed is listed in all those forms.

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
    libc::SYS_readv,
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
    libc::SYS_clock_getres,
    libc::SYS_gettimeofday,
    libc::SYS_clock_nanosleep,
    libc::SYS_nanosleep,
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
    // `realpath` asks these about the folder before each `..`.
    libc::SYS_faccessat,
    libc::SYS_faccessat2,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_access,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_stat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_lstat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_readlink,
];

/// The calls that open a file, and which of their arguments holds the flags.
const OPENING: &[(c_long, u8)] = &[
    (libc::SYS_openat, 2),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, 1),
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
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    libc::SYS_renameat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_open,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_creat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_rmdir,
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
    #[cfg(target_arch = "x86_64")]
    libc::SYS_epoll_create,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_select,
];

type Rules = BTreeMap<c_long, Vec<SeccompRule>>;

/// For all threads, and for good. Any other call fails as if the kernel lacked it, which is also
/// what makes the C library fall back from `clone3`, whose flags a filter cannot see.
pub fn confine(confinement: Confinement) -> io::Result<()> {
    apply(&filter(confinement)?)
}

fn filter(confinement: Confinement) -> io::Result<BpfProgram> {
    let mut rules = unconditional(WORKER);
    let thread = libc::CLONE_THREAD as u64;
    rules.insert(
        libc::SYS_clone,
        vec![argument(0, SeccompCmpOp::MaskedEq(thread), thread)?],
    );
    // `abort` signals its own process. musl names only a thread, and the first has the same number.
    for call in [libc::SYS_tgkill, libc::SYS_tkill] {
        rules.insert(call, one_of(0, &[std::process::id() as c_int])?);
    }
    let needs = confinement.needs();
    let mut requests = vec![
        libc::F_GET_SEALS,
        libc::F_GETFD,
        libc::F_SETFD,
        libc::F_GETFL,
    ];
    if needs.network {
        rules.extend(unconditional(NETWORK));
        rules.insert(
            libc::SYS_socket,
            one_of(0, &[libc::AF_INET, libc::AF_INET6])?,
        );
        let unblocking = [libc::FIONBIO as c_int, libc::FIONREAD as c_int];
        rules.insert(libc::SYS_ioctl, one_of(1, &unblocking)?);
        requests.push(libc::F_SETFL);
    }
    rules.insert(libc::SYS_fcntl, one_of(1, &requests)?);
    if needs.read_files || needs.write_files {
        rules.extend(unconditional(READING));
        let writing = (libc::O_ACCMODE | libc::O_CREAT | libc::O_TRUNC) as u64;
        for &(call, flags) in OPENING {
            rules.insert(
                call,
                vec![argument(flags, SeccompCmpOp::MaskedEq(writing), 0)?],
            );
        }
    }
    if needs.write_files {
        rules.extend(unconditional(WRITING));
    }
    compile(
        rules,
        SeccompAction::Allow,
        SeccompAction::Errno(libc::ENOSYS as u32),
    )
}

/// Keeps a plugin's children in its process group, where the host can find and kill them.
pub(super) fn hold_in_group() -> io::Result<()> {
    let rules = unconditional(&[libc::SYS_setsid, libc::SYS_setpgid]);
    let refused = SeccompAction::Errno(libc::EPERM as u32);
    apply(&compile(rules, refused, SeccompAction::Allow)?)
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

fn compile(rules: Rules, listed: SeccompAction, others: SeccompAction) -> io::Result<BpfProgram> {
    std::env::consts::ARCH
        .try_into()
        .and_then(|architecture| SeccompFilter::new(rules, others, listed, architecture))
        .and_then(BpfProgram::try_from)
        .map_err(io::Error::other)
}

fn apply(program: &BpfProgram) -> io::Result<()> {
    seccompiler::apply_filter_all_threads(program).map_err(io::Error::other)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether a confined thread may make a call that has `flags` as one argument and zero as the
    /// others. The kernel answers such a call with a complaint about its null pointers.
    #[allow(unsafe_code)]
    fn allows(confinement: Confinement, call: c_long, (place, flags): (u8, c_int)) -> bool {
        let attempt = move || {
            seccompiler::apply_filter(&filter(confinement).unwrap()).unwrap();
            let [a, b, c, d] =
                [0, 1, 2, 3].map(|at| c_long::from(flags * c_int::from(at == place)));
            // SAFETY: every pointer is null, so the call touches no memory and no file.
            let result = unsafe { libc::syscall(call, a, b, c, d) };
            result >= 0 || io::Error::last_os_error().raw_os_error() != Some(libc::ENOSYS)
        };
        std::thread::spawn(attempt).join().unwrap()
    }

    #[test]
    fn every_way_to_open_a_file_is_for_reading_only() {
        for &(call, place) in OPENING {
            assert!(allows(Confinement::Importer, call, (place, libc::O_RDONLY)));
            let worker = Confinement::Worker(crate::Needs::default());
            assert!(!allows(worker, call, (place, libc::O_RDONLY)));
            for flags in [libc::O_WRONLY, libc::O_RDWR, libc::O_CREAT, libc::O_TRUNC] {
                assert!(!allows(Confinement::Importer, call, (place, flags)));
            }
        }
    }

    #[test]
    fn the_importer_may_look_at_a_path_as_any_c_library_does() {
        let calls = [
            libc::SYS_faccessat,
            libc::SYS_newfstatat,
            libc::SYS_readlinkat,
            #[cfg(target_arch = "x86_64")]
            libc::SYS_access,
            #[cfg(target_arch = "x86_64")]
            libc::SYS_stat,
            #[cfg(target_arch = "x86_64")]
            libc::SYS_lstat,
        ];
        for call in calls {
            assert!(allows(Confinement::Importer, call, (0, 0)), "call {call}");
        }
        assert!(!allows(Confinement::Importer, libc::SYS_unlinkat, (0, 0)));
    }
}
