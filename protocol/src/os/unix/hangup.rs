//! A program that `nohup` started outlives its terminal.
#![allow(unsafe_code)]

/// Runs `install`, which sets signal handlers, but goes on ignoring SIGHUP if that was ignored.
pub fn heeding_nohup(install: impl FnOnce()) {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it in.
    let was_ignored = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    };
    install();
    if was_ignored {
        // SAFETY: an ignored signal runs no code.
        unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    }
}
